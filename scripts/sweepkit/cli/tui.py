"""The command `tui`."""

from __future__ import annotations

import argparse
import sys

from sweepkit.cli.reviews import print_ending
from sweepkit.core.item import Decision
from sweepkit.core.plan_file import write_plan
from sweepkit.errors import SweepkitError
from sweepkit.host import streams
from sweepkit.host.terminal import RESIZED, Terminal, full_screen
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import wants_colour
from sweepkit.review.cards import Card
from sweepkit.review.decks import open_deck
from sweepkit.review.screen import picture
from sweepkit.review.session import QUIT, VIEW, WRITE, Session
from sweepkit.text import printable


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    deck = open_deck(args.plan, [args.out])
    decisions: dict[str, Decision] = {}
    if not deck.cards:
        write_plan(deck.decided_plan(decisions), args.out)
    elif sys.stdin.isatty() and streams.is_capable_terminal(sys.stdout):
        with full_screen() as terminal:
            decisions = _review(terminal, Session(deck), args.out)
    else:
        instead = invocation.command("apply", "--plan", args.plan, "--decide", "ID=DECISION")
        raise SweepkitError(f"the reviewer needs a terminal; without one, give the verdicts to apply: {instead}")
    print_ending(invocation, "review", deck, decisions, args.out)
    return 0


def _review(terminal: Terminal, session: Session, out: str) -> dict[str, Decision]:
    """Returns the decisions that were written."""
    while True:
        columns, height = terminal.size
        terminal.draw(picture(session, columns, height, wants_colour()))
        key = terminal.key()
        if key == RESIZED:
            continue
        command = session.press(key)
        if command == QUIT:
            return {}
        try:
            if command == VIEW:
                terminal.page(_pager_text(session.card))
            elif command == WRITE:
                write_plan(session.deck.decided_plan(session.decisions), out)
                return session.decisions
        except SweepkitError as error:  # stay, so that the decisions are not lost
            session.message = str(error)


def _pager_text(card: Card) -> str:
    texts = []
    for sheet in card.question.sheets:
        lines = [f"==> {printable(sheet.name)} <==", ""]
        for line in sheet.text.split("\n"):
            lines.append(printable(line.expandtabs(4)))
        texts.append("\n".join(lines))
    return "\n\n".join(texts)
