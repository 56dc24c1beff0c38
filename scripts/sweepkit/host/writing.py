"""Writing files so that a crash leaves the old one or the new, and never a part."""

from __future__ import annotations

import fcntl
import os
import stat
import tempfile
from contextlib import contextmanager, suppress
from typing import Iterable, Iterator

from sweepkit.host.deleting import remove

PARTIAL = ".sweepkit-partial"


def write_atomically(path: str, data: bytes, mode: int = 0o600) -> None:
    """Write one of our own files, so that a reader sees all of the old one or all of the new."""
    if os.path.exists(path) and not os.path.isfile(path):
        # /dev/stdout or a pipe is written to, and never replaced.
        with open(path, "wb") as stream:
            stream.write(data)
        return
    path = os.path.realpath(path)
    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(path), suffix=PARTIAL)
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def rewrite(path: str, data: bytes) -> None:
    """Replace one of the user's files whole, and keep its owner and mode.

    The staging file has a fixed name, so that crashes leave at most one.
    """
    staged = os.path.join(os.path.dirname(path), PARTIAL)
    try:
        remove(staged)
        with open(staged, "xb") as file:
            if os.path.exists(path):
                status = os.stat(path)
                with suppress(PermissionError):
                    os.fchown(file.fileno(), status.st_uid, status.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(status.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(staged, path)
    except BaseException:
        remove(staged)
        raise


def sync(path: str) -> None:
    """Have the system write out a file, or a folder's list of names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_to_drive(descriptor: int) -> None:
    """Write a file out past the drive's own cache.

    On macOS that takes F_FULLFSYNC, which some file systems refuse.
    """
    full_sync = getattr(fcntl, "F_FULLFSYNC", None)
    if full_sync is not None:
        with suppress(OSError):
            fcntl.fcntl(descriptor, full_sync)
            return
    os.fsync(descriptor)


@contextmanager
def keeping_times(folders: Iterable[str]) -> Iterator[None]:
    """The folders get back the times that they had before."""
    before = {folder: os.stat(folder) for folder in folders}
    try:
        yield
    finally:
        for folder, status in before.items():
            with suppress(OSError):
                os.utime(folder, ns=(status.st_atime_ns, status.st_mtime_ns))
