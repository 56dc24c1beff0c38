"""Writing a file that begins with a hole, which takes no space on most file systems."""

from __future__ import annotations

import os

from sweepkit.host import writing


def write(path: str, offset: int, data: bytes) -> None:
    """The file holds zeros up to `offset`, and then the data. It appears whole, or not at all."""
    staged = path + writing.PARTIAL
    descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    with open(descriptor, "wb") as file:
        file.seek(offset)
        file.write(data)
        file.flush()
        os.fsync(descriptor)
    os.replace(staged, path)
