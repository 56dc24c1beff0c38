"""The scan of one repository's checkouts for build output."""

from __future__ import annotations

from typing import NamedTuple

from sweepkit.core.cleaner import NotOffered
from sweepkit.core.item import AnyItem
from sweepkit.core.scans import Found, Project, Tables
from sweepkit.host.build_output.folders import shows_output
from sweepkit.host.checkout_reader import CheckoutReader
from sweepkit.host.worktree_list import Worktree, list_worktrees
from sweepkit.kinds.output.data import Options
from sweepkit.kinds.output.facts import OutputFacts
from sweepkit.kinds.output.kinds import BUILD_OUTPUT
from sweepkit.kinds.output.observing import Observer, UsedLately

_ON_RECENT_USE = "A checkout that was used lately keeps its build output; see --idle-days."


class _Seen(NamedTuple):
    facts: OutputFacts | None
    keeps_output: bool  # it has some, and was used lately
    patterns_used: set[str]


def sweep_project(project: Project, options: Options, reader: CheckoutReader, tables: Tables) -> Found:
    repo = project.open()
    worktrees = list_worktrees(repo)
    observer = Observer(repo, worktrees, options, lambda: tables.later)

    def observe(worktree: Worktree) -> _Seen:
        """This may run in a fork, so it also returns which patterns of the keep list have been used."""
        facts, keeps_output = None, False
        try:
            facts = observer.observe(worktree, reader)
        except UsedLately:
            keeps_output = shows_output(worktree.path)
        except NotOffered:
            pass
        return _Seen(facts, keeps_output, observer.keep.used_patterns)

    items: list[AnyItem] = []
    patterns_used: set[str] = set()
    hints = []
    for seen in reader.for_each(observe, worktrees):
        patterns_used |= seen.patterns_used
        if seen.facts:
            items.append(BUILD_OUTPUT.item(seen.facts))
        if seen.keeps_output:
            hints = [_ON_RECENT_USE]
    return Found(items, hints=hints, keep_patterns_used=patterns_used, counted=reader.tallies())
