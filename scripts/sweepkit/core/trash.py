"""Moving files to a run's trash, and back.

What is saved stays until the run expires. What is discarded waits as scrap only until its entry
is done, so that a failure can still put it back.
"""

from __future__ import annotations

import os
from typing import Iterator

from sweepkit.core import journal
from sweepkit.core.journal import Entry, Record
from sweepkit.errors import EXPECTED, Conflict, SweepkitError, explain
from sweepkit.host import copying, deleting, disk, fs, writing
from sweepkit.text import some_of

SAVE = "trash"
DISCARD = journal.DISCARD

# In an entry's part of the trash, beside its saved files:
WHOLE = "whole"  # the folder of a worktree that was put away whole
SCRAP = "scrap"  # the build output that waits to be deleted
GIT_ENTRY = "admin"  # the copy of a worktree's administrative folder


def save(entry: Entry, path: str, stored_as: str) -> None:
    record = entry.record(SAVE, path, path=path, stored=os.path.join("files", stored_as))
    copying.move(path, _stored(record))


def with_saved_files(message: str, entry: Entry) -> str:
    """The message, and then where the entry's saved files are, if it has any."""
    saved = entry.storage("files")
    if fs.is_dir(entry.storage(WHOLE)):
        saved = entry.storage()
    if not fs.is_dir(saved):
        return message
    return f"{message}; its saved files are in {saved}"


def holds(record: Record) -> bool:
    return not disk.is_absent(_stored(record))


def obstacle(record: Record) -> str | None:
    """What keeps all of it from going back."""
    stored, path = _stored(record), record.data["path"]
    if not holds(record):
        if record.under_way:
            return None
        return f"the saved copy of {path} is missing from {stored}"
    # A newer folder in an item's own place is not ours to add to.
    is_whole_item = path == record.entry.label
    if is_whole_item and not record.under_way and disk.is_folder(path) and disk.names_in(path):
        return f"{path} exists again; move it away, or take the saved copy from {stored}"
    for saved, original in _pairs(stored, path):
        if not _is_taken(saved, original):
            return None
    return conflict(record)


def conflict(record: Record) -> str | None:
    """What keeps some of it from going back."""
    if not holds(record):
        return None
    newer = []
    for saved, original in _pairs(_stored(record), record.data["path"]):
        if _is_taken(saved, original):
            newer.append(original)
    if not newer:
        return None
    verb = "exists again; move it" if len(newer) == 1 else "exist again; move them"
    return f"{some_of(newer)} {verb} away, or take the saved copy from {_stored(record)}"


def put_back(record: Record) -> None:
    """A folder that exists again is filled file by file. What cannot go back stays in the trash."""
    if not holds(record):
        return
    stored, path = _stored(record), record.data["path"]
    errors = []
    for saved, original in list(_pairs(stored, path)):
        try:
            if disk.is_absent(original):
                copying.move(saved, original)
            elif _is_same_file(saved, original):
                fs.unlink(saved)
        except EXPECTED as error:
            errors.append(explain(error))
    if errors:
        raise SweepkitError(f"{errors[0]}; what is not back of {path} is in {stored}")
    in_the_way = conflict(record)
    if in_the_way:
        raise Conflict(in_the_way)
    deleting.remove_empty_folders(stored)


def put_back_scrap(record: Record) -> None:
    if not record.entry.done and disk.is_absent(record.data["path"]) and holds(record):
        fs.rename(_stored(record), record.data["path"])


def scrap_loss(record: Record) -> str | None:
    """What `put_back_scrap` will not bring back."""
    path = record.data["path"]
    if record.entry.done:
        return record.text
    if disk.is_absent(path):
        if holds(record):
            return None
        return record.text  # it was deleted where it stood
    if record.is_restored:
        return None
    if holds(record):
        return f"the old {path}, since a newer one is there (rebuild it)"
    return f"perhaps part of {path} (rebuild it)"


def _stored(record: Record) -> str:
    return record.entry.storage(record.data["stored"])


def _pairs(saved: str, original: str) -> Iterator[tuple[str, str]]:
    """What to move where. Folders that exist on both sides are merged."""
    if not disk.is_folder(saved) or not disk.is_folder(original):
        yield saved, original
        return
    for name in disk.names_in(saved):
        if name != writing.PARTIAL:
            yield from _pairs(os.path.join(saved, name), os.path.join(original, name))


def _is_taken(saved: str, original: str) -> bool:
    return not disk.is_absent(original) and not _is_same_file(saved, original)


def _is_same_file(first: str, second: str) -> bool:
    if disk.is_folder(first) or disk.is_folder(second):
        return False
    return disk.same_content(first, second)
