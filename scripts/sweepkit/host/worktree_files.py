"""Asking about the files of a worktree, and putting them back one at a time."""

from __future__ import annotations

import os

from sweepkit.host import deleting
from sweepkit.host.git import Git


def tracks_anything_in(git: Git, folder: str) -> bool:
    """The folder is relative to the worktree, and may be spelled in any case."""
    return bool(git("ls-files", "-z", "--", f":(literal,icase){folder}"))


def write_by_way_of(staging_path: str, path: str, content: bytes, mode: int) -> None:
    """The file appears whole or not at all. The umask has no say in its mode."""
    deleting.remove(staging_path)
    with open(staging_path, "wb") as file:
        os.fchmod(file.fileno(), mode)
        file.write(content)
    os.rename(staging_path, path)


def make_symlink(path: str, target: bytes) -> None:
    os.symlink(target, os.fsencode(path))


def set_mode(path: str, mode: int) -> None:
    os.chmod(path, mode)


def refresh_index(git: Git) -> None:
    """The index learns the files' new times and inodes. No hook runs, and a failure is ignored."""
    git.attempt("-c", f"core.hooksPath={os.devnull}", "update-index", "-q", "--refresh")
