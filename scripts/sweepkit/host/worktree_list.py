"""The worktrees that git lists, and what its administrative files say about each."""

from __future__ import annotations

import os
from typing import NamedTuple

from sweepkit.host import disk
from sweepkit.host import git as git_program
from sweepkit.host.git import Git, as_lines, rows
from sweepkit.host.git_links import linked_admin_dir as linked_admin_dir
from sweepkit.host.git_links import registered_path as registered_path
from sweepkit.host.repo import COMMIT_ID, HEADS, Repo, reflogs

_PAUSED = {
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "sequencer": "cherry-pick or revert",
    "BISECT_LOG": "bisect",
}
_PAUSED_REFS = ("CHERRY_PICK_HEAD", "REVERT_HEAD")  # in a reftable repository, these are not files


class Worktree(NamedTuple):
    path: str
    admin_dir: str  # where git keeps its HEAD and index; "" if that cannot be found
    commit: str  # "" on a branch with no commit yet
    branch: str  # as the list of branches spells it; "" when detached
    is_main: bool
    lock: str | None  # the reason, which may be empty; None when not locked
    paused: str  # the operation in progress, else ""
    paused_branches: tuple[str, ...]  # that operation needs them, though git lists the worktree as detached
    head_spelling: str = ""  # of the branch, where HEAD spells it another way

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
    if os.path.isdir(os.path.join(repo.git_dir, "reftable")):
        worktrees = _with_paused_refs(repo, worktrees)
    if repo.ignores_case:
        worktrees = _with_listed_spellings(repo, worktrees)
    return worktrees


def _with_paused_refs(repo: Repo, worktrees: list[Worktree]) -> list[Worktree]:
    """One call asks about every worktree."""
    questions = []
    for worktree in worktrees:
        if worktree.admin_dir and not worktree.paused:
            owner = "main-worktree" if worktree.is_main else f"worktrees/{os.path.basename(worktree.admin_dir)}"
            questions += [(worktree.admin_dir, marker, f"{owner}/{marker}") for marker in _PAUSED_REFS]
    answers = repo.git("cat-file", "--batch-check=%(objectname)", stdin=as_lines(ref for _, _, ref in questions))
    paused = {}
    for (admin_dir, marker, _), answer in zip(questions, rows(answers)):
        if COMMIT_ID.fullmatch(answer):
            paused[admin_dir] = _PAUSED[marker]
    return [worktree._replace(paused=paused.get(worktree.admin_dir, worktree.paused)) for worktree in worktrees]


def _with_listed_spellings(repo: Repo, worktrees: list[Worktree]) -> list[Worktree]:
    """HEAD keeps the name as it was typed. Once a folder `alice` exists, git lists `Alice/task` as `alice/task`."""
    branches = {ref[len(HEADS) :] for ref in repo.refs(HEADS)}
    by_key = {repo.name_key(name): name for name in sorted(branches)}

    def as_listed(name: str) -> str:
        return name if name in branches else by_key.get(repo.name_key(name), name)

    respelled = []
    for worktree in worktrees:
        branch = as_listed(worktree.branch)
        needed = tuple(map(as_listed, worktree.paused_branches))
        in_head = "" if branch == worktree.branch else worktree.branch
        respelled.append(worktree._replace(branch=branch, paused_branches=needed, head_spelling=in_head))
    return respelled


def needs_branch(repo: Repo, worktree: Worktree, name: str) -> bool:
    """Whether it has the branch checked out, or a paused operation of its own will return to it."""
    needed = [repo.name_key(each) for each in (worktree.branch, *worktree.paused_branches) if each]
    return repo.name_key(name) in needed


def _admin_dirs(repo: Repo) -> dict[str, str]:
    found: dict[str, str] = {}
    parent = os.path.join(repo.git_dir, "worktrees")
    for name in disk.names_in(parent):
        admin_dir = os.path.join(parent, name)
        path = registered_path(admin_dir)
        if path:
            found[path] = "" if path in found else admin_dir  # with two entries for a path, neither is trusted
    return found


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
