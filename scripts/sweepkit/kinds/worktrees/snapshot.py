"""What it takes to rebuild a clean worktree exactly.

Git's index and objects give most of it. A snapshot stores what a checkout would get wrong:

    layout.json  every folder, empty ones included, and the mode of everything but symlinks
    altered/     the files whose bytes are not their blob's
"""

from __future__ import annotations

import json
import os
import stat
from typing import Mapping

from sweepkit.host import checkout, copying, disk, fs, worktree_files, writing
from sweepkit.host.git import Git
from sweepkit.host.worktree_list import Worktree

_LAYOUT = "layout.json"
_ALTERED = "altered"
_USUAL_MODE = 0o644


def take(worktree: Worktree, storage: str) -> None:
    """The ignored files must be out of the way by now."""
    index = checkout.read_index(worktree.git)
    modes = {".": stat.S_IMODE(fs.status(worktree.path).st_mode)}
    folders, altered = [], []
    for relative, entry in disk.walk(worktree.path):
        mode = fs.status(entry.path).st_mode
        if not stat.S_ISLNK(mode):
            modes[relative] = stat.S_IMODE(mode)
        if stat.S_ISDIR(mode):
            folders.append(relative)
        elif entry.name != ".git" and not _git_holds(entry.path, mode, index.get(relative)):
            altered.append(relative)
    for relative in altered:
        original = os.path.join(worktree.path, relative)
        copying.link_or_copy(original, os.path.join(storage, _ALTERED, relative))
    fs.make_folders(storage)
    layout = json.dumps({"folders": folders, "modes": modes})
    writing.write_atomically(os.path.join(storage, _LAYOUT), layout.encode())


def _git_holds(path: str, mode: int, indexed: checkout.IndexEntry | None) -> bool:
    """A clean filter keeps real data out of git's objects: a notebook's outputs, or an LFS file."""
    if indexed is None or indexed.skip_worktree:
        return False
    if not stat.S_ISREG(mode) and not stat.S_ISLNK(mode):
        return False
    return checkout.raw_blob_id(path, like=indexed.blob) == indexed.blob


def rebuild(git: Git, root: str, storage: str) -> None:
    """This adds what is missing, with no filter or hook.

    Nothing that exists is touched, so it can be repeated after a crash.
    """
    layout = json.loads(disk.read_bytes(os.path.join(storage, _LAYOUT)) or b"")
    modes: dict[str, int] = layout["modes"]
    index = checkout.read_index(git)
    missing = [path for path in modes if disk.is_absent(os.path.join(root, path))]
    for folder in layout["folders"]:
        fs.make_folders(os.path.join(root, folder))
    copying.fill_in(os.path.join(storage, _ALTERED), root)
    _fill_in_from_index(git, root, index, modes)
    for path in reversed(missing):  # a folder's mode may shut us out, so its contents come first
        full = os.path.join(root, path)
        if fs.exists(full):
            worktree_files.set_mode(full, modes[path])
    worktree_files.refresh_index(git)


def _fill_in_from_index(
    git: Git, root: str, index: Mapping[str, checkout.IndexEntry], modes: Mapping[str, int]
) -> None:
    paths, blobs = [], []
    for path, entry in index.items():
        if disk.is_absent(os.path.join(root, path)) and not entry.skip_worktree:
            paths.append(path)
            blobs.append(entry.blob)
    for path, content in zip(paths, checkout.read_blobs(git, blobs)):
        # Under core.symlinks=false, a link was checked out as a file, and so has a mode.
        if index[path].mode == checkout.SYMLINK and path not in modes:
            worktree_files.make_symlink(os.path.join(root, path), target=content)
        else:
            place(root, path, content, modes.get(path, _USUAL_MODE))


def place(root: str, path: str, content: bytes, mode: int = _USUAL_MODE) -> None:
    """The file is staged first, so that a crash cannot leave a stump that looks like an edit."""
    staging_path = os.path.join(root, writing.PARTIAL)
    worktree_files.write_by_way_of(staging_path, os.path.join(root, path), content, mode)
