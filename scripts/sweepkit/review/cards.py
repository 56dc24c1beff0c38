"""What a reviewer shows for an item of any kind, and what it hands back."""

from __future__ import annotations

from typing import Any, Mapping, NamedTuple, Sequence

from sweepkit.core.item import Item
from sweepkit.core.plan import Fields, Plan
from sweepkit.errors import SweepkitError


class Choice(NamedTuple):
    decision: str
    key: str
    label: str
    effect: str
    refusal: str = ""  # why it cannot be chosen for this card
    takes_destination: bool = False
    takes_reason: bool = False


class Sheet(NamedTuple):
    """One markdown text to read."""

    name: str
    text: str
    tags: Sequence[str]


class Card(NamedTuple):
    item: Item  # as it goes into the verdicts, without the bulk that only a reader needs
    title: str
    aside: str
    badge: str  # a score or a size
    reasons: Sequence[str]
    suggestion: str
    why: str
    choices: Sequence[Choice]
    destinations: Sequence[str]
    sheets: Sequence[Sheet]
    warning: str = ""  # what cannot be undone

    @property
    def is_decidable(self) -> bool:
        return not all(choice.refusal for choice in self.choices)

    def choice(self, decision: str) -> Choice | None:
        return next((choice for choice in self.choices if choice.decision == decision), None)


class Verdict(NamedTuple):
    decision: str
    into: str = ""
    reason: str = ""


class Deck(NamedTuple):
    plan: Plan
    title: str
    place: str
    cards: Sequence[Card]

    def verdicts_plan(self, verdicts: Mapping[str, Verdict]) -> Plan:
        """A plan that holds only the decided items."""
        items = [_decided(card, verdicts[card.item.id]) for card in self.cards if card.item.id in verdicts]
        return self.plan._replace(items=items)

    def files_covered(self, verdicts: Mapping[str, Verdict]) -> int:
        return sum(len(card.sheets) for card in self.cards if card.item.id in verdicts)


def _decided(card: Card, verdict: Verdict) -> Item:
    choice = card.choice(verdict.decision)
    added = {"into": verdict.into} if choice and choice.takes_destination else {}
    added.update({"reason": verdict.reason} if choice and choice.takes_reason and verdict.reason else {})
    return card.item._replace(decision=verdict.decision, fields=Fields(card.item.fields, **added))


def checked_verdict(card: Card, sent: Mapping[str, Any]) -> Verdict:
    """Only what the card offered."""
    verdict = Verdict(*(Fields(sent).text(name) if sent.get(name) else "" for name in Verdict._fields))
    choice = card.choice(verdict.decision)
    if choice is None or choice.refusal:
        raise SweepkitError(f"{card.title} cannot take the verdict {verdict.decision!r}")
    if choice.takes_destination and verdict.into not in card.destinations:
        raise SweepkitError(f"{verdict.into!r} is not one of the destinations for {card.title}")
    return verdict
