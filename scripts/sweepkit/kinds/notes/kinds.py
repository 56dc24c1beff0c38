"""What this capability plugs into apply and undo."""

from __future__ import annotations

from sweepkit.core.handler import Handler, Setting
from sweepkit.core.undo import Reversers
from sweepkit.kinds.notes import commit, scan, steps
from sweepkit.kinds.notes.handler import NoteHandler

REVERSERS: Reversers = {**steps.REVERSERS, commit.STEP: commit.REVERSER}


def handlers(setting: Setting) -> dict[str, Handler]:
    notes = NoteHandler(setting)
    return {scan.KIND: notes, commit.KIND: commit.CommitHandler(notes, setting)}
