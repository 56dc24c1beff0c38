"""Playwright's browsers. Each installed package leaves a file in `.links`, and names its browsers in browsers.json."""

from __future__ import annotations

import json
import os
import re
from collections import defaultdict
from typing import Iterator

from sweepkit.caches.model import INSTALLED, Target, refused
from sweepkit.core.plan import ASK, BLOCKED, SAFE, Finding
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk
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
    doubt = None
    try:
        needed = _needed(root)
    except (*EXPECTED, ValueError, LookupError, TypeError, AttributeError) as error:
        doubt = Finding(BLOCKED, "unreadable", f"it is not known which browsers are needed ({explain(error)})")
    if "__dirlock" in names:
        doubt = Finding(BLOCKED, "in-use", "Playwright is installing, or left __dirlock behind")
    for name in names:
        path, packages = os.path.join(root, name), needed.get(name, [])
        if name == "daemon" or name.startswith("mcp-"):
            yield refused(path, TOOL, HOLDS_LOGINS)
        elif browser := _BROWSER.fullmatch(name):
            finding = Finding(SAFE, "unneeded", "no installed Playwright needs it")
            if packages:
                finding = Finding(ASK, INSTALLED, f"{some_of(packages, 2)} needs it")
            wanted = re.sub(r"_(?:mac|ubuntu|debian|win)[\w.]*_special$", "", browser[1]).replace("_", "-")
            users = tuple(re.escape(package + "/") for package in packages)
            yield Target(path, TOOL, doubt or finding, f"npx playwright install {wanted}", users)


def made(root: str, path: str) -> bool:
    """For a folder that the user chose, which may hold other things with such names."""
    is_installed = os.path.exists(os.path.join(path, "INSTALLATION_COMPLETE"))
    return is_installed or os.path.isdir(os.path.join(root, ".links"))


def _needed(root: str) -> dict[str, list[str]]:
    """Folder name -> packages. The override of any platform counts, so that this one's need not be worked out."""
    needed = defaultdict(list)
    for link in disk.names_in(os.path.join(root, ".links")):
        package = os.fsdecode(disk.read_bytes(os.path.join(root, ".links", link), 10_000) or b"").strip()
        listing = None if link.startswith(".") else disk.read_bytes(os.path.join(package, "browsers.json"), 1_000_000)
        for browser in json.loads(listing)["browsers"] if listing is not None else []:
            prefixes = {browser["name"]: browser["revision"]}
            for platform, revision in browser.get("revisionOverrides", {}).items():
                prefixes[f"{browser['name']}_{platform}_special"] = revision
            for prefix, revision in prefixes.items():
                needed[f"{prefix.replace('-', '_')}-{revision}"].append(package)
    return needed
