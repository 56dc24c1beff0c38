"""Finding repositories. Each counts once, however many of its worktrees are found."""

from __future__ import annotations

import errno
import os
import sys
from typing import Iterable, Iterator, NamedTuple

from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk, fs
from sweepkit.host.paths import home, identity, is_same
from sweepkit.host.repo import HEADS, Repo, checkout_top
from sweepkit.host.worktree_list import linked_admin_dir, list_worktrees
from sweepkit.kinds.notes.roles import OTHER_PEOPLES

_NOT_PROJECTS = {"pyvenv.cfg", "CACHEDIR.TAG"}  # files that mark a folder as made by a tool


class Discovered(NamedTuple):
    checkouts: dict[str, str]  # git folder -> a checkout of it, the main one where that is found
    unreadable: dict[str, str]  # folder -> the cause, and the way out


def repositories_under(top: str) -> Discovered:
    """A bare repository counts if it has worktrees."""
    found = Discovered({}, {})
    folders = list(_checkouts(top, found.unreadable))
    for folder in sorted(folders, key=lambda folder: (not fs.is_dir(f"{folder}/.git"), folder)):
        try:
            git_dir = _shared_git_dir(folder)
        except EXPECTED as error:
            found.unreadable[folder] = why_unreadable(error)
            continue
        if git_dir:
            found.checkouts.setdefault(git_dir, folder)
    return found


def once_each(checkouts: Iterable[tuple[str, str]]) -> dict[str, str]:
    """Git folder -> the first of its checkouts, however each spells that folder."""
    first: dict[object, tuple[str, str]] = {}
    for git_dir, checkout in checkouts:
        first.setdefault(identity(git_dir) or git_dir, (git_dir, checkout))
    return dict(first.values())


def why_unreadable(error: BaseException) -> str:
    # The privacy settings of macOS refuse with EPERM, and a file's mode with EACCES.
    if sys.platform == "darwin" and isinstance(error, OSError) and error.errno == errno.EPERM:
        return f"{explain(error)}; allow this terminal or app to read it, in System Settings > Privacy & Security"
    return f"{explain(error)}; any repository in it was missed"


def lasting_checkout(repo: Repo, found_at: str) -> str:
    """The main checkout, or else the one that is on a bare repository's default branch, or else ""."""
    if is_same(linked_admin_dir(found_at) or repo.git_dir, repo.git_dir):
        top = checkout_top(found_at)
        if top and is_same(top, found_at):
            return top
    default = repo.name_key(repo.head_ref())
    for worktree in list_worktrees(repo):
        is_lasting = worktree.is_main or repo.name_key(HEADS + worktree.branch) == default
        if is_lasting and worktree.commit and fs.is_present(f"{worktree.path}/.git"):
            return worktree.path
    return ""


def _checkouts(top: str, unreadable: dict[str, str]) -> Iterator[str]:
    pending = [top]
    while pending:
        folder = pending.pop()
        try:
            entries = disk.entries(folder)
        except (FileNotFoundError, NotADirectoryError):  # it went while we looked
            continue
        except OSError as error:
            unreadable[folder] = why_unreadable(error)
            continue
        names = {entry.name for entry in entries}
        is_git_dir = names >= {"HEAD", "objects", "refs"}
        if ".git" in names or (is_git_dir and "worktrees" in names):
            yield folder
        if folder == top or (names.isdisjoint(_NOT_PROJECTS) and not is_git_dir):
            pending += (entry.path for entry in entries if entry.is_dir(follow_symlinks=False) and _may_hold(entry))


def _may_hold(entry: os.DirEntry[str]) -> bool:
    """Hidden folders hold tools' own clones."""
    is_library = entry.name == "Library" and is_same(os.path.dirname(entry.path), home())
    return not is_library and not entry.name.startswith(".") and entry.name.lower() not in OTHER_PEOPLES


def _shared_git_dir(folder: str) -> str:
    """Empty for a submodule, and for a worktree whose repository is gone."""
    if disk.is_absent(os.path.join(folder, ".git")):
        return folder
    own = linked_admin_dir(folder) or fs.real_path(os.path.join(folder, ".git"))
    if "/.git/modules/" in own or disk.is_absent(own) or not fs.is_dir(own):
        return ""
    return fs.real_path(os.path.join(own, disk.read_line(os.path.join(own, "commondir")) or ""))
