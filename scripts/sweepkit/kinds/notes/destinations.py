"""Standing lists: where open items are folded to. They are found, not configured."""

from __future__ import annotations

from typing import Iterable

from sweepkit.kinds.notes import places
from sweepkit.kinds.notes.model import Note

NEW_LIST = "TODO.md"
_LIST_NAMES = {"todo", "todos", "status", "backlog", "queue", "roadmap", "lessons"}


def is_standing_list(note: Note) -> bool:
    """`ROADMAP.md` is one by its name. `SECURITY_ROADMAP.md` is about one thing, and can end."""
    name = places.stem(note.path).lower().replace("-", "")
    return name in _LIST_NAMES and _could_be_a_list(note)


def is_used_as_list(note: Note) -> bool:
    """`SECURITY_ROADMAP.md` serves as one while it has open boxes and something points at it."""
    if not note.cited_by or not note.document.open_boxes:
        return False
    name_words = places.words(places.stem(note.path))
    return not _LIST_NAMES.isdisjoint(name_words) and _could_be_a_list(note)


def _could_be_a_list(note: Note) -> bool:
    if places.series_folder(note.path) or places.in_scratch(note.path):
        return False
    return not note.is_shipped and note.document.banner is None


def ranked(lists: Iterable[Note]) -> list[str]:
    """The best destination comes first. A file that collects work is full of boxes."""
    return [note.path for note in sorted(lists, key=_most_boxes_then_shallowest)]


def _most_boxes_then_shallowest(note: Note) -> tuple[int, int, str]:
    return -len(note.document.boxes), note.path.count("/"), note.path
