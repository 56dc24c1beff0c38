"""Which desktop apps still have a worktree on their books, and would miss it.

The apps do not document these records; their places and shapes are from public reports. So a
record that cannot be read counts as none. Each is read once in a process, for all worktrees.
"""

from __future__ import annotations

import json
import os
from contextlib import closing
from functools import lru_cache
from typing import NamedTuple

from sweepkit.errors import SweepkitError
from sweepkit.host import disk
from sweepkit.host.agents.places import owner_of
from sweepkit.host.paths import home, identity

_MAC_APP_DATA = "Library/Application Support"
_CLAUDE_FOLDERS = ("Claude", "Claude-3p")  # the second is for a third party's models
_LARGEST_LIST = 16_000_000  # bytes
_MOST_WORKSPACES = 100_000
_BUSY_SECONDS = 0.2


class _Workspaces(NamedTuple):
    """Conductor's workspaces that are not archived."""

    folders: set[object]  # by `_key`
    names: set[str]  # of those whose path is not recorded, as in its older versions


def apps_tracking(path: str, admin_dir: str) -> list[str]:
    """The apps' names, for showing. `admin_dir` is git's administrative folder for the worktree."""
    apps = []
    if admin_dir and os.path.isfile(os.path.join(admin_dir, "codex-thread.json")):
        apps.append("Codex")
    if _is_conductor_workspace(path):
        apps.append("Conductor")
    key = _key(path)
    if any(key in _claude_worktrees(folder) for folder in _claude_data_folders()):
        apps.append("Claude Desktop")
    return apps


def _key(path: str) -> object:
    """This is the same for every spelling of a folder that exists."""
    return identity(path) or os.path.normpath(path)


def _claude_data_folders() -> list[str]:
    """The usual ones count whatever the variables say, since an app may not see a shell's."""
    parents = [os.path.join(home(), _MAC_APP_DATA), os.path.join(home(), ".config")]
    parents.append(os.environ.get("XDG_CONFIG_HOME", ""))
    folders = [os.environ.get("CLAUDE_USER_DATA_DIR", "")]
    for parent in parents:
        folders += [os.path.join(parent, name) for name in _CLAUDE_FOLDERS]
    return list(filter(os.path.isabs, folders))


@lru_cache(maxsize=None)
def _claude_worktrees(data_folder: str) -> set[object]:
    """The file holds {"worktrees": {NAME: {"path": PATH}}}."""
    try:
        content = disk.read_bytes(os.path.join(data_folder, "git-worktrees.json"), _LARGEST_LIST)
        entries = json.loads(content or b"{}")["worktrees"].values()
    except (OSError, SweepkitError, ValueError, RecursionError, LookupError, TypeError, AttributeError):
        return set()
    folders = set()
    for entry in entries:
        path = entry.get("path") if isinstance(entry, dict) else None
        if isinstance(path, str) and os.path.isabs(path):
            folders.add(_key(path))
    return folders


def _is_conductor_workspace(path: str) -> bool:
    parent, name = os.path.split(path)
    is_in_its_place = os.path.basename(parent) == ".conductor" or owner_of(parent) == "conductor"
    database = os.path.join(home(), _MAC_APP_DATA, "com.conductor.app", "conductor.db")
    workspaces = _conductor_workspaces(database)
    if workspaces is None:
        return is_in_its_place  # archiving a workspace removes its folder
    return _key(path) in workspaces.folders or (is_in_its_place and name in workspaces.names)


@lru_cache(maxsize=None)
def _conductor_workspaces(database: str) -> _Workspaces | None:
    """None if the database cannot be read."""
    rows = _workspace_rows(database) if os.path.isfile(database) else None
    if rows is None:
        return None
    workspaces = _Workspaces(set(), set())
    for row in rows:
        if row.get("state") == "archived":
            continue
        path = row.get("workspace_path")
        if isinstance(path, str) and os.path.isabs(path):
            workspaces.folders.add(_key(path))
        else:
            workspaces.names.add(str(row.get("directory_name")))
    return workspaces


def _workspace_rows(database: str) -> list[dict[str, object]] | None:
    from pathlib import Path  # it is slow to load, and seldom needed

    try:
        import sqlite3  # some builds of Python lack it
    except ImportError:
        return None
    # Even a reader would leave a write-ahead log behind where there was none.
    access = "mode=ro" if os.path.exists(f"{database}-wal") else "immutable=1"
    address = f"{Path(database).as_uri()}?{access}"
    try:
        with closing(sqlite3.connect(address, uri=True, timeout=_BUSY_SECONDS)) as connection:
            connection.row_factory = sqlite3.Row
            rows = connection.execute("SELECT * FROM workspaces").fetchmany(_MOST_WORKSPACES)
            return [dict(row) for row in rows]
    except (sqlite3.Error, ValueError):
        return None
