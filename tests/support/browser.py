"""The machine's own Chromium."""

import json
import os
import shutil
import urllib.request

from support.leaks import wait_until
from support.tools import unavailable

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def chromium():
    for name in _NAMES:
        path = shutil.which(name)
        if path:
            return path
    return unavailable("Chromium")


def launch(playwright, home):
    env = {"PATH": os.environ["PATH"], "HOME": str(home)}
    return playwright.chromium.launch(executable_path=chromium(), args=QUIET, env=env)


def in_port_mode(start, profile):
    flags = ["--headless", "--no-sandbox", "--no-first-run", "--remote-debugging-port=0", *QUIET]
    host = start(chromium(), *flags, f"--user-data-dir={profile}", "about:blank", stdout=-3, stderr=-3)
    port_file = profile / "DevToolsActivePort"
    wait_until(lambda: port_file.exists() and port_file.read_text())
    host.port = int(port_file.read_text().split()[0])
    return host


def responds(port):
    with urllib.request.urlopen(f"http://127.0.0.1:{port}/json/version") as response:
        return "Browser" in json.load(response)
