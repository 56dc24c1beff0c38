"""Looking a session up in its harness's store."""

from __future__ import annotations

import glob
import json
import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from sweepkit.host.agents.places import LAYOUTS, folders_of

_FIRST_BYTES = 1 << 16
_SESSION_ID = re.compile(r"\w[\w.-]*", re.ASCII)
_CWD = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)*")')


class Session(NamedTuple):
    is_stored: bool | None = None  # None if there is no store to read
    project: str = ""
    resume: str = ""


def store_of(kind: str) -> str:
    """The folder in which that harness keeps its sessions. Empty if we know of none."""
    layout = LAYOUTS.get(kind)
    if layout and layout.sessions:
        return folders_of(kind)[0]
    return ""


@lru_cache(maxsize=None)
def find_session(kind: str, session_id: str, folder: str) -> Session:
    layout = LAYOUTS.get(kind)
    if not layout or not layout.sessions or not _SESSION_ID.fullmatch(session_id):
        return Session()
    folder = folder or store_of(kind)
    resume = layout.resume.format(session_id)
    for pattern in layout.sessions:
        for path in glob.iglob(os.path.join(glob.escape(folder), pattern.format(session_id))):
            return Session(True, _project(path), resume)
    sessions_folder = os.path.join(folder, layout.sessions[0].partition("/")[0])
    if os.access(sessions_folder, os.R_OK | os.X_OK):
        return Session(is_stored=False)
    return Session(resume=resume)


def _project(transcript: str) -> str:
    """The name of the store's folder cannot be decoded, but the transcript says where it began."""
    with suppress(OSError, ValueError), open(transcript, "rb") as file:
        match = _CWD.search(file.read(_FIRST_BYTES))
        if match:
            return str(json.loads(match[1]))
    return ""
