"""Having git remove a worktree, never by force, and bringing it back.

Git's *entry* for a worktree is its administrative folder. A journal record's `link` is the line in
the worktree's `.git` file, and is empty if the worktree had no folder.
"""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Sequence

from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import checkout, disk, fs, removals
from sweepkit.host.file_history import head_commit
from sweepkit.host.git import Git
from sweepkit.host.ref_search import branch_tip
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree, find_worktree, linked_admin_dir
from sweepkit.host.worktree_search import registered_paths, worktrees_needing
from sweepkit.kinds.worktrees import branch_step, snapshot
from sweepkit.kinds.worktrees.branch_step import repo_of
from sweepkit.text import some_of

RECORD_TYPE = "worktree"
HEAD_OR_LOCK_CHANGED = "its HEAD or its lock changed at the last moment"
_REMOVED = "removed"  # an empty file in the trash, made once git has removed the whole folder
_LINK_PREFIX = "gitdir: "


# Removing.


def remove_worktree(entry: Entry, repo: Repo, worktree: Worktree, locks: Sequence[int]) -> None:
    """Its ignored files must be out of the way already. With no folder, only git's entry goes."""
    has_folder = not disk.is_absent(worktree.path)
    disk.copy(worktree.admin_dir, entry.storage("admin"))
    text = f"git's entry for {worktree.path}"
    link: str | None = ""
    if has_folder:
        snapshot.take(worktree, entry.storage("checkout"))
        _take_last_look(repo, worktree)
        text = f"worktree {worktree.path}"
        link = disk.read_line(os.path.join(worktree.path, ".git"))
    record = entry.record(
        RECORD_TYPE,
        text,
        repo=repo.git_dir,
        path=worktree.path,
        name=os.path.basename(worktree.admin_dir),
        branch=worktree.branch,
        commit=worktree.commit,
        link=link,
    )
    if worktree.lock is not None:
        removals.unlock_worktree(repo, worktree.path)
    try:
        removals.remove_worktree(repo, worktree.path, locks)
    except removals.RemovalRefused as refusal:
        if refusal.is_dirty and worktree.lock is None:
            record.mark("restored")  # git deleted nothing, so a missing file is the user's doing
        raise
    with suppress(OSError):
        disk.write_atomically(entry.storage(_REMOVED), b"")


def _take_last_look(repo: Repo, worktree: Worktree) -> None:
    """Git would delete an ignored file or a commit that appeared while the others were saved."""
    contents = checkout.read_contents(worktree)
    unsaved = [*contents.changed, *contents.untracked, *contents.hidden_edits, *contents.unseen]
    for path in contents.ignored:
        if not disk.holds_no_file(os.path.join(worktree.path, path)):
            unsaved.append(path)
    if unsaved:
        raise SweepkitError(f"{some_of(unsaved)} changed at the last moment")
    if find_worktree(repo, worktree.path) != worktree:
        raise SweepkitError(HEAD_OR_LOCK_CHANGED)


# Whether it can come back.


def _obstacle(record: Record) -> str:
    repo, path = repo_of(record), record.data["path"]
    may_be_ours = _may_be_half_there(record)
    if _own_admin_dir(record):
        if may_be_ours:
            return ""
        return f"git has a newer worktree at {path}; move or remove it, and undo again"
    if not fs.is_dir(record.entry.storage("admin")):
        return f"the saved entry is missing from {record.entry.storage()}"
    is_occupied = not disk.is_absent(path) and not disk.holds_no_file(path)
    if record.data["link"] and is_occupied and not (may_be_ours and _is_unclaimed(path)):
        return f"{path} exists again; move it away, and undo again"
    if record.data["branch"]:
        return _branch_obstacle(record, repo)
    return ""


def _branch_obstacle(record: Record, repo: Repo) -> str:
    branch, commit = record.data["branch"], record.data["commit"]
    for other in worktrees_needing(repo, branch):
        if other.branch == branch:
            return f"branch {branch} is now checked out in {other.path}; switch that away, and undo again"
    if _branch_comes_back(record.entry):
        return ""
    tip = branch_tip(repo, branch)
    if tip is None:
        return f"branch {branch} is gone; make it again at {commit[:10]}, and undo again"
    if tip != commit and not record.data["link"]:
        return f"branch {branch} is no longer at {commit[:10]}, so git's old entry no longer fits it"
    return ""


def _branch_comes_back(entry: Entry) -> bool:
    return any(record.type == branch_step.RECORD_TYPE for record in entry.pending)


def _own_admin_dir(record: Record) -> str | None:
    """Git's entry for this worktree, if it is there, whole or in part."""
    for admin_dir, path in registered_paths(record.data["repo"]).items():
        if path == record.data["path"]:
            return admin_dir
        if not path and record.under_way and os.path.basename(admin_dir) == record.data["name"]:
            return admin_dir
    return None


def _may_be_half_there(record: Record) -> bool:
    """Once git has removed it, and until undo begins, whatever is at its path is someone else's."""
    if "restoring" in record.marks:
        return True
    return not record.entry.done and disk.is_absent(record.entry.storage(_REMOVED))


def _is_unclaimed(path: str) -> bool:
    """Whether the folder belongs to no repository, or to an entry that is gone."""
    if disk.is_absent(os.path.join(path, ".git")):
        return True
    return not fs.is_dir(linked_admin_dir(path) or path)


# Bringing it back.


def _restore(record: Record) -> None:
    saved = record.entry.storage("admin")
    admin_dir = _own_admin_dir(record) or _free_admin_dir(record)
    if not record.entry.done and _has_moved_on(admin_dir, saved):
        return
    _point_at(record.data["path"], saved, admin_dir)
    if fs.is_dir(admin_dir):
        disk.fill_in(saved, admin_dir)
    else:
        # It is staged one level up, since git takes everything in worktrees/ for an entry.
        disk.copy(saved, admin_dir, staging_folder=record.data["repo"])
    if record.data["link"]:
        _restore_folder(record, admin_dir)


def _restore_folder(record: Record, admin_dir: str) -> None:
    path, commit = record.data["path"], record.data["commit"]
    fs.make_folders(path)
    if linked_admin_dir(path) != fs.real_path(admin_dir):
        link = _link_to(admin_dir, path, like=record.data["link"])
        snapshot.place(path, ".git", os.fsencode(link + "\n"))
    git = Git(path, admin_dir, path)
    snapshot.rebuild(git, path, record.entry.storage("checkout"))
    tip = head_commit(git)
    if tip and tip != commit:  # someone committed in it just as git removed it
        removals.move_checkout(git, commit, tip)


def _link_to(admin_dir: str, path: str, like: str) -> str:
    """The line for the `.git` file. It is spelled like the old one unless the repository moved."""
    link = os.path.join(os.path.dirname(like), os.path.basename(admin_dir))
    leads_to = fs.real_path(os.path.join(path, link[len(_LINK_PREFIX) :]))
    if leads_to == fs.real_path(admin_dir):
        return link
    return _LINK_PREFIX + admin_dir


def _point_at(path: str, saved: str, admin_dir: str) -> None:
    """If the repository has moved, mend the saved entry first, so that a second undo knows it."""
    file = os.path.join(saved, "gitdir")
    link = disk.read_line(file)
    if link and fs.real_path(os.path.dirname(os.path.join(admin_dir, link))) != fs.real_path(path):
        disk.rewrite(file, os.fsencode(os.path.join(path, ".git") + "\n"))


def _has_moved_on(admin_dir: str, saved: str) -> bool:
    """Whether someone has committed or switched branches since a removal that never happened."""
    if "index" not in disk.names_in(admin_dir):
        return False
    reflog_now = disk.read_bytes(os.path.join(admin_dir, "logs", "HEAD"))
    reflog_then = disk.read_bytes(os.path.join(saved, "logs", "HEAD"))
    return reflog_now is not None and reflog_now != reflog_then


def _free_admin_dir(record: Record) -> str:
    """Its old name, with a number added if another worktree has taken that."""
    original = os.path.join(record.data["repo"], "worktrees", record.data["name"])
    admin_dir, number = original, 0
    while not disk.is_absent(admin_dir):
        number += 1
        admin_dir = f"{original}{number}"
    return admin_dir


def _writes_to(record: Record) -> list[str]:
    folders = [record.data["repo"], os.path.join(record.data["repo"], "worktrees")]
    if record.data["link"]:  # else only git's entry comes back
        folders.append(os.path.dirname(record.place))
    return folders


REVERSER = Reverser(_restore, _obstacle, writes_to=_writes_to)
