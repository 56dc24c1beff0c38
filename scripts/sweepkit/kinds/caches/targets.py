"""The fixed list of places that may be cleaned. Nothing outside it is ever a candidate."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from sweepkit.host import environment, folders, fs
from sweepkit.host.browser_pins import CYPRESS, PUPPETEER, Build
from sweepkit.host.paths import home, is_within
from sweepkit.kinds.caches import chromedriver, playwright
from sweepkit.kinds.caches.facts import APPS, CHROMIUM, Content, Target
from sweepkit.kinds.caches.search import Search, SearchForOne

CLONES = "/private/var/folders/*/*/X"
_CLONE_SUFFIX = ".code_sign_clone"
_VERSION = re.compile(r"(?:[\w-]*[-_])?\d+(?:\.\d+)*(?:[ab]\d+|esr)?")

# A live Playwright keeps nothing open in its folder of artifacts, so it is known by its command line.
_ARTIFACTS = "playwright-artifacts-*"
_LIVE_PLAYWRIGHT = r"playwright_\w+dev_profile-|-(?:remote-debugging|juggler|inspector)-pipe| run-driver|cliDaemon\.js"
# A glob in the temporary folder -> the tool that makes such folders.
_THROWAWAYS = {
    "playwright_*dev_profile-*": "playwright",
    _ARTIFACTS: "playwright",
    "puppeteer_dev_*_profile-*": "puppeteer",
    "agent-browser-chrome-*": "agent-browser",
}

# The tools add only letters, digits and hyphens. A copy gets a dot or a space, as in "NAME.bak" or "NAME copy".
_GENERATED_NAME = re.compile(r"[\w-]+", re.ASCII)


class _Downloads(NamedTuple):
    """Where a tool keeps its browsers, one folder for each version."""

    tool: str
    pattern: str
    reinstall: str


_GO_INSTALL = "go run github.com/playwright-community/playwright-go/cmd/playwright install"
_IN_DOT_CACHE = (
    _Downloads("puppeteer", "puppeteer/*/*", "npx puppeteer browsers install"),
    _Downloads("rebrowser", "rebrowser-puppeteer/*/*", "npx rebrowser-puppeteer browsers install"),
    _Downloads("selenium", "selenium/*/*/*", "selenium-manager --browser chrome"),
)
_IN_SYSTEM_CACHE = (
    _Downloads("cypress", "Cypress/*", "npx cypress install"),
    _Downloads("playwright-go", "ms-playwright-go/*", _GO_INSTALL),
)
_AGENT_BROWSER = _Downloads("agent-browser", "browsers/*", "agent-browser install")


def find_targets() -> list[Target]:
    return list(_targets(Search()).values())


def find_target(path: str) -> Target | None:
    return _targets(SearchForOne(path)).get(path)


def _targets(search: Search) -> dict[str, Target]:
    found = [
        *_in_chosen_playwright_folder(search),
        *_in_system_cache(search),
        *_in_home(search),
        *_in_temporary_folder(search),
        *_clones(search),
    ]
    return {target.path: target for target in found}


def _in_chosen_playwright_folder(search: Search) -> list[Target]:
    variable = "PLAYWRIGHT_BROWSERS_PATH"
    root = folders.from_variable(variable)
    if not root:
        return []
    if is_within(home(), root):
        return _refused_variable(variable, root)
    found = playwright.targets(root, search)
    return [target for target in found if playwright.is_its_own(root, target.path)]


def _in_system_cache(search: Search) -> list[Target]:
    cache = folders.cache()
    if _is_too_wide("XDG_CACHE_HOME", cache):
        return _refused_variable("XDG_CACHE_HOME", cache)
    found = playwright.targets(os.path.join(cache, "ms-playwright"), search)
    for downloads in _IN_SYSTEM_CACHE:
        found += _versions(cache, downloads, search)
    for path in search.matching(cache, "ms-playwright-mcp"):
        found.append(Target(path, "mcp", Content.LOGINS))
    return found


def _in_home(search: Search) -> list[Target]:
    dot_cache = fs.real_path(f"{home()}/.cache")
    found = _versions(os.path.join(home(), ".agent-browser"), _AGENT_BROWSER, search)
    for downloads in _IN_DOT_CACHE:
        found += _versions(dot_cache, downloads, search)
    for path in search.matching(dot_cache, "chrome-devtools-mcp*/chrome-profile*"):
        found.append(Target(path, "mcp", Content.LOGINS))
    for path in search.matching(home(), "Library/Caches/chromium"):
        found.append(Target(path, "chromium", Content.BROWSER_CACHE, app=CHROMIUM))
    return found


def _in_temporary_folder(search: Search) -> list[Target]:
    temporary = folders.temporary()
    if _is_too_wide("TMPDIR", temporary):
        return _refused_variable("TMPDIR", temporary)
    found = chromedriver.targets(temporary, search)
    for pattern, tool in _THROWAWAYS.items():
        users = [_LIVE_PLAYWRIGHT] if pattern == _ARTIFACTS else []
        for path in search.matching(temporary, pattern):
            is_renamed = not _GENERATED_NAME.fullmatch(os.path.basename(path))
            found.append(Target(path, tool, Content.THROWAWAY, user_patterns=users, may_be_renamed=is_renamed))
    return found


def _clones(search: Search) -> list[Target]:
    found = []
    for path in search.matching("/", f"{CLONES.lstrip('/')}/*{_CLONE_SUFFIX}"):
        app = os.path.basename(path)[: -len(_CLONE_SUFFIX)]
        if app in APPS and app != CHROMIUM:
            found.append(Target(path, "code-sign", Content.CLONE, app=app))
        else:
            found.append(Target(path, "code-sign", Content.FOREIGN_CLONE, app=app))
    return found


def _is_too_wide(variable: str, folder: str) -> bool:
    """A home folder inside /tmp does not make /tmp any less temporary."""
    return is_within(home(), folder) and folders.from_variable(variable) != fs.real_path("/tmp")


def _refused_variable(variable: str, folder: str) -> list[Target]:
    if not environment.variable(variable):
        return []
    return [Target(folder, variable, Content.HOME)]


def _versions(base: str, downloads: _Downloads, search: Search) -> list[Target]:
    found = []
    for path in search.matching(base, downloads.pattern):
        name = os.path.basename(path)
        if fs.is_dir(path) and _VERSION.fullmatch(name):
            build = _build_in(name, downloads.tool)
            found.append(Target(path, downloads.tool, Content.DOWNLOAD, downloads.reinstall, build=build))
    return found


def _build_in(folder_name: str, tool: str) -> Build | None:
    if tool in ("puppeteer", "rebrowser"):
        _platform, _, version = folder_name.partition("-")
        return Build(PUPPETEER, version)
    if tool == "cypress":
        return Build(CYPRESS, folder_name)
    return None
