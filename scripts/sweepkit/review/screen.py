"""The terminal reviewer's picture: the queue, the pane that says why, and the keys."""

from __future__ import annotations

from typing import List, Sequence, Tuple

from sweepkit.review.cards import Card
from sweepkit.review.session import Session
from sweepkit.text import counted, display_width, printable

# Amber, sage and bark: nothing here is an error, so nothing is red.
_AMBER, _SAGE, _BARK, _BOLD, _DIM = "38;5;172", "38;5;71", "38;5;137", "1", "2"
_VERDICT_STYLES = {"delete": _AMBER, "approve": _AMBER, "fold": _SAGE, "keep": _SAGE, "park": _BARK}
_PANE_LINES = 7
_MOST_KEY_LINES = 3

Line = List[Tuple[str, str]]  # (text, style)


def picture(session: Session, columns: int, height: int, coloured: bool) -> list[str]:
    """Exactly `height` lines, none wider than `columns`. A small terminal gives up the pane first."""
    footer = _footer(session, columns)[: max(min(_MOST_KEY_LINES, height // 5), 1)]
    pane_height = min(_PANE_LINES + (columns < 70) * 2, max(height - len(footer) - 7, 0))
    pane = [*_pane(session, columns), *([[]] * pane_height)][:pane_height]
    rule: list[Line] = [[("\u2500" * columns, _DIM)]] if height > 7 else []
    room = max(height - 1 - len(footer) - len(pane) - 2 * len(rule), 1)
    lines = [_header(session), *rule, *_queue(session, columns, room), *rule, *pane, *footer]
    return [_painted(line, columns, coloured) for line in lines[-height:]]


def _header(session: Session) -> Line:
    deck = session.deck
    tally = f"  {len(session.verdicts)} of {sum(card.is_decidable for card in deck.cards)} decided  "
    return [(deck.title, _BOLD), (tally, ""), (deck.place, _DIM)]


def _queue(session: Session, columns: int, room: int) -> list[Line]:
    cards = session.deck.cards
    top = min(max(session.position - room // 2, 0), max(len(cards) - room, 0))
    badge_width = max(len(card.badge) for card in cards)
    rows = [_row(session, card, columns, badge_width) for card in cards[top : top + room]]
    return rows + [[]] * (room - len(rows))


def _row(session: Session, card: Card, columns: int, badge_width: int) -> Line:
    """A suggestion is dim and ends in a question mark, so that it never looks like the user's verdict."""
    decision, is_current = session.verdict_of(card).decision, card is session.card
    offer = f"{card.suggestion}?" if card.is_decidable else "-"
    verdict = (f"{decision:<9}", _VERDICT_STYLES.get(decision, "")) if decision else (f"{offer:<9}", _DIM)
    badge = (f"{card.badge:>{badge_width}} " if columns >= 50 else "", _DIM)
    start = [("> " if is_current else "  ", _BOLD), verdict, badge, ("! " if card.warning else "  ", _AMBER)]
    room = columns - sum(display_width(text) for text, _ in start)
    return [*start, (_ending(printable(card.title), room), _BOLD if is_current else ""), (f"  {card.aside}", _DIM)]


def _pane(session: Session, columns: int) -> list[Line]:
    card, verdict = session.card, session.verdict_of(session.card)
    choice = card.choice(verdict.decision or card.suggestion)
    label = f"{choice.label if choice else card.suggestion}" + (
        f" ({verdict.into})" if choice and choice.takes_destination else ""
    )
    call = (
        f"Your verdict: {label}. {choice and choice.effect}"
        if verdict.decision
        else f"Suggested: {label}, as {card.why}."
    )
    call = call if card.is_decidable else card.choices[0].refusal
    facts = (
        " \u00b7 ".join(card.sheets[0].tags)
        if len(card.sheets) == 1
        else f"{counted(len(card.sheets), 'file')}: {card.aside}"
    )
    paragraphs = [
        (call + (f" Reason: {verdict.reason}" if verdict.reason else ""), _SAGE if verdict.decision else _AMBER),
        (card.warning, _BOLD),
        (f"Why it is here: {'; '.join(card.reasons) or 'it was asked for'}.", ""),
        (facts, _DIM),
    ]
    return [
        [(line, style)]
        for text, style in paragraphs
        if text
        for line in _wrapped(printable(text).split(" "), columns, " ")
    ]


def _footer(session: Session, columns: int) -> list[Line]:
    if session.typing is not None:
        return [[("Reason: ", _BOLD), (_ending(printable(session.typing) + "_", columns - 8), "")]]
    choices = [f"{choice.key} {choice.decision}" for choice in session.card.choices]
    keys = ["w write", "q quit", "j/k move", "Enter accept", *choices, "a accept all"]
    keys += ["t destination", "r reason"] if session.card.destinations else []
    key_lines = _wrapped([*keys, "v view", "u undo"], columns, "  ")
    if session.message:  # as tall as the keys, so that the queue does not jump
        message = _wrapped(printable(session.message).split(" "), columns, " ")
        return [[(line, _AMBER)] for line in message + [""] * (len(key_lines) - len(message))]
    return [[(line, _DIM)] for line in key_lines]


def _wrapped(words: Sequence[str], columns: int, gap: str) -> list[str]:
    lines = [""]
    for word in words:
        if lines[-1] and display_width(lines[-1] + gap + word) > columns:
            lines.append("")
        lines[-1] += (gap if lines[-1] else "") + word
        while display_width(lines[-1]) > columns > 1:
            fitting = _beginning(lines[-1], columns)
            lines[-1:] = [fitting, lines[-1][len(fitting) :]]
    return lines


def _beginning(text: str, columns: int) -> str:
    width = 0
    for length, char in enumerate(text):
        width += display_width(char)
        if width > columns:
            return text[:length]
    return text


def _ending(text: str, columns: int) -> str:
    """The end of a path says the most."""
    return text if display_width(text) <= columns else "\u2026" + _beginning(text[::-1], columns - 1)[::-1]


def _painted(line: Line, columns: int, coloured: bool) -> str:
    painted = ""
    for text, style in line:
        text = _beginning(printable(text), columns)
        columns -= display_width(text)
        painted += f"\033[{style}m{text}\033[0m" if style and text and coloured else text
    return painted
