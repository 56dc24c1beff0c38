"""A progress line on a terminal's stderr, for work that takes over a second."""

from __future__ import annotations

import os
import shutil
import sys
import threading
from contextlib import contextmanager
from typing import Iterator

from sweepkit.core.outcome import Progress
from sweepkit.text import display_width, printable

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\033[K"


@contextmanager
def progress_line() -> Iterator[Progress]:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield lambda _: None
        return
    latest = ""
    finished = threading.Event()

    def update(text: str) -> None:
        nonlocal latest
        latest = text

    def draw() -> None:
        drawn, pause = "", _QUIET_SECONDS
        while not finished.wait(pause):
            if latest != drawn:
                drawn, pause = latest, _REDRAW_SECONDS
                print(_CLEAR_LINE + _fitted(printable(drawn)), end="", file=sys.stderr, flush=True)
        if drawn:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)

    painter = threading.Thread(target=draw, daemon=True)
    painter.start()
    try:
        yield update
    finally:
        finished.set()
        painter.join()


def _fitted(text: str) -> str:
    room = (shutil.get_terminal_size().columns or 80) - 1  # a terminal may not know its size
    text = text[:room]
    while display_width(text) > room:
        text = text[:-1]
    return text
