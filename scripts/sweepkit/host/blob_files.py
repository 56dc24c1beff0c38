"""Putting the contents of many files into a repository as blobs, with one call to git."""

from __future__ import annotations

from typing import Sequence

from sweepkit.host.git import Git, as_lines


def store_all(git: Git, files: Sequence[str]) -> None:
    """Each is stored exactly as it is, through no filter."""
    if files:
        paths = as_lines(map(_quoted, files))
        git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=paths)


def _quoted(path: str) -> str:
    """Git reads one path a line, and takes C's quoting."""
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
