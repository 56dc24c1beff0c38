"""Finding the checkout of a repository that no clean-up removes."""

from __future__ import annotations

import os

from sweepkit.host.paths import is_same
from sweepkit.host.repo import HEADS, Repo, checkout_top
from sweepkit.host.worktree_list import linked_admin_dir, list_worktrees


def lasting_checkout(repo: Repo, found_at: str) -> str | None:
    """Returns the main checkout, or else the one that is on a bare repository's default branch."""
    if is_same(linked_admin_dir(found_at) or repo.git_dir, repo.git_dir):
        top = checkout_top(found_at)
        if top and is_same(top, found_at):
            return top
    default = repo.name_key(repo.head_ref())
    for worktree in list_worktrees(repo):
        is_lasting = worktree.is_main or repo.name_key(HEADS + worktree.branch) == default
        if is_lasting and worktree.commit and os.path.lexists(f"{worktree.path}/.git"):
            return worktree.path
    return None
