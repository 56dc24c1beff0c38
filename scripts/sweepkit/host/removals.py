"""The git commands that take a worktree away, and that undo needs."""

from __future__ import annotations

from typing import Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host.git import Git
from sweepkit.host.repo import Repo


class RemovalRefused(SweepkitError):
    def __init__(self, complaint: str, is_dirty: bool) -> None:
        super().__init__(f"git would not remove it: {complaint}")
        self.is_dirty = is_dirty  # git found unsaved files, and stopped before deleting any


def unlock_worktree(repo: Repo, path: str) -> None:
    repo.git("worktree", "unlock", "--", path)


def remove_worktree(repo: Repo, path: str, locks: Sequence[int]) -> None:
    """This never uses force. Git keeps the `locks` open, in case it outlives us."""
    see_untracked = ("-c", "status.showUntrackedFiles=normal")
    result = repo.git.attempt(*see_untracked, "worktree", "remove", "--", path, hold=locks)
    if result.code != 0:
        complaint = result.complaint.partition(", use --force")[0]
        raise RemovalRefused(complaint, b"contains modified or untracked files" in result.err)


def move_checkout(git: Git, old_commit: str, new_commit: str) -> None:
    """Bring the index and the files from one commit to another, keeping any edits."""
    git("read-tree", "-m", "-u", old_commit, new_commit)
