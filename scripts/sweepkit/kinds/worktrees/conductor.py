"""Naming the sessions to archive.

Sweepkit cannot reach into Conductor or Claude, so the user does the archiving.
"""

from __future__ import annotations

import os

from sweepkit.host import disk, fs
from sweepkit.host.agents.places import owner_of
from sweepkit.host.paths import is_same


def archive_advice(path: str) -> str:
    project, codename = os.path.split(path)
    if owner_of(project) != "conductor":
        return f"Archive session {codename}"
    advice = f"Archive Conductor workspace {codename}"
    aliases = _aliases_of(path)
    if aliases:
        advice += f" (alias {', '.join(aliases)})"
    return advice


def _aliases_of(workspace: str) -> list[str]:
    """A workspace's other names are symlinks beside it."""
    aliases = []
    try:
        for entry in disk.entries(os.path.dirname(workspace)):
            if entry.is_symlink() and is_same(fs.real_path(entry.path), workspace):
                aliases.append(entry.name)
    except OSError:
        return []
    return sorted(aliases)
