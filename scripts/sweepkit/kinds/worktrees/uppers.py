"""Finding the tips that a stack may have landed by."""

from __future__ import annotations

from typing import Container, Sequence

from sweepkit.core import pins
from sweepkit.host.repo import HEADS, REMOTES, Repo
from sweepkit.kinds.worktrees.data import UpperTip
from sweepkit.kinds.worktrees.landing.proof import Target
from sweepkit.kinds.worktrees.landing.stacks import commits_holding
from sweepkit.kinds.worktrees.landing.unmerged import Unmerged


def possible_uppers(
    repo: Repo, remotes: Sequence[str], targets: Sequence[Target], lowers: Container[str], unmerged: Unmerged
) -> list[UpperTip]:
    """Any branch that holds one of the lower commits counts: a kept, a remote or a deleted one too."""
    target_branches = {target.branch for target in targets}
    tips = []
    for name, ref in repo.refs(HEADS, REMOTES, pins.ROOT).items():
        branch = _branch_name(name, remotes)
        if not ref.alias_of and branch not in target_branches:
            tips.append(UpperTip(ref.commit, branch))
    commits = {tip.commit for tip in tips}
    unread = unmerged.unread(targets[0].commit, commits)
    if unread:
        commits -= unread - repo.existing(unread)
    holding = commits_holding(unmerged.commits(targets[0].commit, commits), lowers)
    return [tip for tip in tips if tip.commit in holding]


def _branch_name(ref: str, remotes: Sequence[str]) -> str:
    """The name under which a forge would know it. A pin has none."""
    for prefix in (HEADS, *(f"{REMOTES}{remote}/" for remote in remotes)):
        if ref.startswith(prefix):
            return ref[len(prefix) :]
    return ""
