"""Finding repositories. Each counts once, however many of its worktrees are found."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Iterator

from sweepkit.errors import EXPECTED
from sweepkit.host import disk
from sweepkit.host.paths import home
from sweepkit.host.repo import HEADS, Repo, checkout_top
from sweepkit.host.worktree_list import linked_admin_dir, list_worktrees
from sweepkit.notes.roles import OTHER_PEOPLES

_NOT_PROJECTS = {"pyvenv.cfg", "CACHEDIR.TAG"}  # files that mark a folder as made by a tool


def repositories_under(top: str) -> dict[str, str]:
    """Git folder -> a checkout of it, the main one where that is found. A bare one counts if it has worktrees."""
    found: dict[str, str] = {}
    for folder in sorted(_checkouts(top), key=lambda folder: (not os.path.isdir(f"{folder}/.git"), folder)):
        with suppress(*EXPECTED):
            if git_dir := _shared_git_dir(folder):
                found.setdefault(git_dir, folder)
    return found


def lasting_checkout(repo: Repo, found_at: str) -> str:
    """The main checkout, or else the one that is on a bare repository's default branch, or else ""."""
    if linked_admin_dir(found_at) in (None, repo.git_dir) and checkout_top(found_at) == found_at:
        return found_at
    default = repo.head_ref()
    checkouts = (each for each in list_worktrees(repo) if each.commit and os.path.lexists(f"{each.path}/.git"))
    return next((each.path for each in checkouts if each.is_main or HEADS + each.branch == default), "")


def _checkouts(top: str) -> Iterator[str]:
    pending = [top]
    while pending:
        folder, entries = pending.pop(), []
        with suppress(OSError):
            entries = disk.entries(folder)
        names = {entry.name for entry in entries}
        is_git_dir = names >= {"HEAD", "objects", "refs"}
        if ".git" in names or (is_git_dir and "worktrees" in names):
            yield folder
        if folder == top or (names.isdisjoint(_NOT_PROJECTS) and not is_git_dir):
            pending += (entry.path for entry in entries if entry.is_dir(follow_symlinks=False) and _may_hold(entry))


def _may_hold(entry: os.DirEntry[str]) -> bool:
    """Hidden folders hold tools' own clones."""
    is_hidden = entry.name.startswith(".") or entry.path == os.path.join(home(), "Library")
    return not is_hidden and entry.name.lower() not in OTHER_PEOPLES


def _shared_git_dir(folder: str) -> str:
    """Empty for a submodule, and for a worktree whose repository is gone."""
    if disk.is_absent(os.path.join(folder, ".git")):
        return folder
    own = linked_admin_dir(folder) or os.path.realpath(os.path.join(folder, ".git"))
    if not os.path.isdir(own) or "/.git/modules/" in own:
        return ""
    return os.path.realpath(os.path.join(own, disk.read_line(os.path.join(own, "commondir")) or ""))
