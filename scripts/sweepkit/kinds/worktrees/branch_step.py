"""Deleting a local branch with its config and reflog, and bringing all three back."""

from __future__ import annotations

import os

from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import IRREVERSIBLE, Branch, Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import disk, fs, removals
from sweepkit.host.ref_search import branch_tip, clashing_branches, uses_reftable
from sweepkit.host.repo import HEADS, Repo
from sweepkit.host.worktree_search import worktrees_needing
from sweepkit.text import shell_command

RECORD_TYPE = "branch"


def delete_branch(entry: Entry, repo: Repo, name: str, commit: str) -> None:
    settings = removals.branch_settings(repo, name)
    _save_reflog(entry, repo, name)
    _take_last_look(repo, name)
    text = f"branch {name} at {commit[:10]}"
    record = entry.record(RECORD_TYPE, text, repo=repo.git_dir, name=name, commit=commit, config=settings)
    try:
        repo.update_refs([f"delete {HEADS}{name} {commit}"])
    except SweepkitError:
        if branch_tip(repo, name) != commit:  # someone else moved or deleted it, and that stands
            record.mark("restored")
        raise
    if settings:
        removals.remove_branch_settings(repo, name)


def repo_of(record: Record) -> Repo:
    git_dir = record.data["repo"]
    if not fs.is_dir(git_dir):
        raise SweepkitError(f"the repository {git_dir} is gone; put it back there, and undo again")
    return Repo(git_dir)


def _reflog_file(repo: Repo, name: str) -> str:
    return os.path.join(repo.git_dir, "logs", HEADS + name)


def _save_reflog(entry: Entry, repo: Repo, name: str) -> None:
    if fs.is_file(_reflog_file(repo, name)):
        disk.copy(_reflog_file(repo, name), entry.storage("reflog"))
    elif uses_reftable(repo):
        text = f"the reflog of {name}, since it was in a reftable (its commits are pinned)"
        entry.record(IRREVERSIBLE, text)


def _take_last_look(repo: Repo, name: str) -> None:
    """Unlike `git branch -D`, update-ref checks the old commit, but not who needs the branch."""
    users = worktrees_needing(repo, name)
    if users:
        raise SweepkitError(f"branch {name} has just been checked out in {users[0].path}")
    if not repo.ignores_case:
        return
    for other in clashing_branches(repo, name):
        if repo.name_key(other) == repo.name_key(name):
            raise SweepkitError(f"deleting branch {name} could delete {other} too; rename one of them")


def _obstacle(record: Record) -> str:
    repo = repo_of(record)
    name, commit = record.data["name"], record.data["commit"]
    tip = branch_tip(repo, name)
    if tip == commit or (tip and record.under_way):
        return ""
    in_the_way = clashing_branches(repo, name)
    if tip:
        in_the_way.append(name)
    if in_the_way:
        newer = in_the_way[0]
        rename = shell_command("git", "branch", "-m", newer, newer.replace("/", "-") + "-new")
        return f"a newer branch is named {newer}; rename it (`{rename}`), and undo again"
    if not repo.existing([commit]):
        return f"commit {commit} is no longer in the repository"
    return ""


def _restore(record: Record) -> None:
    repo = repo_of(record)
    name, commit = record.data["name"], record.data["commit"]
    tip = branch_tip(repo, name)
    if tip is None:
        repo.update_refs([f"create {HEADS}{name} {commit}"])
    elif tip != commit:
        return
    _restore_reflog(record.entry.storage("reflog"), _reflog_file(repo, name))
    _restore_settings(repo, name, [(key, value) for key, value in record.data["config"]])


def _restore_reflog(saved_file: str, live_file: str) -> None:
    """A live reflog is replaced only if Sweepkit wrote all of it."""
    saved = disk.read_bytes(saved_file)
    live = disk.read_bytes(live_file) or b""
    if saved and all(line.endswith(b"\tsweepkit") for line in live.splitlines()):
        fs.make_folders(os.path.dirname(live_file))
        disk.write_atomically(live_file, saved, fs.target_status(saved_file).st_mode & 0o777)


def _restore_settings(repo: Repo, name: str, saved: list[tuple[str, str]]) -> None:
    if not saved:
        return
    present = removals.branch_settings(repo, name)
    if present != saved[: len(present)]:  # they are newer than ours
        return
    for key, value in saved[len(present) :]:
        removals.add_setting(repo, key, value)


def _removed_branch(record: Record) -> Branch:
    return Branch.of(record.data["repo"], record.data["name"])


REVERSER = Reverser(_restore, _obstacle, removed_branch=_removed_branch)
