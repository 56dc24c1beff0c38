"""Undoing many entries that changed one shared file or repository, without rewriting it for each of them.

A record is shared if its reverser has `reverse_together`. The entries of a batch first have their
shared records reversed together, and then each is finished alone. Every entry still sees its own
records reversed in their order, and marked before and after, so a crash leaves nothing new.
"""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from typing import Iterable, Sequence

from sweepkit.core.journal import Entry, Record
from sweepkit.core.path_index import PathIndex
from sweepkit.core.restore import Restoration
from sweepkit.core.reverser import BOOKKEEPING, Branch, Reversers, reverser_for
from sweepkit.errors import EXPECTED


class _Batch:
    """Entries that can all be checked before any of them is restored."""

    def __init__(self, reversers: Reversers) -> None:
        self.entries: list[Entry] = []
        self._reversers = reversers
        self._changed: PathIndex[Record] = PathIndex()
        self._removed: PathIndex[Record] = PathIndex()
        self._removed_branches: set[Branch] = set()

    def add(self, entry: Entry) -> None:
        self.entries.append(entry)
        for record in entry.pending:
            branch = reverser_for(record, self._reversers).removed_branch(record)
            if branch:
                self._removed_branches.add(branch)
            if not _is_shared(record, self._reversers):
                self._changed.add(record.place, record)
                self._removed.add(record.removed_path, record)

    def bears_on(self, entry: Entry) -> bool:
        """Whether restoring the batch may change what stands in the entry's way."""
        for record in entry.pending:
            reverser = reverser_for(record, self._reversers)
            if self._removed.around(record.place):
                return True
            if not self._removed_branches.isdisjoint([reverser.needed_branch(record), reverser.removed_branch(record)]):
                return True
            if reverser.role != BOOKKEEPING and self._changed.around(record.place):
                return True
        return False


def split(entries: Iterable[Entry], reversers: Reversers) -> list[list[Entry]]:
    """The entries keep their order. One that cannot go with others is a batch of its own."""
    batches = []
    open_batch: _Batch | None = None
    for entry in entries:
        if not _starts_with_its_shared_records(entry, reversers) or _needs_a_look_of_its_own(entry, reversers):
            batches.append([entry])
            open_batch = None
            continue
        if open_batch is None or open_batch.bears_on(entry):
            open_batch = _Batch(reversers)
            batches.append(open_batch.entries)
        open_batch.add(entry)
    return batches


def unobstructed(entries: Sequence[Entry], reversers: Reversers) -> set[Record]:
    """The records that need not be asked about their obstacles one by one."""
    by_type = defaultdict(list)
    for entry in entries:
        for record in entry.pending:
            by_type[record.type].append(record)
    found: set[Record] = set()
    for records in by_type.values():
        look = reverser_for(records[0], reversers).unobstructed
        if look and len(records) > 1:
            with suppress(*EXPECTED):  # each record meets the same error again, and reports it
                found.update(look(records))
    return found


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
            going_on += [group[record] for record in _reverse_together(list(group), reversers)]


def close_those_back(restorations: Sequence[Restoration]) -> set[Restoration]:
    """Mark as undone the entries that have nothing left to reverse, and return them."""
    back = [restoration for restoration in restorations if restoration.needs_only_marks]
    entries = [restoration.entry for restoration in back]
    if entries:
        entries[0].run.mark_records([record for entry in entries for record in entry.pending], "restored")
        entries[0].run.mark_entries(entries, "undone")
    return set(back)


def _reverse_together(records: Sequence[Record], reversers: Reversers) -> list[Record]:
    """Returns those that are reversed."""
    run = records[0].entry.run
    reverse = reversers[records[0].type].reverse_together
    assert reverse is not None
    not_begun = {record for record in records if "restoring" not in record.marks}
    run.mark_records(records, "restoring")
    try:
        untouched = set(reverse(records) or ())
    except EXPECTED:
        return []
    for record in untouched & not_begun:
        record.marks.remove("restoring")  # or what is in its way would pass for its own undoing, half done
    reversed_records = [record for record in records if record not in untouched]
    run.mark_records(reversed_records, "restored")
    return reversed_records


def _is_shared(record: Record, reversers: Reversers) -> bool:
    return reverser_for(record, reversers).reverse_together is not None


def _starts_with_its_shared_records(entry: Entry, reversers: Reversers) -> bool:
    """Whether it has some to reverse, and none of them comes after a record of another sort."""
    shared = [_is_shared(record, reversers) for record in entry.pending]
    return any(shared) and all(shared[: shared.count(True)])


def _needs_a_look_of_its_own(entry: Entry, reversers: Reversers) -> bool:
    """An entry that was cut off does, unless its reverser can tell in bulk how far each got."""
    return not entry.done and reverser_for(entry.pending[0], reversers).unobstructed is None
