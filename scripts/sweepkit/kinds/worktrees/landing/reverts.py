"""Noticing that a landing was taken back. That changes what the user is told, and no verdict."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property
from typing import Iterable, Iterator, Sequence

from sweepkit.host.history import Change, History
from sweepkit.kinds.worktrees.landing.graph import Graph
from sweepkit.kinds.worktrees.landing.proof import Revert
from sweepkit.kinds.worktrees.landing.timeline import Span, Timeline

_HINTS = ("revert", "reapply", "back out", "roll back", "rollback")
_NAMES_A_COMMIT = re.compile(r"reverts (?:commit )?([0-9a-f]{7,})", re.IGNORECASE)
_QUOTES_A_SUBJECT = re.compile(r'Revert "(.+)"')
_REQUEST_NUMBER = re.compile(r" \([#!]\d+\)$")
_SHORTEST_ID = 7
_MOST_TURNS = 8  # of reverting a revert


class Reverts:
    """A commit reverts another if its message says so, or if its change is the exact opposite.

    To stay quick, this reads changes only for commits whose message hints at a revert. A timeline has them all already.
    """

    def __init__(self, history: History, graph: Graph, landed: Iterable[str], timeline: Timeline | None) -> None:
        self._history = history
        self._graph = graph
        self._timeline = timeline
        oldest = max(graph.age[commit] for commit in landed)
        newer = [commit for commit in list(graph.inside)[:oldest] if graph.inside[commit].parents]
        messages = history.messages(newer, holding=_HINTS)
        self._naming: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by short id: the id, and who names it
        self._quoted: dict[str, str] = {}  # commit -> the subject that it says it reverts
        self._by_paths: dict[frozenset[str], list[Span]] = defaultdict(list)
        for span in self._spans_of(list(messages)):
            self._index(span, messages[span.end])

    def _index(self, span: Span, message: Sequence[str]) -> None:
        self._by_paths[frozenset(span.change)].append(span)
        for named in _NAMES_A_COMMIT.findall("\n".join(message)):
            self._naming[named[:_SHORTEST_ID]].append((named, span.end))
        quoted = _QUOTES_A_SUBJECT.match(message[0])
        if quoted:
            self._quoted[span.end] = _REQUEST_NUMBER.sub("", quoted[1])

    def of_spans(self, spans: dict[str, Span]) -> Iterator[tuple[str, Revert]]:
        """For the tips that were squashed or rebased, each with where it landed."""
        for tip, span in spans.items():
            commits = [span.end]
            while len(commits) < span.length:
                commits.append(self._graph.inside[commits[-1]].parents[0])
            revert = self._of_landing(span, commits if span.length > 1 else [])
            if revert:
                yield tip, revert

    def of_ancestors(self, tips: Sequence[str]) -> Iterator[tuple[str, Revert]]:
        """For the tips that are in the target's history."""
        if not self._by_paths:
            return
        arrivals = {tip: self._arrivals.get(tip, tip) for tip in tips}
        spans = {span.end: span for span in self._spans_of(list(arrivals.values()))}
        for tip, arrival in arrivals.items():
            if arrival not in spans:
                continue
            if arrival == tip:  # after a fast-forward, nothing shows where the branch began
                reverter = self._standing_revert(spans[tip])
                revert = Revert(reverter, is_whole=False) if reverter else None
            else:
                revert = self._of_landing(spans[arrival], self._merged_with(tip))
            if revert:
                yield tip, revert

    def _of_landing(self, whole: Span, commits: Sequence[str]) -> Revert | None:
        if whole.length == 1:
            reverter = self._standing_revert(whole)
        else:
            reverter = self._first_standing(self._opposites(whole), _MOST_TURNS)
        if reverter:
            return Revert(reverter, is_whole=True)
        reverters = []
        for commit in commits:
            # A revert that came in with the branch is part of its work.
            later = [each for each in self._namers(commit) if self._graph.age[each] < self._graph.age[whole.end]]
            reverter = self._first_standing(later, _MOST_TURNS)
            if reverter:
                reverters.append(reverter)
        return Revert(reverters[0], is_whole=len(reverters) == len(commits)) if reverters else None

    def _standing_revert(self, span: Span, turns: int = _MOST_TURNS) -> str | None:
        candidates = [*self._namers(span.end), *self._opposites(span), *self._quoters(span)]
        return self._first_standing(candidates, turns)

    def _first_standing(self, reverters: Sequence[str], turns: int) -> str | None:
        """The newest of them, unless it was reverted in its turn."""
        if not reverters or not turns:
            return None
        newest = min(reverters, key=self._graph.age.__getitem__)
        (span,) = self._spans_of([newest])
        return None if self._standing_revert(span, turns - 1) else newest

    def _namers(self, commit: str) -> list[str]:
        return [namer for named, namer in self._naming.get(commit[:_SHORTEST_ID], []) if commit.startswith(named)]

    def _opposites(self, span: Span) -> list[str]:
        opposite: Change = {path: (after, before) for path, (before, after) in span.change.items()}
        later = self._later_hints(span)
        if self._timeline:
            later += self._timeline.commits_within(set(opposite), self._graph.age[span.end])
        # Off the mainline, merging the target into a branch repeats the changes of older commits.
        return [each.end for each in later if each.change == opposite and each.end in self._graph.mainline]

    def _quoters(self, span: Span) -> list[str]:
        """A forge's revert may name no commit, only the title of the request."""
        later = [each.end for each in self._later_hints(span) if each.end in self._quoted]
        if not later:
            return []
        lines = {_REQUEST_NUMBER.sub("", line) for line in self._history.messages([span.end])[span.end]}
        return [commit for commit in later if self._quoted[commit] in lines]

    def _later_hints(self, span: Span) -> list[Span]:
        """Newer commits that hint at a revert, and change the same paths."""
        same_paths = self._by_paths.get(frozenset(span.change), []) if span.change else []
        return [each for each in same_paths if self._graph.age[each.end] < self._graph.age[span.end]]

    def _spans_of(self, commits: Sequence[str]) -> list[Span]:
        """A root commit has none."""
        inside = self._graph.inside
        pairs = [(inside[commit].parents[0], commit) for commit in commits if inside[commit].parents]
        return [Span(old, new, 1, change) for (old, new), change in zip(pairs, self._history.changes(pairs))]

    @cached_property
    def _arrivals(self) -> dict[str, str]:
        """Each commit of the target -> the commit of its mainline that brought it in."""
        arrivals: dict[str, str] = {}
        for arrival in sorted(self._graph.mainline, key=self._graph.age.__getitem__, reverse=True):
            pending = [arrival]
            while pending:
                commit = pending.pop()
                if commit in self._graph.inside and commit not in arrivals:
                    arrivals[commit] = arrival
                    pending += self._graph.inside[commit].parents
        return arrivals

    def _merged_with(self, tip: str) -> list[str]:
        """The tip, and its first parents that the same merge brought in."""
        commits = []
        commit = tip
        while self._arrivals.get(commit) == self._arrivals[tip]:
            commits.append(commit)
            commit = next(iter(self._graph.inside[commit].parents), "")
        return commits
