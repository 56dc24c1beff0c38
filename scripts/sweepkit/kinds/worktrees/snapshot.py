"""What it takes to rebuild a clean worktree exactly: git's entry for it, and whatever a checkout would get wrong."""

from __future__ import annotations

import json
import os
import stat
from typing import Any

from sweepkit.host import checkout, disk, fs
from sweepkit.host.git import Git
from sweepkit.host.worktree_list import Worktree


def take(worktree: Worktree, storage: str) -> None:
    """Call it once the ignored files are out of the way."""
    index = checkout.read_index(worktree.git)
    modes = {".": stat.S_IMODE(fs.status(worktree.path).st_mode)}
    folders, altered = [], []
    for relative, entry in disk.walk(worktree.path):
        if not entry.is_symlink():
            modes[relative] = stat.S_IMODE(entry.stat().st_mode)
        if entry.is_dir(follow_symlinks=False):
            folders.append(relative)
        elif not _git_holds(entry, index.get(relative)):
            altered.append(relative)
    for relative in altered:
        disk.link_or_copy(os.path.join(worktree.path, relative), os.path.join(storage, "altered", relative))
    fs.make_folders(storage)
    disk.write_atomically(
        os.path.join(storage, "layout.json"), json.dumps({"folders": folders, "modes": modes}).encode()
    )


def _git_holds(entry: os.DirEntry[str], indexed: checkout.IndexEntry | None) -> bool:
    """A clean filter keeps real data out of git's objects: a notebook's outputs, or all of an LFS file."""
    if entry.name == ".git":
        return True
    if indexed is None or indexed.skip_worktree or not (entry.is_file() or entry.is_symlink()):
        return False
    return checkout.raw_blob_id(entry.path, like=indexed.blob) == indexed.blob


def rebuild(git: Git, root: str, storage: str) -> None:
    """Add what is missing, with no filter or hook. Nothing that exists is touched, so this can be repeated."""
    layout: Any = json.loads(disk.read_bytes(os.path.join(storage, "layout.json")) or b"")
    modes, index = layout["modes"], checkout.read_index(git)
    missing = [path for path in modes if disk.is_absent(os.path.join(root, path))]
    for folder in layout["folders"]:
        fs.make_folders(os.path.join(root, folder))
    disk.fill_in(os.path.join(storage, "altered"), root)
    wanted = [path for path in index if disk.is_absent(os.path.join(root, path)) and not index[path].skip_worktree]
    for path, content in zip(wanted, checkout.read_blobs(git, [index[path].blob for path in wanted])):
        if index[path].mode == checkout.SYMLINK and path not in modes:
            os.symlink(content, os.fsencode(os.path.join(root, path)))
        else:
            place(root, path, content, modes.get(path, 0o644))
    for path in reversed(missing):
        if fs.exists(os.path.join(root, path)):
            os.chmod(os.path.join(root, path), modes[path])
    git.attempt("-c", f"core.hooksPath={os.devnull}", "update-index", "-q", "--refresh")


def place(root: str, path: str, content: bytes, mode: int = 0o644) -> None:
    """By way of a staging file, so that a crash cannot leave a cut-off file that looks like a newer edit."""
    staged = os.path.join(root, disk.PARTIAL)
    disk.remove(staged)
    with open(staged, "wb") as file:
        os.fchmod(file.fileno(), mode)
        file.write(content)
    fs.rename(staged, os.path.join(root, path))
