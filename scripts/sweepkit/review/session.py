"""The terminal reviewer's state, and what each key does to it."""

from __future__ import annotations

from sweepkit.review.cards import Card, Deck, Verdict
from sweepkit.text import counted

WRITE, QUIT, VIEW = "write", "quit", "view"
_COMMANDS = {"w": WRITE, "q": QUIT, "v": VIEW}
_MOVES = {"j": 1, "down": 1, "k": -1, "up": -1, "page-down": 10, "page-up": -10}
_LEAPS = {"g": 0, "home": 0, "G": -1, "end": -1}


class Session:
    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self.position = 0
        self.message = ""
        self.typing: str | None = None  # a reason, while it is being entered
        self._decisions: dict[str, str] = {}
        self._reasons: dict[str, str] = {}
        self._destinations: dict[str, int] = {}
        self._history: list[tuple[int, dict[str, str]]] = []

    @property
    def card(self) -> Card:
        return self.deck.cards[self.position]

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {card.item.id: self.verdict_of(card) for card in self.deck.cards if card.item.id in self._decisions}

    def verdict_of(self, card: Card) -> Verdict:
        """Its decision is empty until the user makes one."""
        key = card.item.id
        into = card.destinations[self._destinations.get(key, 0) % len(card.destinations)] if card.destinations else ""
        return Verdict(self._decisions.get(key, ""), into, self._reasons.get(key, ""))

    def press(self, key: str) -> str:
        """Returns WRITE, QUIT or VIEW where the key asks for one, else ""."""
        self.message = ""
        chosen = next((choice.decision for choice in self.card.choices if choice.key == key), "")
        if self.typing is not None:
            self._type(self.typing, key)
        elif key in _COMMANDS:
            return _COMMANDS[key]
        elif key in _MOVES:
            self._move(_MOVES[key])
        elif key in _LEAPS:
            self.position = _LEAPS[key] % len(self.deck.cards)
        elif chosen or key == "enter":
            self._decide(chosen or self.card.suggestion)
        elif action := {"a": self._accept_all, "t": self._cycle, "u": self._undo, "r": self._ask_reason}.get(key):
            action()
        return ""

    def _move(self, rows: int) -> None:
        self.position = min(max(self.position + rows, 0), len(self.deck.cards) - 1)

    def _record(self, decisions: dict[str, str]) -> None:
        self._history.append((self.position, dict(self._decisions)))
        self._decisions.update(decisions)

    def _decide(self, decision: str) -> None:
        choice = self.card.choice(decision)
        if choice and choice.refusal:
            self.message = choice.refusal
        elif choice:
            self._record({self.card.item.id: decision})
            self._move(1)

    def _accept_all(self) -> None:
        remaining = {
            card.item.id: card.suggestion
            for card in self.deck.cards
            if card.is_decidable and card.item.id not in self._decisions
        }
        self._record(remaining)
        self.message = f"Accepted {counted(len(remaining), 'suggestion')}; u takes that back."

    def _cycle(self) -> None:
        if not self.card.destinations:
            return
        self._destinations[self.card.item.id] = self._destinations.get(self.card.item.id, 0) + 1
        only = " (the only destination)" if len(self.card.destinations) == 1 else ""
        self.message = f"A fold goes into {self.verdict_of(self.card).into}{only}."

    def _undo(self) -> None:
        if self._history:
            self.position, self._decisions = self._history.pop()

    def _ask_reason(self) -> None:
        if any(choice.takes_reason for choice in self.card.choices):
            self.typing = self.verdict_of(self.card).reason

    def _type(self, typed: str, key: str) -> None:
        if key == "enter":
            self._reasons[self.card.item.id] = typed.strip()
        if key in ("enter", "escape"):
            self.typing = None
        elif key == "backspace":
            self.typing = typed[:-1]
        elif key.startswith("paste:") or (len(key) == 1 and key.isprintable()):
            self.typing = typed + (key if len(key) == 1 else " ".join(key[len("paste:") :].split()))
