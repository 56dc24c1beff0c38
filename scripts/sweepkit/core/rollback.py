"""Putting back an item whose apply failed halfway, and saying truthfully how far that got."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple, Sequence

from sweepkit.core import pins, restore, undo, undo_batches
from sweepkit.core.journal import Entry
from sweepkit.core.reverser import Reversers
from sweepkit.errors import EXPECTED, explain
from sweepkit.text import some_of


class RolledBack(NamedTuple):
    remark: str | None  # what is not as it was; None if everything is
    lost: tuple[str, ...]


def roll_back(entry: Entry, reversers: Reversers) -> RolledBack:
    lost: tuple[str, ...] = ()
    with suppress(*EXPECTED):
        lost = undo.losses(entry)
    try:
        put_back(entry, reversers)
    except EXPECTED as error:
        remark = not_put_back(entry, error)
        if lost:
            remark += f"; it has lost {some_of(lost, 5)}"
        return RolledBack(remark, lost)
    if lost:
        return RolledBack(f"it has been put back, except for {some_of(lost, 5)}", lost)
    return RolledBack(None, lost)


def put_back_in_bulk(entries: Sequence[Entry], reversers: Reversers) -> None:
    """Of many unfinished entries, this puts back those that take no closer look. The rest are left for `put_back`."""
    if len(entries) < 2:
        return
    unobstructed = undo_batches.unobstructed(entries, reversers)
    by_run = defaultdict(list)
    for entry in entries:
        is_plain = all(record in unobstructed or record.type == pins.RECORD_TYPE for record in entry.records)
        if is_plain and not entry.done:
            by_run[entry.run].append(restore.Restoration(entry, reversers, unobstructed))
    for restorations in by_run.values():
        undo_batches.reverse_shared_records(restorations, reversers)
        restore.release([restoration.entry for restoration in undo_batches.close_those_back(restorations)])


def put_back(entry: Entry, reversers: Reversers) -> None:
    if entry.is_undone:
        return
    restore.restore(entry, reversers)
    restore.release([entry])


def not_put_back(entry: Entry, error: BaseException) -> str:
    return f"it could not all be put back ({explain(error)}); to finish, undo run {entry.run.id}"
