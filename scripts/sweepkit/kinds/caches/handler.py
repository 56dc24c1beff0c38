"""Applying the kind `cache`."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from typing import Sequence

from sweepkit.core import action_log
from sweepkit.core.handler import FinalHandler, Setting
from sweepkit.core.item import Item
from sweepkit.core.outcome import Action, file_counter
from sweepkit.core.plan import blocked
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import disk
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.caches.judge import Judge
from sweepkit.kinds.caches.model import INSTALLED, UNNEEDED, Target, pinned
from sweepkit.kinds.caches.targets import find_targets
from sweepkit.text import counted

_STILL_FRESH_SECONDS = 0.25  # lsof takes seconds, and small folders go in milliseconds


class CacheHandler(FinalHandler):
    identity = ("path",)

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._judge: Judge | None = None
        self._read_at = 0.0
        self._freed = 0
        self._unneeded_at_start: dict[str, Target] = {}

    def label(self, item: Item) -> str:
        return item.fields.path("path")

    def check(self, items: Sequence[Item]) -> None:
        for item in items:
            item.fields.texts("pinned_by")
        with suppress(*EXPECTED):  # each item meets the same error again, and reports it
            self._unneeded_at_start = {each.path: each for each in find_targets() if each.finding.code == UNNEEDED}

    def observe(self, shown: Item) -> Item | None:
        path = shown.fields["path"]
        if disk.is_absent(path):
            return None
        target = next((each for each in find_targets() if each.path == path), None)
        if target is None:
            return blocked(shown, "not-a-target", "it is not one of the folders that may be cleaned")
        if target.finding.code == INSTALLED and not target.users:
            # This run may have removed a worktree, and with it a Playwright that was seen not to need this build.
            target = self._unneeded_at_start.get(path, target)
        target = pinned(target, shown.fields.texts("pinned_by"))
        if self._judge is None or time.monotonic() - self._read_at > _STILL_FRESH_SECONDS:
            self._judge = Judge(read_table(), INSTALLED in self._setting.plan.options.texts("include"))
            self._read_at = time.monotonic()
        return self._judge.item(target)

    def describe(self, item: Item) -> list[Action]:
        reinstall = item.fields["reinstall"]
        return [Action("delete it" + (f"; to get it back: {reinstall}" if reinstall else ""), reversible=False)]

    def finish(self, items: Sequence[Item]) -> dict[str, str]:
        failures = {}
        for item in items:
            try:
                self._delete(item.fields["path"])
            except EXPECTED as error:
                failures[item.id] = explain(error)
        return failures

    def _delete(self, path: str) -> None:
        show_progress = file_counter(self._setting.progress, f"Deleting {path}")
        deleted = 0

        def count_file() -> None:
            nonlocal deleted
            deleted += 1
            show_progress()

        free_before = disk.free_bytes(os.path.dirname(path))
        try:
            # Its top files go first, so a tool does not take what is half deleted for a whole install.
            disk.remove(path, count_file)
        except EXPECTED as error:
            freed = self._count_freed(path, free_before) if deleted else 0
            action_log.record("delete", path=path, freed=freed, error=explain(error))
            if not deleted:
                raise SweepkitError(f"none of its files was deleted: {explain(error)}") from error
            lost = counted(deleted, "file", "files")
            raise SweepkitError(f"it is only partly deleted ({lost} gone for good): {explain(error)}") from error
        action_log.record("delete", path=path, freed=self._count_freed(path, free_before))

    def _count_freed(self, path: str, free_before: int) -> int:
        freed = max(disk.free_bytes(os.path.dirname(path)) - free_before, 0)
        self._freed += freed
        return freed

    def totals(self) -> dict[str, int]:
        return {"freed_mb": round(self._freed / 1e6)}
