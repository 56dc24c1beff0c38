"""Proving, in bulk and offline, which commits have landed. The package's docstring has the method."""

from __future__ import annotations

from contextlib import suppress
from typing import Collection, Sequence

from sweepkit.host.git import GitError
from sweepkit.host.history import History, open_history
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees.landing.changes import Span
from sweepkit.kinds.worktrees.landing.graph import Graph
from sweepkit.kinds.worktrees.landing.proof import MERGED, NOT_PUSHED, ONLY_PUSHED, Proof, Target
from sweepkit.kinds.worktrees.landing.reverts import find_reverts
from sweepkit.kinds.worktrees.landing.search import Search
from sweepkit.kinds.worktrees.landing.unmerged import Unmerged


def prove(
    repo: Repo, targets: Sequence[Target], tips: Collection[str], unmerged: Unmerged | None = None
) -> dict[str, Proof]:
    """Each tip gets its first firm proof, else its first weak one. A tip with neither is left out.

    `unmerged` is told what was read on the way.
    """
    proofs: dict[str, Proof] = {}
    if not tips:
        return proofs
    with open_history(repo, like=targets[0].commit) as history:
        for target in targets:
            unsettled = [tip for tip in tips if tip not in proofs or not proofs[tip].is_firm]
            if not unsettled:
                break
            graph = Graph(history, target.commit, unsettled)
            if unmerged:
                unmerged.add(target.commit, unsettled, graph.outside)
            for tip, proof in _prove_on(history, graph, target, unsettled).items():
                if proof.is_firm or tip not in proofs:
                    proofs[tip] = proof._replace(is_unpushed=target.is_unpushed)
    return proofs


def prove_unpushed(repo: Repo, branches: Sequence[Target], tips: Collection[str]) -> dict[str, Proof]:
    """These local branches are not targets, so a landing on one is never firm."""
    proofs = {}
    if branches:
        for tip, proof in prove(repo, branches, tips).items():
            if proof.is_firm:
                proofs[tip] = proof._replace(code=NOT_PUSHED)
    return proofs


def _prove_on(history: History, graph: Graph, target: Target, tips: Sequence[str]) -> dict[str, Proof]:
    # A tip in the target's history needs no search.
    proofs = {}
    branches = []
    for tip in tips:
        if tip not in graph.outside:
            proofs[tip] = _proof_of_ancestor(target, on_mainline=tip in graph.mainline)
            continue
        branch = graph.branch(tip)
        if branch:
            branches.append(branch)
    ancestors = list(proofs)

    landings: dict[str, Span] = {}
    timeline = None
    if branches:
        search = Search(history, graph, target.name, branches)
        proofs.update(search.find_proofs())
        landings, timeline = search.landings, search.timeline

    with suppress(GitError):  # a clone that lacks old trees can still prove a merge
        for tip, revert in find_reverts(history, graph, timeline, ancestors, landings).items():
            proofs[tip] = proofs[tip]._replace(revert=revert)
    return proofs


def _proof_of_ancestor(target: Target, on_mainline: bool) -> Proof:
    if on_mainline and target.is_side:
        return Proof(ONLY_PUSHED, target.name, on_mainline=True)
    return Proof(MERGED, target.name, on_mainline=on_mainline)
