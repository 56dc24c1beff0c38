"""Reading the listed files. One that cannot be read is reported, and the scan goes on."""

from __future__ import annotations

import os
import stat
from typing import Iterator, Sequence

from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import checkout, disk, file_history, fs
from sweepkit.host.git import Git
from sweepkit.kinds.notes.model import LARGEST_NOTE, ListedFile

_TOO_LARGE = f"it is over the limit of {LARGEST_NOTE:,} bytes"


def read_file(checkout_root: str, path: str) -> tuple[bytes, float] | None:
    """This returns its bytes and when they were written.

    The result is None if it is absent, is not a regular file, or is reached through a symlink.
    """
    full = os.path.join(checkout_root, path)
    folder = os.path.dirname(full)
    if disk.is_absent(full) or fs.real_path(folder) != folder:
        return None
    status = fs.status(full)
    if not stat.S_ISREG(status.st_mode):
        return None
    if status.st_size > LARGEST_NOTE:
        raise SweepkitError(_TOO_LARGE)
    return disk.read_bytes(full) or b"", status.st_mtime


def load(
    git: Git, files: Sequence[ListedFile], unread: dict[ListedFile, str]
) -> Iterator[tuple[ListedFile, bytes, float]]:
    """Each file comes with its bytes and its time. One that cannot be read is added to `unread`."""
    only_on_branches = []
    for found in files:
        if not found.checkout:
            only_on_branches.append(found)
            continue
        try:
            content = read_file(found.checkout, found.path)
        except EXPECTED as error:
            unread[found] = _cause_of(error)
            continue
        if content:
            data, modified = content
            yield found, data, modified
    for found, data in _load_blobs(git, only_on_branches, unread):
        yield found, data, 0.0  # its time is its commit's, which the caller knows


def _cause_of(error: Exception) -> str:
    """The cause leaves out the path, which the report gives anyway."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return explain(error)


def _load_blobs(
    git: Git, files: Sequence[ListedFile], unread: dict[ListedFile, str]
) -> Iterator[tuple[ListedFile, bytes]]:
    if not files:
        return
    sizes = file_history.blob_sizes(git, [found.blob for found in files])
    readable = []
    for found in files:
        if found.blob not in sizes:
            unread[found] = "this clone lacks its content"
        elif sizes[found.blob] > LARGEST_NOTE:
            unread[found] = _TOO_LARGE
        elif found not in unread:
            readable.append(found)
    yield from zip(readable, checkout.read_blobs(git, [found.blob for found in readable]))
