"""Looking inside the folder of a worktree or a stray."""

from __future__ import annotations

import os

from sweepkit.core.verdicts import BLOCKED
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import checkout, disk, fs
from sweepkit.host.ignored import find_foreign, sort_ignored, with_proofs
from sweepkit.host.paths import is_same
from sweepkit.host.worktree_list import Worktree, linked_admin_dir
from sweepkit.kinds.worktrees.data import FOREIGN, MISSING, PRESENT, UNLINKED
from sweepkit.kinds.worktrees.facts import StrayFacts, WorktreeFacts
from sweepkit.kinds.worktrees.judge_folders import judge_worktree
from sweepkit.kinds.worktrees.strays import fingerprint


def with_worktree_contents(facts: WorktreeFacts, thorough: bool) -> WorktreeFacts:
    """Unless `thorough`, huge rebuildable folders are searched only near their top."""
    path = facts.worktree.path
    try:
        facts = _with_files(facts._replace(state=_state_of(facts.worktree)), thorough)
        # Proving build output reads every file of it, so that waits until the worktree may go.
        if facts.ignored.rebuildable and judge_worktree(facts).verdict != BLOCKED:
            facts = facts._replace(ignored=with_proofs(path, facts.ignored))
        if facts.state == UNLINKED:
            facts = facts._replace(fingerprint=fingerprint(path))
    except EXPECTED as error:
        return facts._replace(problem=explain(error))
    return facts


def with_stray_contents(facts: StrayFacts) -> StrayFacts:
    try:
        nested = sorted({*facts.encloses, *_foreign_inside(facts.path)})
        return facts._replace(encloses=nested, fingerprint=fingerprint(facts.path, facts.note_files))
    except EXPECTED as error:
        return facts._replace(problem=explain(error))


def _state_of(worktree: Worktree) -> str:
    if not worktree.admin_dir:
        return FOREIGN
    if disk.is_absent(worktree.path):
        return MISSING
    if disk.is_folder(worktree.path) and disk.is_absent(os.path.join(worktree.path, ".git")):
        return UNLINKED
    if is_same(linked_admin_dir(worktree.path) or "", fs.real_path(worktree.admin_dir)):
        return PRESENT
    return FOREIGN


def _with_files(facts: WorktreeFacts, thorough: bool) -> WorktreeFacts:
    worktree = facts.worktree
    if facts.state == PRESENT:
        contents = checkout.read_contents(worktree)
        ignored = sort_ignored(worktree.path, contents.ignored, thorough)
        foreign = [path for path in ignored.foreign if path not in facts.encloses]
        return facts._replace(contents=contents, ignored=ignored._replace(foreign=foreign))
    if facts.state == FOREIGN or not worktree.commit:
        return facts
    # There is no checkout to ask git about, but git's entry for it may still hold work.
    nested = list(facts.encloses)
    for name in disk.names_in(os.path.join(worktree.admin_dir, "modules")):
        nested.append(f"submodule {name}")
    nested += _foreign_inside(worktree.path)
    return facts._replace(staged=checkout.staged_paths(worktree), encloses=nested)


def _foreign_inside(folder: str) -> list[str]:
    """The repositories and mounts in the folder, relative to it."""
    if fs.is_mount(folder):
        return ["."]
    if not fs.is_dir(folder):
        return []
    return find_foreign(folder, disk.names_in(folder))
