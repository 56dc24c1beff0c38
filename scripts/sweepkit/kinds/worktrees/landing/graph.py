"""The commits of one target and of the tips beside it, read once."""

from __future__ import annotations

from functools import cached_property, partial
from typing import Collection, Iterable, Iterator, NamedTuple

from sweepkit.host.history import Commit, History
from sweepkit.host.threads import Task
from sweepkit.kinds.worktrees.landing.walks import ancestry, recent_history

# A long history is read in growing portions, since few branches start near its root.
_FIRST_READ = 8192
_GROWTH = 16


class Branch(NamedTuple):
    """A tip that is not in the target's history."""

    tip: str
    own: tuple[str, ...]  # its commits that the target lacks, the tip first
    base: str  # the newest of the target's commits that it holds
    base_is_sole: bool  # it is known to be the only merge base


class Graph:
    """The graph knows which commits are the target's, and how old each of those is.

    `outside` has the commits that the tips hold and the target lacks.
    `inside` has the target's commits, newest first, at least as far back as the tips reach.
    `age` numbers those from the target's tip, so that a commit is older than all its descendants.
    `mainline` has those on the target's first-parent line.
    """

    def __init__(self, history: History, target: str, tips: Collection[str]) -> None:
        self.target = target
        self.inside: dict[str, Commit]
        self.outside: dict[str, Commit]
        recent = recent_history(history, [target, *tips])
        if recent:
            held = ancestry([target], recent)
            self.inside = {name: commit for name, commit in recent.items() if name in held}
            self.outside = {name: commit for name, commit in recent.items() if name not in held}
        else:
            self._read_far_back(history, tips)
        self.age = {commit: age for age, commit in enumerate(self.inside)}
        self.mainline = set(self.first_parent_line(target))

    def _read_far_back(self, history: History, tips: Collection[str]) -> None:
        with Task(partial(history.commits, tips, excluding=self.target)) as outside:
            newest = history.commits([self.target], most=_FIRST_READ)
        self.outside = outside.result()
        self.inside = self._read_down_to(self._meeting_points(tips), history, newest)

    def _meeting_points(self, tips: Collection[str]) -> set[str]:
        """These are the commits at which the tips' histories enter the target's."""
        commits = set(tips)
        for commit in self.outside.values():
            commits.update(commit.parents)
        return commits.difference(self.outside)

    def _read_down_to(self, needed: set[str], history: History, commits: dict[str, Commit]) -> dict[str, Commit]:
        """More of the target is read until it has all that are needed, or there is no more."""
        most = _FIRST_READ
        while len(commits) >= most and needed.difference(commits):
            most *= _GROWTH
            commits = history.commits([self.target], most=most)
        return commits

    def first_parent_line(self, commit: str) -> Iterator[str]:
        """The line starts at this commit of the target, and goes back as far as has been read."""
        while commit in self.inside:
            yield commit
            parents = self.inside[commit].parents
            if not parents:
                return
            commit = parents[0]

    def newest_of(self, commits: Iterable[str]) -> str:
        return min(commits, key=self.age.__getitem__)

    def is_newer(self, commit: str, than: str) -> bool:
        return self.age[commit] < self.age[than]

    @cached_property
    def arrivals(self) -> dict[str, str]:
        """This maps each commit of the target to the commit of the mainline that brought it in."""
        arrivals: dict[str, str] = {}
        mainline = list(self.first_parent_line(self.target))
        for arrival in reversed(mainline):
            pending = [arrival]
            while pending:
                commit = pending.pop()
                if commit in self.inside and commit not in arrivals:
                    arrivals[commit] = arrival
                    pending += self.inside[commit].parents
        return arrivals

    def mainline_holds(self, commit: str, at: str) -> bool:
        """This says whether `at` is on the mainline, and the commit had arrived there by then."""
        arrival = commit if commit in self.mainline else self.arrivals.get(commit, commit)
        return {at, arrival} <= self.mainline and not self.is_newer(arrival, than=at)

    def branch(self, tip: str) -> Branch | None:
        """The result is None if the tip shares no history with the target."""
        own = {tip: None}  # a set that keeps its order
        forks = set()  # the target's commits that are parents of the branch's own
        pending = [tip]
        while pending:
            for parent in self.outside[pending.pop()].parents:
                if parent not in self.outside:
                    forks.add(parent)
                elif parent not in own:
                    own[parent] = None
                    pending.append(parent)
        if not forks or forks.difference(self.inside):
            return None
        # Of several forks on the mainline, the newest holds all the others.
        base_is_sole = len(forks) == 1 or forks <= self.mainline
        return Branch(tip, tuple(own), self.newest_of(forks), base_is_sole)
