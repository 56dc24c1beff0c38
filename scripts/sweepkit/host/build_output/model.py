"""What the module for each tool provides."""

from __future__ import annotations

import os
from typing import Dict, Protocol

from sweepkit.host import disk

TAG = "CACHEDIR.TAG"
_TAG_SIGNATURE = b"Signature: 8a477f597d28d172789f06886806bc55"

# Everything but the folders, by its path below the folder of output.
Files = Dict[str, os.stat_result]


class Output(Protocol):
    """A folder that a known tool has written into."""

    folder: str

    def accounted_for(self, files: Files) -> set[str]:
        """The files that the tool wrote, and that nobody has changed since."""


def has_tag(folder: str) -> bool:
    """Whether the folder has a CACHEDIR.TAG.

    That says only that backups may skip the folder. People put it on their data too.
    """
    tag = os.path.join(folder, TAG)
    return os.path.isfile(tag) and content_of(tag).startswith(_TAG_SIGNATURE)


def is_plain_tag(path: str) -> bool:
    """Whether the file holds the signature, and nothing else but comments."""
    first, *others = content_of(path).split(b"\n")
    return first == _TAG_SIGNATURE and all(line.startswith(b"#") for line in others if line)


def content_of(path: str) -> bytes:
    """The file's bytes. There are none if it has gone since it was listed."""
    return disk.read_bytes(path) or b""
