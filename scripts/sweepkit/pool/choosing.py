"""Which free slot a new lease should get."""

from __future__ import annotations

from typing import Collection, NamedTuple

from sweepkit.host import bazel, fs
from sweepkit.host.processes.table import read_table
from sweepkit.pool import gates
from sweepkit.pool.clone import Clone
from sweepkit.pool.head import Head
from sweepkit.pool.lockfiles import lockfile_digest
from sweepkit.pool.slot import FREE, Slot


class _Fitness(NamedTuple):
    """The fields are compared in this order, and the greatest slot is the best."""

    has_anything: bool
    has_the_commit: bool
    had_the_branch: bool
    has_the_lockfiles: bool
    is_warm: bool
    used_ms: int


def occupied_slots(clone: Clone) -> set[str]:
    """The ids of the free slots that someone has gone on working in."""
    free = clone.own_slots(FREE)
    if not free:
        return set()
    table = read_table()
    if table.blind:
        return set()
    return {slot.id for slot in free if gates.users_of(table, clone.registry.path(slot))}


def best_first(clone: Clone, head: Head, occupied: Collection[str]) -> list[Slot]:
    """The free slots that may be reused."""
    free = []
    for slot in clone.own_slots(FREE):
        if slot.id not in occupied and not clone.worktree(slot):
            free.append(slot)
    if len(free) < 2:
        return free
    lockfiles = lockfile_digest(clone.repo, head.commit)

    def fitness(slot: Slot) -> _Fitness:
        path = clone.registry.path(slot)
        has_folder = fs.is_dir(path)
        is_warm = (has_folder and bool(slot.caches)) or fs.is_dir(bazel.output_base(path))
        return _Fitness(
            has_anything=has_folder or is_warm,
            has_the_commit=slot.last_commit == head.commit,
            had_the_branch=slot.last_branch == head.lease_name,
            has_the_lockfiles=bool(lockfiles) and slot.lockfiles == lockfiles,
            is_warm=is_warm,
            used_ms=slot.used_ms,
        )

    return sorted(free, key=fitness, reverse=True)
