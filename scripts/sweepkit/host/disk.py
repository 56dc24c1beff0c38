"""Reading files and walking folders. Nothing here follows a symlink into a folder."""

from __future__ import annotations

import filecmp
import os
import stat
from contextlib import suppress
from typing import Callable, Iterable, Iterator

from sweepkit.errors import SweepkitError


def read_bytes(path: str, limit: int | None = None) -> bytes | None:
    """A regular file's content, or None if there is no such file. This never waits on a pipe."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return None
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        raise SweepkitError(f"{path} is not a regular file")
    with open(descriptor, "rb") as file:
        if limit is not None and status.st_size > limit:
            raise SweepkitError(f"{path} is larger than the limit of {limit:,} bytes")
        return file.read()


def read_line(path: str) -> str | None:
    """The text of one of git's small files, without its last line end. None if it is missing."""
    data = read_bytes(path)
    if data is None:
        return None
    return os.fsdecode(data).rstrip("\r\n")


def is_folder(path: str) -> bool:
    """Whether it is a folder itself, and not a symlink to one."""
    return os.path.isdir(path) and not os.path.islink(path)


def is_absent(path: str) -> bool:
    """Unlike `not os.path.lexists`, this raises when the answer cannot be read."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return True
    return False


def entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        return list(listing)


def names_in(folder: str) -> list[str]:
    """The names in a folder, sorted. There are none if there is no such folder."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def walk(
    root: str,
    skip: Callable[[str], bool] = lambda _: False,
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything below `root` with its relative path, each folder before its contents."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        for entry in entries(os.path.join(root, prefix)):
            relative = prefix + entry.name
            if skip(relative):
                continue
            yield relative, entry
            if entry.is_dir(follow_symlinks=False):
                pending.append(relative + "/")


def holds_no_file(path: str) -> bool:
    """Whether it is a folder with nothing but folders below it."""
    if not is_folder(path):
        return False
    return all(entry.is_dir(follow_symlinks=False) for _, entry in walk(path))


def is_directly_in(root: str, path: str) -> bool:
    """Whether `path` exists below `root`, with no symlink on the way. `root` must be real."""
    full_path = os.path.join(root, path)
    parent = os.path.dirname(full_path)
    return os.path.lexists(full_path) and os.path.realpath(parent) == parent


def outermost(paths: Iterable[str]) -> list[str]:
    """The paths that do not lie in another of them."""
    kept: list[str] = []
    # In this order, what a folder holds comes straight after it.
    for path in sorted(set(paths), key=lambda path: path.split("/")):
        if not kept or not path.startswith(kept[-1] + "/"):
            kept.append(path)
    return kept


def newest_change(paths: Iterable[str]) -> float:
    """The latest time at which one of the paths was modified, or 0 if none of them exists."""
    newest = 0.0
    for path in paths:
        with suppress(OSError):
            newest = max(newest, os.lstat(path).st_mtime)
    return newest


def same_content(first: str, second: str) -> bool:
    """Whether two files hold the same bytes, or two symlinks the same target."""
    if os.path.islink(first) and os.path.islink(second):
        return os.readlink(first) == os.readlink(second)
    if os.path.islink(first) or os.path.islink(second):
        return False
    filecmp.clear_cache()  # it would trust an earlier answer while sizes and times are the same
    return filecmp.cmp(first, second, shallow=False)
