"""Whether a folder may be deleted. Everything here is a pure function of the facts."""

from __future__ import annotations

from sweepkit.core.occupancy import names_of
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, Finding, Judged, judged
from sweepkit.kinds.caches.data import INSTALLED, REFUSED, CacheData
from sweepkit.kinds.caches.facts import APPS, CacheFacts, Content, Folder, Need, Target
from sweepkit.text import some_of

_RECENT_SECONDS = 2 * 3600


def judge(facts: CacheFacts) -> Judged[CacheData]:
    target = facts.target
    finding = _refusal(facts) or _obstacle(facts) or _worth(facts)
    if finding.code == INSTALLED and facts.include_installed:
        finding = Finding(SAFE, INSTALLED, f"{finding.text}, but --include installed was given")
    is_clone = target.content in (Content.CLONE, Content.FOREIGN_CLONE)
    data = CacheData(target.path, target.tool, target.reinstall, is_clone, facts.pinned_by)
    return judged([target.path], [finding], data)


def _refusal(facts: CacheFacts) -> Finding | None:
    why = _wrong_content(facts.target)
    if why is None and facts.folder is not None:
        why = _wrong_folder(facts.folder, is_download=bool(facts.target.reinstall))
    if why is None:
        return None
    return Finding(BLOCKED, REFUSED, why)


def _wrong_content(target: Target) -> str | None:
    if target.content is Content.LOGINS:
        return "it holds browser profiles, with their logins"
    if target.content is Content.HOME:
        return f"{target.tool} points at the home folder or above it, so it is not searched"
    if target.content is Content.FOREIGN_CLONE:
        return f"the bundle id {target.app} is not on the allowlist"
    return None


def _wrong_folder(folder: Folder, is_download: bool) -> str | None:
    if folder.is_linked:
        return "it is a symlink, or is reached through one"
    if not folder.is_folder:
        return "it is not a folder"
    if folder.holds_home:
        return "it holds the home folder"
    if folder.overlaps_real_profile:
        return "it is a real profile or application"
    if folder.is_other_users:
        return "it belongs to another user"
    if folder.is_checkout:
        return "it is a git checkout"
    if folder.holds_checkout:
        return "it holds a git checkout"
    if folder.holds_profile and is_download:
        return "it holds a browser profile"
    return None


def _obstacle(facts: CacheFacts) -> Finding | None:
    """What keeps it for now."""
    need = facts.target.need
    if facts.uses:
        return facts.uses[0]
    if facts.needed_by:
        text = f"in use by {names_of(facts.needed_by)}, which runs a tool that needs it"
        return Finding(BLOCKED, "in-use", text)
    if facts.running_app:
        return Finding(BLOCKED, "in-use", f"its application is running: {names_of(facts.running_app)}")
    if facts.unreadable is not None or facts.folder is None:
        return Finding(BLOCKED, "unreadable", f"it cannot be checked ({facts.unreadable})")
    if facts.target.content is Content.THROWAWAY and facts.idle_seconds < _RECENT_SECONDS:
        return Finding(BLOCKED, "recent", "it changed in the last two hours")
    if need.is_installing:
        return Finding(BLOCKED, "in-use", "Playwright is installing, or left __dirlock behind")
    if need.unreadable is not None:
        text = f"it is not known which browsers are needed ({need.unreadable})"
        return Finding(BLOCKED, "unreadable", text)
    return None


def _worth(facts: CacheFacts) -> Finding:
    """Whether anyone may still want a folder that nobody is using."""
    target = facts.target
    if facts.pinned_by:
        # The code is that of any download, so an approval holds for a judge that knows of no project.
        return Finding(ASK, INSTALLED, f"it is pinned by {some_of(facts.pinned_by_names)}")
    if target.content is Content.PLAYWRIGHT_BUILD:
        return _worth_to_playwright(target.need)
    if target.may_be_renamed:
        return Finding(ASK, "renamed", f"{target.tool} makes no such name, so this may be a copy that someone kept")
    if target.content is Content.THROWAWAY:
        return Finding(SAFE, "throwaway", "a throwaway folder, untouched for over two hours")
    if target.content is Content.CLONE:
        return Finding(SAFE, "app-stopped", f"{APPS[target.app][0]} is not running")
    if target.content is Content.BROWSER_CACHE:
        return Finding(ASK, "browser-cache", "it can be the cache of a browser that you use")
    # Each release of a tool pins a build of its own, so a newer one says nothing about an older one.
    return Finding(ASK, INSTALLED, "a project may be pinned to this version")


def _worth_to_playwright(need: Need) -> Finding:
    if need.packages:
        return Finding(ASK, INSTALLED, f"{some_of(need.packages, 2)} needs it")
    if need.missing:
        places = some_of(need.missing, 2)
        text = f"a Playwright that was moved or deleted may need it (it was at {places})"
        return Finding(ASK, INSTALLED, text)
    return Finding(SAFE, "unneeded", "no installed Playwright needs it")
