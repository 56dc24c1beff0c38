"""Folders that were this repository's worktrees, and that git no longer lists. Git is never run inside one."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple, Sequence

from sweepkit.core.state import pools_dir
from sweepkit.errors import EXPECTED
from sweepkit.host import disk
from sweepkit.host.git import as_lines
from sweepkit.host.paths import home, is_within
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree, linked_admin_dir

PER_PROJECT = ("conductor/workspaces", ".cursor/worktrees", ".superset/worktrees")


class Stray(NamedTuple):
    path: str
    evidence: str
    moved: bool


def find_strays(repo: Repo, worktrees: Sequence[Worktree]) -> list[Stray]:
    strays = []
    for container in sorted(_containers(repo, worktrees)):
        with suppress(*EXPECTED):  # a folder that cannot be read offers nothing
            strays += _strays_in(container, repo, worktrees)
    return strays


def _containers(repo: Repo, worktrees: Sequence[Worktree]) -> set[str]:
    found = {os.path.dirname(worktree.path) for worktree in worktrees}
    found.update((os.path.dirname(repo.root), _own_container(repo), os.path.join(repo.root, ".worktrees")))
    found.update(os.path.join(home(), place, os.path.basename(repo.root)) for place in PER_PROJECT)
    codex = os.path.join(home(), ".codex", "worktrees")
    with suppress(OSError):
        found.update(os.path.join(codex, name) for name in disk.names_in(codex))
    return {folder for folder in map(os.path.realpath, found) if not is_within(folder, pools_dir())}


def _own_container(repo: Repo) -> str:
    return os.path.join(repo.root, ".claude", "worktrees")


def _strays_in(container: str, repo: Repo, worktrees: Sequence[Worktree]) -> list[Stray]:
    listed = {worktree.path for worktree in worktrees}
    folders = [
        path for path in (os.path.join(container, name) for name in disk.names_in(container)) if disk.is_folder(path)
    ]
    strays, bare, others = [], [], False
    for folder in (folder for folder in folders if folder not in listed):
        admin_dir = _link_of(folder)
        if admin_dir and os.path.dirname(admin_dir) == os.path.join(repo.git_dir, "worktrees"):
            strays.append(Stray(folder, "its .git file points at this repository", _is_moved(admin_dir, worktrees)))
        elif os.path.lexists(os.path.join(folder, ".git")):
            others = True
        elif not os.path.basename(folder).startswith(".") and not any(is_within(path, folder) for path in listed):
            bare.append(folder)
    holds_ours = bool(strays) or any(path in listed for path in folders) or container == _own_container(repo)
    if holds_ours and not others and _is_dedicated(container, repo, worktrees):
        evidence = "it lies among this repository's worktrees"
        strays += [Stray(folder, evidence, False) for folder in bare if not _is_tracked(folder, worktrees)]
    return strays


def _link_of(folder: str) -> str | None:
    try:
        return linked_admin_dir(folder)
    except EXPECTED:
        return None


def _is_moved(admin_dir: str, worktrees: Sequence[Worktree]) -> bool:
    """Git reuses the names of its entries, so one that serves a living worktree says nothing about this folder."""
    owner = next((worktree for worktree in worktrees if worktree.admin_dir == admin_dir), None)
    return os.path.isdir(admin_dir) and not (owner and _link_of(owner.path) == admin_dir)


def _is_dedicated(container: str, repo: Repo, worktrees: Sequence[Worktree]) -> bool:
    """A folder of projects is not, even when all its checkouts happen to be ours."""
    if is_within(repo.git_dir, container) or any(worktree.path == container for worktree in worktrees):
        return False
    parent, name = os.path.split(container)
    if parent.endswith(tuple(f"/{place}" for place in PER_PROJECT)):
        return True
    project = os.path.basename(repo.root)
    if is_within(container, repo.root) or name.startswith(project):
        return "worktrees" in name.lower() or (name == project and "worktrees" in os.path.basename(parent).lower())
    return False


def _is_tracked(folder: str, worktrees: Sequence[Worktree]) -> bool:
    holders = (worktree for worktree in worktrees if worktree.commit and is_within(folder, worktree.path))
    return any(worktree.git("--literal-pathspecs", "ls-files", "-z", "--", folder) for worktree in holders)


def fingerprint(folder: str, besides: Sequence[str] = ()) -> str:
    """Changes when anything in the folder does, other than the files `besides` and the folders that lead to them."""
    lines, left_out = [], {str(each) for path in map(PurePath, besides) for each in (path, *path.parents)}
    for relative, entry in disk.walk(folder):
        if relative in left_out:
            continue
        status = entry.stat(follow_symlinks=False)
        lines.append(
            relative if entry.is_dir(follow_symlinks=False) else f"{relative} {status.st_size} {status.st_mtime_ns}"
        )
    return hashlib.sha256(as_lines(sorted(lines), "\0")).hexdigest()[:16]
