"""The submodules of a linked worktree. Each is a clone of its own, kept in that worktree's administrative folder."""

from __future__ import annotations

import os
import re
from typing import Iterator

from sweepkit.host import checkout, disk, writing
from sweepkit.host.git import Git, as_lines, rows
from sweepkit.host.git_links import linked_admin_dir
from sweepkit.host.ignored import find_foreign
from sweepkit.host.levels import is_repository
from sweepkit.host.paths import is_within
from sweepkit.host.repo import COMMIT_ID, reflogs
from sweepkit.host.worktree_list import Worktree, paused_operation

_MADE_A_COMMIT = re.compile(r"commit|cherry-pick|revert|am\b|rebase|merge|pull")
_OBJECT = re.compile(r"/objects/(?:[0-9a-f]{2}|pack)/[^/]+$")
_LINK_TO_CLONE = re.compile(r"gitdir: (?P<path>.*/worktrees/[^/]+/(?P<clone>modules/.+))")


def holding_work(worktree: Worktree, populated: list[str]) -> list[str]:
    """The submodules with anything that a new clone would lack, but for ignored files."""
    modules = os.path.realpath(os.path.join(worktree.admin_dir, "modules"))
    names = []
    for path in populated:
        if _has_unsaved_files(os.path.join(worktree.path, path), modules):
            names.append(path)
    for git_dir in _clones_in(modules):
        if _has_own_history(git_dir):
            names.append(os.path.relpath(git_dir, modules))
    return sorted(set(names))


def is_object(path: str) -> bool:
    """Whether this path in an administrative folder is among a submodule's objects, which git never rewrites."""
    return path.startswith("modules/") and bool(_OBJECT.search(path))


def relink(stored: str, destination: str, admin_dir: str) -> None:
    """Mend the links between the submodules and their clones, for a worktree that is about to move into place."""
    if not os.path.isdir(os.path.join(admin_dir, "modules")):
        return
    for relative, entry in disk.walk(stored):
        if entry.name != ".git" or not entry.is_file(follow_symlinks=False):
            continue
        link = _LINK_TO_CLONE.fullmatch(disk.read_line(entry.path) or "")
        if link is None:
            continue
        folder = os.path.join(destination, os.path.dirname(relative))
        git_dir = os.path.join(admin_dir, link["clone"])
        if os.path.realpath(os.path.join(folder, link["path"])) != os.path.realpath(git_dir):
            setting = ("core.worktree", os.path.relpath(folder, git_dir))
            Git("/")("config", "--file", os.path.join(git_dir, "config"), *setting)
            writing.rewrite(entry.path, os.fsencode(f"gitdir: {os.path.relpath(git_dir, folder)}\n"))


def _has_unsaved_files(folder: str, modules: str) -> bool:
    if disk.is_absent(os.path.join(folder, ".git")):  # it was deinitialised
        return False
    git_dir = linked_admin_dir(folder)
    if git_dir is None or not is_within(git_dir, modules):  # someone made this clone by hand
        return True
    contents = checkout.read_contents(Worktree(folder, git_dir, "", "", False, None, "", ()))
    if contents.changed or contents.untracked or contents.hidden_edits or contents.unseen or contents.index_locked:
        return True
    if find_foreign(folder, contents.ignored):
        return True
    return any(_has_unsaved_files(os.path.join(folder, path), modules) for path in contents.submodules)


def _clones_in(folder: str) -> Iterator[str]:
    """A submodule's name may hold slashes, and it may have submodules of its own."""
    for name in disk.names_in(folder):
        path = os.path.join(folder, name)
        if is_repository(disk.names_in(path)):
            yield path
            path = os.path.join(path, "modules")
        yield from _clones_in(path)


def _has_own_history(git_dir: str) -> bool:
    if paused_operation(git_dir) or disk.names_in(os.path.join(git_dir, "worktrees")):
        return True
    git = Git(git_dir, git_dir, work_tree=git_dir)  # its own work tree may be gone
    # A project may pin a commit that is on no branch, which git then fetches by itself.
    fetched: list[str] = []
    for line in rows(disk.read_line(os.path.join(git_dir, "FETCH_HEAD")) or ""):
        fetched += filter(COMMIT_ID.fullmatch, line.split("\t")[:1])
    from_upstream = ["--remotes"]
    if not any(_MADE_A_COMMIT.match(entry.message) for entry in reflogs(git, ["HEAD"])["HEAD"]):
        from_upstream.append("--tags")
    own = ["--branches", "--reflog", "HEAD", "refs/stash"]
    command = ("rev-list", "--max-count=1", "--ignore-missing", "--stdin", *own, "--not", *from_upstream, "--")
    return bool(git(*command, stdin=as_lines(f"^{commit}" for commit in fetched)))
