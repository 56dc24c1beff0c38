"""The walk that reads the status of every file below a folder. Most of a sweep's time is spent here."""

from __future__ import annotations

import os
import stat
from typing import Callable, Dict, Iterator, NamedTuple

# By their paths from the top of the walk.
Statuses = Dict[str, os.stat_result]

_BARE_REPOSITORY = {"HEAD", "objects", "refs"}


class Level(NamedTuple):
    """What one folder holds."""

    prefix: str  # its path from the top, with a slash at the end; empty for the top itself
    names: list[str]
    files: Statuses  # everything but folders
    folders: Statuses  # the walk does not enter those that the caller takes out


def is_repository(names: list[str]) -> bool:
    """Whether a folder that holds these names is a git repository."""
    return ".git" in names or ("HEAD" in names and _BARE_REPOSITORY.issubset(names))


def _fail(error: OSError) -> None:
    raise error


def levels(top: str, on_error: Callable[[OSError], None] = _fail) -> Iterator[Level]:
    """The folder `top` and each one below it. No symlink is followed."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        folder = f"{top}/{prefix}"
        try:
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            on_error(error)
            continue
        try:
            level = _read(descriptor, folder, prefix, on_error)
        finally:
            os.close(descriptor)
        yield level
        for path in level.folders:
            pending.append(path + "/")


def _read(descriptor: int, folder: str, prefix: str, on_error: Callable[[OSError], None]) -> Level:
    """Through the folder's descriptor, the system need not look up a whole path for each file."""
    names: list[str] = []
    try:
        names = os.listdir(descriptor)
    except OSError as error:
        error.filename = folder
        on_error(error)
    files, folders = {}, {}
    for name in names:
        try:
            status = os.lstat(name, dir_fd=descriptor)
        except OSError as error:
            error.filename = folder + name
            on_error(error)
            continue
        if stat.S_ISDIR(status.st_mode):
            folders[prefix + name] = status
        else:
            files[prefix + name] = status
    return Level(prefix, names, files, folders)
