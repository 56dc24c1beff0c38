"""Undoing many entries that changed one shared file, without rewriting it for each of them.

A record is shared if its reverser has `reverse_together`. The entries of a batch first have their
shared records reversed together, and then each is finished alone. Every entry still sees its own
records reversed in their order, and marked before and after, so a crash leaves nothing new.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Iterable, Sequence

from sweepkit.core.journal import Entry, Record
from sweepkit.core.path_index import PathIndex
from sweepkit.core.restore import Restoration
from sweepkit.core.reverser import BOOKKEEPING, Reversers, reverser_for
from sweepkit.errors import EXPECTED


class _Batch:
    """Entries that can all be checked before any of them is restored."""

    def __init__(self, reversers: Reversers) -> None:
        self.entries: list[Entry] = []
        self._reversers = reversers
        self._changed: PathIndex[Record] = PathIndex()
        self._removed: PathIndex[Record] = PathIndex()

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        for record in entry.pending:
            if not _is_shared(record, self._reversers):
                self._changed.add(record.place, record)
                self._removed.add(record.removed_path, record)

    def bears_on(self, entry: Entry) -> bool:
        """Whether restoring the batch may change what stands in the entry's way."""
        for record in entry.pending:
            if self._removed.around(record.place):
                return True
            is_bookkeeping = reverser_for(record, self._reversers).role == BOOKKEEPING
            if not is_bookkeeping and self._changed.around(record.place):
                return True
        return False


def split(entries: Iterable[Entry], reversers: Reversers) -> list[list[Entry]]:
    """The entries keep their order. One that cannot go with others is a batch of its own."""
    batches = []
    open_batch: _Batch | None = None
    for entry in entries:
        if not _starts_with_its_shared_records(entry, reversers):
            batches.append([entry])
            open_batch = None
            continue
        if open_batch is None or open_batch.bears_on(entry):
            open_batch = _Batch(reversers)
            batches.append(open_batch.entries)
        open_batch.add(entry)
    return batches


def reverse_shared_records(restorations: Sequence[Restoration], reversers: Reversers) -> None:
    """Whatever this cannot reverse is left for `Restoration.finish`, which says why."""
    going_on = list(restorations)
    while len(going_on) > 1:
        groups: dict[tuple[str, str], dict[Record, Restoration]] = defaultdict(dict)
        for restoration in going_on:
            record = restoration.next_record()
            if record and _is_shared(record, reversers):
                groups[record.type, record.place][record] = restoration
        going_on = []
        for group in groups.values():
            if _reverse_together(list(group), reversers):
                going_on += group.values()


def _reverse_together(records: Sequence[Record], reversers: Reversers) -> bool:
    """Returns whether it worked."""
    run = records[0].entry.run
    reverse = reversers[records[0].type].reverse_together
    assert reverse is not None
    run.mark_records(records, "restoring")
    try:
        reverse(records)
    except EXPECTED:
        return False
    run.mark_records(records, "restored")
    return True


def _is_shared(record: Record, reversers: Reversers) -> bool:
    return reverser_for(record, reversers).reverse_together is not None


def _starts_with_its_shared_records(entry: Entry, reversers: Reversers) -> bool:
    """Whether it has some to reverse, and none of them comes after a record of another sort."""
    shared = [_is_shared(record, reversers) for record in entry.pending]
    return entry.done and any(shared) and all(shared[: shared.count(True)])
