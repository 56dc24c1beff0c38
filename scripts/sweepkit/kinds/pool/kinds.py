"""What this capability plugs into apply and undo."""

from __future__ import annotations

from sweepkit.core.handler import Handler, Setting
from sweepkit.core.undo import Reversers
from sweepkit.pool import bases, pruning, saving

REVERSERS: Reversers = {saving.STEP: saving.REVERSER}


def handlers(setting: Setting) -> dict[str, Handler]:
    return {pruning.KIND: pruning.SlotHandler(setting), bases.KIND: bases.BaseHandler(setting)}
