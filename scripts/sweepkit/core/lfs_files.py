"""Saving the Git LFS files that an entry's pinned commits need.

`git lfs prune` spares what an unpushed branch or a worktree needs, but not what a pin needs.
"""

from __future__ import annotations

import os
from typing import Iterable

from sweepkit.core import pins
from sweepkit.core.journal import Entry
from sweepkit.host import copying, fs, lfs
from sweepkit.host.repo import Repo

RECORD_TYPE = "lfs-files"
STORED = "lfs"


def save(entries: Iterable[Entry], repo: Repo, text: str = "") -> None:
    """With a text, undo brings the files back even while the rest of the entry cannot come back."""
    store = lfs.store_of(repo)
    if fs.is_dir(store):
        for entry in entries:
            _save_from(store, entry, repo, text)


def _save_from(store: str, entry: Entry, repo: Repo, text: str) -> None:
    needed = lfs.unpushed_files(repo, set(pins.held_by(repo, [entry]).values()))
    held = [path for path in needed if fs.is_file(os.path.join(store, path))]
    if held:
        entry.record(RECORD_TYPE, text, repo=repo.git_dir, stored=STORED)
    for path in held:
        copying.link_or_copy(os.path.join(store, path), entry.storage(STORED, path))
