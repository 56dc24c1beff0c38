"""Short texts that change when a folder, a checkout or a branch does."""

from __future__ import annotations

import hashlib
import os
import stat
from functools import lru_cache
from typing import Sequence

from sweepkit.host import disk, fs
from sweepkit.host.checkout import read_status
from sweepkit.host.git import Git, as_lines
from sweepkit.host.litter import is_litter
from sweepkit.host.ref_search import branch_tip
from sweepkit.host.repo import HEADS, Repo


def of_folder(folder: str) -> str | None:
    """None if it is gone."""
    if disk.is_absent(folder):
        return None
    return fingerprint(folder) if disk.is_folder(folder) else "not a folder"


def of_checkout(folder: str) -> str:
    """It changes with the commit, and with any file that git does not ignore."""
    if disk.is_absent(os.path.join(folder, ".git")):
        return of_folder(folder) or "missing"
    git = Git(folder)
    changed, untracked, _ = read_status(git, each_file=True)
    lines = [git.attempt("rev-parse", "--verify", "--quiet", "HEAD").text]
    for path in sorted([*changed, *untracked]):
        lines.append(f"{path} {_size_and_time(os.path.join(folder, path))}")
    return _digest(lines)


def of_branch(root: str, name: str) -> str | None:
    """None if it is gone."""
    return branch_tip(_repo_at(root), name)


def of_branches(branches: Sequence[tuple[str, str]]) -> list[str | None]:
    """`of_branch` for each root and name, from one listing of each repository."""
    listings = {root: _repo_at(root).refs(HEADS) for root in {root for root, _ in branches}}
    stamps = []
    for root, name in branches:
        ref = listings[root].get(HEADS + name)
        stamps.append(ref.commit if ref else of_branch(root, name))  # git may know it by another spelling
    return stamps


@lru_cache(maxsize=None)
def _repo_at(root: str) -> Repo:
    return Repo.containing(root)


def fingerprint(folder: str, besides: Sequence[str] = ()) -> str:
    """The fingerprint changes when anything in the folder does.

    It leaves out Finder's files, the relative paths in `besides`, and the folders that lead to them.
    """
    left_out = set()
    for path in map(os.path.normpath, besides):
        while path and path not in left_out:
            left_out.add(path)
            path = os.path.dirname(path)
    lines = []
    for relative, entry in disk.walk(folder):
        if relative in left_out or is_litter(relative):
            continue
        status = fs.status(entry.path)
        if stat.S_ISDIR(status.st_mode):
            lines.append(relative)
        else:
            lines.append(f"{relative} {status.st_size} {status.st_mtime_ns}")
    return _digest(sorted(lines))


def _size_and_time(path: str) -> str:
    if disk.is_absent(path) or disk.is_folder(path):
        return ""
    status = fs.status(path)
    return f"{status.st_size} {status.st_mtime_ns}"


def _digest(lines: Sequence[str]) -> str:
    return hashlib.sha256(as_lines(lines, "\0")).hexdigest()[:16]
