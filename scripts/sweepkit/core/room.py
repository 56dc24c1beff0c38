"""Telling that a disk is too full for a journal, and making room on it."""

from __future__ import annotations

from typing import Iterable, Sequence

from sweepkit.core import action_log
from sweepkit.core.state import state_dir
from sweepkit.host import capacity
from sweepkit.host.build_output import biggest
from sweepkit.host.ignored import prove_folders

_NEEDED_BYTES = 8_000_000  # for a journal, git's refs and the copy of a large index


def is_short(folders: Iterable[str]) -> bool:
    """Whether Sweepkit's own disk, or that of one of the folders, is as good as full."""
    if not capacity.takes_a_file(state_dir()):  # a quota, or a lack of inodes, shows only in this way
        return True
    return any(capacity.available_bytes(folder) < _NEEDED_BYTES for folder in (state_dir(), *folders))


def delete_biggest_files(root: str, folders: Sequence[str]) -> bool:
    """Delete some of what is provably rebuildable, with no journal. Returns whether there was any."""
    freed = 0
    for proof in prove_folders(root, folders).values():
        freed += biggest.delete(proof, enough=2 * _NEEDED_BYTES - freed)
    if freed:
        action_log.record("make-room", path=root, freed=freed)
    return freed > 0
