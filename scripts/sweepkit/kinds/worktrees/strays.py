"""Folders that were this repository's worktrees, and that git no longer lists.

Two things can show that a folder is such a *stray*:

- It is *linked*: its `.git` file still points at this repository.
- It is *plain*, with no `.git` at all, and lies in a folder that is only for this repository's
  worktrees.

A *container* is a folder in which worktrees may lie. Git is never run inside a stray.
"""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple, Sequence

from sweepkit.core.state import pools_dir
from sweepkit.errors import EXPECTED
from sweepkit.host import disk, fs, worktree_files
from sweepkit.host.agents import places
from sweepkit.host.paths import distinct, folded, identity, is_same, is_within, relative_to
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree
from sweepkit.kinds.worktrees.link_index import LinkIndex, link_of

_CLAUDE_CONTAINER = ".claude/worktrees"
_LINKED = "its .git file points at this repository"
_AMONG_WORKTREES = "it lies among this repository's worktrees"


class Stray(NamedTuple):
    path: str
    evidence: str
    moved: bool  # git still has its entry, under another path


def find_strays(repo: Repo, worktrees: Sequence[Worktree], index: LinkIndex) -> list[Stray]:
    return _Finder(repo, worktrees).all_strays(index)


def find_stray(repo: Repo, worktrees: Sequence[Worktree], path: str) -> Stray | None:
    """This answers as `find_strays` would for one folder, without judging all the others."""
    return _Finder(repo, worktrees).stray_at(path)


def containers(repo: Repo, worktrees: Sequence[Worktree]) -> list[str]:
    root = repo.root
    folders = [os.path.dirname(root), os.path.join(root, _CLAUDE_CONTAINER), os.path.join(root, ".worktrees")]
    folders += places.project_folders(os.path.basename(root))
    folders += sorted({os.path.dirname(worktree.path) for worktree in worktrees})
    real_folders = distinct(map(fs.real_path, folders))
    return [folder for folder in real_folders if not is_within(folder, pools_dir())]


class _Finder:
    def __init__(self, repo: Repo, worktrees: Sequence[Worktree]) -> None:
        self._repo = repo
        self._worktrees = worktrees
        self._claude_container = os.path.join(repo.root, _CLAUDE_CONTAINER)
        # These are identities, since git may spell a worktree's path differently from the disk.
        self._listed = set(filter(None, [identity(worktree.path) for worktree in worktrees]))

    def all_strays(self, index: LinkIndex) -> list[Stray]:
        strays = []
        for container in filter(fs.is_dir, containers(self._repo, self._worktrees)):
            with suppress(*EXPECTED):  # a folder that cannot be read offers nothing
                strays += self._strays_among(container, self._names_worth_a_look(container, index))
        if self._listed.issuperset(map(identity, index.in_agents_folders(self._repo.git_dir))):
            return sorted(strays)
        found = {identity(stray.path) for stray in strays}
        for folder in places.all_checkouts(self._listed):
            if identity(folder) in found:
                continue
            stray = self._stray_in_agents_folder(folder)
            if stray:
                strays.append(stray)
        return sorted(strays)

    def stray_at(self, path: str) -> Stray | None:
        container, name = os.path.split(path)
        with suppress(*EXPECTED):
            if container in containers(self._repo, self._worktrees) and name in disk.names_in(container):
                strays = self._strays_among(container, [name])
                if strays:
                    return strays[0]
        if path in places.all_checkouts(self._listed):
            return self._stray_in_agents_folder(path)
        return None

    def _names_worth_a_look(self, container: str, index: LinkIndex) -> list[str]:
        if self._is_dedicated(container):
            return disk.names_in(container)
        return list(map(os.path.basename, index.in_container(container, self._repo.git_dir)))

    def _strays_among(self, container: str, names: Sequence[str]) -> list[Stray]:
        strays, plain_folders = [], []
        for name in names:
            folder = os.path.join(container, name)
            if not disk.is_folder(folder) or identity(folder) in self._listed:
                continue
            stray = self._linked_stray(folder)
            if stray:
                strays.append(stray)
            elif not _looks_like_checkout(folder) and not name.startswith("."):
                plain_folders.append(folder)
        if plain_folders and self._is_dedicated(container) and self._holds_only_ours(container):
            for folder in plain_folders:
                if not self._leads_to_a_checkout(folder) and not self._is_tracked(folder):
                    strays.append(Stray(folder, _AMONG_WORKTREES, moved=False))
        return strays

    def _stray_in_agents_folder(self, folder: str) -> Stray | None:
        """Outside the containers, only a link to this repository is evidence."""
        if identity(folder) in self._listed or is_within(folder, pools_dir()):
            return None
        return self._linked_stray(folder)

    def _linked_stray(self, folder: str) -> Stray | None:
        admin_dir = self._link_to_this_repository(folder)
        if not admin_dir:
            return None
        return Stray(folder, _LINKED, self._is_moved(admin_dir))

    def _link_to_this_repository(self, folder: str) -> str | None:
        admin_dir = link_of(folder)
        our_entries = os.path.join(self._repo.git_dir, "worktrees")
        if admin_dir and is_same(os.path.dirname(admin_dir), our_entries):
            return admin_dir
        return None

    def _is_moved(self, admin_dir: str) -> bool:
        """Git reuses its entries' names, so one that serves a living worktree says nothing."""
        if not fs.is_dir(admin_dir):
            return False
        for worktree in self._worktrees:
            is_its_entry = is_same(worktree.admin_dir, admin_dir)
            if is_its_entry and is_same(link_of(worktree.path) or "", admin_dir):
                return False
        return True

    def _is_dedicated(self, container: str) -> bool:
        """Its place or its name must say that it is for this repository's worktrees.

        A folder of projects is not, even when all its checkouts happen to be ours.
        """
        if _looks_like_checkout(container) or is_within(self._repo.git_dir, container):
            return False
        if any(is_same(worktree.path, container) for worktree in self._worktrees):
            return False
        if places.owner_of(container):
            return True
        parent, name = os.path.split(container)
        project = os.path.basename(self._repo.root)
        if self._repo.ignores_case:
            name, project = folded(name), folded(project)
        if not is_within(container, self._repo.root) and not name.startswith(project):
            return False
        if "worktrees" in name.lower():  # app/.worktrees, app-worktrees
            return True
        return name == project and "worktrees" in os.path.basename(parent).lower()  # worktrees/app

    def _holds_only_ours(self, container: str) -> bool:
        """It must show some sign of this repository, and hold no checkout of another."""
        holds_ours = is_same(container, self._claude_container)
        for name in disk.names_in(container):
            folder = os.path.join(container, name)
            is_checkout = _looks_like_checkout(folder)
            if holds_ours and not is_checkout:
                continue  # it can tell nothing new
            if not disk.is_folder(folder):
                continue
            if identity(folder) in self._listed or self._link_to_this_repository(folder):
                holds_ours = True
            elif is_checkout:
                return False
        return holds_ours

    def _leads_to_a_checkout(self, folder: str) -> bool:
        """`feature` does, where the branch `feature/login` has a worktree named after it."""
        if any(is_within(worktree.path, folder) for worktree in self._worktrees):
            return True
        agent = places.owner_of(os.path.dirname(folder))
        if agent is None:
            return False
        levels_left = places.LAYOUTS[agent].depth - 2  # the project and this folder are two
        return any(places.checkouts_below(folder, levels_left))

    def _is_tracked(self, folder: str) -> bool:
        for worktree in self._worktrees:
            if worktree.commit and is_within(folder, worktree.path):
                relative = relative_to(folder, worktree.path)
                if worktree_files.tracks_anything_in(worktree.git, relative):
                    return True
        return False


def _looks_like_checkout(folder: str) -> bool:
    return fs.is_present(os.path.join(folder, ".git"))
