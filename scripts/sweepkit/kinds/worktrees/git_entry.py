"""Git's *entry* for a worktree, which is its administrative folder: saving it, and putting it back.

A journal record's `link` is the line in the worktree's `.git` file, and is empty if the worktree had no folder.
"""

from __future__ import annotations

import os
from contextlib import suppress

from sweepkit.core import trash
from sweepkit.core.journal import Entry, Record
from sweepkit.host import copying, disk, fs, git_crypt, submodules, writing
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree, linked_admin_dir
from sweepkit.host.worktree_search import registered_paths, worktrees_needing
from sweepkit.kinds.worktrees import branch_step
from sweepkit.kinds.worktrees.branch_step import repo_of

HEAD_OR_LOCK_CHANGED = "its HEAD or its lock changed at the last moment"
_REMOVED = "removed"  # an empty file in the trash, made once git has removed the whole folder
_LINK_PREFIX = "gitdir: "


def save(entry: Entry, repo: Repo, worktree: Worktree) -> None:
    git_crypt.link_copied_keys(repo.git_dir, worktree.admin_dir)
    copying.copy(worktree.admin_dir, entry.storage(trash.GIT_ENTRY), may_link=submodules.is_object)


def announce(entry: Entry, record_type: str, repo: Repo, worktree: Worktree, link: str | None, **more: str) -> Record:
    text = f"git's entry for {worktree.path}" if link == "" else f"worktree {worktree.path}"
    return entry.record(
        record_type,
        text,
        repo=repo.git_dir,
        path=worktree.path,
        name=os.path.basename(worktree.admin_dir),
        branch=worktree.branch,
        commit=worktree.commit,
        link=link,
        **more,
    )


def note_removal(record: Record) -> None:
    with suppress(OSError):
        writing.write_atomically(record.entry.storage(_REMOVED), b"")


# Whether it can come back.


def is_there_already(record: Record) -> bool:
    """Whether git has the entry, whole or in part, since a removal or an undo stopped halfway."""
    return _may_be_half_there(record) and _own_admin_dir(record) is not None


def obstacle(record: Record) -> str:
    """This is for an entry that is not there already."""
    repo, path, branch = repo_of(record), record.data["path"], record.data["branch"]
    if _own_admin_dir(record):
        return f"git has a newer worktree at {path}; move or remove it, and undo again"
    if not fs.is_dir(record.entry.storage(trash.GIT_ENTRY)):
        return f"the saved entry is missing from {record.entry.storage()}"
    is_occupied = not disk.is_absent(path) and not disk.holds_no_file(path)
    if record.data["link"] and is_occupied and not (_may_be_half_there(record) and _is_unclaimed(path)):
        return f"{path} exists again; move it away, and undo again"
    if not branch:
        return ""
    for other in worktrees_needing(repo, branch):
        if other.branch == branch:
            return f"branch {branch} is now checked out in {other.path}; switch that away, and undo again"
    return ""


def branch_comes_back(entry: Entry) -> bool:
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


def restore(record: Record) -> str | None:
    """Returns where the entry is now. None if it was never removed, and has moved on since."""
    saved = record.entry.storage(trash.GIT_ENTRY)
    admin_dir = _own_admin_dir(record) or _free_admin_dir(record)
    if not record.entry.done and _has_moved_on(admin_dir, saved):
        return None
    _point_at(record.data["path"], saved, admin_dir)
    if fs.is_dir(admin_dir):
        copying.fill_in(saved, admin_dir)
    else:
        # It is staged one level up, since git takes everything in worktrees/ for an entry.
        copying.copy(saved, admin_dir, staging_folder=record.data["repo"])
    return admin_dir


def link_to(admin_dir: str, path: str, like: str) -> str:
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
        writing.rewrite(file, os.fsencode(os.path.join(path, ".git") + "\n"))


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


def writes_to(record: Record) -> list[str]:
    folders = [record.data["repo"], os.path.join(record.data["repo"], "worktrees")]
    if record.data["link"]:  # else only git's entry comes back
        folders.append(os.path.dirname(record.place))
    return folders
