"""Near-duplicates: the same headings, and much the same text under them. A shared template gives only the first."""

from __future__ import annotations

import os
import re
from collections import Counter, defaultdict
from functools import lru_cache
from typing import AbstractSet, Sequence

from sweepkit.kinds.notes import places
from sweepkit.kinds.notes.model import COMMITTED, Note

_SHARED_HEADINGS = 0.55
_SHARED_TEXT = 0.55
_CLUES_A_NOTE = 6
_RIVALS_A_CLUE = 3


def pair_twins(notes: Sequence[Note]) -> None:
    """Give each older twin the newest note that it resembles. Only notes that share a rare line are compared."""
    newest_first = sorted(notes, key=lambda note: (note.time, note.found.tracking == COMMITTED, note.key), reverse=True)
    lines = {note: {line.strip() for line in note.document.lines} - {""} for note in notes}
    holders = Counter(line for own in lines.values() for line in own)
    keepers: dict[str, list[Note]] = defaultdict(list)

    @lru_cache(maxsize=256)
    def word_pairs(note: Note) -> set[tuple[str, str]]:
        headings = {heading.line for heading in note.document.headings}
        body = " ".join(line for number, line in enumerate(note.document.lines) if number not in headings)
        words = re.findall(r"\w+", body.lower())
        return set(zip(words, words[1:]))

    def alike(first: Note, second: Note) -> bool:
        if _in_different_runs(first, second):
            return False
        ours, theirs = ({heading.text.lower() for heading in note.document.headings} for note in (first, second))
        if (ours or theirs) and _overlap(ours, theirs) < _SHARED_HEADINGS:
            return False
        return _overlap(word_pairs(first), word_pairs(second)) >= _SHARED_TEXT

    for note in newest_first:
        clues = sorted((holders[line], -len(line), line) for line in lines[note] if holders[line] > 1)
        rivals = {rival: None for *_, line in clues[:_CLUES_A_NOTE] for rival in keepers.get(line, ())}
        note.twin = next((rival for rival in rivals if alike(note, rival)), None)
        if note.twin:
            note.twin.is_newest_twin = True
            continue
        for *_, line in clues:
            if len(keepers[line]) < _RIVALS_A_CLUE:
                keepers[line].append(note)


def _in_different_runs(first: Note, second: Note) -> bool:
    """Each run is its own record, however much it repeats another. Archiving one may put a date before its name."""
    shorter, longer = sorted((os.path.basename(places.run_folder(note.path)) for note in (first, second)), key=len)
    return not longer.endswith(shorter)


def _overlap(first: AbstractSet[object], second: AbstractSet[object]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared) if shared else 0.0
