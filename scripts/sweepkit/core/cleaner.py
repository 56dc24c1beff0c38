"""A kind's part in one apply. The loop in `core.apply` calls these methods in the order in which they stand here."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Generic, Sequence, TypeVar

from sweepkit.core.item import Item
from sweepkit.core.journal import Entry
from sweepkit.core.setting import Setting
from sweepkit.core.steps import FinalStep
from sweepkit.core.verdicts import Data
from sweepkit.errors import EXPECTED, SweepkitError, explain

Facts = TypeVar("Facts")


class NotOffered(SweepkitError):
    """The thing that a plan names is not one that a scan would offer. The message is why the item is skipped."""


class Cleaner(ABC, Generic[Facts, Data]):
    """Only `observe` is required. By default, items go one at a time, each by its steps."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting

    def check(self, items: Sequence[Item[Data]]) -> None:
        """Raise if the run cannot be carried out as asked. Nothing has been changed yet."""

    def writes_to(self, item: Item[Data]) -> list[str]:
        """The folders that acting needs, and that a sandbox may have closed."""
        return []

    def batches(self, items: Sequence[Item[Data]]) -> list[list[Item[Data]]]:
        """The items of a batch are judged together, and then acted on together."""
        return [[item] for item in items]

    def begin_batch(self, items: Sequence[Item[Data]]) -> None:
        """These are about to be observed. A look that serves them all must be taken from here on."""

    @abstractmethod
    def observe(self, shown: Item[Data]) -> Facts | None:
        """The facts as they are now, for the kind's judge; None if the thing is gone.

        A plan may have been edited, so this raises NotOffered for a thing that no scan would look at.
        """

    def unshown_losses(self, shown: Data, fresh: Data) -> list[str]:
        """What acting would now touch that the user was not shown. This is the check on volatile fields."""
        return []

    def rehearse(self, items: Sequence[Item[Data]]) -> None:
        """In a dry run, in place of acting: let later items be judged as if these were done."""

    def act(self, batch: Sequence[tuple[Item[Data], Entry]]) -> dict[str, str]:
        """Returns why each item that failed did, by its id. Raising fails the whole batch."""
        for item, entry in batch:
            for step in item.kind.steps(item):
                step.perform(entry, self.setting)
        return {}

    def finish(self, items: Sequence[Item[Data]]) -> dict[str, str]:
        """Like `act`, for a batch in which every step is final, so that there is nothing to journal."""
        failures = {}
        for item in items:
            try:
                for step in item.kind.steps(item):
                    if isinstance(step, FinalStep):
                        step.finish(self.setting)
            except EXPECTED as error:
                failures[item.id] = explain(error)
        return failures

    def left_to_user(self, item: Item[Data]) -> list[str]:
        """The part of acting on an item that only the user can do. A dry run shows it too."""
        return []

    def advice(self, items: Sequence[Item[Data]]) -> list[str]:
        """What the user should do now that these items are finished."""
        return []

    def notices(self) -> list[str]:
        """What holds for many items, such as a check that could not be made. Kinds may repeat each other."""
        return []

    def totals(self) -> dict[str, int]:
        """This kind's keys in the SUMMARY line, from the setting's tally."""
        return {}
