"""The ignored files that the main checkout's .worktreeinclude asks to have in every worktree."""

from __future__ import annotations

import os
from typing import Sequence

from sweepkit.host import disk, fs
from sweepkit.host.git import Git, as_lines, rows
from sweepkit.host.paths import is_within


def _included_files(main: str) -> list[str]:
    if not fs.is_file(os.path.join(main, ".worktreeinclude")):
        return []
    named = rows(Git(main)("ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude"), "\0")
    return [path for path in named if not path.endswith("/")]


def copy_included(main: str, slot: str) -> None:
    included = _included_files(main)
    if not included:
        return
    asked = as_lines((f"./{path}" for path in included), "\0")
    for path in rows(Git(slot).attempt("check-ignore", "-z", "--stdin", stdin=asked).text, "\0"):
        copy = os.path.normpath(os.path.join(slot, path))
        if disk.is_absent(copy) and is_within(fs.real_path(copy), slot):
            disk.copy(os.path.join(main, path), copy)


def are_unchanged_copies(main: str, slot: str, paths: Sequence[str]) -> bool:
    """Whether the main checkout still has every file at or below `paths`, byte for byte."""
    included = set(_included_files(main))
    pending = list(paths)
    while pending:
        path = pending.pop()
        copy = os.path.join(slot, path)
        if disk.is_folder(copy):
            pending += [f"{path}/{name}" for name in disk.names_in(copy)]
        elif path not in included or not disk.same_content(copy, os.path.join(main, path)):
            return False
    return True
