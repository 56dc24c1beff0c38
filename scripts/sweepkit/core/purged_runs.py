"""The runs of which nothing is left, so that undo can say what became of them.

docs/reference/formats.md has the format.
"""

import json
import os
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import List, Optional

from sweepkit.core import codec
from sweepkit.core.journal import Run
from sweepkit.core.state import state_dir
from sweepkit.errors import EXPECTED
from sweepkit.host import disk, writing

PURGED_VERSION = 1
_MOST_REMEMBERED = 200


@dataclass(frozen=True)
class PurgedRun:
    """It names no item, since a purge should leave no trace of one."""

    id: str
    tool: str
    started: int
    purged_at: int
    expired: bool  # it was not the user who asked

    @property
    def fate(self) -> str:
        day = time.strftime("%Y-%m-%d", time.localtime(self.purged_at))
        return f"expired, and was purged on {day}" if self.expired else f"was purged on {day}"


def _path() -> str:
    return os.path.join(state_dir(), "purged.json")


def load() -> List[PurgedRun]:
    """The oldest run comes first."""
    return _read() or []


def _read() -> Optional[List[PurgedRun]]:
    """None if a newer release wrote the list. It only words messages, so a damaged one counts as empty."""
    try:
        document = json.loads(disk.read_bytes(_path()) or b"")
        if document["purged_version"] > PURGED_VERSION:
            return None
        return [codec.decode(PurgedRun, row) for row in document["runs"]]
    except (*EXPECTED, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def add(run: Run, expired: bool) -> None:
    """A full disk must not stop a purge, so this may do nothing."""
    earlier = _read()
    if earlier is None:
        return
    purged = [*earlier, PurgedRun(run.id, run.tool, int(run.started), int(time.time()), expired)]
    latest = sorted(purged, key=lambda one: one.id)[-_MOST_REMEMBERED:]
    document = {"purged_version": PURGED_VERSION, "runs": list(map(codec.encode, latest))}
    with suppress(OSError):
        writing.write_atomically(_path(), json.dumps(document).encode() + b"\n")
