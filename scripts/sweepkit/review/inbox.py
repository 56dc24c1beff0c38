"""The decisions that a page has sent. Each batch is on disk before it is acknowledged."""

from __future__ import annotations

from contextlib import suppress

from sweepkit.core import codec
from sweepkit.core.item import AnyItem, Decision
from sweepkit.core.plan_file import read_plan, to_row, write_plan
from sweepkit.host import fs
from sweepkit.kinds import all_kinds
from sweepkit.review.cards import Card
from sweepkit.review.data import SentDecision
from sweepkit.review.decks import Deck

_NOT_IN_THE_PLAN = "the batch names something that is not in this plan"
_MAY_DIFFER_BETWEEN_SITTINGS = ("verdict", "reasons", "decision")


class Inbox:
    def __init__(self, deck: Deck, path: str) -> None:
        self.deck = deck
        self.path = path
        self.decisions: dict[str, Decision] = {}
        self._cards = {card.item.id: card for card in deck.cards}
        if fs.is_file(path) and fs.target_status(path).st_size:
            self._take_up_earlier_sitting()

    def _take_up_earlier_sitting(self) -> None:
        """A decision stands only if its item is still as it was then."""
        for earlier in read_plan(self.path, all_kinds()).items:
            card = self._cards.get(earlier.id)
            if card and _is_unchanged(earlier, card.item):
                with suppress(ValueError):
                    _check_offered(card, earlier.decision)
                    self.decisions[earlier.id] = earlier.decision

    def receive(self, batch: object) -> int:
        """Stores all of a batch, or raises ValueError and stores none. Returns how many decisions were new."""
        if not isinstance(batch, dict):
            raise ValueError(_NOT_IN_THE_PLAN)
        new = {}
        for item_id, document in batch.items():
            if item_id not in self._cards or not isinstance(document, dict):
                raise ValueError(_NOT_IN_THE_PLAN)
            if item_id in self.decisions:  # a row that was sent before is locked
                continue
            sent = codec.decode(SentDecision, document)
            new[item_id] = Decision(sent.decision, sent.into, sent.reason)
            _check_offered(self._cards[item_id], new[item_id])
        write_plan(self.deck.decided_plan({**self.decisions, **new}), self.path)
        self.decisions.update(new)
        return len(new)


def _is_unchanged(earlier: AnyItem, item: AnyItem) -> bool:
    earlier_row = to_row(earlier)
    for name, value in to_row(item).items():
        if name not in _MAY_DIFFER_BETWEEN_SITTINGS and earlier_row.get(name) != value:
            return False
    return True


def _check_offered(card: Card, decision: Decision) -> None:
    choice = card.choice(decision.name)
    if choice is None or choice.refusal:
        raise ValueError(f"{card.title} cannot take the verdict {decision.name!r}")
    if choice.takes_destination and decision.into not in card.question.destinations:
        raise ValueError(f"{decision.into!r} is not one of the destinations for {card.title}")
