"""The costly facts about checkouts, each read once for all the kinds that judge the same checkout."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import partial
from typing import Callable, Mapping, Sequence, TypeVar

from sweepkit.errors import SweepkitError
from sweepkit.host import activity, checkout, forks, summaries
from sweepkit.host.checkout import Contents
from sweepkit.host.ignored import Ignored, OutputFolders
from sweepkit.host.inbound_links import Links
from sweepkit.host.sizes import Tally
from sweepkit.host.summaries import Summary
from sweepkit.host.threads import WORKERS
from sweepkit.host.worktree_list import Worktree

Result = TypeVar("Result")

_FEWEST_FOR_A_FORK = 2


class _Reading:
    """What has been read of one checkout so far. It is small, unlike the lists of files that it comes from."""

    def __init__(self) -> None:
        self.contents: Contents | None = None
        self.ignored: Ignored | None = None
        self.proved: Ignored | None = None
        self.last_used: float | None = None
        self.summaries: dict[str, Summary] = {}  # by the folders' full paths


class CheckoutReader:
    """A reader never looks twice, so apply takes a new one for each item."""

    def __init__(self, links: Links, remembers: bool = False, is_thorough: bool = False) -> None:
        """One that `remembers` takes proofs from earlier sweeps, and stores its own. Apply's are thorough."""
        self.links = links
        self._remembers = remembers
        self._is_thorough = is_thorough
        self._readings: dict[str, _Reading] = defaultdict(_Reading)  # by the checkout's path
        self._output: OutputFolders | None = None

    def contents(self, worktree: Worktree) -> Contents:
        reading = self._readings[worktree.path]
        if reading.contents is None:
            reading.contents = checkout.read_contents(worktree)
        return reading.contents

    def ignored(self, worktree: Worktree) -> Ignored:
        """The folders that are called rebuildable here are only recognised."""
        reading = self._readings[worktree.path]
        if reading.ignored is None:
            output = self.output_of(worktree.path)
            reading.ignored = output.sort(self.contents(worktree).ignored)
            reading.summaries.update(output.summaries)
        return reading.ignored

    def proved(self, worktree: Worktree) -> Ignored:
        """This looks at every file of the rebuildable folders."""
        reading = self._readings[worktree.path]
        if reading.proved is None:
            ignored = self.ignored(worktree)
            reading.proved = self.output_of(worktree.path).with_proofs(ignored, self._remembers)
        return reading.proved

    def output_of(self, root: str) -> OutputFolders:
        """These hold the status of every file, so only those of the latest checkout are kept."""
        if self._output is None or self._output.root != root:
            self._output = OutputFolders(root, self._is_thorough)
        return self._output

    def last_used(self, worktree: Worktree, recent: float = math.inf) -> float:
        """The time of its last commit, checkout, change to a file, install or build.

        Once that is seen to be `recent` or later, the search stops, and the result may be too early.
        """
        reading = self._readings[worktree.path]
        if reading.last_used is not None:
            return reading.last_used
        latest = activity.last_commit_or_checkout(worktree)
        if latest < recent:
            latest = max(latest, self._last_change_to_a_file(worktree, recent))
        if latest >= recent:
            return latest
        latest = max(latest, activity.last_deletion(worktree.path, self.contents(worktree).changed))
        reading.last_used = latest
        return latest

    def _last_change_to_a_file(self, worktree: Worktree, recent: float) -> float:
        self.ignored(worktree)  # this summarises its output
        known = self._readings[worktree.path].summaries
        if not worktree.is_main:  # a linked worktree is measured too, so all of it is walked in any case
            whole = known.get(worktree.path) or summaries.of_worktree(worktree.path, known)
            if whole:
                known[worktree.path] = whole
                return whole.last_change
        last_changes = {folder: summary.last_change for folder, summary in known.items()}
        return activity.last_change_to_a_file(worktree.path, recent, last_changes)

    def tallies(self) -> dict[str, Tally]:
        """The sizes of the folders that have been walked, by their full paths."""
        found = {}
        for reading in self._readings.values():
            for folder, summary in reading.summaries.items():
                found[folder] = summary.tally
        return found

    def for_each(self, look: Callable[[Worktree], Result], worktrees: Sequence[Worktree]) -> list[Result]:
        """Like `map`, for a function that uses this reader. It may run in a fork, so it must change nothing else.

        Walking and proving are Python's own work, which threads could not spread over the cores.
        """
        unread = [worktree for worktree in worktrees if worktree.path not in self._readings]
        count = min(WORKERS, len(unread) // _FEWEST_FOR_A_FORK)
        results: dict[Worktree, Result] = {}
        if count > 1:
            jobs = {turn: partial(self._look_at, look, unread[turn::count]) for turn in range(count)}
            for _, found in forks.as_completed(jobs):
                if not isinstance(found, SweepkitError):  # or else they are tried again below, which raises
                    for worktree, (result, reading) in found.items():
                        results[worktree], self._readings[worktree.path] = result, reading
        return [results[worktree] if worktree in results else look(worktree) for worktree in worktrees]

    def _look_at(
        self, look: Callable[[Worktree], Result], worktrees: Sequence[Worktree]
    ) -> Mapping[Worktree, tuple[Result, _Reading]]:
        return {worktree: (look(worktree), self._readings[worktree.path]) for worktree in worktrees}
