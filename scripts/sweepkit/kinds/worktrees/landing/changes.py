"""What commits did to files.

A `Change` maps each path to two versions: before and after. A version is git's "MODE BLOB", with
zeros for both where the file does not exist.
"""

from __future__ import annotations

from typing import Iterable, NamedTuple

from sweepkit.host.history import Change, History
from sweepkit.kinds.worktrees.landing.graph import Graph

_BLOB_STARTS_AT = len("100644 ")


class Span(NamedTuple):
    """One commit, or several in a row: the place where a branch may have landed."""

    start: str  # the commit just before it
    end: str
    length: int
    change: Change  # from `start` to `end`


def is_missing(version: str) -> bool:
    return version.startswith("000000")


def is_regular_file(version: str) -> bool:
    """A symlink or a submodule is not."""
    return version.startswith("100")


def blob_of(version: str) -> str:
    return version[_BLOB_STARTS_AT:]


def read_spans(history: History, graph: Graph, commits: Iterable[str]) -> list[Span]:
    """Each of these commits of the target becomes a span of one. A root commit is left out."""
    pairs = []
    for commit in commits:
        parents = graph.inside[commit].parents
        if parents:
            pairs.append((parents[0], commit))
    spans = []
    for (parent, commit), change in zip(pairs, history.changes(pairs)):
        spans.append(Span(parent, commit, 1, change))
    return spans


def joined(earlier: Span, later: Span) -> Span:
    """Two spans in a row make one. A path that ends as it began is no part of its change."""
    net = dict(earlier.change)
    for path, (before, after) in later.change.items():
        if path in net:
            before = net[path][0]
        if before == after:
            net.pop(path, None)
        else:
            net[path] = (before, after)
    return Span(earlier.start, later.end, earlier.length + later.length, net)


def opposite_of(change: Change) -> Change:
    return {path: (after, before) for path, (before, after) in change.items()}
