"""The step that saves the Git LFS files of shelved work, and its reversal."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Mapping

from sweepkit.core import lfs_files
from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import Reverser
from sweepkit.core.setting import Setting
from sweepkit.core.steps import JointStep
from sweepkit.host import copying, lfs
from sweepkit.kinds.worktrees.branch_step import repo_of
from sweepkit.kinds.worktrees.steps import open_repo

RECORD_TYPE = lfs_files.RECORD_TYPE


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
        lfs_files.save(steps, repo)
        return {}


def _restore(record: Record) -> None:
    copying.fill_in(record.entry.storage(lfs_files.STORED), lfs.store_of(repo_of(record)))


REVERSER = Reverser(_restore)
