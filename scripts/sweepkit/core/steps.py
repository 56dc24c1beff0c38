"""Steps: what acting on an item does, as values.

The dry run prints their texts, a card warns of their losses, apply performs them, and afterwards each checks that it
happened. A kind may define steps of its own.
"""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Mapping, Sequence

from sweepkit.core import action_log, trash
from sweepkit.core.journal import LASTING, Entry
from sweepkit.core.outcome import file_counter
from sweepkit.core.reverser import IRREVERSIBLE
from sweepkit.core.setting import Setting
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import capacity, deleting, disk
from sweepkit.text import counted

FREED_BYTES = "freed_bytes"  # in the tally


class Step(ABC):
    can_make_room: ClassVar[bool] = False

    @abstractmethod
    def text(self) -> str:
        """What it does, as the dry run words it. A step that is only bookkeeping has an empty text."""

    def loss(self) -> str | None:
        """What undo will not bring back, to follow the words "Cannot be undone:". None if it all comes back."""
        return None

    @abstractmethod
    def perform(self, entry: Entry, setting: Setting) -> None:
        """Record each change in the entry, and then make it."""

    @classmethod
    def perform_together(cls, steps: Mapping[Entry, Any], setting: Setting) -> dict[Entry, str]:
        """For a batch's steps of this type. Returns why each entry that failed did. Raising fails the whole batch."""
        for entry, step in steps.items():
            step.perform(entry, setting)
        return {}

    def make_room(self) -> bool:
        """On a full disk, ahead of the item's turn: delete part of what is provably rebuildable, if there is any."""
        return False

    def leftovers(self, setting: Setting) -> list[str]:
        """Asked at the end of the run: whatever should be gone, and is there."""
        return []


def perform_side_by_side(steps: Mapping[Entry, Sequence[Step]], setting: Setting) -> dict[Entry, str]:
    """For entries whose steps have the same types: all take their first step together, then their second, and so on.

    An entry that fails takes no further step. Returns why each such entry failed.
    """
    failures: dict[Entry, str] = {}
    for alike in zip(*steps.values()):
        going_on = {entry: step for entry, step in zip(steps, alike) if entry not in failures}
        if going_on:
            failures.update(alike[0].perform_together(going_on, setting))
    return failures


class JointStep(Step):
    """A step that is written for many entries at once. Alone, it is a batch of one."""

    @classmethod
    @abstractmethod
    def perform_together(cls, steps: Mapping[Entry, Any], setting: Setting) -> dict[Entry, str]: ...

    def perform(self, entry: Entry, setting: Setting) -> None:
        failures = self.perform_together({entry: self}, setting)
        if failures:
            raise SweepkitError(failures[entry])


class FinalStep(Step):
    """A step that cannot be undone. An item that has only such steps is carried out even with no room for a journal."""

    @abstractmethod
    def loss(self) -> str: ...

    @abstractmethod
    def finish(self, setting: Setting) -> None:
        """Make the change."""

    def perform(self, entry: Entry, setting: Setting) -> None:
        entry.record(IRREVERSIBLE, self.text())
        self.finish(setting)


@dataclass(frozen=True)
class Trash(Step):
    """Move files or folders to the trash."""

    root: str
    paths: Sequence[str]  # relative to `root`, and stored under those names
    wording: str

    @classmethod
    def whole(cls, folder: str, wording: str) -> Trash:
        return cls(os.path.dirname(folder), [os.path.basename(folder)], wording)

    def text(self) -> str:
        return self.wording

    def perform(self, entry: Entry, setting: Setting) -> None:
        for path in self.paths:
            trash.save(entry, os.path.join(self.root, path), path)


@dataclass(frozen=True)
class KeepForGood(Step):
    """Keep the entry from expiring. Only a purge that names it removes it then."""

    holds: str  # what that purge would lose
    is_shelved: bool

    def text(self) -> str:
        return ""

    def perform(self, entry: Entry, setting: Setting) -> None:
        entry.record(LASTING, "", holds=self.holds, shelved=self.is_shelved)


@dataclass(frozen=True)
class Delete(FinalStep):
    """Delete a folder for good."""

    folder: str
    wording: str
    last: str = ""  # the name of a file in it that must go last, since it tells a later scan what the folder is
    is_tallied: bool = True  # what it frees is added to FREED_BYTES

    def text(self) -> str:
        return self.wording

    def loss(self) -> str:
        return "deleting it"

    def finish(self, setting: Setting) -> None:
        show_progress = file_counter(setting.progress, f"Deleting {self.folder}")
        deleted = 0

        def count_file() -> None:
            nonlocal deleted
            deleted += 1
            show_progress()

        free_before = capacity.free_bytes(os.path.dirname(self.folder))
        try:
            if self.last:
                for name in disk.names_in(self.folder):
                    if name != self.last:
                        deleting.remove(os.path.join(self.folder, name), count_file)
            # Its top files go first, so a tool does not take what is half deleted for a whole install.
            deleting.remove(self.folder, count_file)
        except EXPECTED as error:
            freed = self._count_freed(setting, free_before) if deleted else 0
            action_log.record("delete", path=self.folder, freed=freed, error=explain(error))
            if not deleted:
                raise SweepkitError(f"none of its files was deleted: {explain(error)}") from error
            lost = counted(deleted, "file")
            raise SweepkitError(f"it is only partly deleted ({lost} gone for good): {explain(error)}") from error
        action_log.record("delete", path=self.folder, freed=self._count_freed(setting, free_before))

    def _count_freed(self, setting: Setting, free_before: int) -> int:
        freed = max(capacity.free_bytes(os.path.dirname(self.folder)) - free_before, 0)
        if self.is_tallied:
            setting.tally[FREED_BYTES] += freed
        return freed
