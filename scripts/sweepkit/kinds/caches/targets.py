"""The fixed list of places that may be cleaned. Nothing outside it is ever a candidate."""

from __future__ import annotations

import glob
import os
import re
from typing import Iterator

from sweepkit.core.verdicts import ASK, SAFE, Finding
from sweepkit.host import folders, fs
from sweepkit.host.browser_pins import CYPRESS, PUPPETEER, Build
from sweepkit.host.paths import home, is_within
from sweepkit.kinds.caches import playwright
from sweepkit.kinds.caches.model import INSTALLED, Target, refused

THROWAWAY = "throwaway"
CLONES = "/private/var/folders/*/*/X"
# Bundle id -> the names that its process has had.
APPS = {
    "com.google.Chrome": ("Google Chrome",),
    "com.brave.Browser": ("Brave Browser",),
    "com.microsoft.edgemac": ("Microsoft Edge",),
    "com.openai.codex": ("Codex", "ChatGPT"),
    "com.openai.chat": ("ChatGPT", "ChatGPT Classic"),
    "org.chromium.Chromium": ("Chromium", "chromium", "chromium-browser"),
}
_CHROMIUM = "org.chromium.Chromium"
_CLONE = ".code_sign_clone"
_VERSION = re.compile(r"(?:[\w-]*[-_])?\d+(?:\.\d+)*(?:[ab]\d+|esr)?")
_LIVE_PLAYWRIGHT = r"playwright_\w+dev_profile-|-(?:remote-debugging|juggler|inspector)-pipe| run-driver|cliDaemon\.js"
_THROWAWAYS = {
    "playwright_*dev_profile-*": "playwright",
    "playwright-artifacts-*": "playwright",
    "puppeteer_dev_*_profile-*": "puppeteer",
    "agent-browser-chrome-*": "agent-browser",
}
# Below $C or the home folder: the tool, how deep its versions lie, and what brings one back.
_VERSIONED = (
    ("~/.cache/puppeteer", "puppeteer", 2, "npx puppeteer browsers install"),
    ("~/.cache/rebrowser-puppeteer", "rebrowser", 2, "npx rebrowser-puppeteer browsers install"),
    ("~/.cache/selenium", "selenium", 3, "selenium-manager --browser chrome"),
    ("$C/Cypress", "cypress", 1, "npx cypress install"),
    (
        "$C/ms-playwright-go",
        "playwright-go",
        1,
        "go run github.com/playwright-community/playwright-go/cmd/playwright install",
    ),
    ("~/.agent-browser/browsers", "agent-browser", 1, "agent-browser install"),
)


def find_targets() -> list[Target]:
    found: list[Target] = []
    bases = {"~/.cache": fs.real_path(f"{home()}/.cache"), "~": home(), "$C": folders.cache()}
    bases["$T"] = folders.temporary()
    for base, variable in (("$C", "XDG_CACHE_HOME"), ("$T", "TMPDIR")):
        if is_within(home(), bases[base]) and folders.from_variable(variable) != fs.real_path("/tmp"):
            found += _too_wide(variable, bases.pop(base)) if os.environ.get(variable) else []
    found += _playwright(bases.get("$C", ""))
    for place, tool, depth, reinstall in _VERSIONED:
        base = next((base for base in bases if place.startswith(base + "/")), "")
        found += _versions(bases[base] + place[len(base) :], tool, depth, reinstall) if base else []
    profiles = [*_matching(bases.get("$C", ""), "ms-playwright-mcp")]
    profiles += _matching(bases["~/.cache"], "chrome-devtools-mcp*/chrome-profile*")
    found += (refused(path, "mcp", playwright.HOLDS_LOGINS) for path in profiles)
    for pattern, tool in _THROWAWAYS.items():
        # A live browser keeps nothing open in its folder of artifacts.
        users = (_LIVE_PLAYWRIGHT,) if "artifacts" in pattern else ()
        finding = Finding(SAFE, THROWAWAY, "a throwaway folder, untouched for over two hours")
        found += (Target(path, tool, finding, users=users) for path in _matching(bases.get("$T", ""), pattern))
    maybe_real = Finding(ASK, "browser-cache", "it can be the cache of a browser that you use")
    found += (
        Target(path, "chromium", maybe_real, app=_CHROMIUM) for path in _matching(home(), "Library/Caches/chromium")
    )
    found += map(_clone, sorted(glob.glob(f"{CLONES}/*{_CLONE}")))
    return list({target.path: target for target in found}.values())


def _matching(folder: str, pattern: str) -> list[str]:
    return sorted(glob.glob(os.path.join(glob.escape(folder), pattern))) if folder else []


def _too_wide(variable: str, path: str) -> list[Target]:
    return [refused(path, variable, f"{variable} points at the home folder or above it, so it is not searched")]


def _playwright(cache: str) -> Iterator[Target]:
    chosen = folders.from_variable("PLAYWRIGHT_BROWSERS_PATH")
    if chosen and is_within(home(), chosen):
        yield from _too_wide("PLAYWRIGHT_BROWSERS_PATH", chosen)
    elif chosen:
        yield from (each for each in playwright.targets(chosen) if playwright.made(chosen, each.path))
    if cache:
        yield from playwright.targets(os.path.join(cache, "ms-playwright"))


def _versions(root: str, tool: str, depth: int, reinstall: str) -> Iterator[Target]:
    """Each release of these tools pins a build of its own, so a newer one here says nothing about an older one."""
    finding = Finding(ASK, INSTALLED, "a project may be pinned to this version")
    for path in _matching(root, "/".join("*" * depth)):
        name = os.path.basename(path)
        if fs.is_dir(path) and _VERSION.fullmatch(name):
            yield Target(path, tool, finding, reinstall, build=_build_in(name, tool))


def _build_in(folder_name: str, tool: str) -> Build | None:
    if tool in ("puppeteer", "rebrowser"):
        _platform, _, version = folder_name.partition("-")
        return Build(PUPPETEER, version)
    return Build(CYPRESS, folder_name) if tool == "cypress" else None


def _clone(path: str) -> Target:
    app = os.path.basename(path)[: -len(_CLONE)]
    if app not in APPS or app == _CHROMIUM:
        return refused(path, "code-sign", f"the bundle id {app} is not on the allowlist")._replace(is_apparent=True)
    finding = Finding(SAFE, "app-stopped", f"{APPS[app][0]} is not running")
    return Target(path, "code-sign", finding, app=app, is_apparent=True)
