"""Where capabilities plug into apply and undo. A new kind of item is added here, and nowhere in the loop."""

from __future__ import annotations

from sweepkit.caches.handler import CacheHandler
from sweepkit.caches.model import KIND as CACHE
from sweepkit.core.handler import Handler, Setting
from sweepkit.core.undo import CORE_REVERSERS, Reversers
from sweepkit.notes import kinds as notes
from sweepkit.pool import kinds as pool
from sweepkit.processes.census import KIND as PROCESS
from sweepkit.processes.handler import ProcessHandler
from sweepkit.worktrees import kinds as worktrees

REVERSERS: Reversers = {**CORE_REVERSERS, **notes.REVERSERS, **worktrees.REVERSERS, **pool.REVERSERS}


def handlers(setting: Setting) -> dict[str, Handler]:
    """In the order in which apply takes them. Processes go first, since they keep folders in use."""
    return {
        PROCESS: ProcessHandler(setting),
        **notes.handlers(setting),
        **worktrees.handlers(setting),
        **pool.handlers(setting),
        CACHE: CacheHandler(setting),
    }
