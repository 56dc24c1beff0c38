"""Proving, in bulk and offline, which commits have landed.

A tip landed as X if merging it into the commit before X gives exactly X's tree. Where X changed the same files
from the same blobs to the same blobs, that holds without trying. The rest are replayed by `git merge-tree`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from typing import Callable, Collection, Iterable, Sequence

from sweepkit.host.git import GitError
from sweepkit.host.history import History, can_replay, open_history
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees.landing import candidates
from sweepkit.kinds.worktrees.landing.graph import Branch, Graph
from sweepkit.kinds.worktrees.landing.proof import (
    CANCELS_OUT,
    MERGED,
    NO_CHANGE,
    ONLY_PUSHED,
    PARTLY_UNDONE,
    REBASED,
    SQUASHED,
    Proof,
    Target,
)
from sweepkit.kinds.worktrees.landing.reverts import Reverts
from sweepkit.kinds.worktrees.landing.timeline import Span, Timeline

_LONGEST_REBASE = 250
_FAR = 30  # commits; a merge across fewer is quick
_MOST_EMPTY = 4
_DECORATION = re.compile(r"^\* | \([#!]\d+\)$")  # what a forge adds to a subject


def prove(repo: Repo, targets: Sequence[Target], tips: Collection[str]) -> dict[str, Proof]:
    """Tips with no proof of any strength are left out."""
    proofs: dict[str, Proof] = {}
    if not tips:
        return proofs
    with open_history(repo, "sha1" if len(targets[0].commit) == 40 else "sha256") as history:
        for target in targets:
            open_tips = [tip for tip in tips if tip not in proofs or not proofs[tip].is_firm]
            for tip, proof in _prove_on(history, target, open_tips).items():
                if proof.is_firm or tip not in proofs:
                    proofs[tip] = proof
    return proofs


def _prove_on(history: History, target: Target, tips: Sequence[str]) -> dict[str, Proof]:
    if not tips:
        return {}
    graph = Graph(history, target.commit, tips)
    ancestors = {tip: tip in graph.mainline for tip in tips if tip not in graph.outside}
    proofs = {
        tip: Proof(ONLY_PUSHED if on_mainline and target.is_side else MERGED, target.name, "", on_mainline)
        for tip, on_mainline in ancestors.items()
    }
    branches = [branch for branch in (graph.branch(tip) for tip in tips if tip not in proofs) if branch]
    landings: dict[str, Span] = {}
    timeline = None
    if branches:
        search = _Search(history, graph, target.name, branches)
        proofs.update(search.run())
        landings, timeline = search.landings, search.timeline
    if ancestors or landings:
        with suppress(GitError):  # a clone that lacks old trees can still prove a merge
            reverts = Reverts(history, graph, [*ancestors, *(span.end for span in landings.values())], timeline)
            for tip, revert in (*reverts.of_ancestors(list(ancestors)), *reverts.of_spans(landings)):
                proofs[tip] = proofs[tip]._replace(revert=revert)
    return proofs


class _Search:
    def __init__(self, history: History, graph: Graph, target_name: str, branches: Sequence[Branch]) -> None:
        self._history = history
        self._graph = graph
        self._name = target_name
        self._branches = branches
        self._changes = dict(zip((b.tip for b in branches), history.changes([(b.base, b.tip) for b in branches])))
        self.timeline = Timeline(history, graph, max(graph.age[branch.base] for branch in branches))
        self._newest_copy = {about.origin: graph.age[commit] for commit, about in reversed(graph.inside.items())}
        self._proofs = {tip: Proof(CANCELS_OUT, target_name) for tip, change in self._changes.items() if not change}
        self.landings: dict[str, Span] = {}  # by tip

    def run(self) -> dict[str, Proof]:
        self._try(self._open(), self._squashes)
        rebasable = [branch for branch in self._open() if 1 < len(branch.own) <= _LONGEST_REBASE]
        self._history.changes([pair for branch in rebasable for pair in self._own_pairs(branch)])  # one bulk read
        self._try(rebasable, self._rebases)
        if can_replay():
            self._find_empty_squashes()
            self._find_no_change()
        return self._proofs

    def _is_open(self, branch: Branch) -> bool:
        return branch.tip not in self._proofs or self._proofs[branch.tip].code == PARTLY_UNDONE

    def _open(self) -> list[Branch]:
        return list(filter(self._is_open, self._branches))

    def _own_pairs(self, branch: Branch) -> list[tuple[str, str]]:
        commits = ((self._graph.outside[commit].parents, commit) for commit in branch.own)
        return [(parents[0], commit) for parents, commit in commits if len(parents) == 1]

    def _squashes(self, branch: Branch, base_age: int) -> Iterable[Span]:
        return self.timeline.commits_within(self.timeline.with_renames(self._changes[branch.tip], base_age), base_age)

    def _rebases(self, branch: Branch, base_age: int) -> Iterable[Span]:
        steps = self._history.changes(self._own_pairs(branch))
        paths = self.timeline.with_renames(set(self._changes[branch.tip]).union(*steps), base_age)
        return self.timeline.runs_within(paths, base_age, len(steps))

    def _try(self, branches: Sequence[Branch], places: Callable[[Branch, int], Iterable[Span]]) -> None:
        to_replay: dict[Branch, list[Span]] = {}
        for branch in branches:
            change, base_age = self._changes[branch.tip], self._graph.age[branch.base]
            spans = list(candidates.possible(places(branch, base_age), change, base_age, self._graph, self.timeline))
            equal = [span for span in spans if span.change == change] if branch.base_is_sole else []
            if equal:
                self._accept(branch, min(equal, key=lambda span: (self._graph.age[span.end], span.length)))
            elif spans and can_replay():
                to_replay[branch] = spans
        self._replay(self._ranked(to_replay))

    def _ranked(self, found: dict[Branch, list[Span]]) -> dict[Branch, list[Span]]:
        contested = {branch: spans for branch, spans in found.items() if len(spans) > 1}
        changes = {id(span.change): span.change for spans in contested.values() for span in spans}
        everything = (*changes.values(), *(self._changes[branch.tip] for branch in contested))
        sizes = self._history.blob_sizes(blob for change in everything for blob in candidates.blobs_of(change))
        for branch, spans in contested.items():
            found[branch] = candidates.ranked(spans, branch, self._changes[branch.tip], self._graph, sizes)
        return found

    def _replay(self, queues: dict[Branch, list[Span]]) -> None:
        """In rounds that widen, since the first guess is nearly always right."""
        tried, width = 0, 1
        while trials := [(branch, span) for branch, spans in queues.items() for span in spans[tried : tried + width]]:
            wrong = candidates.refuted(self._history, [self._claim(branch, span) for branch, span in trials])
            trials = [trial for number, trial in enumerate(trials) if number not in wrong]
            trees = self._history.merged_trees([(span.start, branch.tip) for branch, span in trials])
            for (branch, span), tree in zip(trials, trees):
                if self._is_open(branch) and tree == self._graph.inside[span.end].tree:
                    self._accept(branch, span)
            queues = {branch: spans for branch, spans in queues.items() if self._is_open(branch)}
            tried, width = tried + width, width * 4

    def _claim(self, branch: Branch, span: Span) -> list[candidates.Triple]:
        """A clean merge takes each line from one side or the other."""
        ours, is_far = self._changes[branch.tip], self._graph.age[branch.base] - self._graph.age[span.end] > _FAR
        return [(new, old, ours[path][1]) for path, (old, new) in span.change.items() if is_far and path in ours]

    def _find_empty_squashes(self) -> None:
        """Where the target had all of it already, a squash is an empty commit. Only its message ties the two."""
        empty, outside = self.timeline.empty_commits(), self._graph.outside
        branches = [b for b in self._branches if empty and not (b.tip in self._proofs and self._changes[b.tip])]
        last = {b: next((each for each in b.own if len(outside[each].parents) == 1), b.tip) for b in branches}
        messages, naming = self._history.messages({*last.values(), *(span.end for span in empty)}), defaultdict(list)
        for span in empty:
            for subject in {_DECORATION.sub("", line) for line in messages[span.end]} - {""}:
                naming[subject].append(span)
        trials = [
            (branch, span)
            for branch, commit in last.items()
            for span in naming.get("".join(messages[commit][:1]), [])[:_MOST_EMPTY]
            if self._graph.age[span.end] < self._graph.age[branch.base]
            and self._graph.inside[span.end].time - outside[branch.tip].time >= 0
        ]
        trees = self._history.merged_trees([(span.start, branch.tip) for branch, span in trials])
        for (branch, span), tree in zip(trials, trees):
            if tree == self._graph.inside[span.end].tree:
                self._accept(branch, span)

    def _accept(self, branch: Branch, span: Span) -> None:
        age, before = self._graph.age[span.end], self._graph.inside.get(span.start)
        origins = {self._graph.outside[commit].origin for commit in branch.own}
        code = REBASED if span.length > 1 or (before and before.origin in origins) else SQUASHED
        # If its commits went on landing after the match, the tip takes those back, and that has not landed.
        if any(self._newest_copy.get(origin, age) < age for origin in origins):
            code = PARTLY_UNDONE
        self._proofs[branch.tip] = Proof(code, self._name, span.end)
        self.landings[branch.tip] = self._whole_landing(span, origins)

    def _whole_landing(self, span: Span, origins: Collection[int]) -> Span:
        """A rebase can be proved by its last commit alone. The copies of the branch's other commits lie before it."""
        while span.start in self._graph.inside and self._graph.inside[span.start].origin in origins:
            longer = self.timeline.with_previous(span)
            if longer is None:
                break
            span = longer
        return span

    def _find_no_change(self) -> None:
        def may_hold(branch: Branch) -> bool:
            base_age, change = self._graph.age[branch.base], self._changes[branch.tip]
            return all(candidates.may_contain(self.timeline.latest(path, base_age), change[path]) for path in change)

        def claim(branch: Branch) -> list[candidates.Triple]:
            """The target must have every line that the branch added."""
            changes = self._changes[branch.tip].items() if branch.base_is_sole else ()
            age = self._graph.age[branch.base]
            return [(new, old, self.timeline.latest(path, age) or old) for path, (old, new) in changes]

        branches = [branch for branch in self._branches if branch.tip not in self._proofs and may_hold(branch)]
        wrong = candidates.refuted(self._history, list(map(claim, branches)))
        tips = [branch.tip for number, branch in enumerate(branches) if number not in wrong]
        trees = self._history.merged_trees([(self._graph.target, tip) for tip in tips], follow_renames=False)
        unchanged = self._graph.inside[self._graph.target].tree
        self._proofs.update((tip, Proof(NO_CHANGE, self._name)) for tip, tree in zip(tips, trees) if tree == unchanged)
