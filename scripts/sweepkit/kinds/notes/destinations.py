"""Standing lists: where open items are folded to. They are found, not configured."""

from __future__ import annotations

from typing import Iterable

from sweepkit.kinds.notes import places
from sweepkit.kinds.notes.model import Note

NEW_LIST = "TODO.md"
_NAMES = {"todo", "todos", "status", "backlog", "queue", "roadmap", "lessons"}


def _could_be_one(note: Note) -> bool:
    in_run = places.run_folder(note.path) or places.in_scratch(note.path)
    return not in_run and not note.is_shipped and note.document.banner is None


def is_standing_list(note: Note) -> bool:
    """`ROADMAP.md` is one by its name. `SECURITY_ROADMAP.md` is about one thing, and can be finished."""
    return places.stem(note.path).lower().replace("-", "") in _NAMES and _could_be_one(note)


def is_used_as_list(note: Note) -> bool:
    named = not _NAMES.isdisjoint(places.words(places.stem(note.path)))
    return named and bool(note.cited_by and note.document.open_boxes) and _could_be_one(note)


def ranked(lists: Iterable[Note]) -> list[str]:
    """A file that collects work is full of boxes."""
    order = sorted(lists, key=lambda note: (-len(note.document.boxes), note.path.count("/"), note.path))
    return [note.path for note in order]
