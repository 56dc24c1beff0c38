"""Progress on a terminal's stderr: a line for work that takes over a second, and above it the latest rows found.

All of it is wiped at the end, so that only the report remains.
"""

from __future__ import annotations

import sys
import threading
from contextlib import contextmanager
from typing import Iterator

from sweepkit.core.outcome import Progress
from sweepkit.host import streams
from sweepkit.reports.fitting import elided, with_tilde
from sweepkit.text import display_width, printable

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_MOST_ROWS = 10
_WIDEST_NAME = 28
_CLEAR_LINE = "\r\033[K"
_CLEAR_LINE_ABOVE = "\033[A\033[K"


class Board:
    def __init__(self) -> None:
        self.finished = threading.Event()
        self._status = ""
        self._rows: dict[str, str] = {}
        self._drawn: list[str] = []
        self._lock = threading.Lock()

    def update(self, text: str) -> None:
        """A thread draws the text, so calling this costs almost nothing."""
        self._status = text

    def show_row(self, name: str, text: str) -> None:
        """It takes the place of any earlier row of that name."""
        with self._lock:
            self._rows[name] = text
            self._draw(self._lines())

    def draw_until_finished(self) -> None:
        pause = _QUIET_SECONDS
        while not self.finished.wait(pause):
            pause = _REDRAW_SECONDS
            with self._lock:
                self._draw(self._lines())
        with self._lock:
            self._draw([])

    def _lines(self) -> list[str]:
        """None may wrap or scroll off the screen, or it could not be wiped."""
        width = streams.width_of(sys.stderr) - 1
        name_width = min(_WIDEST_NAME, width // 3)
        room = max(min(_MOST_ROWS, streams.height_of(sys.stderr) - 2), 1)
        lines = []
        for name, text in list(self._rows.items())[-room:]:
            shown = elided(with_tilde(printable(name)), name_width)
            start = f"  {shown}{' ' * (name_width - display_width(shown))}  "
            lines.append(start + elided(printable(text), width - display_width(start)))
        if lines or self._status:
            lines.append(elided(with_tilde(printable(self._status)), width))
        return lines

    def _draw(self, lines: list[str]) -> None:
        if lines != self._drawn:
            wipe = _CLEAR_LINE + _CLEAR_LINE_ABOVE * len(self._drawn[1:])
            print(wipe + "\n".join(lines), end="", file=sys.stderr, flush=True)
            self._drawn = lines


@contextmanager
def progress_board() -> Iterator[Board]:
    """Show rows on it only if `can_show_rows`."""
    board = Board()
    if not streams.is_capable_terminal(sys.stderr):
        yield board
        return
    painter = threading.Thread(target=board.draw_until_finished, daemon=True)
    painter.start()
    try:
        yield board
    finally:
        board.finished.set()
        painter.join()


@contextmanager
def progress_line() -> Iterator[Progress]:
    """Yields a function that takes the latest text."""
    with progress_board() as board:
        yield board.update


def can_show_rows() -> bool:
    """Where the report is piped, a pager may have the screen."""
    return streams.is_capable_terminal(sys.stderr) and sys.stdout.isatty()
