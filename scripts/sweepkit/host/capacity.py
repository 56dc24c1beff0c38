"""Whether a disk can be written to, and how much room it has."""

from __future__ import annotations

import os
import tempfile

from sweepkit.errors import is_disk_full

_SMALL_FILE_BYTES = 4096


def is_read_only(folder: str) -> bool:
    """Whether the folder's file system is mounted read-only."""
    return bool(os.statvfs(folder).f_flag & os.ST_RDONLY)


def free_bytes(folder: str) -> int:
    status = os.statvfs(folder)
    return status.f_bfree * status.f_frsize


def available_bytes(path: str) -> int:
    """What this user may still write on the disk that holds the path, or would hold it."""
    status = os.statvfs(_nearest_folder(path))
    blocks = status.f_bfree if os.geteuid() == 0 else status.f_bavail
    return blocks * status.f_frsize


def takes_a_file(path: str) -> bool:
    """False if a small file there is refused for lack of room."""
    try:
        with tempfile.TemporaryFile(dir=_nearest_folder(path), buffering=0) as file:
            file.write(bytes(_SMALL_FILE_BYTES))
    except OSError as error:
        return not is_disk_full(error)
    return True


def _nearest_folder(path: str) -> str:
    while not os.path.isdir(path):
        path = os.path.dirname(path)
    return path
