"""When a checkout or a commit was last worked on.

The index's time says nothing, since editors and prompts run `git status`. Nor does a folder's: Finder's files move
it, and so does removing a worktree or build output from it.
"""

from __future__ import annotations

import os
import re
import time
from typing import Collection, Iterable, Mapping

from sweepkit.host import disk
from sweepkit.host.git import as_lines, rows
from sweepkit.host.git_links import linked_admin_dir
from sweepkit.host.levels import Statuses, levels
from sweepkit.host.litter import is_litter
from sweepkit.host.repo import Repo, reflogs
from sweepkit.host.worktree_list import Worktree

DAY_SECONDS = 86400
_ONE_WRITE_SECONDS = 1
_REFLOG_LINE = re.compile(rb"[^>]*> (\d+) [+-]\d+(?:\t|$)")  # OLD NEW NAME <ADDRESS> TIME ZONE<tab>MESSAGE
_SWITCH = re.compile(r"checkout: moving from (\S+) to (\S+)")


def days_since(moment: float) -> float:
    return max(time.time() - moment, 0) / DAY_SECONDS


def last_commit_or_checkout(worktree: Worktree) -> float:
    """HEAD's reflog has both. With no reflog, the commit's own time stands in."""
    switched_at = disk.newest_change([os.path.join(worktree.admin_dir, "HEAD")])
    return max(_end_of_reflog_file(worktree) or _as_git_tells(worktree), switched_at)


def _end_of_reflog_file(worktree: Worktree) -> int | None:
    """This saves starting git for each checkout. A reftable repository has no such file."""
    text = disk.read_bytes(os.path.join(worktree.admin_dir, "logs", "HEAD")) or b""
    last = _REFLOG_LINE.match(text.rstrip(b"\n").rpartition(b"\n")[2])
    return int(last[1]) if last else None


def _as_git_tells(worktree: Worktree) -> int:
    show_one = ("log", "-1", "--no-show-signature", "--date=unix")
    selector = worktree.git.attempt(*show_one, "--walk-reflogs", "--format=%gd", "HEAD", "--").text
    moment = selector.strip().rpartition("{")[2].rstrip("}")  # it reads "HEAD@{TIME}"
    if not moment.isdigit():
        moment = worktree.git.attempt(*show_one, "--format=%ct", "HEAD", "--").text.strip()
    return int(moment or 0)


def last_change_to_a_file(root: str, recent: float, known: Mapping[str, float]) -> float:
    """An install or a build changes files too. The search stops once it has met one that is `recent` or newer.

    Git's own files are left out, and so are other worktrees. The `known` folders, by full path, are not entered.
    """
    latest = max(known.values(), default=0.0)
    for level in levels(root, _pass_over_if_gone):
        if ".git" in level.names:
            if level.prefix and _is_linked_worktree(os.path.join(root, level.prefix)):
                level.folders.clear()
                continue
            level.files.pop(f"{level.prefix}.git", None)
            level.folders.pop(f"{level.prefix}.git", None)
        latest = latest_change(level.files, latest)
        if latest >= recent:
            break
        for path in list(level.folders):
            if f"{root}/{path}" in known:
                del level.folders[path]
    return latest


def latest_change(files: Statuses, latest: float) -> float:
    """The time of the newest of these files, if that is after `latest`."""
    far_future = time.time() + DAY_SECONDS  # some archives hold such dates, and those never grow old
    for path, status in files.items():
        if latest < status.st_mtime < far_future and not is_litter(path):
            latest = status.st_mtime
    return latest


def _pass_over_if_gone(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


def last_deletion(root: str, changed: Iterable[str]) -> float:
    """A tracked file that was deleted or moved leaves its time only on a folder above it."""
    folders = set()
    for path in changed:
        place = os.path.join(root, path)
        if disk.is_absent(place):
            while disk.is_absent(place):
                place = os.path.dirname(place)
            folders.add(place)
    return disk.newest_change(folder for folder in folders if not _was_last_changed_by_finder(folder))


def _was_last_changed_by_finder(folder: str) -> bool:
    litter = [os.path.join(folder, name) for name in disk.names_in(folder) if is_litter(name)]
    return bool(litter) and disk.newest_change(litter) >= disk.newest_change([folder]) - _ONE_WRITE_SECONDS


def checkout_times(repo: Repo) -> dict[str, int]:
    """When the main checkout last switched to each branch, or away from it."""
    times: dict[str, int] = {}
    for entry in reflogs(repo.git, ["HEAD"])["HEAD"]:
        switch = _SWITCH.fullmatch(entry.message)
        for name in switch.groups() if switch else ():
            times.setdefault(name, entry.time)
    return times


def commit_times(repo: Repo, commits: Collection[str]) -> dict[str, int]:
    if not commits:
        return {}
    command = ("log", "--no-walk", "--no-show-signature", "--ignore-missing", "--format=%H %ct", "--stdin")
    times = {}
    for row in rows(repo.git.attempt(*command, stdin=as_lines(commits)).text):
        commit, _, moment = row.partition(" ")
        times[commit] = int(moment or 0)
    return times


def _is_linked_worktree(folder: str) -> bool:
    """A submodule has a `.git` file too, and is part of the checkout."""
    admin_dir = linked_admin_dir(folder) or ""
    return os.path.basename(os.path.dirname(admin_dir)) == "worktrees"
