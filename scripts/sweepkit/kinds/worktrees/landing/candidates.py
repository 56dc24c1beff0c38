"""Choosing the few places where a replay is worth trying.

A poor choice can miss a proof, but never make one.
"""

from __future__ import annotations

from typing import Iterable, Iterator, Mapping, NamedTuple, Sequence

from sweepkit.host.history import Change, Pair
from sweepkit.kinds.worktrees.landing.changes import Span, blob_of, is_missing
from sweepkit.kinds.worktrees.landing.graph import Branch, Graph
from sweepkit.kinds.worktrees.landing.timeline import Timeline

# A branch gets at most this many replays.
_MOST_THAT_FIT = 120
_MOST_MISFITS = 4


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
        if not _contradicts(span.change, ours) and accounts_for_our_paths(span):
            found.append(span)
    return found


def _contradicts(theirs: Change, ours: Change) -> bool:
    """Two changes contradict if merging ours could not have done to some file what theirs did."""
    for path, (their_before, their_after) in theirs.items():
        if path not in ours:
            continue
        our_before, our_after = ours[path]
        if any(map(is_missing, (their_before, their_after, our_before, our_after))):
            continue  # a rename may be in play
        if their_before == our_after:
            return True  # the target had our version already, so a merge would change nothing
        if their_before == our_before and their_after != our_after:
            return True  # the target still had the base's version, so a merge would take ours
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


def ranked(
    spans: Sequence[Span],
    branch: Branch,
    ours: Change,
    graph: Graph,
    sizes: Mapping[str, int | None],
) -> list[Span]:
    """The result has the spans that are worth a replay, the likeliest first.

    A clean merge grows each file by as many bytes as the branch did, unless the target already had
    some of the work. A span *fits* if that holds for each of its files, or for their total.
    """
    our_growth = _growth_by_path(ours, sizes)
    our_total = sum(our_growth.values())
    tip_time = graph.outside[branch.tip].time

    def rank(span: Span) -> _Rank:
        their_growth = _growth_by_path(span.change, sizes)
        grown_alike = len(their_growth.items() & our_growth.items())
        fits = grown_alike == len(their_growth) or sum(their_growth.values()) == our_total
        shared_paths = len(our_growth.keys() & their_growth.keys())
        all_paths = len(our_growth) + len(their_growth) - shared_paths
        likeness = (grown_alike + shared_paths) / all_paths
        seconds_from_tip = abs(graph.inside[span.end].time - tip_time)
        return _Rank(not fits, -likeness, seconds_from_tip, span.end, span.length)

    fitting, misfits = [], []
    for its_rank, span in sorted(zip(map(rank, spans), spans)):
        if its_rank.is_misfit:
            misfits.append(span)
        else:
            fitting.append(span)
    return fitting[:_MOST_THAT_FIT] + misfits[:_MOST_MISFITS]


def _growth_by_path(change: Change, sizes: Mapping[str, int | None]) -> dict[str, int]:
    growth = {}
    for path, (before, after) in change.items():
        growth[path] = _size_of(after, sizes) - _size_of(before, sizes)
    return growth


def _size_of(version: str, sizes: Mapping[str, int | None]) -> int:
    if is_missing(version):
        return 0
    return sizes[blob_of(version)] or 0
