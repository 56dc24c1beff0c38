"""The command `tui`."""

from __future__ import annotations

import argparse
import sys
import time
from typing import Mapping

from sweepkit.cli.reviews import print_ending, print_summary
from sweepkit.core.item import Decision
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import streams
from sweepkit.host.paths import short_path
from sweepkit.host.terminal import RESIZED, Terminal, full_screen
from sweepkit.reports.fitting import print_lines
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import wants_colour
from sweepkit.review.cards import Card
from sweepkit.review.decks import Deck, open_deck
from sweepkit.review.draft_files import drafts_path
from sweepkit.review.drafts import Keeper, TakenUp
from sweepkit.review.ending import ending_of
from sweepkit.review.screen import picture
from sweepkit.review.session import FINISH, LOOK, QUIT, VIEW, WRITE, Session
from sweepkit.text import counted, printable

_REPEAT_SECONDS = 0.7  # a held key commonly begins to repeat within this time


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    deck = open_deck(args.plan, [args.out])
    if deck.cards and not (sys.stdin.isatty() and streams.is_capable_terminal(sys.stdout)):
        instead = invocation.command("apply", "--plan", args.plan, "--decide", "ID=DECISION")
        raise SweepkitError(f"the reviewer needs a terminal; without one, give the verdicts to apply: {instead}")
    decisions = review_in_terminal(deck, args.out, leads_on=False)
    if decisions is None:
        print_summary("review", deck, {})
    else:
        print_ending(invocation, "review", deck, decisions, args.out)
    return 0


def review_in_terminal(deck: Deck, verdicts_path: str, leads_on: bool) -> Mapping[str, Decision] | None:
    """Returns the decisions that were written to the file, or None if the user left without writing.

    With `leads_on`, `w` always shows the ending, which says that the apply is asked for next, and `y` then writes.
    However it ends, the next review with the same `verdicts_path` takes up the decisions.
    The caller sees to it that there is a terminal.
    """
    keeper = Keeper(deck, verdicts_path)
    not_taken_up = keeper.taken_up.report()
    print_lines(*not_taken_up)
    if not deck.cards:
        keeper.write({})
        return {}

    session = Session(deck, keeper.taken_up.decisions, leads_on)
    session.not_taken_up = not_taken_up
    session.message = _greeting(keeper.taken_up)
    try:
        with full_screen() as terminal:
            is_written = _Review(terminal, session, keeper).run()
    except KeyboardInterrupt:
        raise KeyboardInterrupt(_what_is_kept(keeper, verdicts_path)) from None
    if is_written:
        return session.decisions
    print_lines(f"Left the review: {_what_is_kept(keeper, verdicts_path)}.")
    return None


def _greeting(taken_up: TakenUp) -> str:
    sentences = []
    if taken_up.decisions:
        sentences.append(f"Took up {counted(len(taken_up.decisions), 'earlier verdict')}, which you can change.")
    if taken_up.report():
        sentences.append("Not all of the earlier review holds; e shows why.")
    return " ".join(sentences)


def _what_is_kept(keeper: Keeper, verdicts_path: str) -> str:
    if not keeper.drafts:
        return "no verdicts were written"
    drafts = counted(len(keeper.drafts), "draft")
    return f"no verdicts were written, but {short_path(drafts_path(verdicts_path))} keeps {drafts} for the next review"


class _Review:
    """The loop of drawing, reading a key and saving."""

    def __init__(self, terminal: Terminal, session: Session, keeper: Keeper) -> None:
        self._terminal = terminal
        self._session = session
        self._keeper = keeper
        self._last_key = ""
        self._last_key_time = 0.0
        self._was_warned = False

    def run(self) -> bool:
        """Returns whether the verdicts were written."""
        while True:
            self._draw()
            key = self._terminal.key()
            if key == RESIZED:
                continue
            try:
                command = self._press(key)
                if command == QUIT:
                    return False
                if self._carry_out(command):
                    return True
            except EXPECTED as error:  # stay, so that the decisions are not lost
                self._session.message = explain(error)

    def _draw(self) -> None:
        columns, height = self._terminal.size
        self._terminal.draw(picture(self._session, columns, height, wants_colour()))

    def _press(self, key: str) -> str | None:
        session = self._session
        is_hasty = self._is_hasty(key)
        own = session.decisions
        theirs = self._keeper.decided_elsewhere()
        news = {item_id: decision for item_id, decision in theirs.items() if own.get(item_id) != decision}
        command = None
        if news:
            session.adopt(news)
        else:
            command = session.press(key, is_hasty)
        return self._save_before(command)

    def _is_hasty(self, key: str) -> bool:
        now = time.monotonic()
        is_repeat = key == self._last_key and now - self._last_key_time < _REPEAT_SECONDS
        self._last_key, self._last_key_time = key, now
        return is_repeat or self._terminal.is_typed_ahead

    def _save_before(self, command: str | None) -> str | None:
        """Returns the command, unless it would leave with decisions that could not be saved and no warning."""
        try:
            self._keeper.save(self._session.decisions)
        except SweepkitError as error:
            self._session.message = f"{error}. Until w succeeds, leaving loses your verdicts."
            if command == QUIT and not self._was_warned:
                self._was_warned = True
                self._session.message += " q again leaves anyway."
                return None
        return command

    def _carry_out(self, command: str | None) -> bool:
        """Returns whether the verdicts were written."""
        session = self._session
        if command == VIEW and session.queue.card:
            self._terminal.page(_pager_text(session.queue.card))
        elif command in (LOOK, FINISH):
            session.message = "Working out what apply will do..."
            self._draw()
            ending = ending_of(session.deck, session.decisions)
            if session.reach_ending(ending, is_finishing=command == FINISH):
                command = WRITE
        if command == WRITE:
            self._keeper.write(session.decisions)
        return command == WRITE


def _pager_text(card: Card) -> str:
    texts = []
    for sheet in card.question.sheets:
        lines = [f"==> {printable(sheet.name)} <==", ""]
        for line in sheet.text.split("\n"):
            lines.append(printable(line.expandtabs(4)))
        texts.append("\n".join(lines))
    return "\n\n".join(texts)
