"""Playwright's browsers. Each installed package leaves a file in `.links`, and names its browsers in browsers.json."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from typing import Iterator

from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, Finding
from sweepkit.errors import explain
from sweepkit.host import disk, fs
from sweepkit.host.browser_pins import PLAYWRIGHT, UNREADABLE, Build, playwright_builds
from sweepkit.host.paths import short_path
from sweepkit.kinds.caches.model import INSTALLED, UNNEEDED, Target, refused
from sweepkit.text import some_of

TOOL = "playwright"
HOLDS_LOGINS = "it holds browser profiles, with their logins"
_BROWSER = re.compile(
    r"((?:chromium|firefox|webkit|ffmpeg|winldd|android|bidi)(?:_(?:headless_shell|tip_of_tree|beta|asan|wsl))*"
    r"(?:_[\w.]+_special)?)-\d+"
)


def targets(root: str) -> Iterator[Target]:
    names = disk.names_in(root)
    needed: dict[str, list[str]] = {}
    missing: list[str] = []
    doubt = None
    try:
        needed, missing = _read_links(root)
    except UNREADABLE as error:
        doubt = Finding(BLOCKED, "unreadable", f"it is not known which browsers are needed ({explain(error)})")
    if "__dirlock" in names:
        doubt = Finding(BLOCKED, "in-use", "Playwright is installing, or left __dirlock behind")
    for name in names:
        path, packages = os.path.join(root, name), needed.get(name, [])
        if name == "daemon" or name.startswith("mcp-"):
            yield refused(path, TOOL, HOLDS_LOGINS)
        elif browser := _BROWSER.fullmatch(name):
            finding = doubt or _finding(packages, missing)
            wanted = re.sub(r"_(?:mac|ubuntu|debian|win)[\w.]*_special$", "", browser[1]).replace("_", "-")
            users = tuple(re.escape(package + "/") for package in packages)
            yield Target(path, TOOL, finding, f"npx playwright install {wanted}", users, build=Build(PLAYWRIGHT, name))


def _finding(packages: list[str], missing: list[str]) -> Finding:
    if packages:
        return Finding(ASK, INSTALLED, f"{some_of(packages, 2)} needs it")
    if missing:
        places = some_of([short_path(package) for package in missing], 2)
        return Finding(ASK, INSTALLED, f"a Playwright that was moved or deleted may need it (it was at {places})")
    return Finding(SAFE, UNNEEDED, "no installed Playwright needs it")


def made(root: str, path: str) -> bool:
    """For a folder that the user chose, which may hold other things with such names."""
    is_installed = fs.exists(os.path.join(path, "INSTALLATION_COMPLETE"))
    return is_installed or fs.is_dir(os.path.join(root, ".links"))


def _read_links(root: str) -> tuple[dict[str, list[str]], list[str]]:
    """Folder name -> the packages that need it; and the packages that are no longer where their link says."""
    needed = defaultdict(list)
    missing = []
    for link in disk.names_in(os.path.join(root, ".links")):
        if link.startswith("."):
            continue
        path = os.path.join(root, ".links", link)
        package = os.fsdecode(disk.read_bytes(path, 10_000) or b"").strip()
        builds = playwright_builds(package) if package else None
        if builds is None:
            missing.append(package or path)
        for build in builds or []:
            needed[build].append(package)
    return needed, missing
