"""The command `build_page`."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
from contextlib import suppress

from sweepkit.cli.reviews import print_ending
from sweepkit.errors import SweepkitError, explain
from sweepkit.host import disk, sandbox
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import summary_line
from sweepkit.review.cards import Deck
from sweepkit.review.decks import open_deck
from sweepkit.review.inbox import Inbox
from sweepkit.review.page import build_page
from sweepkit.review.server import ReviewServer
from sweepkit.text import counted, printable


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    deck = open_deck(args.plan, args.out, *([args.verdicts] if args.serve else []))
    page = build_page(deck)
    try:
        disk.write_atomically(args.out, page)
    except OSError as error:
        error.filename = None
        raise SweepkitError(f"cannot write the page to {args.out}: {explain(error)}") from None
    if args.serve:
        _serve(invocation, deck, page, args)
    else:
        print(f"Open {printable(args.out)} in a browser. It saves your verdicts as a download, for apply --verdicts.")
        print(summary_line({"mode": "page", "rows": len(deck.cards), "bytes": len(page)}))
    return 0


def _serve(invocation: Invocation, deck: Deck, page: bytes, args: argparse.Namespace) -> None:
    inbox, path = Inbox(deck, args.verdicts), printable(args.verdicts)

    def on_batch(count: int) -> None:
        total = f"{counted(len(inbox.verdicts), 'row')}, {counted(deck.files_covered(inbox.verdicts), 'file')}"
        if count:
            print(f"<- {counted(count, 'verdict')}   {total} so far -> {path}", flush=True)

    if inbox.verdicts:
        print(f"Taking up {counted(len(inbox.verdicts), 'verdict')} from {path}; delete that file to start over.")
    if not deck.cards:
        inbox.receive({})
        print_ending(invocation, "serve", deck, {}, args.verdicts)
        return
    try:
        server = ReviewServer(page, inbox, on_batch)
    except OSError as error:
        without_server = f"open {args.out} in a browser, which saves your verdicts as a download"
        raise SweepkitError(
            f"cannot listen on a local port ({explain(error)}); {sandbox.way_out()}, or {without_server}"
        ) from None
    with server:
        print(f"Review at {server.url}\nWaiting for Finish. Ctrl-C keeps what has been sent.", flush=True)
        if not args.no_open:
            _open_browser(server.url)
        try:
            server.serve_forever(poll_interval=0.1)
        finally:
            with server.lock:
                print_ending(invocation, "serve", deck, inbox.verdicts, args.verdicts)


def _open_browser(url: str) -> None:
    """In a child process with no terminal: a text browser would take this one over, and some browsers never return."""
    if sys.platform == "darwin" or any(os.environ.get(name) for name in ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")):
        with suppress(OSError):
            quiet = subprocess.DEVNULL
            opener = [sys.executable, "-I", "-m", "webbrowser", "-t", url]
            subprocess.Popen(opener, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
