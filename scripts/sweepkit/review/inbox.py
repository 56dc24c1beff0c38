"""The decisions that a page has sent, and its drafts. Each is on disk before it is acknowledged."""

from __future__ import annotations

from typing import Collection, Mapping

from sweepkit.core import codec
from sweepkit.core.item import LATER, Decision
from sweepkit.core.plan_file import write_plan
from sweepkit.host import fs
from sweepkit.review.cards import Card
from sweepkit.review.data import DraftChanges, SentDecision
from sweepkit.review.decks import Deck
from sweepkit.review.draft_files import stamp_of
from sweepkit.review.drafts import save_drafts, take_up

_NOT_IN_THE_PLAN = "the batch names something that is not in this plan"


class Inbox:
    def __init__(self, deck: Deck, path: str) -> None:
        self.deck = deck
        self.path = path
        self._stamp = stamp_of(path)
        self.earlier = take_up(deck, path)
        self.decisions = dict(self.earlier.written)  # what has been sent, and is in the file
        self.drafts = dict(self.earlier.drafts)  # one with no name holds only a destination or a reason
        # A row that was sent is locked, unless an earlier sitting left it for later, which is now.
        self.changeable = _left_for_later(self.decisions)
        self._cards = {card.item.id: card for card in deck.cards}
        self._last_serials: dict[str, int] = {}  # by tab
        self._let_drafts_replace_what_was_sent()

    def catch_up(self) -> None:
        """Takes in what another review has written to the same files, so that this one does not write over it."""
        stamp = stamp_of(self.path)
        if stamp == self._stamp:
            return
        found = take_up(self.deck, self.path)
        self._stamp, self.drafts = stamp, found.drafts
        if fs.is_file(self.path):  # if it was moved away, the next batch writes it again
            self.decisions = found.written
        self.changeable &= _left_for_later(self.decisions)
        self._let_drafts_replace_what_was_sent()

    def _let_drafts_replace_what_was_sent(self) -> None:
        """The terminal reviewer can leave a draft on a row that is in the file. The draft is the newer."""
        for item_id, decision in self.decisions.items():
            if self.drafts.get(item_id) == decision:
                del self.drafts[item_id]
        self._withdraw(self.drafts)

    @property
    def unsent(self) -> dict[str, Decision]:
        return _named(self.drafts)

    def read_batch(self, batch: object) -> dict[str, Decision]:
        """Raises ValueError unless the page offers every decision in it."""
        if not isinstance(batch, dict):
            raise ValueError(_NOT_IN_THE_PLAN)
        decisions = {}
        for item_id, document in batch.items():
            if not isinstance(document, dict):
                raise ValueError(_NOT_IN_THE_PLAN)
            decisions[item_id] = _decision(codec.decode(SentDecision, document))
            _check_offered(self._card(item_id), decisions[item_id])
        return decisions

    def receive(self, batch: object) -> int:
        """Stores all of a batch, or raises ValueError and stores none. Returns how many decisions were new."""
        self.catch_up()
        if isinstance(batch, dict):
            batch = {item_id: document for item_id, document in batch.items() if not self._is_locked(item_id)}
        new = self.read_batch(batch)
        self._write({**self.decisions, **new})
        self.changeable -= new.keys()
        self._save(_without(self.drafts, new))
        return len(new)

    def receive_drafts(self, document: object) -> None:
        """A change is passed over if its tab had not seen the decision that it would replace."""
        if not isinstance(document, dict):
            raise ValueError("the drafts must be an object")
        request = codec.decode(DraftChanges, document)
        if request.serial <= self._last_serials.get(request.tab, 0):
            return
        self.catch_up()
        accepted = {}
        for change in request.changes:
            card, draft = self._card(change.id), _decision(change.now)
            if draft.name:
                _check_offered(card, draft)
            held = self.decisions.get(change.id) or self.drafts.get(change.id, Decision())
            if not self._is_locked(change.id) and (not held.name or held.name in change.over):
                accepted[change.id] = draft
        self._save({**self.drafts, **accepted})
        self._withdraw(accepted)
        self._last_serials[request.tab] = request.serial

    def reopen(self, item_ids: object) -> None:
        """Makes drafts of decisions that were sent."""
        if not isinstance(item_ids, list):
            raise ValueError(_NOT_IN_THE_PLAN)
        self.catch_up()
        reopened = {item_id: decision for item_id, decision in self.decisions.items() if item_id in item_ids}
        self._save({**self.drafts, **reopened})
        self._withdraw(reopened)

    def _is_locked(self, item_id: str) -> bool:
        return item_id in self.decisions and item_id not in self.changeable

    def _card(self, item_id: str) -> Card:
        if item_id not in self._cards:
            raise ValueError(_NOT_IN_THE_PLAN)
        return self._cards[item_id]

    def _withdraw(self, item_ids: Collection[str]) -> None:
        remaining = _without(self.decisions, item_ids)
        if len(remaining) < len(self.decisions):
            self._write(remaining)
            self.changeable &= remaining.keys()

    def _write(self, decisions: dict[str, Decision]) -> None:
        write_plan(self.deck.decided_plan(decisions), self.path)
        self.decisions, self._stamp = decisions, stamp_of(self.path)

    def _save(self, drafts: dict[str, Decision]) -> None:
        save_drafts(self.deck, self.path, _named(drafts))
        self.drafts, self._stamp = drafts, stamp_of(self.path)


def _check_offered(card: Card, decision: Decision) -> None:
    refusal = card.refusal_of(decision)
    if refusal:
        raise ValueError(refusal)


def _decision(sent: SentDecision) -> Decision:
    return Decision(sent.decision, sent.into, sent.reason)


def _left_for_later(decisions: Mapping[str, Decision]) -> set[str]:
    return {item_id for item_id, decision in decisions.items() if decision.name == LATER}


def _named(drafts: Mapping[str, Decision]) -> dict[str, Decision]:
    return {item_id: draft for item_id, draft in drafts.items() if draft.name}


def _without(decisions: Mapping[str, Decision], item_ids: Collection[str]) -> dict[str, Decision]:
    return {item_id: decision for item_id, decision in decisions.items() if item_id not in item_ids}
