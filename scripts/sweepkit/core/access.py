"""Finding out before the first change that a sandbox would stop a run halfway."""

from __future__ import annotations

import os
from typing import Iterable, Sequence

from sweepkit.core.journal import Entry
from sweepkit.core.reverser import Reversers, reverser_for
from sweepkit.core.state import state_dir
from sweepkit.errors import SweepkitError
from sweepkit.host import capacity, disk, fs, sandbox
from sweepkit.text import some_of


def check(folders: Iterable[str], for_real: bool) -> list[str]:
    """Raise if they or the state folder are closed to us. A dry run gets a notice instead."""
    needed = [state_dir(), os.path.join(state_dir(), "runs"), *folders]
    closed = [folder for folder in set(needed) if _is_closed(folder)]
    if not closed:
        return []
    cause = f"{some_of(disk.outermost(closed))} cannot be written to"
    if for_real:
        raise SweepkitError(f"{cause}, so nothing was changed; {sandbox.way_out()}")
    return [f"{cause}, so --apply would change nothing; {sandbox.way_out()}"]


def _is_closed(folder: str) -> bool:
    if not fs.is_dir(folder) or fs.is_writable(folder):
        return False
    # Outside a sandbox, a folder with the wrong permissions fails its own items, and no others.
    return bool(sandbox.name()) or capacity.is_read_only(folder)


def git_folders(git_dir: str, has_worktree: bool) -> list[str]:
    if has_worktree:
        return [git_dir, os.path.join(git_dir, "worktrees")]
    return [git_dir]


def folders_to_restore(entries: Sequence[Entry], reversers: Reversers) -> list[str]:
    folders: list[str] = []
    for entry in entries:
        if not entry.is_held:
            continue
        for record in entry.pending:
            folders += reverser_for(record, reversers).writes_to(record)
    return folders
