"""Folders that were this repository's worktrees, and that git no longer lists. Git is never run inside one."""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from pathlib import PurePath
from typing import NamedTuple, Sequence

from sweepkit.core.state import pools_dir
from sweepkit.errors import EXPECTED
from sweepkit.host import disk, fs
from sweepkit.host.agents import places
from sweepkit.host.git import as_lines
from sweepkit.host.paths import distinct, folded, identity, is_same, is_within, relative_to
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree, linked_admin_dir


class Stray(NamedTuple):
    path: str
    evidence: str
    moved: bool


def find_strays(repo: Repo, worktrees: Sequence[Worktree]) -> list[Stray]:
    # By identity: git may spell a worktree's path differently from the disk.
    listed = set(filter(None, (identity(worktree.path) for worktree in worktrees)))
    strays = []
    for container in _containers(repo, worktrees):
        with suppress(*EXPECTED):  # a folder that cannot be read offers nothing
            strays += _strays_in(container, repo, worktrees, listed)
    # Elsewhere in the agents' folders, only a link to this repository is evidence.
    seen = {*listed, *(identity(stray.path) for stray in strays)}
    for folder in places.all_checkouts(listed):
        if identity(folder) in seen or is_within(folder, pools_dir()):
            continue
        stray = _linked_stray(folder, repo, worktrees)
        if stray:
            strays.append(stray)
    return sorted(strays)


def _containers(repo: Repo, worktrees: Sequence[Worktree]) -> list[str]:
    found = [os.path.dirname(repo.root), _own_container(repo), os.path.join(repo.root, ".worktrees")]
    found += places.project_folders(os.path.basename(repo.root))
    found += sorted({os.path.dirname(worktree.path) for worktree in worktrees})
    return [folder for folder in distinct(map(fs.real_path, found)) if not is_within(folder, pools_dir())]


def _own_container(repo: Repo) -> str:
    return os.path.join(repo.root, ".claude", "worktrees")


def _strays_in(container: str, repo: Repo, worktrees: Sequence[Worktree], listed: set[tuple[int, int]]) -> list[Stray]:
    strays, plain = [], []
    holds_ours, holds_others = is_same(container, _own_container(repo)), False
    for name in disk.names_in(container):
        folder = os.path.join(container, name)
        if not disk.is_folder(folder):
            continue
        if identity(folder) in listed:
            holds_ours = True
        elif stray := _linked_stray(folder, repo, worktrees):
            holds_ours = True
            strays.append(stray)
        elif fs.is_present(os.path.join(folder, ".git")):
            holds_others = True
        elif not name.startswith("."):
            plain.append(folder)
    if holds_ours and not holds_others and _is_dedicated(container, repo, worktrees):
        for folder in plain:
            if not _leads_to_a_checkout(folder, worktrees) and not _is_tracked(folder, worktrees):
                strays.append(Stray(folder, "it lies among this repository's worktrees", False))
    return strays


def _linked_stray(folder: str, repo: Repo, worktrees: Sequence[Worktree]) -> Stray | None:
    admin_dir = _link_of(folder)
    if not admin_dir or not is_same(os.path.dirname(admin_dir), os.path.join(repo.git_dir, "worktrees")):
        return None
    return Stray(folder, "its .git file points at this repository", _is_moved(admin_dir, worktrees))


def _leads_to_a_checkout(folder: str, worktrees: Sequence[Worktree]) -> bool:
    """As `feature` does, where the branch `feature/login` has a worktree named after it."""
    if any(is_within(worktree.path, folder) for worktree in worktrees):
        return True
    agent = places.owner_of(os.path.dirname(folder))
    if agent is None:
        return False
    return any(places.checkouts_below(folder, places.LAYOUTS[agent].depth - 2))


def _link_of(folder: str) -> str | None:
    try:
        return linked_admin_dir(folder)
    except EXPECTED:
        return None


def _is_moved(admin_dir: str, worktrees: Sequence[Worktree]) -> bool:
    """Git reuses the names of its entries, so one that serves a living worktree says nothing about this folder."""
    for worktree in worktrees:
        if is_same(worktree.admin_dir, admin_dir) and is_same(_link_of(worktree.path) or "", admin_dir):
            return False
    return fs.is_dir(admin_dir)


def _is_dedicated(container: str, repo: Repo, worktrees: Sequence[Worktree]) -> bool:
    """A folder of projects is not, even when all its checkouts happen to be ours."""
    is_checkout = fs.is_present(os.path.join(container, ".git"))
    if is_checkout or is_within(repo.git_dir, container) or any(is_same(each.path, container) for each in worktrees):
        return False
    if places.owner_of(container):
        return True
    parent, name = os.path.split(container)
    project = os.path.basename(repo.root)
    if repo.ignores_case:
        name, project = folded(name), folded(project)
    if is_within(container, repo.root) or name.startswith(project):
        return "worktrees" in name.lower() or (name == project and "worktrees" in os.path.basename(parent).lower())
    return False


def _is_tracked(folder: str, worktrees: Sequence[Worktree]) -> bool:
    for worktree in worktrees:
        if worktree.commit and is_within(folder, worktree.path):
            in_any_case = ":(literal,icase)" + relative_to(folder, worktree.path)
            if worktree.git("ls-files", "-z", "--", in_any_case):
                return True
    return False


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
