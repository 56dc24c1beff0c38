"""Finding the worktrees that bear on one branch or folder, in a repository that may have hundreds.

Only a look at every worktree shows that none has a branch checked out. So each gets a few system
calls, and git is asked about those that matter. Git has the last word on anything out of the ordinary.
"""

from __future__ import annotations

import os
from typing import NamedTuple, Sequence

from sweepkit.host import disk
from sweepkit.host.file_history import head_commit
from sweepkit.host.git import Git
from sweepkit.host.git_links import UnusualLink, folder_as_registered, read_plain_line
from sweepkit.host.ref_search import uses_reftable
from sweepkit.host.repo import COMMIT_ID, HEADS, Repo
from sweepkit.host.worktree_list import Worktree, find_worktree, list_worktrees, needs_branch, registered_path

_ON_A_BRANCH = f"ref: {HEADS}"
_NAMING_BRANCHES = ("rebase-merge", "rebase-apply", "BISECT_START")  # left by a paused operation


class _Glance(NamedTuple):
    path: str
    admin_dir: str
    branch: str  # as its HEAD spells it; empty when detached
    may_need_others: bool  # a paused operation may return to some other branch


def worktrees_around(repo: Repo, branch: str = "", path: str = "") -> list[Worktree]:
    """Every worktree, the main one first, but most of them with only their two folders filled in.

    Whole are the one at `path`, and all that may need its branch or `branch`.
    """
    return _worktrees_around(repo, [branch], path)


def worktrees_needing(repo: Repo, branch: str) -> list[Worktree]:
    """Those that have the branch checked out, or that a paused operation will return to it."""
    return [worktree for worktree in worktrees_around(repo, branch) if needs_branch(repo, worktree, branch)]


def first_worktrees_needing(repo: Repo, branches: Sequence[str]) -> dict[str, Worktree]:
    """For each of the branches that any worktree needs, the first that does."""
    found: dict[str, Worktree] = {}
    for worktree in _worktrees_around(repo, branches, ""):
        if worktree.branch or worktree.paused_branches:
            for branch in branches:
                if needs_branch(repo, worktree, branch):
                    found.setdefault(branch, worktree)
    return found


def with_commit(repo: Repo, worktree: Worktree) -> Worktree:
    """Fill in the commit of a worktree from `worktrees_around`."""
    commit = head_commit(Git(repo.root, worktree.admin_dir)) if worktree.admin_dir else ""
    if commit:
        return worktree._replace(commit=commit)
    return find_worktree(repo, worktree.path) or worktree


def registered_paths(git_dir: str) -> dict[str, str | None]:
    """`registered_path` for each administrative folder, at a fraction of its cost."""
    parent = os.path.join(git_dir, "worktrees")
    real_folders: dict[str, str] = {}
    paths = {}
    for name in disk.names_in(parent):
        admin_dir = f"{parent}/{name}"
        try:
            paths[admin_dir] = _registered_path(admin_dir, real_folders) or None
        except (UnusualLink, OSError):
            paths[admin_dir] = registered_path(admin_dir)
    return paths


def _worktrees_around(repo: Repo, branches: Sequence[str], path: str) -> list[Worktree]:
    try:
        return _from_glances(repo, set(branches), path)
    except (UnusualLink, OSError):
        return list_worktrees(repo)


def _from_glances(repo: Repo, branches: set[str], path: str) -> list[Worktree]:
    glances = _glance_at_all(repo)
    branches.update(glance.branch for glance in glances if glance.path == path)
    keys = set(map(repo.name_key, branches - {""}))

    worktrees = []
    for glance in glances:
        is_main = glance.admin_dir == repo.git_dir
        may_need_one = bool(keys) and (glance.may_need_others or repo.name_key(glance.branch) in keys)
        if glance.path != path and not may_need_one:
            worktrees.append(Worktree(glance.path, glance.admin_dir, "", "", is_main, None, "", ()))
            continue
        whole = None if is_main else find_worktree(repo, glance.path)
        if whole is None:
            raise UnusualLink
        worktrees.append(whole)
    return worktrees


def _glance_at_all(repo: Repo) -> list[_Glance]:
    """In the order of git's list."""
    if uses_reftable(repo):
        raise UnusualLink
    parent = os.path.join(repo.git_dir, "worktrees")
    real_folders: dict[str, str] = {}
    linked = []
    for name in disk.names_in(parent):
        admin_dir = f"{parent}/{name}"
        path = _registered_path(admin_dir, real_folders)
        if path:
            linked.append(_glance(path, admin_dir))
    glances = [_glance(repo.root, repo.git_dir), *sorted(linked)]
    if len({glance.path for glance in glances}) < len(glances):
        raise UnusualLink
    if any(_is_alias(repo, glance.branch) for glance in glances):
        raise UnusualLink
    return glances


def _is_alias(repo: Repo, branch: str) -> bool:
    """A symbolic ref checks out whichever branch it leads to. It is never packed."""
    if not branch:
        return False
    try:
        return read_plain_line(f"{repo.git_dir}/{HEADS}{branch}").startswith("ref:")
    except FileNotFoundError:
        return False


def _glance(path: str, admin_dir: str) -> _Glance:
    head = read_plain_line(f"{admin_dir}/HEAD")
    if head.startswith(_ON_A_BRANCH):
        branch = head[len(_ON_A_BRANCH) :].strip(" \t")
    elif COMMIT_ID.fullmatch(head):
        branch = ""
    else:
        raise UnusualLink
    for name in _NAMING_BRANCHES:
        if os.access(f"{admin_dir}/{name}", os.F_OK):
            return _Glance(path, admin_dir, branch, may_need_others=True)
    return _Glance(path, admin_dir, branch, may_need_others=False)


def _registered_path(admin_dir: str, real_folders: dict[str, str]) -> str:
    """Empty where git sees no worktree. Most share a parent, which `real_folders` has resolved."""
    folder = folder_as_registered(admin_dir)
    if folder is None:
        return ""
    parent, name = os.path.split(folder)
    if parent not in real_folders:
        real_folders[parent] = os.path.realpath(parent).rstrip("/")
    path = f"{real_folders[parent]}/{name}"
    if os.path.islink(path):
        raise UnusualLink
    return path
