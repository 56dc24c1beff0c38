"""Checking each leftover again, just before it goes."""

from __future__ import annotations

import os
import time
from typing import Sequence

from sweepkit.core import runs
from sweepkit.core.cleaner import Cleaner, NotOffered
from sweepkit.core.item import Item
from sweepkit.core.setting import Setting
from sweepkit.core.state import state_dir
from sweepkit.host import capacity, disk, fs, sizes
from sweepkit.kinds.leftovers.catalogue import Row, catalogue
from sweepkit.kinds.leftovers.data import LeftoverData, Options
from sweepkit.kinds.leftovers.evidence import Running
from sweepkit.kinds.leftovers.facts import LeftoverFacts
from sweepkit.kinds.leftovers.observing import observe
from sweepkit.text import human_size

_ONE_MOMENT_SECONDS = 0.25  # there may be thousands of leftovers, each quicker to delete than the processes are to read


class LeftoverCleaner(Cleaner[LeftoverFacts, LeftoverData]):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._rows = catalogue(setting.plan.options_as(Options).git_dirs)
        self._running: Running | None = None
        self._read_at = 0.0
        self._begun: set[str] = set()  # the ids of the items that an earlier run acted on

    def check(self, items: Sequence[Item[LeftoverData]]) -> None:
        for run in runs.load_all()[0]:
            self._begun.update(entry.item_id for entry in run.entries)

    def writes_to(self, item: Item[LeftoverData]) -> list[str]:
        return [os.path.dirname(item.data.path)]

    def batches(self, items: Sequence[Item[LeftoverData]]) -> list[list[Item[LeftoverData]]]:
        """What is deleted goes first, since that needs no room and makes some."""
        return [[item] for item in sorted(items, key=lambda item: not item.data.for_good)]

    def observe(self, shown: Item[LeftoverData]) -> LeftoverFacts | None:
        path = shown.data.path
        if disk.is_absent(path):
            return None
        row = self._row_of(path)
        if row and disk.holds_no_file(path):
            return None
        # A run that was cut off has itself changed the times of the folders.
        facts = row and observe(row, path, self._running_now(), counts_folder_times=shown.id not in self._begun)
        if not facts:
            raise NotOffered("it is not a leftover that a sweep would find")
        if not shown.data.for_good:
            _check_room_in_trash(path)
        return facts

    def _row_of(self, path: str) -> Row | None:
        for row in self._rows:
            if any(place.holds(path) and not place.is_refused for place in row.places):
                return row
        return None

    def _running_now(self) -> Running:
        if self._running is None or time.monotonic() - self._read_at > _ONE_MOMENT_SECONDS:
            self._running = Running(self.setting.process_table())
            self._read_at = time.monotonic()
        return self._running


def _check_room_in_trash(path: str) -> None:
    """From another file system it must be copied, and a copy that fills the disk would stop the whole run."""
    trash = state_dir()
    while not fs.is_dir(trash):
        trash = os.path.dirname(trash)
    if fs.target_status(trash).st_dev == fs.status(path).st_dev:
        return
    needed = sizes.measure([path]).bytes
    if needed > capacity.available_bytes(trash):
        cause = f"the trash is on another disk, which has no room for its {human_size(needed)}"
        raise NotOffered(f"{cause}; make room there, or look through it and delete it yourself")
