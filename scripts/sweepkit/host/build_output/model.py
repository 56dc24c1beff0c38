"""What the module for each tool provides."""

from __future__ import annotations

import os
import shlex
from typing import Dict, NamedTuple, Protocol, Sequence

from sweepkit.host import disk

TAG = "CACHEDIR.TAG"
_TAG_SIGNATURE = b"Signature: 8a477f597d28d172789f06886806bc55"

# Everything but the folders, by its path below the folder of output.
Files = Dict[str, os.stat_result]


class Place(NamedTuple):
    """Where a folder of output stands. These are full paths."""

    root: str  # of the checkout
    project: str  # the folder with the project's file, such as pom.xml
    folder: str
    is_thorough: bool = False  # files are about to be deleted, so a check that is too slow for a scan is worth it


class Recipe(NamedTuple):
    """How a folder of output comes back."""

    tool: str
    rebuild: str  # a shell command for the checkout's top; empty if the folder comes back by itself
    leftovers_break_install: bool = False  # or the install would destroy a file that was left there
    markers: Sequence[str] = ()  # must stay if anything stays, or the folder is not known again


class Output(Protocol):
    """A folder that a known tool has written into."""

    folder: str

    def accounted_for(self, files: Files) -> set[str]:
        """The files that the tool wrote, and that nobody has changed since."""

    def recipe(self, root: str) -> Recipe:
        """How to rebuild it, from the top of the checkout `root`."""


def files_below(prefix: str, files: Files) -> Files:
    """Those in the folder `prefix`, which ends in a slash, by their paths from there."""
    below = {}
    for path, status in files.items():
        if path.startswith(prefix):
            below[path[len(prefix) :]] = status
    return below


def run_in(project: str, root: str, command: str) -> str:
    """The command for the folder `project`, as it is typed at the checkout's top."""
    place = os.path.relpath(project, root)
    if place == "." or not command:
        return command
    return f"(cd {as_argument(place)} && {command})"


def as_argument(path: str) -> str:
    """A relative path, safe from the shell and from being taken for an option."""
    return shlex.quote(f"./{path}" if path.startswith("-") else path)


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
