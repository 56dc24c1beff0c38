"""The scan of one repository's checkouts for build output."""

from __future__ import annotations

from sweepkit.core.cleaner import NotOffered
from sweepkit.core.item import AnyItem
from sweepkit.core.scans import Found, Project, Tables
from sweepkit.host.checkout_reader import CheckoutReader
from sweepkit.host.worktree_list import Worktree, list_worktrees
from sweepkit.kinds.output.data import Options
from sweepkit.kinds.output.facts import OutputFacts
from sweepkit.kinds.output.kinds import BUILD_OUTPUT
from sweepkit.kinds.output.observing import Observer


def sweep_project(project: Project, options: Options, reader: CheckoutReader, tables: Tables) -> Found:
    repo = project.open()
    worktrees = list_worktrees(repo)
    observer = Observer(repo, worktrees, options, lambda: tables.later)

    def observe(worktree: Worktree) -> tuple[OutputFacts | None, set[str]]:
        """This may run in a fork, so it also returns which patterns of the keep list have been used."""
        try:
            facts = observer.observe(worktree, reader)
        except NotOffered:
            facts = None
        return facts, observer.keep.used_patterns

    items: list[AnyItem] = []
    patterns_used: set[str] = set()
    for facts, patterns in reader.for_each(observe, worktrees):
        patterns_used |= patterns
        if facts:
            items.append(BUILD_OUTPUT.item(facts))
    return Found(items, keep_patterns_used=patterns_used, counted=reader.tallies())
