"""Looking a session up in its harness's store. The layouts are from documentation and public reports."""

from __future__ import annotations

import glob
import json
import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from sweepkit.host.paths import home

_FIRST_BYTES = 1 << 16
_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')


class _Store(NamedTuple):
    variable: str
    default: str
    patterns: tuple[str, ...]
    resume: str


_STORES = {
    "claude-code": _Store("CLAUDE_CONFIG_DIR", ".claude", ("projects/*/{}.jsonl",), "claude --resume {}"),
    "codex": _Store(
        "CODEX_HOME",
        ".codex",
        ("sessions/*/*/*/rollout-*-{}.jsonl*", "archived_sessions/rollout-*-{}.jsonl*"),
        "codex resume {}",
    ),
    "copilot": _Store("COPILOT_HOME", ".copilot", ("session-state/{}",), "copilot --resume={}"),
}


class Session(NamedTuple):
    is_stored: bool | None = None  # None if there is no store to read
    project: str = ""
    resume: str = ""


def store_of(kind: str) -> str:
    store = _STORES.get(kind)
    return os.path.abspath(os.environ.get(store.variable) or os.path.join(home(), store.default)) if store else ""


@lru_cache(maxsize=None)
def find_session(kind: str, session_id: str, folder: str) -> Session:
    store = _STORES.get(kind)
    if not store or not re.fullmatch(r"\w[\w.-]*", session_id, re.ASCII):
        return Session()
    folder, resume = folder or store_of(kind), store.resume.format(session_id)
    for pattern in store.patterns:
        for path in glob.iglob(os.path.join(glob.escape(folder), pattern.format(session_id))):
            return Session(True, _project(path), resume)
    is_readable = os.access(os.path.join(folder, store.patterns[0].partition("/")[0]), os.R_OK | os.X_OK)
    return Session(False) if is_readable else Session(None, "", resume)


def _project(transcript: str) -> str:
    """The name of the store's folder cannot be decoded, but the transcript says where it began."""
    with suppress(OSError, ValueError), open(transcript, "rb") as file:
        match = _CWD.search(file.read(_FIRST_BYTES))
        return str(json.loads(match[1])) if match else ""
    return ""
