"""`add`: reserve a slot under the pool's lock, fill it under its own, then record the lease."""

from __future__ import annotations

import os
from contextlib import ExitStack, suppress
from typing import NamedTuple, Sequence

from sweepkit.errors import EXPECTED, SweepkitError, explain, is_disk_full
from sweepkit.host import bazel, disk, environment, fs
from sweepkit.host.agents.identity import Agent
from sweepkit.host.git import GitError
from sweepkit.host.processes.liveness import STOPPED, Liveness
from sweepkit.host.processes.table import read_table
from sweepkit.host.repo import HEADS
from sweepkit.host.worktree_list import needs_branch
from sweepkit.pool import gates, registration, releasing
from sweepkit.pool.checkout import Checkout
from sweepkit.pool.clone import Clone
from sweepkit.pool.contents import lockfile_digest
from sweepkit.pool.included import copy_included
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.slot import FREE, LEASED, RESERVED, Slot, now_ms
from sweepkit.pool.wanted import Wanted, resolve

_RECLAIM_MS = 24 * 3600 * 1000


class _SpoiledSlot(SweepkitError):
    """What an earlier holder left, such as a read-only folder, must not stop every later add."""


class Request(NamedTuple):
    name: str
    agent: Agent
    create: str | None = None
    detach: bool = False
    take_over: bool = False
    fresh: bool = False


class Leased(NamedTuple):
    slot: Slot
    outcome: str  # created, reused, already-held or taken-over
    notices: Sequence[str] = ()
    changed_lockfiles: Sequence[str] = ()


def add(clone: Clone, request: Request, liveness: Liveness) -> Leased:
    notices = _reclaim(clone, request, liveness)
    try:
        return _lease(clone, request, liveness, notices)
    except _SpoiledSlot as spoiled:
        return _lease(clone, request._replace(fresh=True), liveness, [*notices, str(spoiled)])


def _occupied(clone: Clone) -> set[str]:
    """The free slots that someone has gone on working in."""
    free = [slot for slot in clone.own_slots() if slot.state == FREE]
    table = read_table() if free else None
    return {slot.id for slot in free if table and not table.blind and gates.users_of(table, clone.registry.path(slot))}


def _lease(clone: Clone, request: Request, liveness: Liveness, notices: list[str]) -> Leased:
    passed_over = set() if request.fresh else _occupied(clone)
    with ExitStack() as stack:
        with clone.locked() as pool_lock:
            notices += filter(None, [clone.registry.damage])
            _recover_abandoned(clone)
            if held := _already_leased(clone, request):
                return held
            wanted = resolve(clone, request.name, request.create, request.detach)
            _check_branch_is_free(clone, wanted)
            slot, lock = _choose(clone, wanted, request.fresh, passed_over)
            stack.callback(os.close, lock)
            slot = slot._replace(state=RESERVED, name=wanted.name, claimer=liveness.mark(environment.own_pid()))
            slot = slot._replace(detached=wanted.detached, base=wanted.base, base_sha=wanted.base and wanted.commit)
            clone.registry.save(slot := slot._replace(made_branch_at=wanted.commit if wanted.is_new else ""))
            _make_branch(clone, slot, wanted, pool_lock)
        checkout = Checkout(clone, slot, lock)
        try:
            slot = _fill(clone, slot, wanted, request.agent, checkout)
        except BaseException as error:
            with suppress(*EXPECTED), clone.locked():  # else the next add does this
                _take_back(clone, clone.registry.slots.get(slot.id, slot))
            if slot.lease_count and isinstance(error, (GitError, PermissionError)) and not is_disk_full(error):
                raise _SpoiledSlot(f"slot {slot.id} could not be reused ({explain(error)}); prune it") from None
            raise
    checkout.run_hook(wanted.commit)
    checkout.check_hooks()
    outcome = "reused" if slot.lease_count > 1 else "created"
    return Leased(slot, outcome, notices + checkout.notices, checkout.changed_lockfiles)


def _fill(clone: Clone, slot: Slot, wanted: Wanted, agent: Agent, checkout: Checkout) -> Slot:
    checkout.clear()
    with clone.registry.locked() as pool_lock:
        target = [wanted.branch] if wanted.branch else ["--detach", wanted.commit]
        admin_dir = registration.register(clone.repo, clone.registry, slot, target, pool_lock)
    checkout.switch(admin_dir, "HEAD")
    copy_included(clone.main_checkout, clone.registry.path(slot))
    slot = slot._replace(caches=tuple(checkout.caches), lease_count=slot.lease_count + 1).held_by(agent)
    registration.record_lease(admin_dir, slot)
    with clone.registry.locked():
        clone.registry.read().save(slot)
    return slot


def _make_branch(clone: Clone, slot: Slot, wanted: Wanted, pool_lock: int) -> None:
    """Tracking writes the config, which two gits cannot do at once. So only a remote's own branch gets it."""
    start = ("--track", wanted.upstream) if wanted.upstream else ("--no-track", wanted.commit)
    try:
        if wanted.is_new:
            clone.repo.git("branch", start[0], "--", wanted.branch, start[1], hold=[pool_lock])
    except GitError as error:
        clone.registry.save(slot.freed())
        raise Refusal("invalid_branch", f"branch {wanted.branch} cannot be made: {error}") from None


def _already_leased(clone: Clone, request: Request) -> Leased | None:
    name = f"(detached at {request.name})" if request.detach else request.name
    taken = [slot for slot in clone.own_slots() if slot.state != FREE]
    having = [slot for slot in taken if clone.is_same_name(name, slot.name) or clone.is_on_branch(slot, name)]
    if request.detach and not request.take_over:  # any number may look at one commit, and a name such as HEAD moves
        return None
    if not having:
        return None
    slot, worktree = having[0], clone.worktree(having[0])
    lock = clone.registry.claim(slot)
    if lock is None or not worktree:
        raise Refusal("busy", f"{name} is being set up or released in slot {slot.id}; try again", retryable=True)
    os.close(lock)
    if clone.is_checkout_gone(slot):
        raise Refusal("checkout_gone", f"the folder of {name} is gone; `release` says how to recover its work")
    if not request.detach and not needs_branch(clone.repo, worktree, name):
        raise Refusal("branch_leased", f"the lease {name} has left that branch; work in {worktree.path}, or release it")
    slot = slot._replace(is_releasing=False)
    if slot.agent.is_same(request.agent):  # it may have been resumed in a new process
        slot = slot._replace(agent=request.agent._replace(seen_ms=now_ms() if request.agent.kind else 0))
        held = Leased(slot._replace(used_ms=now_ms()), "already-held")
    elif request.take_over:
        held = Leased(slot.held_by(request.agent), "taken-over")
    else:
        raise Refusal("branch_leased", f"{name} is leased to {slot.agent}; use another branch, or --take-over")
    registration.record_lease(worktree.admin_dir, held.slot)
    clone.registry.save(held.slot)
    return held


def _check_branch_is_free(clone: Clone, wanted: Wanted) -> None:
    for worktree in clone.worktrees.values():
        if wanted.branch and needs_branch(clone.repo, worktree, wanted.branch):
            message = f"{wanted.branch} is checked out in {worktree.path}; work there, or add it with --detach"
            raise Refusal("branch_checked_out", message)


def _choose(clone: Clone, wanted: Wanted, fresh: bool, passed_over: set[str]) -> tuple[Slot, int]:
    registry = clone.registry
    free = [] if fresh else [slot for slot in clone.own_slots() if slot.state == FREE and not clone.worktree(slot)]
    free = [slot for slot in free if slot.id not in passed_over]
    lockfiles = lockfile_digest(clone.repo.git, wanted.commit) if free[1:] else ""

    def fitness(slot: Slot) -> tuple[object, ...]:
        is_there = fs.is_dir(registry.path(slot))
        is_warm = (is_there and bool(slot.caches)) or fs.is_dir(bazel.output_base(registry.path(slot)))
        matches = (
            slot.last_commit == wanted.commit,
            slot.last_branch == wanted.name,
            slot.lockfiles == lockfiles != "",
        )
        return (is_there or is_warm, *matches, is_warm, slot.used_ms)

    new = Slot(os.urandom(6).hex(), clone.repo.git_dir, created_ms=now_ms())
    for slot in (*sorted(free, key=fitness, reverse=True), new):
        if (lock := registry.claim(slot)) is not None:
            return slot, lock
    raise SweepkitError("a new slot could not be locked")


def _recover_abandoned(clone: Clone) -> None:
    for slot in clone.own_slots():
        if slot.state == RESERVED and (lock := clone.registry.claim(slot)) is not None:
            try:
                _take_back(clone, slot)
            finally:
                os.close(lock)
            clone.refresh()


def _take_back(clone: Clone, slot: Slot) -> None:
    """Undo an unfinished add. The files that it wrote are found, and saved, by the next one."""
    if slot.state != RESERVED:
        return
    registration.unregister(clone.repo, clone.registry, slot)
    others = (each for each in clone.worktrees.values() if slot.id not in os.path.basename(each.path))
    if slot.made_branch_at and not any(needs_branch(clone.repo, each, slot.name) for each in others):
        clone.repo.git.attempt("update-ref", "-d", HEADS + slot.name, slot.made_branch_at)
    clone.registry.save(slot.freed())


def _reclaim(clone: Clone, request: Request, liveness: Liveness) -> list[str]:
    """End the leases that nobody can come back to. `release` refuses any that holds work."""
    own, notices = clone.own_slots(), []
    has_room = request.fresh or any(slot.state == FREE for slot in own)
    for slot in own:
        is_wanted = slot.name == request.name and not request.take_over and not slot.agent.is_same(request.agent)
        is_dead = (is_wanted or not has_room) and slot.state == LEASED and _is_abandoned(clone, slot, liveness)
        if is_dead or (slot.state == LEASED and slot.name == request.name and clone.is_checkout_gone(slot)):
            with suppress(*EXPECTED):
                released = releasing.release(clone, slot, slot.agent, patience=0)
                notices += [f"the idle lease on {slot.name}, of {slot.agent}, was reclaimed", *released.notices]
                has_room = True
    return notices


def _is_abandoned(clone: Clone, slot: Slot, liveness: Liveness) -> bool:
    worktree = clone.worktree(slot)
    if not worktree or now_ms() - slot.used_ms < _RECLAIM_MS or liveness.state(slot.agent.mark) != STOPPED:
        return False
    in_git = disk.newest_change(os.path.join(worktree.admin_dir, name) for name in ("index", "HEAD", "logs/HEAD"))
    return now_ms() - 1000 * max(in_git, bazel.last_use(bazel.output_base(worktree.path))) >= _RECLAIM_MS
