"""Worktrees whose repository was deleted, in the folders where agent tools keep them."""

from __future__ import annotations

import os
from contextlib import suppress

from sweepkit.core.item import Item
from sweepkit.core.state import state_dir
from sweepkit.core.verdicts import judged
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk
from sweepkit.host.agents import places
from sweepkit.host.paths import current_directory, is_within
from sweepkit.host.processes.table import ProcessTable
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import linked_admin_dir
from sweepkit.kinds.worktrees import judge, strays
from sweepkit.kinds.worktrees.facts import StrayFacts
from sweepkit.kinds.worktrees.survey import STRAY, dashboard_fields, foreign_inside
from sweepkit.kinds.worktrees.usage import UsageProbe


def find() -> dict[str, str]:
    """Folder -> the git folder that it lost."""
    found = {}
    for folder in places.all_checkouts():
        if is_within(current_directory() or "/", folder):
            continue
        with suppress(*EXPECTED):
            git_dir, entries = os.path.split(os.path.dirname(linked_admin_dir(folder) or ""))
            if entries == "worktrees" and disk.is_absent(git_dir):
                found[folder] = git_dir
    return {folder: found[folder] for folder in disk.outermost(found)}


def items(table: ProcessTable) -> list[Item]:
    return [item_for(folder, git_dir, UsageProbe(table)) for folder, git_dir in find().items()]


def item_for(folder: str, git_dir: str, usage: UsageProbe) -> Item:
    root = Repo(git_dir).root
    facts = StrayFacts(folder, f"its repository, {root}, was deleted or moved", False, usage.of(folder), [])
    try:
        nested = [*foreign_inside(folder), *([state_dir()] if is_within(state_dir(), folder) else [])]
        facts = facts._replace(encloses=nested, fingerprint=strays.fingerprint(folder))
    except EXPECTED as error:
        facts = facts._replace(problem=explain(error))
    fields = {"path": folder, "fingerprint": facts.fingerprint, **dashboard_fields(facts), "repo": root}
    return judged(STRAY, [root, folder], judge.judge_stray(facts), {**fields, "abandoned": True})
