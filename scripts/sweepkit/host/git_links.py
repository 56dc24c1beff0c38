"""The two files that link a worktree and its administrative folder to each other."""

from __future__ import annotations

import os

from sweepkit.host import disk


def registered_path(admin_dir: str) -> str | None:
    """The worktree that an administrative folder believes it serves."""
    link = disk.read_line(os.path.join(admin_dir, "gitdir"))
    return os.path.realpath(os.path.dirname(os.path.join(admin_dir, link))) if link else None


def linked_admin_dir(folder: str) -> str | None:
    """Where the folder's `.git` file points, if it has such a file."""
    link = os.path.join(folder, ".git")
    line = disk.read_line(link) if os.path.isfile(link) else None
    if not line or not line.startswith("gitdir: ") or "\0" in line:
        return None
    return os.path.realpath(os.path.join(folder, line[len("gitdir: ") :]))
