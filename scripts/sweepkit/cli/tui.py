"""The command `tui`."""

from __future__ import annotations

import argparse
import os
import sys

from sweepkit.cli.reviews import print_ending
from sweepkit.core.plan_file import write_plan
from sweepkit.errors import SweepkitError
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import wants_colour
from sweepkit.review.cards import Card, Verdict
from sweepkit.review.decks import open_deck
from sweepkit.review.screen import picture
from sweepkit.review.session import QUIT, VIEW, WRITE, Session
from sweepkit.review.terminal import RESIZED, Terminal, full_screen
from sweepkit.text import printable


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    deck = open_deck(args.plan, args.out)
    verdicts: dict[str, Verdict] = {}
    if not deck.cards:
        write_plan(deck.verdicts_plan(verdicts), args.out)
    elif not (sys.stdin.isatty() and sys.stdout.isatty()) or os.environ.get("TERM") == "dumb":
        instead = invocation.command("apply", "--plan", args.plan, "--decide", "ID=DECISION")
        raise SweepkitError(f"the reviewer needs a terminal; without one, give the verdicts to apply: {instead}")
    else:
        with full_screen() as terminal:
            verdicts = _review(terminal, Session(deck), args.out)
    print_ending(invocation, "review", deck, verdicts, args.out)
    return 0


def _review(terminal: Terminal, session: Session, out: str) -> dict[str, Verdict]:
    """The verdicts that were written."""
    while True:
        terminal.draw(picture(session, *terminal.size, wants_colour()))
        key = terminal.key()
        command = "" if key == RESIZED else session.press(key)
        if command == QUIT:
            return {}
        if command == VIEW:
            session.message = terminal.page(_readable(session.card))
        elif command == WRITE:
            try:
                write_plan(session.deck.verdicts_plan(session.verdicts), out)
                return session.verdicts
            except SweepkitError as error:  # stay, so that the verdicts are not lost
                session.message = str(error)


def _readable(card: Card) -> str:
    texts = (f"==> {printable(sheet.name)} <==\n\n{sheet.text}" for sheet in card.sheets)
    return "\n".join(printable(line.expandtabs(4)) for line in "\n\n".join(texts).split("\n"))
