"""Saving the Git LFS files of shelved work.

`git lfs prune` spares what an unpushed branch or a worktree needs, but not what a pin needs.
"""

from __future__ import annotations

import os
from dataclasses import dataclass
from typing import Mapping

from sweepkit.core import pins
from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import Reverser
from sweepkit.core.setting import Setting
from sweepkit.core.steps import JointStep
from sweepkit.host import disk, fs, lfs
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees.branch_step import repo_of
from sweepkit.kinds.worktrees.steps import open_repo

RECORD_TYPE = "lfs-files"
_STORED = "lfs"


@dataclass(frozen=True)
class SaveLfsFiles(JointStep):
    """It follows the steps that pin the entry's commits."""

    repo: str

    def text(self) -> str:
        return ""

    @classmethod
    def perform_together(cls, steps: Mapping[Entry, SaveLfsFiles], setting: Setting) -> dict[Entry, str]:
        """The entries are of one repository."""
        repo = open_repo(setting, next(iter(steps.values())).repo)
        store = lfs.store_of(repo)
        if fs.is_dir(store):
            for entry in steps:
                _save(entry, repo, store)
        return {}


def _save(entry: Entry, repo: Repo, store: str) -> None:
    needed = lfs.unpushed_files(repo, set(pins.held_by(repo, [entry]).values()))
    held = [path for path in needed if fs.is_file(os.path.join(store, path))]
    if held:
        entry.record(RECORD_TYPE, "", repo=repo.git_dir, stored=_STORED)
    for path in held:
        disk.link_or_copy(os.path.join(store, path), entry.storage(_STORED, path))


def _restore(record: Record) -> None:
    disk.fill_in(record.entry.storage(_STORED), lfs.store_of(repo_of(record)))


REVERSER = Reverser(_restore)
