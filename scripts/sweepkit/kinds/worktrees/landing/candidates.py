"""Choosing the few places where a replay is worth trying. A poor choice can miss a proof, but never make one."""

from __future__ import annotations

from typing import Iterable, Iterator, Mapping, Sequence, Tuple

from sweepkit.host.history import Change, History, Pair
from sweepkit.kinds.worktrees.landing.graph import Branch, Graph
from sweepkit.kinds.worktrees.landing.timeline import Span, Timeline, is_missing

_MOST_THAT_FIT = 120
_MOST_GUESSES = 4
_FILES_A_CLAIM = 5
_LARGEST_TO_READ = 1_000_000

# Three versions of a file, with the claim that each line of the first is in one of the other two.
Triple = Tuple[str, str, str]


def possible(spans: Iterable[Span], change: Change, base_age: int, graph: Graph, timeline: Timeline) -> Iterator[Span]:
    """Leave out the spans that merging `change` cannot give, going by blob ids alone."""
    first_touched: dict[str, int] = {}

    def touched_before(path: str, span: Span) -> bool:
        if path not in first_touched:
            first_touched[path] = timeline.first_touched(path, base_age)
        return first_touched[path] > graph.age[span.end]

    for span in spans:
        shared = [(sides, change[path]) for path, sides in span.change.items() if path in change]
        if any(_contradicts(theirs, ours) for theirs, ours in shared):
            continue
        # A path that the span leaves alone must have been changed, or moved, before it.
        if all(path in span.change or touched_before(path, span) for path in change):
            yield span


def _contradicts(theirs: Pair, ours: Pair) -> bool:
    """Where the target still had the base's file, the merge takes ours. Where it had ours, nothing changes."""
    if any(map(is_missing, (*theirs, *ours))):  # a rename may be in play
        return False
    return theirs[0] == ours[1] or (theirs[0] == ours[0] and theirs[1] != ours[1])


def may_contain(theirs: str | None, ours: Pair) -> bool:
    """Whether the target's version of a file can already hold our change to it."""
    if theirs is None or theirs == ours[0]:
        return False
    return theirs == ours[1] or not any(map(is_missing, (theirs, *ours)))


def refuted(history: History, claims: Sequence[Sequence[Triple]]) -> set[int]:
    """The claims in which some file has a line from nowhere. Reading a file costs far less than a distant merge."""
    claims = [[triple for triple in claim if all(side.startswith("100") for side in triple)] for claim in claims]
    sizes = history.blob_sizes(side[7:] for claim in claims for triple in claim for side in triple)

    def weight(triple: Triple) -> int:
        return sum(sizes[side[7:]] or _LARGEST_TO_READ for side in triple)

    chosen = [
        (number, triple)
        for number, claim in enumerate(claims)
        for triple in sorted(claim, key=weight)[:_FILES_A_CLAIM]
        if weight(triple) < _LARGEST_TO_READ
    ]
    lines = history.lines_of([side[7:] for _, triple in chosen for side in triple])
    return {number for (number, _), whole, first, second in zip(chosen, lines, lines, lines) if whole - first - second}


def blobs_of(change: Change) -> Iterator[str]:
    return (side[7:] for sides in change.values() for side in sides if not is_missing(side))


def ranked(
    spans: Sequence[Span], branch: Branch, change: Change, graph: Graph, sizes: Mapping[str, int | None]
) -> list[Span]:
    """A clean merge grows each file by as many bytes as the branch did, unless the target already had some of it."""

    def growth(sides: Pair) -> int:
        before, after = (0 if is_missing(side) else sizes[side[7:]] or 0 for side in sides)
        return after - before

    ours = {path: growth(sides) for path, sides in change.items()}
    total, time = sum(ours.values()), graph.outside[branch.tip].time

    def rank(span: Span) -> tuple[bool, float, int, str, int]:
        theirs = {path: growth(sides) for path, sides in span.change.items()}
        alike = sum(ours.get(path) == grown for path, grown in theirs.items())
        fits = alike == len(theirs) or sum(theirs.values()) == total
        likeness = (alike + len(ours.keys() & theirs.keys())) / len(ours.keys() | theirs.keys())
        return not fits, -likeness, abs(graph.inside[span.end].time - time), span.end, span.length

    order = sorted((rank(span), span) for span in spans)
    fitting = [span for (misfit, *_), span in order if not misfit]
    return fitting[:_MOST_THAT_FIT] + [span for _, span in order[len(fitting) :][:_MOST_GUESSES]]
