"""The terminal reviewer's state, and what each key does to it."""

from __future__ import annotations

from sweepkit.core.item import Decision
from sweepkit.host.terminal import PASTED
from sweepkit.review.cards import Card
from sweepkit.review.decks import Deck
from sweepkit.text import counted

WRITE, QUIT, VIEW = "write", "quit", "view"
_COMMANDS = {"w": WRITE, "q": QUIT, "v": VIEW}
_MOVES = {"j": 1, "down": 1, "k": -1, "up": -1, "page-down": 10, "page-up": -10}


class Session:
    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self.position = 0
        self.message = ""
        self.typing: str | None = None  # a reason, while it is being entered
        # These three go by the id of the item.
        self._chosen: dict[str, str] = {}  # the name of its decision
        self._reasons: dict[str, str] = {}
        self._destinations: dict[str, int] = {}  # an index into its card's
        self._history: list[tuple[int, dict[str, str]]] = []  # earlier positions and choices

    @property
    def card(self) -> Card:
        return self.deck.cards[self.position]

    @property
    def decisions(self) -> dict[str, Decision]:
        decisions = {}
        for card in self.deck.cards:
            if card.item.id in self._chosen:
                decisions[card.item.id] = self.decision_on(card)
        return decisions

    def decision_on(self, card: Card) -> Decision:
        """The decision's name is empty until the user makes one."""
        item_id = card.item.id
        into = ""
        if card.question.destinations:
            into = card.question.destinations[self._destinations.get(item_id, 0)]
        return Decision(self._chosen.get(item_id, ""), into, self._reasons.get(item_id, ""))

    def press(self, key: str) -> str | None:
        """Returns WRITE, QUIT or VIEW if the key asks for one."""
        self.message = ""
        if self.typing is not None:
            self._type(self.typing, key)
        elif key in _COMMANDS:
            return _COMMANDS[key]
        elif key in _MOVES:
            self._move(_MOVES[key])
        elif key in ("g", "home"):
            self.position = 0
        elif key in ("G", "end"):
            self.position = len(self.deck.cards) - 1
        else:
            self._edit(key)
        return None

    def _edit(self, key: str) -> None:
        for choice in self.card.question.choices:
            if choice.key == key:
                self._decide(choice.decision)
                return
        if key == "enter":
            self._decide(self.card.question.suggestion)
        elif key == "a":
            self._accept_all()
        elif key == "t":
            self._next_destination()
        elif key == "u":
            self._undo()
        elif key == "r":
            self._ask_reason()

    def _move(self, rows: int) -> None:
        self.position = min(max(self.position + rows, 0), len(self.deck.cards) - 1)

    def _record(self, chosen: dict[str, str]) -> None:
        self._history.append((self.position, dict(self._chosen)))
        self._chosen.update(chosen)

    def _decide(self, decision_name: str) -> None:
        choice = self.card.choice(decision_name)
        if choice and choice.refusal:
            self.message = choice.refusal
        elif choice:
            self._record({self.card.item.id: decision_name})
            self._move(1)

    def _accept_all(self) -> None:
        remaining = {}
        for card in self.deck.cards:
            if card.is_decidable and card.item.id not in self._chosen:
                remaining[card.item.id] = card.question.suggestion
        self._record(remaining)
        self.message = f"Accepted {counted(len(remaining), 'suggestion')}; u takes that back."

    def _next_destination(self) -> None:
        item_id, question = self.card.item.id, self.card.question
        if not question.destinations:
            return
        index = (self._destinations.get(item_id, 0) + 1) % len(question.destinations)
        self._destinations[item_id] = index
        destination = question.destinations[index]
        if len(question.destinations) == 1:
            destination += " (the only destination)"
        for choice in question.choices:
            if choice.takes_destination:
                self.message = f"A {choice.decision} goes into {destination}."

    def _undo(self) -> None:
        if self._history:
            self.position, self._chosen = self._history.pop()

    def _ask_reason(self) -> None:
        if any(choice.takes_reason for choice in self.card.question.choices):
            self.typing = self.decision_on(self.card).reason

    def _type(self, typed: str, key: str) -> None:
        if key == "enter":
            self._reasons[self.card.item.id] = typed.strip()
            self.typing = None
        elif key == "escape":
            self.typing = None
        elif key == "backspace":
            self.typing = typed[:-1]
        elif key.startswith(PASTED):
            words = key[len(PASTED) :].split()
            self.typing = typed + " ".join(words)
        elif len(key) == 1 and key.isprintable():
            self.typing = typed + key
