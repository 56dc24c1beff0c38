"""Single questions to the file system, and single changes.

`disk`, `writing`, `copying` and `deleting` have the operations that take several.
"""

from __future__ import annotations

import glob
import os
from typing import Iterator

_CHUNK = 1_000_000

Status = os.stat_result


def exists(path: str) -> bool:
    """Whether it leads to anything. A dangling symlink does not."""
    return os.path.exists(path)


def is_present(path: str) -> bool:
    """Whether anything has this name, a dangling symlink included. False if that cannot be read."""
    return os.path.lexists(path)


def is_dir(path: str) -> bool:
    """Whether it is a folder, or a symlink to one."""
    return os.path.isdir(path)


def is_file(path: str) -> bool:
    """Whether it is a regular file, or a symlink to one."""
    return os.path.isfile(path)


def is_link(path: str) -> bool:
    return os.path.islink(path)


def is_mount(path: str) -> bool:
    return os.path.ismount(path)


def is_readable(path: str) -> bool:
    return os.access(path, os.R_OK)


def is_writable(path: str) -> bool:
    return os.access(path, os.W_OK)


def real_path(path: str) -> str:
    return os.path.realpath(path)


def absolute_path(path: str) -> str:
    return os.path.abspath(path)


def expand_home(path: str) -> str:
    return os.path.expanduser(path)


def link_target(path: str) -> str:
    return os.readlink(path)


def status(path: str) -> Status:
    """Of the name itself, even if it is a symlink."""
    return os.lstat(path)


def target_status(path: str) -> Status:
    """Of what the name leads to."""
    return os.stat(path)


def matching(folder: str, pattern: str) -> Iterator[str]:
    """The paths below the folder that match a glob."""
    return glob.iglob(os.path.join(glob.escape(folder), pattern))


def make_folders(path: str, mode: int = 0o777) -> None:
    """Make the folder and those above it, unless they exist."""
    os.makedirs(path, mode, exist_ok=True)


def make_folder(path: str, mode: int = 0o777) -> None:
    """Raises FileExistsError if it exists."""
    os.mkdir(path, mode)


def set_mode(path: str, mode: int) -> None:
    os.chmod(path, mode)


def rename(old: str, new: str) -> None:
    os.rename(old, new)


def unlink(path: str) -> None:
    os.unlink(path)


def remove_empty_folder(path: str) -> None:
    os.rmdir(path)


def read_stream(path: str, limit: int) -> bytes | None:
    """All of a file or a pipe, or None if it holds more than `limit` bytes."""
    with open(path, "rb") as file:
        if os.fstat(file.fileno()).st_size > limit:
            return None
        data = bytearray()
        while chunk := file.read(_CHUNK):
            data += chunk
            if len(data) > limit:  # a pipe has no size
                return None
    return bytes(data)
