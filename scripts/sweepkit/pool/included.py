"""The ignored files that the main checkout's .worktreeinclude asks to have in every worktree."""

from __future__ import annotations

import os
from typing import Sequence

from sweepkit.host import copying, disk, fs, pool_git
from sweepkit.host.litter import is_only_litter
from sweepkit.host.paths import is_within
from sweepkit.text import some_of

_PATTERNS_FILE = ".worktreeinclude"


def copy_included(main_checkout: str, slot_path: str) -> None:
    """A file is copied only if the slot's own commit ignores it, and has nothing in its place."""
    included = _included_files(main_checkout)
    if not included:
        return
    for path in pool_git.ignored_among(slot_path, included):
        copy = os.path.join(slot_path, path)
        if disk.is_absent(copy) and is_within(fs.real_path(copy), slot_path):
            copying.copy(os.path.join(main_checkout, path), copy)


def notices_on_settings(main_checkout: str, slot_path: str) -> list[str]:
    """A project seldom runs without its `.env`, and git does not bring an ignored one along."""
    if not disk.is_folder(main_checkout):
        return []
    lacking = []
    for name in sorted(disk.names_in(main_checkout)):
        is_settings = f"{name}.".startswith(".env.") and fs.is_file(os.path.join(main_checkout, name))
        if is_settings and disk.is_absent(os.path.join(slot_path, name)):
            lacking.append(name)
    ignored = pool_git.ignored_among(main_checkout, lacking) if lacking else []
    if not ignored:
        return []
    cause = f"this slot lacks {some_of(ignored)}, which git ignores in the main checkout"
    return [f"{cause}; each new lease gets a copy of what you list in {_PATTERNS_FILE} there"]


def are_unchanged_copies(main_checkout: str, slot_path: str, paths: Sequence[str]) -> bool:
    """Whether the main checkout still has every file at or below `paths`, byte for byte, bar Finder's."""
    included = set(_included_files(main_checkout))
    pending = list(paths)
    while pending:
        path = pending.pop()
        copy = os.path.join(slot_path, path)
        if is_only_litter(copy):
            continue
        if disk.is_folder(copy):
            pending += [f"{path}/{name}" for name in disk.names_in(copy)]
        elif path not in included or not disk.same_content(copy, os.path.join(main_checkout, path)):
            return False
    return True


def _included_files(main_checkout: str) -> list[str]:
    if not fs.is_file(os.path.join(main_checkout, _PATTERNS_FILE)):
        return []
    named = pool_git.untracked_matching(main_checkout, _PATTERNS_FILE)
    return [path for path in named if not path.endswith("/")]
