"""Sorting a checkout's ignored files into those to save and those that a tool can make again."""

from __future__ import annotations

import os
from collections import deque
from typing import NamedTuple, Sequence

from sweepkit.host import disk

_CACHE_SIGNATURE = b"Signature: 8a477f597d28d172789f06886806bc55"
_BESIDE_PACKAGE_JSON = {"node_modules", ".next", ".turbo"}
_VIRTUALENV_PARTS = {
    *("pyvenv.cfg", "bin", "include", "lib", "lib64", "share", "etc", "man"),
    *(".gitignore", ".lock", "CACHEDIR.TAG", ".DS_Store"),
}
_BARE_REPOSITORY = {"HEAD", "objects", "refs"}
_QUICK_SEARCH_ENTRIES = 20_000


class Ignored(NamedTuple):
    """Paths are relative to the checkout."""

    save: list[str]
    rebuildable: list[str]
    foreign: list[str]  # repositories and mounted file systems found inside either kind


def sort_ignored(root: str, paths: Sequence[str], thorough: bool) -> Ignored:
    """Unless `thorough`, only the upper levels of rebuildable folders are searched, since those can be huge."""
    rebuildable = [path for path in paths if is_rebuildable(os.path.join(root, path))]
    save = sorted(set(paths) - set(rebuildable))
    foreign = find_foreign(root, save) + find_foreign(root, rebuildable, None if thorough else _QUICK_SEARCH_ENTRIES)
    return Ignored(save, sorted(rebuildable), sorted(foreign))


def is_rebuildable(folder: str, depth: int = 3) -> bool:
    """By evidence, never by name alone. A folder that holds nothing but rebuildable folders is one too."""
    if not disk.is_folder(folder):
        return False
    parent, name = os.path.split(folder)
    if name in _BESIDE_PACKAGE_JSON and os.path.isfile(os.path.join(parent, "package.json")):
        return True
    inside = os.listdir(folder)
    if "pyvenv.cfg" in inside:  # `python -m venv .` puts one among the user's own files
        return _VIRTUALENV_PARTS.issuperset(inside)
    if "CACHEDIR.TAG" in inside and os.path.isfile(tag := os.path.join(folder, "CACHEDIR.TAG")):
        return (disk.read_bytes(tag) or b"").startswith(_CACHE_SIGNATURE)
    if name == "__pycache__":
        return all(child.endswith(".pyc") for child in inside)
    return bool(depth and inside) and all(is_rebuildable(os.path.join(folder, child), depth - 1) for child in inside)


def find_foreign(root: str, paths: Sequence[str], most_entries: int | None = None) -> list[str]:
    """Repositories and mount points at or below `paths`, searched level by level."""
    device = os.lstat(root).st_dev
    pending = deque(path for path in paths if disk.is_folder(os.path.join(root, path)))
    found = []
    seen = 0
    while pending and (most_entries is None or seen < most_entries):
        relative = pending.popleft()
        folder = os.path.join(root, relative)
        listing = disk.entries(folder)
        seen += len(listing)
        names = {entry.name for entry in listing}
        if ".git" in names or names >= _BARE_REPOSITORY or os.lstat(folder).st_dev != device:
            found.append(relative)
        else:
            pending.extend(f"{relative}/{entry.name}" for entry in listing if entry.is_dir(follow_symlinks=False))
    return found
