"""One walk of a folder that answers all that is asked of it: its size, its last change, and whether it is plain.

A plain folder can be read whole, and holds no repository and no other file system. Nearly all are. Any other gets no
summary, and each question about it takes a walk of its own, which knows what to make of such things.
"""

from __future__ import annotations

import os
from typing import Mapping, NamedTuple

from sweepkit.host import activity
from sweepkit.host.levels import Statuses, is_repository, levels
from sweepkit.host.sizes import Tally


class Summary(NamedTuple):
    tally: Tally
    last_change: float  # to a file


def of_output(folder: str) -> tuple[Summary, Statuses] | None:
    """The summary, and the files, which a proof needs."""
    files: Statuses = {}
    summary = _summarise(folder, {}, files, is_worktree=False)
    return None if summary is None else (summary, files)


def of_worktree(root: str, inner: Mapping[str, Summary]) -> Summary | None:
    """The folders that have an `inner` summary, by their full paths, are not walked again."""
    return _summarise(root, inner, None, is_worktree=True)


def _summarise(top: str, inner: Mapping[str, Summary], files: Statuses | None, is_worktree: bool) -> Summary | None:
    tally, last_change = Tally(), 0.0
    try:
        own_status = os.lstat(top)
        tally.add_folder(own_status)
        for level in levels(top):
            tally.add_files(level.files.values())
            if is_worktree and ".git" in level.files:  # only the top one has this path
                del level.files[".git"]  # git's own link says nothing about work
            elif is_repository(level.names):
                return None
            last_change = activity.latest_change(level.files, last_change)
            if files is not None:
                files.update(level.files)
            for path, status in list(level.folders.items()):
                if status.st_dev != own_status.st_dev:
                    return None
                known = inner.get(f"{top}/{path}")
                if known:
                    tally.add(known.tally)
                    last_change = max(last_change, known.last_change)
                    del level.folders[path]
                else:
                    tally.add_folder(status)
    except OSError:
        return None
    return Summary(tally, last_change)
