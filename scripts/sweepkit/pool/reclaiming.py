"""Ending the leases that nobody can come back to. `add` does this when it needs their slots."""

from __future__ import annotations

import os
from contextlib import suppress

from sweepkit.errors import EXPECTED
from sweepkit.host import bazel, disk
from sweepkit.host.processes.liveness import STOPPED, Liveness
from sweepkit.pool.clone import Clone
from sweepkit.pool.request import Request
from sweepkit.pool.slot import DAY_MS, FREE, LEASED, Slot, now_ms

_ABANDONED_AFTER_MS = DAY_MS


def reclaim(clone: Clone, request: Request, liveness: Liveness) -> list[str]:
    """Returns the notices. A lease that holds work is never ended, since `release` refuses it."""
    notices = []
    has_room = request.fresh or bool(clone.own_slots(FREE))
    for slot in clone.own_slots(LEASED):
        has_the_name = slot.name == request.name
        is_in_the_way = has_the_name and not request.take_over and not slot.agent.is_same(request.agent)
        is_needed = is_in_the_way or not has_room
        is_abandoned = is_needed and _is_abandoned(clone, slot, liveness)
        if is_abandoned or (has_the_name and clone.is_checkout_gone(slot)):
            with suppress(*EXPECTED):
                notices += _end_lease(clone, slot)
                has_room = True
    return notices


def _end_lease(clone: Clone, slot: Slot) -> list[str]:
    from sweepkit.pool.releasing import release  # most adds need none of it

    released = release(clone, slot, slot.agent, patience=0)
    return [f"the idle lease on {slot.name}, of {slot.agent}, was reclaimed", *released.notices]


def _is_abandoned(clone: Clone, slot: Slot, liveness: Liveness) -> bool:
    """Whether its holder has stopped, and for a day neither the pool, git nor Bazel has used it."""
    worktree = clone.worktree(slot)
    if not worktree or now_ms() - slot.used_ms < _ABANDONED_AFTER_MS:
        return False
    if liveness.state(slot.agent.mark) != STOPPED:
        return False
    git_files = [os.path.join(worktree.admin_dir, name) for name in ("index", "HEAD", "logs/HEAD")]
    last_use = max(disk.newest_change(git_files), bazel.last_use(bazel.output_base(worktree.path)))
    return now_ms() - 1000 * last_use >= _ABANDONED_AFTER_MS
