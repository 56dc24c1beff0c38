"""The files that Finder and Explorer leave in every folder that they show. They are nobody's work."""

from __future__ import annotations

import os
from typing import Iterable

from sweepkit.host import disk

_NAMES = frozenset({".DS_Store", "Thumbs.db"})


def is_litter(path: str) -> bool:
    """This goes by the name alone."""
    return path.rpartition("/")[2] in _NAMES


def litter_among(paths: Iterable[str]) -> list[str]:
    """For a great many paths: most are ruled out by their ends, with no call for each."""
    ends = tuple(_NAMES)
    return [path for path in paths if path.endswith(ends) and is_litter(path)]


def is_only_litter(path: str) -> bool:
    """Whether it is such a file, or a folder with some of them and no other file below it."""
    if not disk.is_folder(path):
        return is_litter(path) and os.path.isfile(path) and not os.path.islink(path)
    has_some = False
    for _, entry in disk.walk(path):
        if entry.is_dir(follow_symlinks=False):
            continue
        if not is_litter(entry.name) or not entry.is_file(follow_symlinks=False):
            return False
        has_some = True
    return has_some


def remove_if_alone(folder: str) -> None:
    """Delete such files from a folder that holds nothing else."""
    listing = disk.entries(folder)
    if all(is_litter(entry.name) and entry.is_file(follow_symlinks=False) for entry in listing):
        for entry in listing:
            os.unlink(entry.path)
