"""The commits that each target lacks, read once for the proofs, the stacks and the counts."""

from __future__ import annotations

from collections import defaultdict
from typing import Collection, Iterable, Mapping, Sequence

from sweepkit.host.history import Commit, open_history
from sweepkit.host.repo import REMOTES, Repo
from sweepkit.kinds.worktrees.facts import Ahead
from sweepkit.kinds.worktrees.landing.walks import ancestry


class Unmerged:
    """To find them, git walks the target back to the oldest tip. Targets are given by their commits."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._tips: dict[str, set[str]] = defaultdict(set)  # by target
        self._commits: dict[str, dict[str, Commit]] = defaultdict(dict)  # by target; children first

    def add(self, target: str, tips: Iterable[str], commits: Mapping[str, Commit]) -> None:
        """These are all the commits that the tips hold and the target lacks, children first."""
        known = self._commits[target]
        # The parents of a known commit are known, so a new one can only be a child.
        new = {name: commit for name, commit in commits.items() if name not in known}
        self._commits[target] = {**new, **known}
        self._tips[target].update(tips)

    def unread(self, target: str, tips: Iterable[str]) -> set[str]:
        known_tips, known_commits = self._tips[target], self._commits[target]
        return {tip for tip in tips if tip != target and tip not in known_tips and tip not in known_commits}

    def commits(self, target: str, tips: Iterable[str]) -> Mapping[str, Commit]:
        """The target lacks these, which come children first. All that the tips hold are among them."""
        unread = self.unread(target, tips)
        if unread:
            with open_history(self._repo, like=target) as history:
                self.add(target, unread, history.commits(unread, excluding=target))
        return self._commits[target]

    def count_ahead(self, targets: Sequence[str], tips: Collection[str]) -> dict[str, Ahead]:
        commits = self.commits(targets[0], tips)
        own = {tip: ancestry([tip], commits) for tip in tips if tip in commits}
        for target in targets[1:]:
            commits = self.commits(target, own)
            own = {tip: own[tip] & commits.keys() for tip in own if tip in commits}
        pushed = self._on_a_remote(targets[0]) if own else set()
        counts = dict.fromkeys(tips, Ahead())
        for tip, its_commits in own.items():
            counts[tip] = Ahead(len(its_commits), len(its_commits - pushed))
        return counts

    def _on_a_remote(self, target: str) -> set[str]:
        tips = {ref.commit for ref in self._repo.refs(REMOTES).values()}
        return ancestry(tips, self.commits(target, tips))
