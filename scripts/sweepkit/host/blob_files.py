"""Putting many blobs into a repository with one call to git. None goes through a filter."""

from __future__ import annotations

import os
import tempfile
from typing import Collection, Sequence

from sweepkit.host.git import Git, as_lines, rows


def store_files(git: Git, files: Sequence[str]) -> list[str]:
    """Returns the blobs, in the order of the files."""
    if not files:
        return []
    paths = as_lines(map(_quoted, files))
    return rows(git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=paths))


def store_contents(git: Git, contents: Collection[bytes]) -> list[str]:
    """Returns the blobs, in the order of the contents."""
    if not contents:
        return []
    with tempfile.TemporaryDirectory(prefix="sweepkit-") as scratch:
        files = []
        for number, content in enumerate(contents):
            files.append(os.path.abspath(os.path.join(scratch, str(number))))
            with open(files[-1], "wb") as file:
                file.write(content)
        return store_files(git, files)


def _quoted(path: str) -> str:
    """Git reads one path a line, and takes C's quoting."""
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
