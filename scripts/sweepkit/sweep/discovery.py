"""Finding the repositories below a folder. Each counts once, however many of its worktrees are found."""

from __future__ import annotations

import errno
import os
import sys
from collections import deque
from contextlib import suppress
from typing import Iterator, NamedTuple

from sweepkit.core.vendored import OTHER_PEOPLES
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk, fs
from sweepkit.host.paths import home, is_same
from sweepkit.host.worktree_list import linked_admin_dir

_MADE_BY_A_TOOL = {"pyvenv.cfg", "CACHEDIR.TAG"}  # files that mark their folder as such
_IN_EVERY_GIT_DIR = {"HEAD", "objects", "refs"}


class Discovered(NamedTuple):
    checkouts: dict[str, str]  # git folder -> a checkout of it, the main one where that is found
    unreadable: dict[str, str]  # folder -> the cause, and the way out


def repositories_under(top: str) -> Discovered:
    """A bare repository counts if it has worktrees."""
    found = Discovered({}, {})
    for folder in sorted(_checkouts(top, found.unreadable), key=_main_checkouts_first):
        try:
            git_dir = _shared_git_dir(folder)
        except EXPECTED as error:
            found.unreadable[folder] = why_unreadable(error)
            continue
        if git_dir:
            found.checkouts.setdefault(git_dir, folder)
    return found


def holds_a_repository(top: str) -> bool:
    return any(checkouts_as_found(top))


def checkouts_as_found(top: str) -> Iterator[tuple[str, str]]:
    """Yields each one's shared git folder and its path, without waiting for the search to end."""
    for folder in _checkouts(top, {}):
        with suppress(*EXPECTED):
            git_dir = _shared_git_dir(folder)
            if git_dir:
                yield git_dir, folder


def why_unreadable(error: BaseException) -> str:
    # The privacy settings of macOS refuse with EPERM, and a file's mode with EACCES.
    if sys.platform == "darwin" and isinstance(error, OSError) and error.errno == errno.EPERM:
        way_out = "allow this terminal or app to read it, in System Settings > Privacy & Security"
        return f"{explain(error)}; {way_out}"
    return f"{explain(error)}; any repository in it was missed"


def _main_checkouts_first(folder: str) -> tuple[bool, str]:
    is_main = fs.is_dir(os.path.join(folder, ".git"))
    return not is_main, folder


def _checkouts(top: str, unreadable: dict[str, str]) -> Iterator[str]:
    """The nearest come first, so that one deep folder does not hold up the rest."""
    pending = deque([top])
    while pending:
        folder = pending.popleft()
        try:
            entries = disk.entries(folder)
        except (FileNotFoundError, NotADirectoryError):  # it went while we looked
            continue
        except OSError as error:
            unreadable[folder] = why_unreadable(error)
            continue
        names = {entry.name for entry in entries}
        is_git_dir = names >= _IN_EVERY_GIT_DIR
        if ".git" in names or (is_git_dir and "worktrees" in names):
            yield folder
        if folder != top and (is_git_dir or names & _MADE_BY_A_TOOL):
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and _may_hold_projects(folder, entry.name):
                pending.append(entry.path)


def _may_hold_projects(parent: str, name: str) -> bool:
    if name.startswith("."):  # hidden folders hold tools' own clones
        return False
    if name == "Library" and is_same(parent, home()):
        return False
    return name.lower() not in OTHER_PEOPLES


def _shared_git_dir(folder: str) -> str | None:
    """Returns None for a submodule, and for a worktree whose repository is gone."""
    dot_git = os.path.join(folder, ".git")
    if disk.is_absent(dot_git):
        return folder
    own = linked_admin_dir(folder) or fs.real_path(dot_git)
    if "/.git/modules/" in own or disk.is_absent(own) or not fs.is_dir(own):
        return None
    shared = disk.read_line(os.path.join(own, "commondir")) or ""
    return fs.real_path(os.path.join(own, shared))
