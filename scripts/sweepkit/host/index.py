"""Changing single entries of a checkout's index."""

from __future__ import annotations

from typing import Iterable, Mapping

from sweepkit.host.git import Git, as_lines, rows


def entries(git: Git, paths: Iterable[str]) -> dict[str, str]:
    """Path -> "MODE BLOB", or "" where the index has no such path."""
    found = dict.fromkeys(paths, "")
    selection = ["--", *found] if len(found) < 100 else []  # a command line has its limits
    for row in rows(git("--literal-pathspecs", "ls-files", "--stage", "-z", *selection), "\0") if found else []:
        meta, _, path = row.partition("\t")
        if path in found:
            found[path] = meta.rpartition(" ")[0]
    return found


def set_entries(git: Git, changes: Mapping[str, str]) -> None:
    """Takes what `entries` gives."""
    removed = [path for path, entry in changes.items() if not entry]
    written = [f"{entry}\t{path}" for path, entry in changes.items() if entry]
    if removed:
        git("update-index", "--force-remove", "-z", "--stdin", stdin=as_lines(removed, "\0"))
    if written:
        git("update-index", "--add", "-z", "--index-info", stdin=as_lines(written, "\0"))


def store(git: Git, content: bytes) -> str:
    """Write a blob exactly as given."""
    return git("hash-object", "-w", "--stdin", stdin=content).strip()
