"""Putting a worktree away whole, and bringing it back exactly as it was.

This serves a worktree that git would remove only by force: one with unfinished work, or with submodules. Its folder
moves to the trash in one step, so whatever arrives at the last moment goes with it. Git then clears the entry of a
worktree that has no folder. Last, the files that are as they were committed are dropped from the stored folder.
"""

from __future__ import annotations

import os
from typing import Sequence

from sweepkit.core import pins, trash
from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import Reverser, do_nothing
from sweepkit.errors import SweepkitError
from sweepkit.host import checkout, copying, disk, fs, removals, staged_objects, submodules, thinning, worktree_files
from sweepkit.host.git import Git
from sweepkit.host.ref_search import branch_tip, clashing_branches
from sweepkit.host.repo import HEADS, Repo
from sweepkit.host.worktree_list import Worktree, find_worktree, linked_admin_dir
from sweepkit.kinds.worktrees import git_entry, snapshot
from sweepkit.kinds.worktrees.branch_step import repo_of
from sweepkit.text import shell_command

RECORD_TYPE = "shelf"
_MANIFEST = "dropped.json"


def put_away(entry: Entry, repo: Repo, worktree: Worktree, locks: Sequence[int]) -> None:
    index_file = os.path.join(worktree.admin_dir, "index")
    index_bytes = disk.read_bytes(index_file)
    committed = checkout.read_index(worktree.git)
    for path in checkout.staged_paths(worktree):  # no other clone has these, so their files are kept too
        committed.pop(path, None)
    staged = staged_objects.commit_holding(worktree)
    if staged:
        pins.pin_until_restored(entry, repo, staged)
    git_entry.save(entry, repo, worktree)
    link = disk.read_line(os.path.join(worktree.path, ".git"))
    record = git_entry.announce(entry, RECORD_TYPE, repo, worktree, link, stored=trash.WHOLE)
    copying.move(worktree.path, entry.storage(trash.WHOLE))
    if find_worktree(repo, worktree.path) != worktree:
        raise SweepkitError(git_entry.HEAD_OR_LOCK_CHANGED)
    if disk.read_bytes(index_file) != index_bytes:
        raise SweepkitError("its index changed at the last moment")
    if worktree.lock is not None:
        removals.unlock_worktree(repo, worktree.path)
    removals.remove_worktree(repo, worktree.path, locks)
    git_entry.note_removal(record)
    thinning.thin(entry.storage(trash.WHOLE), committed, repo.git, entry.storage(_MANIFEST))


def _obstacle(record: Record) -> str:
    if record.entry.done and not trash.holds(record) and not record.under_way:
        return f"its saved folder is missing from {record.entry.storage()}"
    if git_entry.is_there_already(record):
        return ""
    commit = record.data["commit"]
    if not repo_of(record).existing([commit]):
        return f"commit {commit} is no longer in the repository; fetch it, and undo again"
    return git_entry.obstacle(record) or _branch_obstacle(record)


def _branch_obstacle(record: Record) -> str:
    """A branch that was deleted meanwhile is simply made again."""
    repo, branch = repo_of(record), record.data["branch"]
    if not branch or git_entry.branch_comes_back(record.entry):
        return ""
    tip = branch_tip(repo, branch)
    if tip == record.data["commit"]:
        return ""
    in_the_way = [branch] if tip else clashing_branches(repo, branch)
    if not in_the_way:
        return ""
    newer = in_the_way[0]
    rename = shell_command("git", "branch", "-m", newer, newer.replace("/", "-") + "-new")
    return f"branch {newer} is not as it was when this was put away; rename it (`{rename}`), and undo again"


def _restore(record: Record) -> None:
    repo, path = repo_of(record), record.data["path"]
    branch, commit = record.data["branch"], record.data["commit"]
    stored = record.entry.storage(trash.WHOLE)
    if trash.holds(record):  # first, so that a failure here leaves the repository as it is
        thinning.fill(stored, repo.git, record.entry.storage(_MANIFEST))
    if branch and branch_tip(repo, branch) is None:
        repo.update_refs([f"create {HEADS}{branch} {commit}"])
    admin_dir = git_entry.restore(record) or linked_admin_dir(path) or ""
    _relink(stored, record, admin_dir)
    trash.put_back(record)
    worktree_files.refresh_index(Git(path, admin_dir, path))


def _relink(stored: str, record: Record, admin_dir: str) -> None:
    """Another worktree may have taken the name of its entry, or the repository may have moved."""
    if not admin_dir or not fs.is_file(os.path.join(stored, ".git")):
        return
    submodules.relink(stored, record.data["path"], admin_dir)
    link = git_entry.link_to(admin_dir, record.data["path"], like=record.data["link"])
    if link != disk.read_line(os.path.join(stored, ".git")):
        snapshot.place(stored, ".git", os.fsencode(link + "\n"))


REVERSER = Reverser(
    _restore, _obstacle, conflict=trash.conflict, needed_branch=do_nothing, writes_to=git_entry.writes_to
)
