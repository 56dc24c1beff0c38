"""A full-screen terminal: keys in, lines out, and its state put back whatever happens."""

from __future__ import annotations

import codecs
import os
import re
import select
import shlex
import shutil
import signal
import subprocess
import sys
import termios
import tty
from contextlib import contextmanager, suppress
from typing import Iterator, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host import environment

RESIZED = "resized"
_ENTER, _LEAVE = "\033[?1049h\033[?25l\033[?7l\033[?2004h", "\033[?2004l\033[?7h\033[?25h\033[?1049l"
_SEQUENCE = re.compile(r"\033\[200~.*?\033\[201~|\033\[(?!200~)[0-?]*[ -/]*[@-~]|\033O.|[^\033]|\033[^\[O]", re.DOTALL)
_NAMES = {
    **{
        f"\033{lead}{code}": name
        for lead in "[O"
        for code, name in zip("ABCDHF", ("up", "down", "right", "left", "home", "end"))
    },
    "\033[5~": "page-up",
    "\033[6~": "page-down",
    "\033[1~": "home",
    "\033[4~": "end",
    "\r": "enter",
    "\n": "enter",
    "\x7f": "backspace",
    "\b": "backspace",
    "\033": "escape",
}
_PASTE = "\033[200~"
_SEQUENCE_SECONDS = 0.05


class Terminal:
    def __init__(self, wakeup: int) -> None:
        self._wakeup = wakeup
        self._saved = termios.tcgetattr(0)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._pending = ""

    def take(self) -> None:
        tty.setcbreak(0, termios.TCSANOW)
        self._write(_ENTER)

    def release(self) -> None:
        with suppress(OSError, termios.error):
            self._write(_LEAVE)
            termios.tcsetattr(0, termios.TCSADRAIN, self._saved)

    @property
    def size(self) -> tuple[int, int]:
        columns, lines = os.get_terminal_size(1)
        return columns or 80, lines or 24

    def draw(self, lines: Sequence[str]) -> None:
        self._write("".join(f"\033[{row};1H\033[2K{line}" for row, line in enumerate(lines, 1)))

    def key(self) -> str:
        """A character, a key's name, RESIZED, or "paste:" and the text: pasted letters must not act as verdicts."""
        while not (match := _SEQUENCE.match(self._pending)):
            ready = select.select([0, self._wakeup], [], [], _SEQUENCE_SECONDS if self._pending == "\033" else None)[0]
            if not ready:
                self._pending = ""
                return "escape"
            data = os.read(ready[0], 4096)
            if ready[0] == self._wakeup:
                return RESIZED
            if not data:
                raise SweepkitError("the terminal was closed; nothing was written")
            self._pending += self._decoder.decode(data)
        self._pending = self._pending[match.end() :]
        return (
            f"paste:{match[0][len(_PASTE) : -len(_PASTE)]}"
            if match[0].startswith(_PASTE)
            else _NAMES.get(match[0], match[0])
        )

    def page(self, text: str) -> str:
        """Show text in the user's pager. Returns what went wrong, else ""."""
        self.release()
        # Ctrl-C belongs to the pager for now. LESS without F keeps a short text on the screen.
        previous = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            pager = shlex.split(os.environ.get("PAGER", "")) or ["less" if shutil.which("less") else "more"]
            env = {**os.environ, "LESS": os.environ.get("LESS", "") + " -+F"}
            subprocess.run(pager, input=text.encode(errors="replace"), env=env, check=False)
            return ""
        except (OSError, ValueError) as error:
            return f"The pager did not start ({error}); set PAGER."
        finally:
            signal.signal(signal.SIGINT, previous)
            self.take()

    def _write(self, text: str) -> None:
        sys.stdout.buffer.write(text.encode(sys.stdout.encoding, errors="replace"))
        sys.stdout.buffer.flush()


@contextmanager
def full_screen() -> Iterator[Terminal]:
    wakeup, waker = os.pipe()
    os.set_blocking(waker, False)
    terminal = Terminal(wakeup)

    def suspend(*_: object) -> None:
        terminal.release()
        os.kill(environment.own_pid(), signal.SIGSTOP)
        terminal.take()

    handlers = {signal.SIGWINCH: lambda *_: None, signal.SIGTSTP: suspend, signal.SIGTERM: signal.default_int_handler}
    previous = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    signal.set_wakeup_fd(waker)
    try:
        terminal.take()
        yield terminal
    finally:
        terminal.release()
        signal.set_wakeup_fd(-1)
        for number, handler in previous.items():
            signal.signal(number, handler)
        os.close(wakeup)
        os.close(waker)
