"""A progress line on a terminal's stderr, for work that takes over a second."""

from __future__ import annotations

import sys
import threading
from contextlib import contextmanager
from typing import Iterator

from sweepkit.core.outcome import Progress
from sweepkit.host import streams
from sweepkit.text import display_width, printable

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\033[K"


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Yields a function that takes the latest text. A thread draws it, so calling it costs almost nothing."""
    line = _ProgressLine()
    if not streams.is_capable_terminal(sys.stderr):
        yield line.update
        return
    painter = threading.Thread(target=line.draw_until_finished, daemon=True)
    painter.start()
    try:
        yield line.update
    finally:
        line.finished.set()
        painter.join()


class _ProgressLine:
    def __init__(self) -> None:
        self.finished = threading.Event()
        self._latest = ""

    def update(self, text: str) -> None:
        self._latest = text

    def draw_until_finished(self) -> None:
        drawn = ""
        pause = _QUIET_SECONDS
        while not self.finished.wait(pause):
            if self._latest != drawn:
                drawn = self._latest
                pause = _REDRAW_SECONDS
                _draw(drawn)
        if drawn:
            _draw("")


def _draw(text: str) -> None:
    print(_CLEAR_LINE + _fitted(printable(text)), end="", file=sys.stderr, flush=True)


def _fitted(text: str) -> str:
    room = (streams.terminal_columns() or 80) - 1
    text = text[:room]
    while display_width(text) > room:
        text = text[:-1]
    return text
