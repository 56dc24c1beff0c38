"""The machine's own Chromium."""

import os
import shutil

from support.tools import unavailable

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def chromium():
    return next(filter(None, map(shutil.which, _NAMES)), None) or unavailable("Chromium")


def launch(playwright, home):
    env = {"PATH": os.environ["PATH"], "HOME": str(home)}
    return playwright.chromium.launch(executable_path=chromium(), args=QUIET, env=env)
