"""The row that a terminal shows for each repository as its scans end, long before the report.

A row counts items and gives no verdicts, since a link or a process that is found elsewhere may yet change those.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from typing import Callable, Iterable, Sequence

from sweepkit.core.item import AnyItem
from sweepkit.core.kind import AnyKind
from sweepkit.core.memory import Memory
from sweepkit.core.scans import MACHINE, Found, Scan
from sweepkit.sweep.totals import counts_of

ShowRow = Callable[[str, str], None]  # takes a checkout, and what it holds


class EarlyRows:
    def __init__(self, show: ShowRow, chosen: Sequence[AnyKind], memory: Memory) -> None:
        self.show = show
        self._kind_names = {kind.name for kind in chosen}
        self._memory = memory
        self._scans_left: Counter[str] = Counter()
        self._founds: dict[str, list[Found]] = defaultdict(list)

    def expect(self, scans: Iterable[Scan]) -> None:
        self._scans_left.update(scan.place for scan in scans)

    def add(self, scan: Scan, found: Found) -> None:
        self._founds[scan.place].append(found)
        self._scans_left[scan.place] -= 1
        if scan.place != MACHINE and not self._scans_left[scan.place]:
            self.show(scan.place, self.text_of(self._founds.pop(scan.place)))

    def text_of(self, founds: Sequence[Found]) -> str:
        if any(found.failure for found in founds):
            return "could not be scanned in full"
        needed = {checkout for found in founds for checkout in found.needed_checkouts}
        items = [item for found in founds for item in found.items if self._will_be_reported(item, needed)]
        return counts_of(items) or "scanned"

    def _will_be_reported(self, item: AnyItem, needed_checkouts: set[str]) -> bool:
        """False for whatever `core.links` may drop, or a fetch may show to be gone."""
        if item.kind.name not in self._kind_names or item.kind.needs_naming or self._memory.keeper_of(item):
            return False
        footprint = item.kind.footprint(item.data)
        if not {footprint.goes_with, footprint.goes_with_safe} <= {"", footprint.repo}:  # it may go with a worktree
            return False
        checkout = footprint.checkout
        return not checkout or (checkout.is_listed and checkout.path not in needed_checkouts)
