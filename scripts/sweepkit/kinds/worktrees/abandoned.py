"""Worktrees whose repository was deleted, in the folders where agent tools keep them."""

from __future__ import annotations

import os
from contextlib import suppress

from sweepkit.core.state import state_dir
from sweepkit.errors import EXPECTED
from sweepkit.host import disk
from sweepkit.host.agents import places
from sweepkit.host.paths import current_directory, is_within
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import linked_admin_dir
from sweepkit.kinds.worktrees.facts import StrayFacts
from sweepkit.kinds.worktrees.folders import with_stray_contents
from sweepkit.kinds.worktrees.usage import UsageProbe


def find() -> dict[str, str]:
    """Each abandoned folder, with the git folder that it lost."""
    found = {}
    for folder in places.all_checkouts():
        git_dir = _lost_git_dir(folder)
        if git_dir:
            found[folder] = git_dir
    return {folder: found[folder] for folder in disk.outermost(found)}


def find_one(folder: str) -> str | None:
    """This answers as `find` would for one folder, and reads only the links on the way to it."""
    checkouts = places.all_checkouts()
    if folder not in checkouts:
        return None
    for other in checkouts:
        if other != folder and is_within(folder, other) and _lost_git_dir(other):
            return None
    return _lost_git_dir(folder)


def _lost_git_dir(folder: str) -> str | None:
    """The git folder that this worktree points into, if that is gone and the user is not in it."""
    if is_within(current_directory() or "/", folder):
        return None
    with suppress(*EXPECTED):
        admin_dirs = os.path.dirname(linked_admin_dir(folder) or "")
        git_dir, name = os.path.split(admin_dirs)
        if name == "worktrees" and disk.is_absent(git_dir):
            return git_dir
    return None


def observe(folder: str, git_dir: str, usage: UsageProbe) -> StrayFacts:
    root = Repo(git_dir).root
    facts = StrayFacts(
        repo=root,
        path=folder,
        evidence=f"its repository, {root}, was deleted or moved",
        abandoned=True,
        usage=usage.of(folder),
        encloses=[state_dir()] if is_within(state_dir(), folder) else [],
    )
    return with_stray_contents(facts)
