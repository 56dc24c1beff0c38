"""Whether a target may be deleted now. The scan and the check before each deletion both call this."""

from __future__ import annotations

import os
import plistlib
import re
import time
from contextlib import suppress
from typing import Iterator, Sequence
from xml.parsers.expat import ExpatError

from sweepkit.core.item import Item
from sweepkit.core.occupancy import any_use, names_of
from sweepkit.core.verdicts import BLOCKED, SAFE, Finding, judged
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk, environment, fs
from sweepkit.host.paths import home, is_within
from sweepkit.host.processes.model import Process
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.caches.model import INSTALLED, KIND, REFUSED, Target
from sweepkit.kinds.caches.targets import APPS, THROWAWAY

_FRESH_SECONDS = 2 * 3600
_REAL_PROFILES = (
    *(
        f"Library/Application Support/{name}"
        for name in ("Google/Chrome", "BraveSoftware", "Microsoft Edge", "Chromium")
    ),
    *(f".config/{name}" for name in ("google-chrome", "BraveSoftware", "microsoft-edge", "chromium")),
    *("Applications", ".mozilla"),
)


class Judge:
    def __init__(self, table: ProcessTable, include_installed: bool) -> None:
        self._table, self._include_installed = table, include_installed

    def item(self, target: Target) -> Item:
        try:
            findings = [_refusal(target) or next(self._uses(target), target.finding)]
        except EXPECTED as error:
            findings = [Finding(BLOCKED, "unreadable", f"it cannot be checked ({explain(error)})")]
        if findings[0].code == INSTALLED and self._include_installed:
            findings = [Finding(SAFE, INSTALLED, f"{findings[0].text}, but --include installed was given")]
        fields = {
            "path": target.path,
            "tool": target.tool,
            "reinstall": target.reinstall,
            "apparent": target.is_apparent,
        }
        return judged(KIND, [target.path], findings, fields)

    def _uses(self, target: Target) -> Iterator[Finding]:
        yield from any_use(self._table, target.path)
        if needing := self._matching(target.users):
            yield Finding(BLOCKED, "in-use", f"in use by {names_of(needing)}, which runs a tool that needs it")
        if target.app and (running := [each for each in self._table.others if self._is_app(each, target.app)]):
            yield Finding(BLOCKED, "in-use", f"its application is running: {names_of(running)}")
        if target.finding.code == THROWAWAY and time.time() - _last_change(target.path) < _FRESH_SECONDS:
            yield Finding(BLOCKED, "recent", "it changed in the last two hours")

    def _matching(self, patterns: Sequence[str]) -> list[Process]:
        """Our own callers may name a tool only because they pass its path to us."""
        found = []
        for process in self._table.others:
            line = " ".join(process.args)
            if process.pid not in self._table.callers and any(re.search(pattern, line) for pattern in patterns):
                found.append(process)
        return found

    def _is_app(self, process: Process, app: str) -> bool:
        program = self._table.system.files(process.pid).program or "".join(process.args[:1])
        bundle, is_bundled, _ = program.partition(".app/Contents/")
        names = (process.name, os.path.basename(program))
        return any(name in APPS[app] for name in names) or (bool(is_bundled) and _bundle_id(f"{bundle}.app") == app)


def _bundle_id(bundle: str) -> str:
    with suppress(*EXPECTED, ValueError, LookupError, TypeError, ExpatError):
        return str(plistlib.loads(disk.read_bytes(f"{bundle}/Contents/Info.plist") or b"")["CFBundleIdentifier"])
    return ""


def _refusal(target: Target) -> Finding | None:
    path = target.path
    if target.finding.code == REFUSED:
        return target.finding
    guarded = ["/Applications", *(fs.real_path(os.path.join(home(), name)) for name in _REAL_PROFILES)]
    holds_profile = not {"Local State", "Default", "logins.json"}.isdisjoint(disk.names_in(path))
    checks = (
        (fs.real_path(path) != path, "it is a symlink, or is reached through one"),
        (not fs.is_dir(path), "it is not a folder"),
        (is_within(home(), path), "it holds the home folder"),
        (
            any(is_within(path, each) or is_within(each, path) for each in guarded),
            "it is a real profile or application",
        ),
        (fs.status(path).st_uid != environment.user_id(), "it belongs to another user"),
        (fs.is_present(f"{path}/.git"), "it is a git checkout"),
        (holds_profile and target.reinstall, "it holds a browser profile"),
    )
    return next((Finding(BLOCKED, REFUSED, text) for applies, text in checks if applies), None)


def _last_change(folder: str) -> float:
    entries = (entry for _, entry in disk.walk(folder, skip=lambda relative: relative.count("/") > 1))
    return max([fs.status(folder).st_mtime, *(entry.stat(follow_symlinks=False).st_mtime for entry in entries)])
