"""Having git remove a worktree, never by force, and bringing it back."""

from __future__ import annotations

import itertools
import os
from contextlib import suppress
from typing import Sequence

from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import checkout, disk, fs
from sweepkit.host.file_history import head_commit
from sweepkit.host.git import Git
from sweepkit.host.repo import HEADS, Repo
from sweepkit.host.worktree_list import Worktree, linked_admin_dir, list_worktrees, registered_path
from sweepkit.kinds.worktrees import branch_step, snapshot
from sweepkit.kinds.worktrees.branch_step import repo_of
from sweepkit.text import some_of

STEP = "worktree"
_REMOVED = "removed"  # an empty file in the trash, made once git has removed the whole folder


def remove_worktree(entry: Entry, repo: Repo, worktree: Worktree, held: Sequence[int]) -> None:
    """Its ignored files must be out of the way already. If its folder is absent, only git's entry goes."""
    has_folder = not disk.is_absent(worktree.path)
    disk.copy(worktree.admin_dir, entry.storage("admin"))
    if has_folder:
        snapshot.take(worktree, entry.storage("checkout"))
        _take_last_look(repo, worktree)
    step = entry.record(
        STEP,
        f"worktree {worktree.path}" if has_folder else f"git's entry for {worktree.path}",
        repo=repo.git_dir,
        path=worktree.path,
        name=os.path.basename(worktree.admin_dir),
        branch=worktree.branch,
        commit=worktree.commit,
        link=disk.read_line(os.path.join(worktree.path, ".git")) if has_folder else "",
    )
    if worktree.lock is not None:
        repo.git("worktree", "unlock", "--", worktree.path)
    result = repo.git.attempt(
        "-c", "status.showUntrackedFiles=normal", "worktree", "remove", "--", worktree.path, hold=held
    )
    if result.code != 0:
        if b"contains modified or untracked files" in result.err and worktree.lock is None:
            step.mark("restored")  # git deleted nothing, and a file that is missing now is the user's doing
        raise SweepkitError(f"git would not remove it: {result.complaint.partition(', use --force')[0]}")
    with suppress(OSError):
        disk.write_atomically(entry.storage(_REMOVED), b"")


def _take_last_look(repo: Repo, worktree: Worktree) -> None:
    """Git would delete an ignored file or a commit that appeared while the others were being saved."""
    contents = checkout.read_contents(worktree)
    ignored = [path for path in contents.ignored if not disk.holds_no_file(os.path.join(worktree.path, path))]
    if paths := [*contents.changed, *contents.untracked, *contents.hidden_edits, *contents.unseen, *ignored]:
        raise SweepkitError(f"{some_of(paths)} changed at the last moment")
    if worktree not in list_worktrees(repo):
        raise SweepkitError("its HEAD or its lock changed at the last moment")


def _own_admin_dir(step: Record) -> str | None:
    """Git's entry for this worktree, if it is there, whole or in part."""
    parent = os.path.join(step.data["repo"], "worktrees")
    for name in disk.names_in(parent):
        registered = registered_path(os.path.join(parent, name))
        if registered == step.data["path"] or (not registered and name == step.data["name"] and step.under_way):
            return os.path.join(parent, name)
    return None


def _obstacle(step: Record) -> str:
    repo, path, branch = repo_of(step), step.data["path"], step.data["branch"]
    admin_dir = _own_admin_dir(step)
    may_be_ours = _may_be_half_there(step)
    if may_be_ours and admin_dir:
        return ""
    if admin_dir:
        return f"git has a newer worktree at {path}; move or remove it, and undo again"
    if not fs.is_dir(step.entry.storage("admin")):
        return f"the saved entry is missing from {step.entry.storage()}"
    occupied = not disk.is_absent(path) and not disk.holds_no_file(path)
    if step.data["link"] and occupied and not (may_be_ours and _is_unclaimed(path)):
        return f"{path} exists again; move it away, and undo again"
    for other in list_worktrees(repo):
        if branch and other.branch == branch:
            return f"branch {branch} is now checked out in {other.path}; switch that away, and undo again"
    comes_back = any(each.type == branch_step.STEP and "restored" not in each.marks for each in step.entry.steps)
    tip = repo.commit_at(HEADS + branch) if branch and not comes_back else step.data["commit"]
    if tip is None:
        return f"branch {branch} is gone; make it again at {step.data['commit'][:10]}, and undo again"
    if tip != step.data["commit"] and not step.data["link"]:
        return f"branch {branch} is no longer at {step.data['commit'][:10]}, so git's old entry no longer fits it"
    return ""


def _may_be_half_there(step: Record) -> bool:
    """Once git has removed it, and until undo begins, whatever is at its path is someone else's."""
    if "restoring" in step.marks:
        return True
    return not step.entry.done and disk.is_absent(step.entry.storage(_REMOVED))


def _is_unclaimed(path: str) -> bool:
    return disk.is_absent(os.path.join(path, ".git")) or not fs.is_dir(linked_admin_dir(path) or path)


def _restore(step: Record) -> None:
    path, saved = step.data["path"], step.entry.storage("admin")
    admin_dir = _own_admin_dir(step) or _free_admin_dir(step)
    if not step.entry.done and "index" in disk.names_in(admin_dir) and _has_moved_on(admin_dir, saved):
        return
    _point_at(path, saved, admin_dir)
    if fs.is_dir(admin_dir):
        disk.fill_in(saved, admin_dir)
    else:
        disk.copy(saved, admin_dir, staging_folder=step.data["repo"])  # git takes all of worktrees/ for entries
    if step.data["link"]:
        fs.make_folders(path)
        if linked_admin_dir(path) != fs.real_path(admin_dir):
            link = os.path.join(os.path.dirname(step.data["link"]), os.path.basename(admin_dir))
            if fs.real_path(os.path.join(path, link[len("gitdir: ") :])) != fs.real_path(admin_dir):
                link = f"gitdir: {admin_dir}"  # the repository has moved
            snapshot.place(path, ".git", os.fsencode(link + "\n"))
        git = Git(path, admin_dir, path)
        snapshot.rebuild(git, path, step.entry.storage("checkout"))
        tip = head_commit(git)
        if tip and tip != step.data["commit"]:  # someone committed in it just as git removed it
            git("read-tree", "-m", "-u", step.data["commit"], tip)


def _point_at(path: str, saved: str, admin_dir: str) -> None:
    """If the repository has moved, mend the saved entry before it goes back, so that a second undo knows it."""
    file = os.path.join(saved, "gitdir")
    link = disk.read_line(file)
    if link and fs.real_path(os.path.dirname(os.path.join(admin_dir, link))) != fs.real_path(path):
        disk.rewrite(file, os.fsencode(os.path.join(path, ".git") + "\n"))


def _has_moved_on(admin_dir: str, saved: str) -> bool:
    """Whether someone has committed or switched branches in it since a removal that never happened."""
    now, then = (disk.read_bytes(os.path.join(folder, "logs", "HEAD")) for folder in (admin_dir, saved))
    return now is not None and now != then


def _free_admin_dir(step: Record) -> str:
    original = os.path.join(step.data["repo"], "worktrees", step.data["name"])
    choices = itertools.chain([original], (f"{original}{number}" for number in itertools.count(1)))
    return next(choice for choice in choices if disk.is_absent(choice))


def _writes_to(record: Record) -> list[str]:
    folders = [record.data["repo"], os.path.join(record.data["repo"], "worktrees")]
    if record.data["link"]:  # else only git's entry comes back
        folders.append(os.path.dirname(record.place))
    return folders


REVERSER = Reverser(_restore, _obstacle, writes_to=_writes_to)
