"""The worktrees that git lists, and what its administrative files say about each."""

from __future__ import annotations

import os
from typing import NamedTuple

from sweepkit.host import disk
from sweepkit.host import git as git_program
from sweepkit.host.git import Git, rows
from sweepkit.host.repo import HEADS, Repo, reflogs

_PAUSED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisect",
}


class Worktree(NamedTuple):
    path: str
    admin_dir: str  # where git keeps its HEAD and index; "" if that cannot be found
    commit: str  # "" on a branch with no commit yet
    branch: str  # "" when detached
    is_main: bool
    lock: str | None  # the reason, which may be empty; None when not locked
    paused: str  # the operation in progress, else ""
    paused_branches: tuple[str, ...]  # that operation needs them, though git lists the worktree as detached

    @property
    def git(self) -> Git:
        return Git(self.path, self.admin_dir, self.path)


def list_worktrees(repo: Repo) -> list[Worktree]:
    end, options = ("\0", ["-z"]) if git_program.version() >= (2, 36) else ("\n", [])
    admin_dirs = _admin_dirs(repo)
    worktrees: list[Worktree] = []
    for record in rows(repo.git("worktree", "list", "--porcelain", *options), end * 2):
        fields = {key: value for key, _, value in (row.partition(" ") for row in rows(record, end))}
        is_main = not worktrees
        path = os.path.realpath(fields.get("worktree", ""))
        admin_dir = repo.git_dir if is_main else admin_dirs.get(path, "")
        if not is_main and os.path.islink(fields.get("worktree", "")):
            admin_dir = ""  # moved and linked back: git would empty it, then fail
        commit = fields.get("HEAD", "")
        branch = fields.get("branch", "")[len(HEADS) :]
        lock = disk.read_line(os.path.join(admin_dir, "locked")) if admin_dir else None
        paused, needed = _paused_operation(admin_dir) if admin_dir else ("", ())
        worktrees.append(
            Worktree(path, admin_dir, commit if commit.strip("0") else "", branch, is_main, lock, paused, needed)
        )
    return worktrees


def _admin_dirs(repo: Repo) -> dict[str, str]:
    found: dict[str, str] = {}
    parent = os.path.join(repo.git_dir, "worktrees")
    for name in disk.names_in(parent):
        admin_dir = os.path.join(parent, name)
        path = registered_path(admin_dir)
        if path:
            found[path] = "" if path in found else admin_dir  # with two entries for a path, neither is trusted
    return found


def registered_path(admin_dir: str) -> str | None:
    """The worktree that an administrative folder believes it serves."""
    link = disk.read_line(os.path.join(admin_dir, "gitdir"))
    return os.path.realpath(os.path.dirname(os.path.join(admin_dir, link))) if link else None


def linked_admin_dir(folder: str) -> str | None:
    """Where the folder's `.git` file points, if it has such a file."""
    link = os.path.join(folder, ".git")
    line = disk.read_line(link) if os.path.isfile(link) else None
    if not line or not line.startswith("gitdir: ") or "\0" in line:
        return None
    return os.path.realpath(os.path.join(folder, line[len("gitdir: ") :]))


def remembered_commits(repo: Repo, worktree: Worktree) -> list[str]:
    """The commits that only this worktree or its branch may remember."""
    git = Git(repo.root, worktree.admin_dir)
    logs = reflogs(git, ["HEAD", HEADS + worktree.branch] if worktree.branch else ["HEAD"])
    private = git("for-each-ref", "--format=%(objectname)", "refs/worktree/", "refs/bisect/", "refs/rewritten/")
    return [past.commit for log in logs.values() for past in log] + rows(private)


def _paused_operation(admin_dir: str) -> tuple[str, tuple[str, ...]]:
    present = set(disk.names_in(admin_dir))
    operation = next((operation for marker, operation in _PAUSED.items() if marker in present), "")
    if not operation:
        return "", ()
    branches = []
    for name in ("rebase-merge/head-name", "rebase-merge/update-refs", "rebase-apply/head-name"):
        lines = rows(disk.read_line(os.path.join(admin_dir, name)) or "")
        branches += [line[len(HEADS) :] for line in lines if line.startswith(HEADS)]
    branches += rows(disk.read_line(os.path.join(admin_dir, "BISECT_START")) or "")
    return operation, tuple(branches)
