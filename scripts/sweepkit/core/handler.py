"""What a kind of item gives the apply loop. The loop knows nothing else about any kind."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from typing import NamedTuple, Sequence

from sweepkit.core import access
from sweepkit.core.journal import Entry
from sweepkit.core.outcome import Action, Progress
from sweepkit.core.plan import Item, Plan


class Setting(NamedTuple):
    plan: Plan
    progress: Progress
    ending: set[int]  # in a dry run, the pids that would have been ended by now
    held: Sequence[int] = ()  # the run's lock, for a child process that could outlive us


class Handler(ABC):
    decisions: tuple[str, ...] = ("approve", "delete")
    identity: tuple[str, ...] = ()  # the fields that must still be as the user saw them

    @abstractmethod
    def label(self, item: Item) -> str:
        """The item's name for people. Raises if the item lacks a field that this kind needs."""

    def check(self, items: Sequence[Item]) -> None:  # noqa: B027
        """Raise if the run cannot be carried out as asked. Nothing has been changed yet."""

    def writes_to(self, item: Item) -> list[str]:
        """The folders that acting needs and that a sandbox may have closed."""
        if "commit" not in item.fields or "repo" not in item.fields:
            return []
        root = item.fields.path("repo")
        git_dir = os.path.join(root, ".git")
        folders = access.git_folders(git_dir if os.path.isdir(git_dir) else root, has_worktree="path" in item.fields)
        if "path" in item.fields and os.path.isdir(item.fields.path("path")):
            folders.append(os.path.dirname(item.fields["path"]))
        return folders

    def batches(self, items: Sequence[Item]) -> list[list[Item]]:
        """Called once, before any action. The items of a batch are judged, then acted on, together."""
        return [[item] for item in items]

    @abstractmethod
    def observe(self, shown: Item) -> Item | None:
        """The item as a scan would judge it now, or None if it is gone."""

    def unshown(self, shown: Item, fresh: Item) -> list[str]:
        """What acting would now touch that the user did not see."""
        return []

    @abstractmethod
    def describe(self, item: Item) -> list[Action]:
        """What acting would do."""

    @abstractmethod
    def act(self, batch: Sequence[tuple[Item, Entry]]) -> dict[str, str]:
        """Record each change in its entry, then make it. Returns the ids refused, with why; raising fails them all."""

    def rehearse(self, items: Sequence[Item]) -> None:  # noqa: B027
        """In a dry run, in place of `act`: let later items be judged as if these were done."""

    def needs_user(self, item: Item) -> list[str]:
        """The part of acting that only the user can do."""
        return []

    def leftovers(self, items: Sequence[Item]) -> dict[str, str]:
        """After the run: the ids of the finished items that the disk still shows, with what is left."""
        return {}

    def advice(self, items: Sequence[Item]) -> list[str]:
        """What the user should do now that these items are finished."""
        return []

    def totals(self) -> dict[str, int]:
        """What was measured while acting, for the SUMMARY line."""
        return {}


class FinalHandler(Handler):
    """For what cannot be undone, and so needs no journal."""

    @abstractmethod
    def finish(self, items: Sequence[Item]) -> dict[str, str]:
        """Like `act`."""

    def act(self, batch: Sequence[tuple[Item, Entry]]) -> dict[str, str]:
        return self.finish([item for item, _ in batch])
