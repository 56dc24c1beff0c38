"""Choosing the few places where a replay is worth trying.

A poor choice can miss a proof, but never make one.
"""

from __future__ import annotations

from operator import itemgetter
from typing import Iterable, Iterator, Mapping, NamedTuple, Sequence

from sweepkit.host.history import Change, Pair
from sweepkit.kinds.worktrees.landing.changes import Span, blob_of, is_missing
from sweepkit.kinds.worktrees.landing.graph import Branch, Graph
from sweepkit.kinds.worktrees.landing.timeline import Timeline

# A branch gets at most this many replays.
_MOST_THAT_FIT = 120
_MOST_MISFITS = 4
_MOST_SOON_AFTER = 4


def possible(spans: Iterable[Span], ours: Change, base_age: int, graph: Graph, timeline: Timeline) -> list[Span]:
    """This leaves out the spans that merging our change cannot give, going by blob ids alone."""
    first_touched: dict[str, int] = {}  # a cache, since the spans share most of their paths

    def accounts_for_our_paths(span: Span) -> bool:
        """A path of ours that the span leaves alone must have been changed, or moved, before it."""
        for path in ours:
            if path in span.change:
                continue
            if path not in first_touched:
                first_touched[path] = timeline.first_touched(path, base_age)
            if first_touched[path] <= graph.age[span.end]:
                return False
        return True

    found = []
    for span in spans:
        if accounts_for_our_paths(span) and not _contradicts(span.change, ours):
            found.append(span)
    return found


def _contradicts(theirs: Change, ours: Change) -> bool:
    """Two changes contradict if merging ours could not have done to some file what theirs did."""
    for path, (their_before, their_after) in theirs.items():
        if path not in ours:
            continue
        our_before, our_after = ours[path]
        had_ours_already = their_before == our_after  # so a merge would change nothing
        passed_over_ours = their_before == our_before and their_after != our_after  # a merge would take it
        if had_ours_already or passed_over_ours:
            may_be_renamed = any(map(is_missing, (their_before, their_after, our_before, our_after)))
            if not may_be_renamed:
                return True
    return False


def may_contain(theirs: str | None, ours: Pair) -> bool:
    """This says whether the target's version of a file can already hold our change to it.

    `theirs` is None if the target has not changed the file since the base.
    """
    our_before, our_after = ours
    if theirs is None or theirs == our_before:
        return False
    if theirs == our_after:
        return True
    return not any(map(is_missing, (theirs, our_before, our_after)))


def blobs_of(change: Change) -> Iterator[str]:
    for versions in change.values():
        for version in versions:
            if not is_missing(version):
                yield blob_of(version)


class _Rank(NamedTuple):
    """The likeliest span has the lowest rank."""

    is_misfit: bool
    unlikeness: float
    seconds_from_tip: int
    end: str  # this and the length only break ties
    length: int


class Ranking:
    """A clean merge grows each file by as many bytes as the branch did, unless the target already had
    some of the work. A span *fits* if that holds for each of its files, or for their total.
    """

    def __init__(self, graph: Graph, sizes: Mapping[str, int | None]) -> None:
        self._graph = graph
        self._sizes = sizes
        self._growths: dict[Pair, dict[str, int]] = {}  # by span, since many branches share one

    def best(self, spans: Sequence[Span], branch: Branch, ours: Change) -> list[Span]:
        """The result has the spans that are worth a replay, the likeliest first."""
        our_growth = _growth_by_path(ours, self._sizes)
        our_total = sum(our_growth.values())
        tip_time = self._graph.outside[branch.tip].time

        def rank(span: Span) -> _Rank:
            their_growth = self._growth_of(span)
            shared_paths = grown_alike = 0
            for path, growth in their_growth.items():
                if path in our_growth:
                    shared_paths += 1
                    grown_alike += growth == our_growth[path]
            fits = grown_alike == len(their_growth) or sum(their_growth.values()) == our_total
            all_paths = len(our_growth) + len(their_growth) - shared_paths
            likeness = (grown_alike + shared_paths) / all_paths
            seconds_from_tip = abs(self._graph.inside[span.end].time - tip_time)
            return _Rank(not fits, -likeness, seconds_from_tip, span.end, span.length)

        fitting, misfits = [], []
        for its_rank, span in sorted(zip(map(rank, spans), spans), key=itemgetter(0)):
            if its_rank.is_misfit:
                misfits.append(span)
            else:
                fitting.append(span)
        soonest = self._soonest_after(tip_time, misfits[_MOST_MISFITS:])
        return fitting[:_MOST_THAT_FIT] + misfits[:_MOST_MISFITS] + soonest

    def _soonest_after(self, moment: int, spans: Sequence[Span]) -> list[Span]:
        """Where part of the work landed first, sizes say nothing, but the rest tends to follow soon."""
        later = [span for span in spans if self._graph.inside[span.end].time >= moment]
        later.sort(key=lambda span: self._graph.age[span.end], reverse=True)
        return later[:_MOST_SOON_AFTER]

    def _growth_of(self, span: Span) -> dict[str, int]:
        ends = (span.start, span.end)
        if ends not in self._growths:
            self._growths[ends] = _growth_by_path(span.change, self._sizes)
        return self._growths[ends]


def _growth_by_path(change: Change, sizes: Mapping[str, int | None]) -> dict[str, int]:
    growth = {}
    for path, (before, after) in change.items():
        growth[path] = _size_of(after, sizes) - _size_of(before, sizes)
    return growth


def _size_of(version: str, sizes: Mapping[str, int | None]) -> int:
    if is_missing(version):
        return 0
    return sizes[blob_of(version)] or 0
