"""Gathering the facts about one target. The scan and the check before each deletion both do this."""

from __future__ import annotations

import os
import re
import time
from typing import Sequence

from sweepkit.core.occupancy import any_use
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk, environment, fs
from sweepkit.host.paths import home, is_within, short_path
from sweepkit.host.processes.model import Process
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.caches.data import INSTALLED, Options
from sweepkit.kinds.caches.facts import APPS, NEVER_DELETED, CacheFacts, Content, Folder, Target

_PROFILE_MARKERS = {"Local State", "Default", "logins.json"}
_REAL_PROFILES = (
    "Library/Application Support/Google/Chrome",
    "Library/Application Support/BraveSoftware",
    "Library/Application Support/Microsoft Edge",
    "Library/Application Support/Chromium",
    ".config/google-chrome",
    ".config/BraveSoftware",
    ".config/microsoft-edge",
    ".config/chromium",
    "Applications",
    ".mozilla",
)


def observe(target: Target, table: ProcessTable, options: Options, pinned_by: Sequence[str]) -> CacheFacts:
    names = [short_path(project) for project in pinned_by]
    facts = CacheFacts(target, pinned_by, names, include_installed=INSTALLED in options.include)
    if target.content in NEVER_DELETED:
        return facts
    try:
        facts = facts._replace(folder=_look_at(target))
        facts = facts._replace(uses=any_use(table, target.path))
        facts = facts._replace(needed_by=_running_any_of(target.user_patterns, table))
        if target.app:
            facts = facts._replace(running_app=_running_app(target.app, table))
        if target.content is Content.THROWAWAY and disk.is_folder(target.path):
            facts = facts._replace(idle_seconds=time.time() - _last_change(target.path))
    except EXPECTED as error:
        return facts._replace(unreadable=explain(error))
    return facts


def _look_at(target: Target) -> Folder:
    path = target.path
    return Folder(
        holds_profile=not _PROFILE_MARKERS.isdisjoint(disk.names_in(path)),
        is_linked=fs.real_path(path) != path,
        is_folder=fs.is_dir(path),
        holds_home=is_within(home(), path),
        overlaps_real_profile=_overlaps_real_profile(path),
        is_other_users=fs.status(path).st_uid != environment.user_id(),
        is_checkout=fs.is_present(f"{path}/.git"),
        holds_checkout=target.content is Content.THROWAWAY and _holds_checkout(path),
    )


def _holds_checkout(path: str) -> bool:
    return disk.is_folder(path) and any(entry.name == ".git" for _, entry in disk.walk(path))


def _overlaps_real_profile(path: str) -> bool:
    home_folder = home()
    guarded = ["/Applications"]
    for name in _REAL_PROFILES:
        guarded.append(fs.real_path(os.path.join(home_folder, name)))
    return any(is_within(path, folder) or is_within(folder, path) for folder in guarded)


def _running_any_of(patterns: Sequence[str], table: ProcessTable) -> list[Process]:
    """Our own callers do not count: they may name a tool only to pass its path to us."""
    if not patterns:
        return []
    any_pattern = re.compile("|".join(patterns))
    found = []
    for process in table.others:
        if process.pid not in table.callers and any_pattern.search(" ".join(process.args)):
            found.append(process)
    return found


def _running_app(app: str, table: ProcessTable) -> list[Process]:
    found = []
    for process in table.others:
        program = table.system.files(process.pid).program or "".join(process.args[:1])
        has_its_name = process.name in APPS[app] or os.path.basename(program) in APPS[app]
        if has_its_name or _bundle_id(program) == app:
            found.append(process)
    return found


def _bundle_id(program: str) -> str | None:
    bundle, is_bundled, _ = program.partition(".app/Contents/")
    if not is_bundled:
        return None
    import plistlib  # it is slow to load, and seldom needed
    from xml.parsers.expat import ExpatError

    try:
        info = plistlib.loads(disk.read_bytes(f"{bundle}.app/Contents/Info.plist") or b"")
        return str(info["CFBundleIdentifier"])
    except (*EXPECTED, ValueError, LookupError, TypeError, ExpatError):
        return None


def _last_change(folder: str) -> float:
    latest = fs.status(folder).st_mtime
    for _, entry in disk.walk(folder, skip=_is_deep):
        latest = max(latest, entry.stat(follow_symlinks=False).st_mtime)
    return latest


def _is_deep(relative_path: str) -> bool:
    return relative_path.count("/") > 1
