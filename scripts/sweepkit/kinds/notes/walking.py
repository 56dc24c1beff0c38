"""Searching the disk for markdown, in the folders that git does not list file by file."""

from __future__ import annotations

import os
from typing import Iterator

from sweepkit.errors import explain
from sweepkit.host import disk, fs
from sweepkit.host.build_output.folders import recognise
from sweepkit.kinds.notes import places, roles

AGENT_WORKTREES = ".claude/worktrees"
_GENERATED = {
    "build", "dist", "out", "target", "_site", "site", "public", "coverage", "deps", "_build",
    "obj", ".cache",
}  # fmt: skip
_MOST_IGNORED_ENTRIES = 50_000


def markdown_under(root: str, top: str, notices: list[str]) -> Iterator[str]:
    """The search leaves out other checkouts, and whatever a tool generated.

    `top`, which may itself be a file, and the results are relative to `root`.
    """
    pending = [top]
    entries_seen = 0
    while pending:
        path = pending.pop()
        full = os.path.join(root, path)
        if places.is_markdown(path) and not fs.is_dir(full):
            yield path
            continue
        try:
            if not _may_hold_notes(root, path):
                continue
            entries = disk.entries(full)
        except OSError as error:
            notices.append(f"a folder could not be read: {explain(error)}")
            continue
        entries_seen += len(entries)
        if entries_seen > _MOST_IGNORED_ENTRIES:
            folder = os.path.join(root, top)
            notices.append(f"{folder} has over {_MOST_IGNORED_ENTRIES:,} files; only part was searched")
            return
        inside = []
        for entry in entries:
            if places.is_markdown(entry.name) or entry.is_dir(follow_symlinks=False):
                inside.append(os.path.join(path, entry.name))
        pending += sorted(inside)


def _may_hold_notes(root: str, path: str) -> bool:
    if not path:
        return True
    full = os.path.join(root, path)
    if path == AGENT_WORKTREES or roles.is_other_peoples(path) or not disk.is_folder(full):
        return False
    if os.path.basename(path) in _GENERATED and not places.in_scratch(path):
        return False
    return not fs.is_present(f"{full}/.git") and recognise(root, path) is None
