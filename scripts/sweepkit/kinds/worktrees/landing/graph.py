"""The commits of one target and of the tips beside it, read once."""

from __future__ import annotations

from typing import Collection, NamedTuple

from sweepkit.host.history import Commit, History
from sweepkit.host.programs import in_parallel

_FIRST_READ = 8192
_GROWTH = 16


class Branch(NamedTuple):
    tip: str
    own: tuple[str, ...]  # its commits that the target lacks
    base: str  # the newest of the target's commits that it holds
    base_is_sole: bool  # it is known to be the only merge base


class Graph:
    """`age` numbers the target's commits from its tip, so that every commit is older than all its descendants."""

    def __init__(self, history: History, target: str, tips: Collection[str]) -> None:
        self.target = target
        self.outside, newest = in_parallel(
            lambda read: history.commits(*read), [(tips, target, -1), ([target], "", _FIRST_READ)]
        )
        needed = {tip for tip in tips if tip not in self.outside}
        needed.update(parent for commit in self.outside.values() for parent in commit.parents)
        self.inside = _read_down_to(history, target, newest, needed.difference(self.outside))
        self.age = {commit: age for age, commit in enumerate(self.inside)}
        self.mainline = set()
        commit = target
        while commit in self.inside:
            self.mainline.add(commit)
            commit = next(iter(self.inside[commit].parents), "")

    def branch(self, tip: str) -> Branch | None:
        """None if the tip shares no history with the target."""
        own, boundary, pending = {tip: None}, set(), [tip]
        while pending:
            for parent in self.outside[pending.pop()].parents:
                if parent not in self.outside:
                    boundary.add(parent)
                elif parent not in own:
                    own[parent] = None
                    pending.append(parent)
        if not boundary or not all(commit in self.age for commit in boundary):
            return None
        base = min(boundary, key=self.age.__getitem__)
        return Branch(tip, tuple(own), base, len(boundary) == 1 or boundary <= self.mainline)


def _read_down_to(history: History, target: str, commits: dict[str, Commit], needed: set[str]) -> dict[str, Commit]:
    most = _FIRST_READ
    while len(commits) >= most and not all(commit in commits for commit in needed):
        most *= _GROWTH
        commits = history.commits([target], most=most)
    return commits
