"""How much disk some folders take, as far as can be counted in the time allowed."""

from __future__ import annotations

import os
import time
from collections import deque
from contextlib import suppress
from typing import Iterator, NamedTuple, Sequence

_ENTRIES_A_TURN = 500
_BLOCK_BYTES = 512


class Size(NamedTuple):
    bytes: int
    complete: bool  # False: the time ran out, and `bytes` is a lower bound


def measure(folders: Sequence[str], seconds: float) -> dict[str, Size]:
    """The size of each folder. They take turns, so that a huge one cannot use up all the time."""
    deadline = time.monotonic() + seconds
    sizes = dict.fromkeys(folders, Size(0, complete=False))
    turns = deque((folder, _running_totals(folder)) for folder in sizes)
    while turns and time.monotonic() < deadline:
        folder, totals = turns.popleft()
        sizes[folder] = next(totals)
        if not sizes[folder].complete:
            turns.append((folder, totals))
    return sizes


def _running_totals(root: str) -> Iterator[Size]:
    """The size so far after each turn, and at last the complete size."""
    total = 0
    entries_seen = 0
    pending = [root]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as listing:
            for entry in listing:
                total += entry.stat(follow_symlinks=False).st_blocks * _BLOCK_BYTES
                if entry.is_dir(follow_symlinks=False):
                    pending.append(entry.path)
                entries_seen += 1
                if entries_seen % _ENTRIES_A_TURN == 0:
                    yield Size(total, complete=False)
    yield Size(total, complete=True)
