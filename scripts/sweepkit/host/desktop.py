"""Showing an address in the user's browser."""

from __future__ import annotations

import os
import subprocess
import sys
from contextlib import suppress


def open_in_browser(url: str) -> None:
    """A child with no terminal does it: a text browser would take ours over, and some browsers never return."""
    if not _has_browser():
        return
    opener = [sys.executable, "-I", "-m", "webbrowser", "-t", url]
    quiet = subprocess.DEVNULL
    with suppress(OSError):
        subprocess.Popen(opener, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)


def _has_browser() -> bool:
    return sys.platform == "darwin" or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
