"""Checking each folder just before it is deleted."""

from __future__ import annotations

import time
from contextlib import suppress
from functools import cached_property
from typing import Sequence

from sweepkit.core.cleaner import Cleaner, NotOffered
from sweepkit.core.item import Item
from sweepkit.core.setting import Setting
from sweepkit.core.steps import FREED_BYTES
from sweepkit.errors import EXPECTED
from sweepkit.host import disk
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.caches.data import CacheData, Options
from sweepkit.kinds.caches.facts import CacheFacts, Need, Target
from sweepkit.kinds.caches.observing import observe
from sweepkit.kinds.caches.targets import find_target, find_targets

_STILL_FRESH_SECONDS = 0.25  # a small folder goes in far less time than /proc takes to read


class CacheCleaner(Cleaner[CacheFacts, CacheData]):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._table: ProcessTable | None = None
        self._table_expires = 0.0

    def check(self, items: Sequence[Item[CacheData]]) -> None:
        with suppress(*EXPECTED):  # each item meets the same error again, and reports it
            _ = self._targets_at_start

    def observe(self, shown: Item[CacheData]) -> CacheFacts | None:
        path = shown.data.path
        if disk.is_absent(path):
            return None
        at_start = self._targets_at_start.get(path)
        target = find_target(path)
        if at_start is None or target is None:
            raise NotOffered("it is not one of the folders that may be cleaned")
        if at_start.need == Need():
            # This run may have removed a worktree, and with it a Playwright that was seen not to
            # need this build.
            target = target._replace(need=target.need._replace(missing=()))
        options = self.setting.plan.options_as(Options)
        return observe(target, self._process_table(), options, shown.data.pinned_by)

    def totals(self) -> dict[str, int]:
        return {"freed_mb": round(self.setting.tally[FREED_BYTES] / 1e6)}

    @cached_property
    def _targets_at_start(self) -> dict[str, Target]:
        return {target.path: target for target in find_targets()}

    def _process_table(self) -> ProcessTable:
        """The setting already reuses a reading by ps and lsof, so only one of /proc is kept here."""
        table = self._table
        if table is None or table.system.runs_programs or time.monotonic() > self._table_expires:
            table = self._table = self.setting.process_table()
            self._table_expires = time.monotonic() + _STILL_FRESH_SECONDS
        return table
