"""What an apply really gave back, from measuring each item before and after its turn."""

from __future__ import annotations

from contextlib import contextmanager
from typing import Iterator, Mapping, Sequence

from sweepkit.core import trash
from sweepkit.core.item import AnyItem
from sweepkit.core.journal import Entry
from sweepkit.core.scrap import ScrapDeleter
from sweepkit.core.setting import Setting
from sweepkit.host import sizes


class Meter:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self.freed_bytes = 0
        self.trashed_bytes = 0

    @contextmanager
    def watching(
        self, items: Sequence[AnyItem], entries: Mapping[str, Entry], scrap: ScrapDeleter | None = None
    ) -> Iterator[sizes.Measured]:
        """Yields the size of the items' folders. The caller acts on them, and adds their entries to `entries`.

        What `scrap` is still deleting by then counts as freed.
        """
        folders: list[str] = []
        for item in items:
            footprint = item.kind.footprint(item.data)
            if not footprint.shares_blocks:
                folders += footprint.folders
        reader = self._setting.reader
        before = sizes.measure(folders, counted=reader.tallies() if reader else None)
        yield before
        self._setting.reader = None  # what it has read is out of date
        stored = [entry.storage() for entry in entries.values()]
        as_good_as_gone = {folder: sizes.Tally() for folder in scrap.under_way} if scrap else None
        after = sizes.measure([*folders, *stored], trashed=stored, counted=as_good_as_gone)
        # Git's entry for a worktree comes to the trash from outside the folders, so it takes nothing from their gain.
        from_git = sizes.measure([entry.storage(trash.GIT_ENTRY) for entry in entries.values()]).bytes
        self.freed_bytes += max(before.frees + from_git - after.frees - after.to_trash, 0)
        self.trashed_bytes += after.to_trash
