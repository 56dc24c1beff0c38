"""Turning a hook on and off, in the user's settings of Claude Code. Those count however Sweepkit was installed."""

from __future__ import annotations

import os
import re
import shlex
import sys
from contextlib import contextmanager
from typing import Any, Iterator, Mapping, Sequence

from sweepkit.core.state import state_dir
from sweepkit.errors import SweepkitError
from sweepkit.hooks import settings as settings_file
from sweepkit.hooks.settings import Settings
from sweepkit.host import deleting, disk, file_lock, fs, hook_launcher, writing

NOTICE, POOL = "notice", "pool"
# For each hook, its events with the module that answers each.
EVENTS = {
    NOTICE: {"SessionStart": "notice"},
    POOL: {"WorktreeCreate": "create", "WorktreeRemove": "remove", "UserPromptSubmit": "prompt"},
}
_LAUNCHER = "sweepkit-hook.py"
_NOTICE_SECONDS = 2
_PATIENCE_SECONDS = 10.0


def is_on(settings: Settings, name: str) -> bool:
    return any(_has_ours(settings, event, module) for event, module in EVENTS[name].items())


def turn_on(names: Sequence[str]) -> None:
    with _editing() as settings:
        _remove(settings, names)
        if POOL in names and (_handlers(settings, "WorktreeCreate") or _handlers(settings, "WorktreeRemove")):
            problem = f"{settings_file.user_file()} has a hook of its own for worktrees, and both would run"
            raise SweepkitError(f"{problem}, so nothing was changed; remove that one first")
        for name in names:
            for event, module in EVENTS[name].items():
                settings.setdefault("hooks", {}).setdefault(event, []).append(_group(module))
        fs.make_folders(settings_file.config_folder())
        writing.write_atomically(_launcher(), disk.read_bytes(hook_launcher.__file__) or b"")


def turn_off(names: Sequence[str]) -> None:
    before = settings_file.read(settings_file.user_file())
    if any(is_on(before, name) for name in names):
        with _editing() as settings:
            _remove(settings, names)


@contextmanager
def _editing() -> Iterator[Settings]:
    fs.make_folders(state_dir(), mode=0o700)
    lock = file_lock.acquire(os.path.join(state_dir(), "hooks.lock"), _PATIENCE_SECONDS)
    if lock is None:
        raise SweepkitError("another command is changing the hooks; try again")
    try:
        settings = settings_file.read(settings_file.user_file())
        yield settings
        settings_file.write(settings_file.user_file(), settings)
        if not any(is_on(settings, name) for name in EVENTS):
            deleting.remove(_launcher())
    finally:
        file_lock.release(lock)


def _launcher() -> str:
    return os.path.join(settings_file.config_folder(), _LAUNCHER)


def _group(module: str) -> dict[str, Any]:
    """This Python comes first, since a project may make `python3` mean one that is slow, old or missing."""
    package_folder = fs.real_path(os.path.join(os.path.dirname(__file__), "../.."))
    python = f'py={shlex.quote(sys.executable)}; [ -x "$py" ] || py=python3; "$py" -I -S'
    command = f"{python} {shlex.join([_launcher(), module, package_folder])}"
    handler = {"type": "command", "command": command}
    harmless = {**handler, "command": f"{command} 2>/dev/null || true"}  # a failure would hold the session up
    if module == "notice":
        return {"matcher": "startup|resume", "hooks": [{**harmless, "timeout": _NOTICE_SECONDS}]}
    return {"hooks": [harmless if module == "prompt" else handler]}


def _handlers(settings: Settings, event: str) -> list[Mapping[str, Any]]:
    return [handler for group in settings.get("hooks", {}).get(event, []) for handler in group.get("hooks", [])]


def _has_ours(settings: Settings, event: str, module: str) -> bool:
    return any(_is_ours(handler, module) for handler in _handlers(settings, event))


def _is_ours(handler: Mapping[str, Any], module: str) -> bool:
    return bool(re.search(rf"/{re.escape(_LAUNCHER)}'? {module} ", str(handler.get("command"))))


def _remove(settings: Settings, names: Sequence[str]) -> None:
    """A group, an event or the whole of "hooks" goes too, if nothing else was in it."""
    for name in names:
        for event, module in EVENTS[name].items():
            if _has_ours(settings, event, module):
                _remove_from_event(settings, event, module)


def _remove_from_event(settings: Settings, event: str, module: str) -> None:
    groups = []
    for group in settings["hooks"][event]:
        handlers = group.get("hooks", [])
        theirs = [handler for handler in handlers if not _is_ours(handler, module)]
        if theirs == handlers:
            groups.append(group)
        elif theirs:
            groups.append({**group, "hooks": theirs})
    settings["hooks"][event] = groups
    if not groups:
        del settings["hooks"][event]
    if not settings["hooks"]:
        del settings["hooks"]
