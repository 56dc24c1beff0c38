"""Claude Code's settings files. They are the user's, so all that is not Sweepkit's stays as it is."""

from __future__ import annotations

import json
import os
from typing import Any, Dict

from sweepkit.errors import EXPECTED, SweepkitError
from sweepkit.host import disk, fs, writing
from sweepkit.host.agents.places import folders_of

Settings = Dict[str, Any]


def config_folder() -> str:
    return folders_of("claude-code")[0]


def user_file() -> str:
    return os.path.join(config_folder(), "settings.json")


def read(path: str) -> Settings:
    content = disk.read_bytes(path) or b""
    try:
        settings: Settings = json.loads(content.strip() or b"{}")
        _check_shape(settings)
    except (ValueError, RecursionError) as error:
        raise SweepkitError(f"{path} is damaged ({error}), so nothing was changed; mend it first") from None
    return settings


def write(path: str, settings: Settings) -> None:
    """A symlink stays, and the file that it leads to is changed."""
    target = fs.real_path(path)
    if fs.exists(target) and not fs.is_writable(target):
        raise SweepkitError(f"{target} is read-only, so nothing was changed; make it writable first")
    text = json.dumps(settings, indent=2, ensure_ascii=False) + "\n"
    writing.rewrite(target, text.encode(errors="backslashreplace"))


def starts_worktrees_at_head(project: str) -> bool:
    """Whether `worktree.baseRef` says so. The files are in Claude Code's order of precedence."""
    own = os.path.join(project, ".claude")
    for path in (os.path.join(own, "settings.local.json"), os.path.join(own, "settings.json"), user_file()):
        try:
            return bool(read(path)["worktree"]["baseRef"] == "head")
        except (*EXPECTED, LookupError, TypeError):
            continue
    return False


def _check_shape(settings: object) -> None:
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise ValueError('it, or its "hooks", is not an object')
    for event, groups in settings.get("hooks", {}).items():
        if not _is_list_of_objects(groups) or not all(_is_list_of_objects(group.get("hooks", [])) for group in groups):
            raise ValueError(f"{event} is not a list of hooks")


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(element, dict) for element in value)
