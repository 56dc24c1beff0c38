"""The standard streams, and what the terminal behind them can do. Every command imports this, so it stays light."""

from __future__ import annotations

import io
import os
import sys

TYPE_CHECKING = False  # importing typing would add a tenth to the time of --help
if TYPE_CHECKING:
    from typing import TextIO

_USUAL_WIDTH = 80
_USUAL_HEIGHT = 24
_NARROWEST = 30


def open_closed_streams() -> None:
    """Without this, the journal or the lock could get a descriptor that we, git and its hooks all print to."""
    for descriptor, name, mode in ((0, "stdin", "r"), (1, "stdout", "w"), (2, "stderr", "w")):
        try:
            os.fstat(descriptor)
        except OSError:
            reopened = os.open(os.devnull, os.O_RDWR)  # the lowest free descriptor is this one
            os.set_inheritable(reopened, True)
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(descriptor, mode, closefd=False))


def escape_unencodable_output() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def discard_stdout() -> None:
    """After a broken pipe, Python's last flush would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def is_capable_terminal(stream: TextIO) -> bool:
    """Tells whether the stream is a terminal that understands escape sequences."""
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def width_of(stream: TextIO) -> int:
    """The columns to fill: COLUMNS if that is set, or else the terminal's own, or else 80."""
    asked = os.environ.get("COLUMNS", "")
    columns = int(asked) if asked.isdecimal() else 0
    if not columns and stream.isatty():
        columns = os.get_terminal_size(stream.fileno()).columns
    return max(columns or _USUAL_WIDTH, _NARROWEST)


def height_of(terminal: TextIO) -> int:
    return os.get_terminal_size(terminal.fileno()).lines or _USUAL_HEIGHT
