"""The command `build_page`."""

from __future__ import annotations

import argparse
from functools import partial
from typing import Mapping

from sweepkit.cli.reviews import print_ending
from sweepkit.core.item import Decision
from sweepkit.errors import SweepkitError, explain
from sweepkit.host import desktop, fs, sandbox, writing
from sweepkit.host.launchers import program_for
from sweepkit.host.loopback import LoopbackServer
from sweepkit.reports.fitting import print_fitted, print_lines
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import summary_line
from sweepkit.review.decks import Deck, open_deck
from sweepkit.review.draft_files import drafts_path
from sweepkit.review.inbox import Inbox
from sweepkit.review.page import Page
from sweepkit.review.server import review_server
from sweepkit.text import counted, printable


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    outputs = [args.out]
    if args.serve:
        outputs.append(args.verdicts)
    deck = open_deck(args.plan, outputs)
    page = Page(deck, invocation.command("apply"))
    content = page.as_bytes()
    _write_page(content, args.out)
    if args.serve:
        _serve(invocation, page, deck, args)
    else:
        print_fitted(
            [f"Open {printable(args.out)} in a browser. It saves your verdicts as a download, for apply --verdicts."]
        )
        print(summary_line({"mode": "page", "rows": len(deck.cards), "bytes": len(content)}))
    return 0


def review_in_browser(deck: Deck, verdicts_path: str, opens_browser: bool, leads_on: bool) -> Mapping[str, Decision]:
    """Serves the page until Finish, and returns the decisions that are in the file.

    With `leads_on`, the page says that the terminal goes on to the apply. Ctrl-C loses nothing.
    """
    inbox = _open_inbox(deck, verdicts_path)
    if deck.cards:
        invocation = Invocation(program_for("build_page"), [])
        command = "" if leads_on else invocation.command("apply", "--verdicts", fs.absolute_path(verdicts_path))
        with _listen(Page(deck, invocation.command("apply")), inbox, command, "review in the terminal") as server:
            _wait_for_finish(server, inbox, opens_browser)
    return inbox.decisions


def _write_page(page: bytes, path: str) -> None:
    try:
        writing.write_atomically(path, page)
    except OSError as error:
        error.filename = None  # it names the temporary file
        raise SweepkitError(f"cannot write the page to {path}: {explain(error)}") from None


def _serve(invocation: Invocation, page: Page, deck: Deck, args: argparse.Namespace) -> None:
    inbox = _open_inbox(deck, args.verdicts)
    if not deck.cards:
        print_ending(invocation, "serve", deck, {}, inbox.path)
        return
    without_server = f"open {args.out} in a browser, which saves your verdicts as a download"
    command = invocation.command("apply", "--verdicts", fs.absolute_path(inbox.path))
    with _listen(page, inbox, command, without_server) as server:
        try:
            _wait_for_finish(server, inbox, not args.no_open)
        finally:
            with server.lock:
                print_ending(invocation, "serve", deck, inbox.decisions, inbox.path)


def _open_inbox(deck: Deck, path: str) -> Inbox:
    inbox = Inbox(deck, path)
    files = []
    if inbox.decisions:
        files.append(printable(path))
    if inbox.unsent:
        files.append(printable(drafts_path(path)))
    if files:
        earlier = counted(len(inbox.decisions) + len(inbox.unsent), "verdict")
        which = "that file" if len(files) == 1 else "both"
        print(f"Taking up {earlier} from {' and '.join(files)}; delete {which} to start over.")
    if not deck.cards:
        _print_not_taken_up(inbox)
        inbox.receive({})  # apply then finds a file, though an empty one
    return inbox


def _print_not_taken_up(inbox: Inbox) -> None:
    for line in inbox.earlier.report():
        print_lines(line)


def _listen(page: Page, inbox: Inbox, command: str, without_server: str) -> LoopbackServer:
    try:
        return review_server(page, inbox, command, partial(_print_batch, inbox))
    except OSError as error:
        raise SweepkitError(
            f"cannot listen on a local port ({explain(error)}); {sandbox.way_out()}, or {without_server}"
        ) from None


def _wait_for_finish(server: LoopbackServer, inbox: Inbox, opens_browser: bool) -> None:
    print(f"Review at {server.url}")
    _print_not_taken_up(inbox)
    print("Waiting for Finish. Ctrl-C keeps every verdict.", flush=True)
    if opens_browser:
        desktop.open_in_browser(server.url)
    try:
        server.serve_forever(poll_interval=0.1)
    finally:
        if inbox.unsent:
            unsent = counted(len(inbox.unsent), "verdict")
            print_fitted([f"Not sent, and so not for apply: {unsent}, kept for when you review again."])


def _print_batch(inbox: Inbox, count: int) -> None:
    if not count:
        return
    rows = counted(len(inbox.decisions), "row")
    files = counted(inbox.deck.files_covered(inbox.decisions), "file")
    print(f"<- {counted(count, 'verdict')}   {rows}, {files} so far -> {printable(inbox.path)}", flush=True)
