"""Walking through commits that have been read, so that git need not walk the history again."""

from __future__ import annotations

import heapq
from collections import Counter
from typing import Collection, Iterable, Iterator, Mapping

from sweepkit.host.history import Commit, History

_RECENT = 400  # commits


def ancestry(tips: Iterable[str], commits: Mapping[str, Commit]) -> set[str]:
    """The tips lead to these of the commits, without passing through any other."""
    reached = set()
    pending = list(tips)
    while pending:
        name = pending.pop()
        if name in commits and name not in reached:
            reached.add(name)
            pending += commits[name].parents
    return reached


def recent_history(history: History, tips: Collection[str]) -> dict[str, Commit]:
    """Where all the tips started lately, one short read has every commit that tells them apart.

    The result is in the order of `History.commits`. It is the whole history, or it ends at a commit
    that all the tips lead to and that leads to all the rest. It is empty if there is none so recent.
    """
    latest = history.latest_commits(tips, _RECENT)
    if not latest.keys() >= set(tips):
        return {}
    ordered = list(_children_first(latest))
    length = len(ordered) if len(latest) < _RECENT else _length_to_last_waist(ordered, latest, tips)
    return {name: latest[name] for name in ordered[:length]}


def _children_first(commits: Mapping[str, Commit]) -> Iterator[str]:
    """Dates can be equal or wrong, so the order in which git gave them only decides where it is free."""
    names = list(commits)
    place = {name: position for position, name in enumerate(names)}
    children_left = Counter(parent for commit in commits.values() for parent in commit.parents)
    ready = [place[name] for name in names if not children_left[name]]
    while ready:
        name = names[heapq.heappop(ready)]
        yield name
        for parent in commits[name].parents:
            children_left[parent] -= 1
            if not children_left[parent] and parent in place:
                heapq.heappush(ready, place[parent])


def _length_to_last_waist(ordered: Iterable[str], commits: Mapping[str, Commit], tips: Iterable[str]) -> int:
    """A waist is a commit through which every line of descent passes."""
    length = 0
    open_lines = set(tips)
    for count, name in enumerate(ordered, start=1):
        if open_lines == {name}:
            length = count
        if not commits[name].parents:
            break  # this line ends without passing through any later commit
        open_lines.discard(name)
        open_lines.update(commits[name].parents)
    return length
