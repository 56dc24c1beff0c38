"""What each of a target's commits changed, indexed by path."""

from __future__ import annotations

from collections import defaultdict
from itertools import islice
from typing import Collection, Iterator

from sweepkit.host.history import History
from sweepkit.kinds.worktrees.landing.changes import Span, is_missing, joined, read_spans
from sweepkit.kinds.worktrees.landing.graph import Graph


class Timeline:
    """The timeline lets thousands of branches find their places without each reading the history.

    A query takes the age of a branch's base, and sees only the commits that are newer than that.
    """

    def __init__(self, history: History, graph: Graph, oldest: int) -> None:
        """`oldest` is the age of the oldest base that will be asked about."""
        self._age = graph.age
        self._mainline = graph.mainline
        self._by_commit: dict[str, Span] = {}
        self._added: dict[str, set[str]] = {}  # paths, by commit; filled as they are asked for
        # These three are by path, and each list is newest first.
        self._touching: dict[str, list[Span]] = defaultdict(list)
        self._deleting: dict[str, list[Span]] = defaultdict(list)
        self._by_rarest_path: dict[str, list[Span]] = defaultdict(list)

        spans = read_spans(history, graph, islice(graph.inside, oldest))
        for span in spans:
            self._by_commit[span.end] = span
            for path, (_, after) in span.change.items():
                self._touching[path].append(span)
                if is_missing(after):
                    self._deleting[path].append(span)
        # A commit lies within a set of paths only if its rarest path does. Filing it under that
        # one alone keeps the list short for a file that every commit touches, such as a changelog.
        times_touched = {path: len(touching) for path, touching in self._touching.items()}
        for span in spans:
            if span.change:
                rarest = min(span.change, key=times_touched.__getitem__)
                self._by_rarest_path[rarest].append(span)

    def _since(self, base_age: int, spans: list[Span]) -> Iterator[Span]:
        for span in spans:
            if self._age[span.end] >= base_age:
                return
            yield span

    def first_touched(self, path: str, base_age: int) -> int:
        """This is the age of the oldest commit since the base that changed the path, or -1."""
        age = -1
        for span in self._since(base_age, self._touching.get(path, [])):
            age = self._age[span.end]
        return age

    def latest(self, path: str, base_age: int) -> str | None:
        """This is the target's version of the path, or None if it is unchanged since the base."""
        for span in self._since(base_age, self._touching.get(path, [])):
            if span.end in self._mainline:
                _, after = span.change[path]
                return after
        return None

    def version_at(self, path: str, age: int) -> str | None:
        """This is the mainline's version at that age, or None if the timeline does not show it."""
        for span in self._touching.get(path, []):
            if self._age[span.end] >= age and span.end in self._mainline:
                _, after = span.change[path]
                return after
        return None

    def empty_commits(self) -> list[Span]:
        return [span for span in self._by_commit.values() if not span.change]

    def with_renames(self, paths: Collection[str], base_age: int) -> set[str]:
        """The result has the paths, and every name that the target may have moved them to.

        Whatever a commit added while it deleted one of them counts as a possible new name.
        """
        found = set(paths)
        pending = list(paths)
        seen_commits = set()
        while pending:
            for span in self._since(base_age, self._deleting.get(pending.pop(), [])):
                if span.end in seen_commits:
                    continue
                seen_commits.add(span.end)
                new_names = self._added_by(span) - found
                found |= new_names
                pending += new_names & self._deleting.keys()
        return found

    def _added_by(self, span: Span) -> set[str]:
        if span.end not in self._added:
            self._added[span.end] = {path for path, (before, _) in span.change.items() if is_missing(before)}
        return self._added[span.end]

    def commits_within(self, paths: set[str], base_age: int) -> Iterator[Span]:
        """These commits change some of the paths, and nothing else."""
        for path in self._by_rarest_path.keys() & paths:
            for span in self._since(base_age, self._by_rarest_path[path]):
                if span.change.keys() <= paths:
                    yield span

    def rows_within(self, paths: set[str], base_age: int, longest: int) -> Iterator[Span]:
        """These rows of two or more commits change some of the paths, and nothing else."""
        for row in self.commits_within(paths, base_age):
            while row.length < longest:
                earlier = self._by_commit.get(row.start)
                if earlier is None or self._age[earlier.end] >= base_age:
                    break
                if not earlier.change.keys() <= paths:
                    break
                row = joined(earlier, row)
                if row.change:
                    yield row

    def with_previous(self, span: Span) -> Span | None:
        """The span grows by the commit before it, unless that is older than the timeline."""
        earlier = self._by_commit.get(span.start)
        if earlier is None:
            return None
        return joined(earlier, span)
