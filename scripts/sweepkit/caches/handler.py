"""Applying the kind `cache`."""

from __future__ import annotations

import os
import time
from typing import Sequence

from sweepkit.caches.judge import Judge
from sweepkit.caches.model import INSTALLED
from sweepkit.caches.targets import find_targets
from sweepkit.core import action_log
from sweepkit.core.handler import FinalHandler, Setting
from sweepkit.core.outcome import Action, file_counter
from sweepkit.core.plan import Item, blocked
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk
from sweepkit.host.processes.table import read_table

_STILL_FRESH_SECONDS = 0.25  # lsof takes seconds, and small folders go in milliseconds


class CacheHandler(FinalHandler):
    identity = ("path",)

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._judge: Judge | None = None
        self._read_at = 0.0
        self._freed = 0

    def label(self, item: Item) -> str:
        return item.fields.path("path")

    def observe(self, shown: Item) -> Item | None:
        path = shown.fields["path"]
        if disk.is_absent(path):
            return None
        target = next((each for each in find_targets() if each.path == path), None)
        if target is None:
            return blocked(shown, "not-a-target", "it is not one of the folders that may be cleaned")
        if self._judge is None or time.monotonic() - self._read_at > _STILL_FRESH_SECONDS:
            self._judge = Judge(read_table(), INSTALLED in self._setting.plan.options.texts("include"))
            self._read_at = time.monotonic()
        return self._judge.item(target)

    def describe(self, item: Item) -> list[Action]:
        reinstall = item.fields["reinstall"]
        return [Action("delete it" + (f"; to get it back: {reinstall}" if reinstall else ""), reversible=False)]

    def finish(self, items: Sequence[Item]) -> dict[str, str]:
        for item in items:
            path = item.fields["path"]
            before = disk.free_bytes(os.path.dirname(path))
            try:
                # Its top files go first, so a tool does not take what is half deleted for a whole install.
                disk.remove(path, file_counter(self._setting.progress, f"Deleting {path}"))
            except EXPECTED as error:
                action_log.record("delete", path=path, error=explain(error))
                return {item.id: f"it is only partly deleted: {explain(error)}"}
            freed = max(disk.free_bytes(os.path.dirname(path)) - before, 0)
            self._freed += freed
            action_log.record("delete", path=path, freed=freed)
        return {}

    def totals(self) -> dict[str, int]:
        return {"freed_mb": round(self._freed / 1e6)}
