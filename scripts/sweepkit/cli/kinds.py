"""Where capabilities plug into apply and undo. A new kind of item is added here, and nowhere in the loop."""

from __future__ import annotations

from sweepkit.core.handler import Handler, Setting
from sweepkit.core.undo import CORE_REVERSERS, Reversers
from sweepkit.notes import kinds as notes
from sweepkit.worktrees import kinds as worktrees

REVERSERS: Reversers = {**CORE_REVERSERS, **notes.REVERSERS, **worktrees.REVERSERS}


def handlers(setting: Setting) -> dict[str, Handler]:
    """In the order in which apply takes them."""
    return {**notes.handlers(setting), **worktrees.handlers(setting)}
