"""Naming the sessions to archive. Sweepkit cannot reach into Conductor or Claude, so the user does that."""

from __future__ import annotations

import os
from contextlib import suppress

from sweepkit.host import disk, fs
from sweepkit.host.agents.places import owner_of
from sweepkit.host.paths import is_same


def archive_advice(path: str) -> str:
    project, codename = os.path.split(path)
    if owner_of(project) != "conductor":
        return f"Archive session {codename}"
    aliases = []
    with suppress(OSError):
        links = (entry for entry in disk.entries(project) if entry.is_symlink())
        aliases = sorted(link.name for link in links if is_same(fs.real_path(link.path), path))
    return f"Archive Conductor workspace {codename}" + (f" (alias {', '.join(aliases)})" if aliases else "")
