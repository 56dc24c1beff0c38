"""Finding out before the first change that a sandbox would stop a run halfway."""

from __future__ import annotations

import os
from typing import Iterable, Sequence

from sweepkit.core import pins
from sweepkit.core.journal import Entry
from sweepkit.core.state import state_dir
from sweepkit.errors import SweepkitError
from sweepkit.host import disk, fs, sandbox
from sweepkit.text import some_of


def check(folders: Iterable[str], for_real: bool) -> list[str]:
    """Raise if they or the state folder are closed to us. A dry run gets a notice instead.

    Outside a sandbox, a repository with the wrong permissions fails its own items, and stops no others.
    """
    closed = []
    for folder in dict.fromkeys((state_dir(), os.path.join(state_dir(), "runs"), *folders)):
        if not fs.is_dir(folder) or os.access(folder, os.W_OK):
            continue
        if sandbox.name() or disk.is_read_only(folder):
            closed.append(folder)
    if not closed:
        return []
    cause = f"{some_of(disk.outermost(closed))} cannot be written to"
    if for_real:
        raise SweepkitError(f"{cause}, so nothing was changed; {sandbox.way_out()}")
    return [f"{cause}, so --apply would change nothing; {sandbox.way_out()}"]


def git_folders(git_dir: str, has_worktree: bool) -> list[str]:
    return [git_dir, os.path.join(git_dir, "worktrees")] if has_worktree else [git_dir]


def folders_to_purge(entries: Sequence[Entry]) -> list[str]:
    return [step.data["repo"] for entry in entries for step in entry.steps if step.type == pins.STEP]


def folders_to_restore(entries: Sequence[Entry]) -> list[str]:
    folders = []
    for entry in entries:
        for step in entry.pending if entry.is_held else ():
            if "repo" in step.data and "stored" not in step.data:
                folders += git_folders(step.data["repo"], has_worktree="path" in step.data)
            if step.data.get("link"):
                folders.append(os.path.dirname(step.place))
    return folders
