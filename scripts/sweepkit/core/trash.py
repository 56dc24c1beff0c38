"""Moving files to a run's trash, and back."""

from __future__ import annotations

import os
from typing import Callable, Iterator

from sweepkit.core import journal
from sweepkit.core.journal import Entry, Record
from sweepkit.errors import EXPECTED, Conflict, SweepkitError, explain
from sweepkit.host import disk, fs
from sweepkit.text import some_of

SAVE = "trash"
DISCARD = journal.DISCARD


def save(entry: Entry, path: str, stored_as: str) -> None:
    step = entry.record(SAVE, path, path=path, stored=os.path.join("files", stored_as))
    disk.move(path, _stored(step))


def empty_scrap(entry: Entry, on_file: Callable[[], None]) -> None:
    disk.remove(entry.storage("scrap"), on_file)


def _stored(step: Record) -> str:
    return step.entry.storage(step.data["stored"])


def holds(step: Record) -> bool:
    return not disk.is_absent(_stored(step))


def obstacle(step: Record) -> str:
    """What keeps all of it from going back."""
    stored, path = _stored(step), step.data["path"]
    if not holds(step):
        return "" if step.under_way else f"the saved copy of {path} is missing from {stored}"
    is_whole_item = path == step.entry.label  # a newer folder in an item's own place is not ours to add to
    if is_whole_item and not step.under_way and disk.is_folder(path) and disk.names_in(path):
        return f"{path} exists again; move it away, or take the saved copy from {stored}"
    if all(_is_taken(here, there) for here, there in _pairs(stored, path)):
        return conflict(step) or ""
    return ""


def conflict(step: Record) -> str | None:
    """What keeps some of it from going back."""
    pairs = _pairs(_stored(step), step.data["path"]) if holds(step) else ()
    newer = [there for here, there in pairs if _is_taken(here, there)]
    if not newer:
        return None
    verb = "exists again; move it" if len(newer) == 1 else "exist again; move them"
    return f"{some_of(newer)} {verb} away, or take the saved copy from {_stored(step)}"


def put_back(step: Record) -> None:
    """File by file where the folder exists again. Whatever cannot go back stays in the trash."""
    if not holds(step):
        return
    errors = []
    for here, there in list(_pairs(_stored(step), step.data["path"])):
        try:
            if disk.is_absent(there):
                disk.move(here, there)
            elif _is_same(here, there):
                fs.unlink(here)
        except EXPECTED as error:
            errors.append(explain(error))
    if errors:
        raise SweepkitError(f"{errors[0]}; what is not back of {step.data['path']} is in {_stored(step)}")
    if left := conflict(step):
        raise Conflict(left)
    disk.remove_empty_folders(_stored(step))


def put_back_scrap(step: Record) -> None:
    if not step.entry.done and disk.is_absent(step.data["path"]) and holds(step):
        fs.rename(_stored(step), step.data["path"])


def scrap_loss(step: Record) -> str | None:
    """What `put_back_scrap` will not bring back. With no copy in the trash, the folder was deleted where it stood."""
    path = step.data["path"]
    if step.entry.done or (disk.is_absent(path) and not holds(step)):
        return step.text
    if disk.is_absent(path) or "restored" in step.marks:
        return None
    if holds(step):
        return f"the old {path}, since a newer one is there (rebuild it)"
    return f"perhaps part of {path} (rebuild it)"


def _is_taken(here: str, there: str) -> bool:
    return not disk.is_absent(there) and not _is_same(here, there)


def _pairs(stored: str, path: str) -> Iterator[tuple[str, str]]:
    """What to move where. Folders that exist on both sides are merged."""
    if disk.is_folder(stored) and disk.is_folder(path):
        for name in disk.names_in(stored):
            if name != disk.PARTIAL:
                yield from _pairs(os.path.join(stored, name), os.path.join(path, name))
    else:
        yield stored, path


def _is_same(first: str, second: str) -> bool:
    return not disk.is_folder(first) and not disk.is_folder(second) and disk.same_content(first, second)
