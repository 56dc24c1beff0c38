"""The suggested verdict for a note or a run of them. The first rule that matches, and does no harm, wins."""

from __future__ import annotations

from typing import Iterator, NamedTuple, Sequence

from sweepkit.core.item import LATER
from sweepkit.kinds.notes.looseness import FEW_GONE, Standing
from sweepkit.kinds.notes.work_signal import PLAN, REPORT, SPEC
from sweepkit.text import counted

DELETE, FOLD, PARK, KEEP = "delete", "fold", "park", "keep"

_SETTLED_DAYS = 21
_OLD_DAYS = 60
_MOST_TO_FOLD = 20


class Suggestion(NamedTuple):
    rule: int
    verdict: str
    why: str
    into: str = ""  # for a fold into a twin; else it goes to the first standing list


def suggest(row: Sequence[Standing]) -> Suggestion:
    return next(suggestion for suggestion in _matching(row) if _is_harmless(suggestion.verdict, row))


def _matching(row: Sequence[Standing]) -> Iterator[Suggestion]:
    notes, age = [each.note for each in row], min(each.age_days for each in row)
    boxes, still_open = sum(len(note.document.boxes) for note in notes), sum(note.document.open_boxes for note in notes)
    gone, named = sum(len(note.gone_files) for note in notes), sum(note.named_files for note in notes)
    twin, is_settled = notes[0].twin if len(notes) == 1 else None, age >= _SETTLED_DAYS
    open_boxes = counted(still_open, "open box", "open boxes")
    rules = (
        (all(note.document.banner is not None for note in notes), PARK, "someone has already decided to park it"),
        (
            any(note.in_scratch for note in notes),
            LATER,
            "another tool owns that folder, so deleting there should be deliberate",
        ),
        (twin, FOLD, "the newer copy is the one to keep"),
        (boxes and not still_open and is_settled, DELETE, f"every box is ticked, and it is {age} days cold"),
        (all(note.kind == REPORT for note in notes) and is_settled, DELETE, f"it reports on work of {age} days ago"),
        (gone >= FEW_GONE and gone * 2 > named, DELETE, "most of the files that it names are gone"),
        (
            any(note.kind in (PLAN, SPEC) for note in notes) and is_settled and still_open,
            PARK,
            f"a plan {age} days old with {open_boxes} has often shipped without being ticked",
        ),
        (still_open, FOLD, f"{open_boxes} may still be live"),
        # A fold would bring it to HEAD, but by now it has nothing open that could be folded.
        (not notes[0].found.checkout, LATER, "it is only on a branch; merge that to keep it"),
        (
            age >= _OLD_DAYS and (not still_open or all(note.is_shipped for note in notes)),
            PARK,
            f"it is {age} days old, with nothing outstanding",
        ),
        (
            True,
            LATER,
            f"{open_boxes} that need reading before any fold" if still_open else "no signal is strong enough",
        ),
    )
    for number, (applies, verdict, why) in enumerate(rules, 1):
        if applies:
            into = twin.path if twin and verdict == FOLD and twin.found.checkout == row[0].here else ""
            yield Suggestion(number, verdict, why, into)


def _is_harmless(verdict: str, row: Sequence[Standing]) -> bool:
    notes = [each.note for each in row]
    if verdict not in (DELETE, FOLD):
        return True
    if any(each.note.is_newest_twin or each.note.cited_by for each in row):  # something else counts on it
        return False
    if verdict == DELETE:
        is_live = any(note.document.open_boxes or note.document.is_marked_unfinished for note in notes)
        return not is_live and all(each.age_days >= 1 for each in row)
    can_fold = all(note.document.open_boxes and not note.is_shipped for note in notes)
    return can_fold and sum(note.document.open_boxes for note in notes) <= _MOST_TO_FOLD
