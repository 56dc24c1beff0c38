"""What this capability plugs into apply and undo."""

from __future__ import annotations

from sweepkit.core.handler import Handler, Setting
from sweepkit.core.undo import Reversers
from sweepkit.kinds.worktrees import branch_step, remote_step, worktree_step
from sweepkit.kinds.worktrees.branch_handlers import BranchHandler, RemoteBranchHandler
from sweepkit.kinds.worktrees.folder_handlers import StrayHandler, WorktreeHandler
from sweepkit.kinds.worktrees.revisit import Revisit
from sweepkit.kinds.worktrees.survey import BRANCH, REMOTE_BRANCH, STRAY, WORKTREE

REVERSERS: Reversers = {module.STEP: module.REVERSER for module in (branch_step, remote_step, worktree_step)}


def handlers(setting: Setting) -> dict[str, Handler]:
    """Strays go first, while the worktrees around them still vouch for them. Remote branches go last."""
    revisit = Revisit(setting)
    return {
        STRAY: StrayHandler(revisit, setting),
        WORKTREE: WorktreeHandler(revisit, setting),
        BRANCH: BranchHandler(revisit),
        REMOTE_BRANCH: RemoteBranchHandler(revisit),
    }
