"""The verdicts that a page has sent. Each batch is on disk before it is acknowledged."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any

from sweepkit.core.plan_file import read_plan, write_plan
from sweepkit.errors import SweepkitError
from sweepkit.host import fs
from sweepkit.review.cards import Deck, Verdict, checked_verdict


class Inbox:
    def __init__(self, deck: Deck, path: str) -> None:
        self.deck, self.path = deck, path
        self.verdicts: dict[str, Verdict] = {}
        self._cards = {card.item.id: card for card in deck.cards}
        if fs.is_file(path) and os.path.getsize(path):
            self._resume()

    def _resume(self) -> None:
        """Take up an earlier sitting's verdicts, for the items that are still as they were then."""
        for item in read_plan(self.path).items:
            card = self._cards.get(item.id)
            if card and all(item.fields.get(name) == value for name, value in card.item.fields.items()):
                with suppress(SweepkitError):
                    self.verdicts[item.id] = checked_verdict(card, {**item.fields, "decision": item.decision})

    def receive(self, batch: Any) -> int:
        """All of it or none. A row that was sent before is locked. Returns how many were new."""
        if not isinstance(batch, dict) or not all(key in self._cards and isinstance(batch[key], dict) for key in batch):
            raise ValueError("the batch names something that is not in this plan")
        try:
            new = {
                key: checked_verdict(self._cards[key], sent) for key, sent in batch.items() if key not in self.verdicts
            }
        except SweepkitError as error:
            raise ValueError(str(error)) from None
        write_plan(self.deck.verdicts_plan({**self.verdicts, **new}), self.path)
        self.verdicts.update(new)
        return len(new)
