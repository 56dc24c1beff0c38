"""The command `build_page`."""

from __future__ import annotations

import argparse
from functools import partial

from sweepkit.cli.reviews import print_ending
from sweepkit.errors import SweepkitError, explain
from sweepkit.host import desktop, disk, sandbox
from sweepkit.host.loopback import LoopbackServer
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import summary_line
from sweepkit.review.decks import Deck, open_deck
from sweepkit.review.inbox import Inbox
from sweepkit.review.page import build_page
from sweepkit.review.server import review_server
from sweepkit.text import counted, printable


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    outputs = [args.out]
    if args.serve:
        outputs.append(args.verdicts)
    deck = open_deck(args.plan, outputs)
    page = build_page(deck)
    _write_page(page, args.out)
    if args.serve:
        _serve(invocation, deck, page, args)
    else:
        print(f"Open {printable(args.out)} in a browser. It saves your verdicts as a download, for apply --verdicts.")
        print(summary_line({"mode": "page", "rows": len(deck.cards), "bytes": len(page)}))
    return 0


def _write_page(page: bytes, path: str) -> None:
    try:
        disk.write_atomically(path, page)
    except OSError as error:
        error.filename = None  # it names the temporary file
        raise SweepkitError(f"cannot write the page to {path}: {explain(error)}") from None


def _serve(invocation: Invocation, deck: Deck, page: bytes, args: argparse.Namespace) -> None:
    inbox = Inbox(deck, args.verdicts)
    if inbox.decisions:
        earlier = counted(len(inbox.decisions), "verdict")
        print(f"Taking up {earlier} from {printable(inbox.path)}; delete that file to start over.")
    if not deck.cards:
        inbox.receive({})  # apply then finds a file, though an empty one
        print_ending(invocation, "serve", deck, {}, inbox.path)
        return
    with _listen(page, inbox, args.out) as server:
        print(f"Review at {server.url}\nWaiting for Finish. Ctrl-C keeps what has been sent.", flush=True)
        if not args.no_open:
            desktop.open_in_browser(server.url)
        try:
            server.serve_forever(poll_interval=0.1)
        finally:
            with server.lock:
                print_ending(invocation, "serve", deck, inbox.decisions, inbox.path)


def _listen(page: bytes, inbox: Inbox, page_path: str) -> LoopbackServer:
    try:
        return review_server(page, inbox, partial(_print_batch, inbox))
    except OSError as error:
        without_server = f"open {page_path} in a browser, which saves your verdicts as a download"
        raise SweepkitError(
            f"cannot listen on a local port ({explain(error)}); {sandbox.way_out()}, or {without_server}"
        ) from None


def _print_batch(inbox: Inbox, count: int) -> None:
    if not count:
        return
    rows = counted(len(inbox.decisions), "row")
    files = counted(inbox.deck.files_covered(inbox.decisions), "file")
    print(f"<- {counted(count, 'verdict')}   {rows}, {files} so far -> {printable(inbox.path)}", flush=True)
