"""How loose a note is, and why, in plain words."""

from __future__ import annotations

from typing import NamedTuple

from sweepkit.kinds.notes import places
from sweepkit.kinds.notes.model import COMMITTED, IGNORED, UNTRACKED, Note
from sweepkit.kinds.notes.work_signal import REPORT
from sweepkit.text import counted, some_of

COLD_DAYS = 45
FEW_GONE = 3


class Signal(NamedTuple):
    code: str
    weight: int
    text: str


class Standing(NamedTuple):
    """Where a note stands, seen from the checkout that was scanned."""

    note: Note
    here: str
    on_head: bool
    age_days: int

    @property
    def is_filed(self) -> bool:
        return self.on_head and bool(self.note.cited_by)


def signals(standing: Standing) -> list[Signal]:
    note, found, document = standing.note, standing.note.found, standing.note.document
    orphan, committed = not note.cited_by, found.tracking == COMMITTED
    checks = (
        ("not-on-head", 5, not standing.on_head, "it is not on HEAD"),
        ("branch-only", 5, not found.checkout, f"it exists only on {some_of(found.branches)}"),
        ("untracked", 4, found.tracking == UNTRACKED, "it was never committed, so one git clean would lose it"),
        ("untracked", 4, found.tracking == IGNORED, "git ignores it, so it was never committed"),
        ("orphan", 4, orphan, "nothing points at it"),
        ("worktree-only", 4, found.checkout not in ("", standing.here), f"it is only in the worktree {found.checkout}"),
        ("scratch", 3, places.in_scratch(note.path), "it is in an agent's scratch folder"),
        ("near-duplicate", 3, note.twin, f"it is a near-duplicate of the newer {note.twin and _name(note.twin, note)}"),
        ("open-boxes", 2, document.open_boxes, f"it has {counted(document.open_boxes, 'open box', 'open boxes')}"),
        (
            "names-gone-files",
            2,
            len(note.gone_files) >= FEW_GONE,
            f"it names files that are gone: {some_of(note.gone_files)}",
        ),
        ("parked", 2, document.banner is not None, "it has a Parked banner that the ledger does not cover"),
        ("completion-report", 2, orphan and committed and note.kind == REPORT, "it reads as a report of past work"),
        (
            "note-folder",
            2,
            orphan and committed and places.collection(note.path),
            "it is in a folder where notes collect",
        ),
        ("cold", 1, orphan and standing.age_days >= COLD_DAYS, f"it is {standing.age_days} days cold, and unread"),
    )
    return [Signal(code, weight, text) for code, weight, applies, text in checks if applies]


def _name(twin: Note, seen_from: Note) -> str:
    if twin.found.checkout == seen_from.found.checkout:
        return twin.path
    return f"{twin.path} (in {twin.found.checkout or twin.found.branches[0]})"
