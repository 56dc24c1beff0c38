"""A stack of branches that landed as one: the proof of its upper tip reaches those below it.

          lower---upper
         /
    --base---o---X---o        X is the squash of upper

X holds what the upper tip holds, and that need not be the lower one's work: a later commit of the
stack may have taken it back. So the proof is firm only if the upper tip has every file that the
lower one changed, exactly as the lower one left it.
"""

from __future__ import annotations

from typing import Collection, Container, Mapping, Sequence

from sweepkit.host.history import Commit, History
from sweepkit.kinds.worktrees.landing.graph import Graph
from sweepkit.kinds.worktrees.landing.proof import STACK_CHANGED, STACKED, Proof, Target


def commits_holding(commits: Mapping[str, Commit], lowers: Container[str]) -> set[str]:
    """These of the commits, which come children first, are one of the `lowers` or descend from one."""
    holding: set[str] = set()
    for commit in reversed(list(commits)):  # parents come first
        if commit in lowers or not holding.isdisjoint(commits[commit].parents):
            holding.add(commit)
    return holding


def prove_lowers(
    history: History, target: Target, uppers: Mapping[str, Proof], lowers: Collection[str]
) -> dict[str, Proof]:
    """`uppers` have landed on the target. The result has the `lowers` that one of them holds."""
    graph = Graph(history, target.commit, uppers)
    upper_of = _oldest_holders(graph.outside, [tip for tip in uppers if tip in graph.outside])
    branches = []
    for lower in lowers:
        branch = graph.branch(lower) if lower in upper_of else None
        if branch:
            branches.append(branch)
    own_changes = history.changes([(branch.base, branch.tip) for branch in branches])
    later_changes = history.changes([(branch.tip, upper_of[branch.tip]) for branch in branches])

    proofs = {}
    for branch, own, later in zip(branches, own_changes, later_changes):
        proof = uppers[upper_of[branch.tip]]
        is_intact = bool(own) and branch.base_is_sole and own.keys().isdisjoint(later)
        if not is_intact:
            proof = proof._replace(code=STACK_CHANGED)
        elif proof.is_firm:
            proof = proof._replace(code=STACKED)
        proofs[branch.tip] = proof
    return proofs


def _oldest_holders(commits: Mapping[str, Commit], tips: Sequence[str]) -> dict[str, str]:
    """This maps each commit to the oldest of the tips that hold it, and visits it only once."""
    holders: dict[str, str] = {}
    for _, tip in sorted((commits[tip].time, tip) for tip in tips):
        pending = [tip]
        while pending:
            commit = pending.pop()
            if commit in commits and commit not in holders:
                holders[commit] = tip
                pending += commits[commit].parents
    return holders
