"""What it takes to rebuild a clean worktree exactly: git's entry for it, and whatever a checkout would get wrong."""

from __future__ import annotations

import json
import os
import stat
from typing import Any, Collection

from sweepkit.host import checkout, disk
from sweepkit.host.git import Git, as_lines
from sweepkit.host.worktree_list import Worktree

_STAGING = disk.PARTIAL + "-checkout"


def take(worktree: Worktree, storage: str) -> None:
    """Call it once the ignored files are out of the way."""
    index = checkout.read_index(worktree.git)
    modes = {".": stat.S_IMODE(os.lstat(worktree.path).st_mode)}
    folders, altered = [], []
    for relative, entry in disk.walk(worktree.path):
        if not entry.is_symlink():
            modes[relative] = stat.S_IMODE(entry.stat().st_mode)
        if entry.is_dir(follow_symlinks=False):
            folders.append(relative)
        elif not _checkout_gives(entry, index.get(relative)):
            altered.append(relative)
    for relative in set(altered) - _in_lfs(worktree.git, altered):
        disk.copy(os.path.join(worktree.path, relative), os.path.join(storage, "altered", relative))
    os.makedirs(storage, exist_ok=True)
    disk.write_atomically(
        os.path.join(storage, "layout.json"), json.dumps({"folders": folders, "modes": modes}).encode()
    )


def _checkout_gives(entry: os.DirEntry[str], indexed: checkout.IndexEntry | None) -> bool:
    """A clean filter can hide real data, such as a notebook's outputs, from git."""
    if entry.name == ".git":
        return True
    if indexed is None or indexed.skip_worktree or not (entry.is_file() or entry.is_symlink()):
        return False
    return checkout.raw_blob_id(entry.path, like=indexed.blob) == indexed.blob


def _in_lfs(git: Git, paths: Collection[str]) -> set[str]:
    fields = git("check-attr", "--stdin", "-z", "filter", stdin=as_lines(paths, "\0")).split("\0") if paths else []
    return {path for path, value in zip(fields[0::3], fields[2::3]) if value == "lfs"}


def rebuild(git: Git, root: str, storage: str) -> None:
    """Add what is missing. Nothing that exists is touched, so this can be repeated after a crash."""
    layout: Any = json.loads(disk.read_bytes(os.path.join(storage, "layout.json")) or b"")
    missing = [path for path in layout["modes"] if disk.is_absent(os.path.join(root, path))]
    for folder in layout["folders"]:
        os.makedirs(os.path.join(root, folder), exist_ok=True)
    disk.fill_in(os.path.join(storage, "altered"), root)
    index = checkout.read_index(git)
    wanted = [path for path in index if disk.is_absent(os.path.join(root, path)) and not index[path].skip_worktree]
    _check_out(git, root, wanted, index)
    for path in reversed(missing):
        if os.path.exists(os.path.join(root, path)):
            os.chmod(os.path.join(root, path), layout["modes"][path])
    git.attempt("-c", f"core.hooksPath={os.devnull}", "update-index", "-q", "--refresh")


def _check_out(git: Git, root: str, paths: Collection[str], index: dict[str, checkout.IndexEntry]) -> None:
    """By way of a staging folder, so that a crash cannot leave a cut-off file that looks like a newer edit."""
    staging = os.path.join(root, _STAGING)
    disk.remove(staging)
    try:
        git("checkout-index", f"--prefix={_STAGING}/", "--stdin", "-z", stdin=as_lines(paths, "\0"))
        lfs = _in_lfs(git, paths)
        for path in paths:
            staged, blob = os.path.join(staging, path), index[path].blob
            # Those that were not saved had the blob's own bytes, whatever git's filters would make of it today.
            if index[path].mode.startswith("100") and path not in lfs and checkout.raw_blob_id(staged, blob) != blob:
                with open(staged, "wb") as file:
                    file.write(os.fsencode(git("cat-file", "blob", blob)))
            disk.move(staged, os.path.join(root, path))
    finally:
        disk.remove(staging)
