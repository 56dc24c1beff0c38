"""Naming the sessions to archive. Sweepkit cannot reach into Conductor or Claude, so the user does that."""

from __future__ import annotations

import os
from contextlib import suppress

from sweepkit.host import disk


def archive_advice(path: str) -> str:
    project, codename = os.path.split(path)
    if not os.path.dirname(project).endswith("/conductor/workspaces"):
        return f"Archive session {codename}"
    aliases = []
    with suppress(OSError):
        links = (entry for entry in disk.entries(project) if entry.is_symlink())
        aliases = sorted(link.name for link in links if os.path.realpath(link.path) == path)
    return f"Archive Conductor workspace {codename}" + (f" (alias {', '.join(aliases)})" if aliases else "")
