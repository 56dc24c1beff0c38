"""The suggested decision for a row, which is one note or a series of them.

The first rule that matches, and does no harm, wins. Plans and docs cite the rules by number.
"""

from __future__ import annotations

from typing import Iterator, NamedTuple, Sequence

from sweepkit.core.item import LATER
from sweepkit.kinds.notes.looseness import FEW_GONE, Standing
from sweepkit.kinds.notes.work_signal import PLAN, REPORT, SPEC
from sweepkit.text import counted

DELETE, FOLD, PARK, KEEP = "delete", "fold", "park", "keep"

_SETTLED_DAYS = 21
_OLD_DAYS = 60
_MOST_TO_FOLD = 20  # open boxes


class Suggestion(NamedTuple):
    rule: int
    decision: str
    why: str
    into: str = ""  # for a fold into a twin; else it goes to the first standing list


class _Totals:
    """What the rules ask about a row, added up over its notes."""

    def __init__(self, row: Sequence[Standing]) -> None:
        self.age_days = min(standing.age_days for standing in row)
        self.notes = [standing.note for standing in row]
        self.kinds = set()
        self.boxes = self.open_boxes = self.gone_files = self.named_files = 0
        for note in self.notes:
            self.kinds.add(note.kind)
            self.boxes += len(note.document.boxes)
            self.open_boxes += note.document.open_boxes
            self.gone_files += len(note.gone_files)
            self.named_files += note.named_files
        self.open_boxes_in_words = counted(self.open_boxes, "open box", "open boxes")

        first = self.notes[0]
        self.is_only_on_branches = not first.found.checkout
        self.twin = first.twin if len(row) == 1 else None
        self.twin_here = ""  # its path, if it is in the checkout that was scanned
        if self.twin and self.twin.found.checkout == row[0].here:
            self.twin_here = self.twin.path


def suggest(row: Sequence[Standing]) -> Suggestion:
    totals = _Totals(row)
    for suggestion in _matching_rules(totals):
        if _is_harmless(suggestion.decision, totals):
            return suggestion
    if totals.open_boxes:
        why = f"{totals.open_boxes_in_words} that need reading before any fold"
        return Suggestion(11, LATER, why)
    return Suggestion(11, LATER, "no signal is strong enough")


def _matching_rules(row: _Totals) -> Iterator[Suggestion]:
    age, open_boxes = row.age_days, row.open_boxes_in_words
    is_settled = age >= _SETTLED_DAYS
    if all(note.document.banner is not None for note in row.notes):
        yield Suggestion(1, PARK, "someone has already decided to park it")
    if any(note.in_scratch for note in row.notes):
        why = "another tool owns that folder, so deleting there should be deliberate"
        yield Suggestion(2, LATER, why)
    if row.twin:
        yield Suggestion(3, FOLD, "the newer copy is the one to keep", into=row.twin_here)
    if is_settled and row.boxes and not row.open_boxes:
        yield Suggestion(4, DELETE, f"every box is ticked, and it is {age} days cold")
    if is_settled and row.kinds == {REPORT}:
        yield Suggestion(5, DELETE, f"it reports on work of {age} days ago")
    if row.gone_files >= FEW_GONE and row.gone_files * 2 > row.named_files:
        yield Suggestion(6, DELETE, "most of the files that it names are gone")
    if is_settled and row.open_boxes and row.kinds & {PLAN, SPEC}:
        why = f"a plan {age} days old with {open_boxes} has often shipped without being ticked"
        yield Suggestion(7, PARK, why)
    if row.open_boxes:
        yield Suggestion(8, FOLD, f"{open_boxes} may still be live", into=row.twin_here)
    if row.is_only_on_branches:
        # A fold would bring it to HEAD, but by now it has nothing open that could be folded.
        yield Suggestion(9, LATER, "it is only on a branch; merge that to keep it")
    if age >= _OLD_DAYS and (not row.open_boxes or all(note.is_shipped for note in row.notes)):
        yield Suggestion(10, PARK, f"it is {age} days old, with nothing outstanding")


def _is_harmless(decision: str, row: _Totals) -> bool:
    """Only a delete or a fold can do harm, since those remove the notes."""
    if decision not in (DELETE, FOLD):
        return True
    for note in row.notes:
        if note.is_newest_twin or note.cited_by:  # something else counts on it
            return False
    if decision == DELETE:
        return _can_delete(row)
    return _can_fold(row)


def _can_delete(row: _Totals) -> bool:
    if row.open_boxes or row.age_days < 1:
        return False
    return not any(note.document.is_marked_unfinished for note in row.notes)


def _can_fold(row: _Totals) -> bool:
    for note in row.notes:
        if not note.document.open_boxes or note.is_shipped:
            return False
    return row.open_boxes <= _MOST_TO_FOLD
