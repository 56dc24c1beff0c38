"""Deleting a local branch with its config and reflog, and bringing all three back."""

from __future__ import annotations

import os

from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import IRREVERSIBLE, Branch, Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import disk, fs
from sweepkit.host.repo import HEADS, Repo
from sweepkit.host.worktree_list import list_worktrees, needs_branch
from sweepkit.text import shell_command

STEP = "branch"


def delete_branch(entry: Entry, repo: Repo, name: str, commit: str) -> None:
    settings = repo.config("--local").section(f"branch.{name}")
    if fs.is_file(_reflog_file(repo, name)):
        disk.copy(_reflog_file(repo, name), entry.storage("reflog"))
    elif fs.is_dir(os.path.join(repo.git_dir, "reftable")):
        entry.record(IRREVERSIBLE, f"the reflog of {name}, since it was in a reftable (its commits are pinned)")
    # Unlike `git branch -D`, update-ref checks the old value, but not whether a worktree needs the branch.
    for worktree in list_worktrees(repo):
        if needs_branch(repo, worktree, name):
            raise SweepkitError(f"branch {name} has just been checked out in {worktree.path}")
    if repo.ignores_case:
        for ref in repo.refs(HEADS):
            if ref != HEADS + name and repo.name_key(ref) == repo.name_key(HEADS + name):
                raise SweepkitError(f"deleting branch {name} could delete {ref[len(HEADS) :]} too; rename one of them")
    step = entry.record(
        STEP, f"branch {name} at {commit[:10]}", repo=repo.git_dir, name=name, commit=commit, config=settings
    )
    try:
        repo.update_refs([f"delete {HEADS}{name} {commit}"])
    except SweepkitError:
        if repo.commit_at(HEADS + name) != commit:  # someone else moved or deleted it, and that stands
            step.mark("restored")
        raise
    if settings:
        repo.git("config", "--local", "--remove-section", f"branch.{name}")


def _reflog_file(repo: Repo, name: str) -> str:
    return os.path.join(repo.git_dir, "logs", HEADS + name)


def repo_of(step: Record) -> Repo:
    if not fs.is_dir(step.data["repo"]):
        raise SweepkitError(f"the repository {step.data['repo']} is gone; put it back there, and undo again")
    return Repo(step.data["repo"])


def _obstacle(step: Record) -> str:
    repo, name, commit = repo_of(step), step.data["name"], step.data["commit"]
    now = repo.commit_at(HEADS + name)
    if now == commit or (now and step.under_way):
        return ""
    newer = _branch_in_the_way(repo, name)
    if newer:
        rename = shell_command("git", "branch", "-m", newer, newer.replace("/", "-") + "-new")
        return f"a newer branch is named {newer}; rename it (`{rename}`), and undo again"
    return "" if repo.existing([commit]) else f"commit {commit} is no longer in the repository"


def _branch_in_the_way(repo: Repo, name: str) -> str | None:
    """Git cannot hold both `fix` and `fix/2`, nor `fix` and `Fix` where case is ignored."""
    wanted = repo.name_key(name) + "/"
    for ref in repo.refs(HEADS):
        other = ref[len(HEADS) :]
        taken = repo.name_key(other) + "/"
        if taken.startswith(wanted) or wanted.startswith(taken):
            return other
    return None


def _restore(step: Record) -> None:
    repo, name, commit = repo_of(step), step.data["name"], step.data["commit"]
    now = repo.commit_at(HEADS + name)
    if now is None:
        repo.update_refs([f"create {HEADS}{name} {commit}"])
    elif now != commit:
        return
    _restore_reflog(step.entry.storage("reflog"), _reflog_file(repo, name))
    present = repo.config("--local").section(f"branch.{name}")
    saved = [(key, value) for key, value in step.data["config"]]
    if present == saved[: len(present)]:  # else they are newer than ours
        for key, value in saved[len(present) :]:
            repo.git("config", "--local", "--add", "--", key, value)


def _restore_reflog(saved_file: str, live_file: str) -> None:
    saved, live = disk.read_bytes(saved_file), disk.read_bytes(live_file) or b""
    if saved and all(line.endswith(b"\tsweepkit") for line in live.splitlines()):
        fs.make_folders(os.path.dirname(live_file))
        disk.write_atomically(live_file, saved, fs.target_status(saved_file).st_mode & 0o777)


def _removed_branch(record: Record) -> Branch:
    return Branch.of(record.data["repo"], record.data["name"])


REVERSER = Reverser(_restore, _obstacle, removed_branch=_removed_branch)
