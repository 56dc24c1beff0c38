"""Playwright's browsers.

Each installed package leaves a file in `.links`, and names its browsers in browsers.json.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict

from sweepkit.errors import explain
from sweepkit.host import disk, fs
from sweepkit.host.browser_pins import PLAYWRIGHT, UNREADABLE, Build, playwright_builds
from sweepkit.host.paths import short_path
from sweepkit.kinds.caches.facts import Content, Need, Target
from sweepkit.kinds.caches.search import Search

_BUILD = re.compile(
    r"((?:chromium|firefox|webkit|ffmpeg|winldd|android|bidi)"
    r"(?:_(?:headless_shell|tip_of_tree|beta|asan|wsl))*(?:_[\w.]+_special)?)-\d+"
)
_PLATFORM_SUFFIX = re.compile(r"_(?:mac|ubuntu|debian|win)[\w.]*_special$")


class _Records:
    """What one folder of browsers records about who needs them."""

    def __init__(self, root: str) -> None:
        self._packages_by_build: dict[str, list[str]] = defaultdict(list)
        self._missing: list[str] = []
        self._unreadable: str | None = None
        self._is_installing = not disk.is_absent(os.path.join(root, "__dirlock"))
        try:
            for name in disk.names_in(os.path.join(root, ".links")):
                if not name.startswith("."):
                    self._read_link(os.path.join(root, ".links", name))
        except UNREADABLE as error:
            self._packages_by_build.clear()
            self._unreadable = explain(error)

    def need_for(self, build: str) -> Need:
        packages = self._packages_by_build.get(build, [])
        return Need(tuple(packages), tuple(self._missing), self._is_installing, self._unreadable)

    def _read_link(self, link: str) -> None:
        package = os.fsdecode(disk.read_bytes(link, 10_000) or b"").strip()
        builds = playwright_builds(package) if package else None
        if builds is None:
            self._missing.append(short_path(package or link))
            return
        for build in builds:
            self._packages_by_build[build].append(package)


def targets(root: str, search: Search) -> list[Target]:
    paths = search.children(root)
    if not paths:
        return []
    records = _Records(root)
    found = []
    for path in paths:
        name = os.path.basename(path)
        match = _BUILD.fullmatch(name)
        if name == "daemon" or name.startswith("mcp-"):
            found.append(Target(path, PLAYWRIGHT, Content.LOGINS))
        elif match:
            found.append(_build_target(path, match[1], records.need_for(name)))
    return found


def is_its_own(root: str, path: str) -> bool:
    """A folder that the user chose may hold other things with such names."""
    is_installed = fs.exists(os.path.join(path, "INSTALLATION_COMPLETE"))
    return is_installed or fs.is_dir(os.path.join(root, ".links"))


def _build_target(path: str, browser: str, need: Need) -> Target:
    install_name = _PLATFORM_SUFFIX.sub("", browser).replace("_", "-")
    return Target(
        path,
        PLAYWRIGHT,
        Content.PLAYWRIGHT_BUILD,
        reinstall=f"npx playwright install {install_name}",
        user_patterns=[re.escape(package + "/") for package in need.packages],
        build=Build(PLAYWRIGHT, os.path.basename(path)),
        need=need,
    )
