"""What the judge knows about a note or a series. The survey's answers and the clock's are already in it."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from sweepkit.kinds.notes.data import FoldTarget
from sweepkit.kinds.notes.looseness import Standing


class NoteFacts(NamedTuple):
    repo: str
    scanned_from: str
    folder: str  # of a series; empty for a single note
    members: Sequence[Standing]
    default_destination: str
    fold_target: FoldTarget | None = None
