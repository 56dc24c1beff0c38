"""What each of a target's commits changed, indexed by path."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice
from typing import Collection, Iterator, NamedTuple

from sweepkit.host.history import Change, History
from sweepkit.kinds.worktrees.landing.graph import Graph


class Span(NamedTuple):
    """One commit, or several in a row: the place where a branch may have landed."""

    start: str  # the commit just before it
    end: str
    length: int
    change: Change


def is_missing(side: str) -> bool:
    return side.startswith("000000")


class Timeline:
    """Every query takes the age of a branch's base, and sees only newer commits: the branch holds the older ones."""

    def __init__(self, history: History, graph: Graph, oldest: int) -> None:
        self._age = graph.age
        self._mainline = graph.mainline
        pairs = [(about.parents[0], commit) for commit, about in islice(graph.inside.items(), oldest) if about.parents]
        self._spans = {new: Span(old, new, 1, change) for (old, new), change in zip(pairs, history.changes(pairs))}
        self._touching: dict[str, list[Span]] = defaultdict(list)
        self._deleting: dict[str, list[Span]] = defaultdict(list)
        for span in self._spans.values():
            for path, (_, after) in span.change.items():
                self._touching[path].append(span)
                if is_missing(after):
                    self._deleting[path].append(span)
        # A commit can lie within a set of paths only if its rarest path does, so it is filed under that one alone.
        self._filed: dict[str, list[Span]] = defaultdict(list)
        for span in self._spans.values():
            if span.change:
                self._filed[min(span.change, key=lambda path: len(self._touching[path]))].append(span)

    def _newer(self, spans: list[Span], base_age: int) -> Iterator[Span]:
        for span in spans:
            if self._age[span.end] >= base_age:
                return
            yield span

    def first_touched(self, path: str, base_age: int) -> int:
        """The age of the oldest commit since the base that changed the path, or -1."""
        return max((self._age[span.end] for span in self._newer(self._touching.get(path, []), base_age)), default=-1)

    def latest(self, path: str, base_age: int) -> str | None:
        """The path as the target has it now, or None if nothing has changed it since the base."""
        spans = self._newer(self._touching.get(path, []), base_age)
        return next((span.change[path][1] for span in spans if span.end in self._mainline), None)

    def empty_commits(self) -> list[Span]:
        return [span for span in self._spans.values() if not span.change]

    def with_renames(self, paths: Collection[str], base_age: int) -> set[str]:
        """The paths, and all that the target added in a commit that deleted one of them."""
        found, pending, seen = set(paths), list(paths), set()
        while pending:
            for span in self._newer(self._deleting.get(pending.pop(), []), base_age):
                if span.end not in seen:
                    seen.add(span.end)
                    added = {path for path, (before, _) in span.change.items() if is_missing(before)} - found
                    found |= added
                    pending += added
        return found

    def commits_within(self, paths: set[str], base_age: int) -> Iterator[Span]:
        for path in paths:
            yield from (
                span for span in self._newer(self._filed.get(path, []), base_age) if span.change.keys() <= paths
            )

    def runs_within(self, paths: set[str], base_age: int, longest: int) -> Iterator[Span]:
        """Rows of two or more commits that touch nothing else, each with its net change."""
        for last in self.commits_within(paths, base_age):
            run = last
            while run.length < longest and self._age.get(run.start, base_age) < base_age:
                earlier = self._spans.get(run.start)
                if earlier is None or not earlier.change.keys() <= paths:
                    break
                run = Span(earlier.start, last.end, run.length + 1, _compose(earlier.change, run.change))
                if run.change:
                    yield run

    def with_previous(self, span: Span) -> Span | None:
        """The span, and the commit before it. None if that one is older than every branch's base."""
        earlier = self._spans.get(span.start)
        if earlier is None:
            return None
        return Span(earlier.start, span.end, span.length + 1, _compose(earlier.change, span.change))


def _compose(first: Change, second: Change) -> Change:
    net = dict(first)
    for path, (before, after) in second.items():
        net[path] = (first[path][0] if path in first else before, after)
    return {path: sides for path, sides in net.items() if sides[0] != sides[1]}
