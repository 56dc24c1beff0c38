"""Reading the listed files. One that cannot be read is reported, and the scan goes on."""

from __future__ import annotations

import os
import stat
from typing import Iterator, Sequence

from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import checkout, disk, file_history, fs
from sweepkit.host.git import Git
from sweepkit.kinds.notes.model import LARGEST_NOTE, Found

_TOO_LARGE = f"it is over the limit of {LARGEST_NOTE:,} bytes"


def read_file(checkout_root: str, path: str) -> tuple[bytes, float] | None:
    """Its bytes and when they were written. None if it is absent, or is reached through a symlink."""
    full = os.path.join(checkout_root, path)
    if disk.is_absent(full) or fs.real_path(os.path.dirname(full)) != os.path.dirname(full):
        return None
    status = fs.status(full)
    if not stat.S_ISREG(status.st_mode):
        return None
    if status.st_size > LARGEST_NOTE:
        raise SweepkitError(_TOO_LARGE)
    return disk.read_bytes(full) or b"", status.st_mtime


def load(git: Git, wanted: Sequence[Found], unread: dict[Found, str]) -> Iterator[tuple[Found, bytes, float]]:
    """Adds what cannot be read to `unread`, with the cause."""
    for found in (each for each in wanted if each.checkout):
        try:
            if content := read_file(found.checkout, found.path):
                yield found, content[0], content[1]
        except EXPECTED as error:
            unread[found] = error.strerror if isinstance(error, OSError) and error.strerror else explain(error)
    committed = [each for each in wanted if not each.checkout]
    sizes = file_history.blob_sizes(git, [each.blob for each in committed]) if committed else {}
    for found in committed:
        if sizes.get(found.blob, LARGEST_NOTE + 1) > LARGEST_NOTE:
            unread[found] = _TOO_LARGE if found.blob in sizes else "this clone lacks its content"
    readable = [each for each in committed if each not in unread]
    for found, data in zip(readable, checkout.read_blobs(git, [each.blob for each in readable])):
        yield found, data, 0.0
