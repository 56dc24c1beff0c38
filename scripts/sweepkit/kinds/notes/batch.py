"""The files that many notes share: the standing lists, the index and the ledger. A batch writes each of them once.

Every entry still gets records of its own, and gets them before the write, so that undo can take back any one alone.
"""

from __future__ import annotations

import os
import time
from collections import defaultdict
from contextlib import contextmanager
from typing import Dict, Iterable, Iterator, Mapping, Sequence, TypeVar

from sweepkit.core.journal import Entry
from sweepkit.core.setting import Setting
from sweepkit.errors import EXPECTED, explain, is_disk_full
from sweepkit.host import disk
from sweepkit.kinds.notes import ledger
from sweepkit.kinds.notes.fold import OpenItem
from sweepkit.kinds.notes.index_change import IndexChange
from sweepkit.kinds.notes.reversing import LEDGER
from sweepkit.kinds.notes.standing_list import PendingList

T = TypeVar("T")
LedgerLine = Dict[str, str]


class Batch:
    """One instance serves a whole apply. Each batch of items runs from `start` to `finish`."""

    def __init__(self, _setting: Setting) -> None:
        self.date = time.strftime("%Y-%m-%d")
        self.start()

    def start(self) -> None:
        self.parked_hashes: dict[tuple[Entry, str], str] = {}  # of each parked note's new text, by entry and path
        self._failures: dict[Entry, str] = {}
        self._lists: dict[tuple[str, str], PendingList] = {}
        self._unstaged: dict[str, dict[Entry, Sequence[str]]] = defaultdict(dict)  # by checkout
        self._ledger_lines: dict[str, dict[Entry, Sequence[LedgerLine]]] = defaultdict(dict)  # by checkout

    @contextmanager
    def failing_only(self, entries: Iterable[Entry]) -> Iterator[None]:
        """An error inside fails these entries and no others. A full disk stops the whole batch."""
        try:
            yield
        except EXPECTED as error:
            if is_disk_full(error):
                raise
            for entry in entries:
                self._failures.setdefault(entry, explain(error))

    def fold_in(self, entry: Entry, root: str, into: str, source: str, items: Sequence[OpenItem]) -> None:
        if (root, into) not in self._lists:
            self._lists[root, into] = PendingList(root, into, self.date, self._failures)
        self._lists[root, into].add(entry, source, items)

    def unstage(self, entry: Entry, checkout: str, paths: Sequence[str]) -> None:
        self._unstaged[checkout][entry] = paths

    def add_to_ledger(self, entry: Entry, root: str, lines: Sequence[LedgerLine]) -> None:
        self._ledger_lines[root][entry] = lines

    def finish(self) -> dict[str, str]:
        """Write the shared files. Returns why each item that failed did, by its id."""
        for pending in self._lists.values():
            with self.failing_only(pending.entries):
                pending.write()
        for checkout, paths in self._unstaged.items():
            self._write_index(checkout, self._without_failed(paths))
        for pending in self._lists.values():
            self._fail_stranded_folds(pending)
        for root, lines in self._ledger_lines.items():
            lines = self._without_failed(lines)
            if lines:
                with self.failing_only(lines):
                    _write_ledger(root, lines)
        return {entry.item_id: why for entry, why in self._failures.items()}

    def _without_failed(self, by_entry: Mapping[Entry, T]) -> dict[Entry, T]:
        return {entry: value for entry, value in by_entry.items() if entry not in self._failures}

    def _write_index(self, checkout: str, paths_by_entry: Mapping[Entry, Sequence[str]]) -> None:
        all_paths: list[str] = []
        for paths in paths_by_entry.values():
            all_paths += paths
        with self.failing_only(paths_by_entry):
            change = IndexChange(checkout, all_paths)
            for entry, paths in paths_by_entry.items():
                with self.failing_only([entry]):
                    # A file that someone has made again since is theirs, and so is what they staged of it.
                    gone = [path for path in paths if disk.is_absent(os.path.join(checkout, path))]
                    if gone:
                        change.add(entry, dict.fromkeys(gone, ""))
            change.write()

    def _fail_stranded_folds(self, pending: PendingList) -> None:
        """A fold that left out items because another had added them must go back when that one does."""
        for entry, other in pending.reliances:
            if other in self._failures:
                why = f"its open items were to reach the list with {other.label}, which failed"
                self._failures.setdefault(entry, why)


def _write_ledger(root: str, lines_by_entry: Mapping[Entry, Sequence[LedgerLine]]) -> None:
    recorded = ledger.read_ledger(root)
    changes: ledger.Entries = {}
    for entry, lines in lines_by_entry.items():
        replaced = []
        for line in lines:
            key = (line["path"], line["hash"])
            replaced.append(changes.get(key) or recorded.get(key))
            changes[key] = line
        entry.record(
            LEDGER,
            "the ledger as it was before this decision",
            root=root,
            path=ledger.PATH,
            added=lines,
            replaced=replaced,
        )
    # Journalling a batch takes a while, and a line that someone has added meanwhile must stay.
    ledger.write_ledger(root, {**ledger.read_ledger(root), **changes})
