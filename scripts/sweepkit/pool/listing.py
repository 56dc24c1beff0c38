"""Describing pools, slots and sessions, from their records and from what is there now."""

from __future__ import annotations

import os
from typing import NamedTuple, Sequence

from sweepkit.host import bazel, fs
from sweepkit.host.agents.identity import Agent
from sweepkit.host.agents.sessions import Session, find_session
from sweepkit.host.processes.liveness import RUNNING, STOPPED, UNKNOWN, Liveness
from sweepkit.host.worktree_list import Worktree
from sweepkit.pool.clone import MOVED, OURS, STRANDED, UNLISTED, Clone
from sweepkit.pool.printing import coarse
from sweepkit.pool.registry import Registry
from sweepkit.pool.rows import Holder, LeaseRow, PastHolder, PoolRow, SessionLease, SessionRow, SlotRow
from sweepkit.pool.slot import DAY_MS, HOUR_MS, LEASED, MINUTE_MS, RESERVED, Lease, Slot, now_ms

HOT = "hot"  # its Bazel server runs
WARM = "warm"  # it has an output base or a cache
COLD = "cold"

# The states of a session whose process has stopped.
RESUMABLE = "resumable"
GONE = "gone"


def describe_pool(registry: Registry, clone: Clone | None, liveness: Liveness) -> PoolRow:
    """Without the clone that owns it, a pool is read from its records."""
    slots = [describe_slot(registry, slot, clone, liveness) for slot in registry.slots.values()]
    return PoolRow(
        pool=registry.name,
        remote=registry.remote,
        reconciled=clone is not None,
        folder=registry.folder,
        notices=[registry.damage] if registry.damage else [],
        slots=sorted(slots, key=_listing_order),
    )


def _listing_order(row: SlotRow) -> tuple[int, int, str]:
    """Leases come first, the warmest on top. Free slots come last, the latest used on top."""
    if row.state == LEASED:
        return 0, (HOT, WARM, COLD).index(row.warmth), row.slot
    if row.state == RESERVED:
        return 1, 0, row.slot
    return 2, -row.used_ms, row.slot


def describe_slot(registry: Registry, slot: Slot, clone: Clone | None, liveness: Liveness) -> SlotRow:
    path = registry.path(slot)
    worktree = clone.worktree(slot) if clone else None
    branch, detached = _head_of(slot, worktree)
    standing = _standing(slot, clone)
    process = liveness.state(slot.agent.mark) if slot.agent.kind else ""
    session = _session_of(slot.agent)
    base = bazel.output_base(path)
    has_base = fs.is_dir(base)
    server_pid = bazel.server_pid(base, liveness.find) if has_base else 0
    caches = [cache for cache in slot.caches if fs.is_present(os.path.join(path, cache))]
    used_ms = max(slot.used_ms or slot.created_ms, int(1000 * bazel.last_use(base)))
    idle_ms = max(now_ms() - used_ms, 0)
    age_ms = max(now_ms() - slot.created_ms, 0)
    is_reserved = slot.state == RESERVED
    row = SlotRow(
        slot=slot.id,
        state=slot.state,
        name=slot.name or branch,
        reserved_for=slot.name if is_reserved else "",
        reservation_abandoned=is_reserved and liveness.state(slot.claimer.mark) == STOPPED,
        branch=branch,
        branch_verified=worktree is not None,
        detached=detached,
        base=slot.base,
        base_sha=slot.base_sha,
        agent=_holder(slot.agent),
        session_state=_session_state(process, session),
        process=process,
        session_project=session.project,
        resume=session.resume,
        path=path,
        last_branch=slot.last_branch,
        owner=slot.owner,
        owned_here=clone is not None and slot.owner == clone.repo.git_dir,
        ownership_known=clone is not None,
        adoptable=standing == MOVED,
        unlisted=standing == UNLISTED,
        stranded=standing == STRANDED,
        idle_days=idle_ms // DAY_MS,
        idle_ms=idle_ms,
        created_days=age_ms // DAY_MS,
        age_ms=age_ms,
        lease_count=slot.lease_count,
        history=list(map(_lease_row, slot.history)),
        had_base=slot.had_base or has_base,
        output_base=base,
        server_pid=server_pid,
        output_base_present=has_base,
        warmth=_warmth(server_pid, has_base or bool(caches)),
        caches=caches,
        lease_id=slot.lease_id,
        used_ms=used_ms,
    )
    return row._replace(notes=_notes(row, standing, _is_checkout_gone(slot, path, clone)))


def _head_of(slot: Slot, worktree: Worktree | None) -> tuple[str, str]:
    """Its branch, and where it is detached. One of the two is empty."""
    if worktree and worktree.branch:
        return worktree.branch, ""
    if worktree:
        return "", slot.detached or worktree.commit[:12]
    if slot.detached:
        return "", slot.detached
    return slot.name, ""


def _standing(slot: Slot, clone: Clone | None) -> str:
    if clone:
        return clone.standing(slot)
    if slot.state == LEASED and not fs.is_dir(slot.owner):
        return STRANDED
    return OURS


def _is_checkout_gone(slot: Slot, path: str, clone: Clone | None) -> bool:
    if slot.state != LEASED:
        return False
    if clone:
        return clone.is_checkout_gone(slot)
    return not fs.is_dir(path)


def _warmth(server_pid: int, has_build_output: bool) -> str:
    if server_pid:
        return HOT
    return WARM if has_build_output else COLD


def _session_of(agent: Agent) -> Session:
    return find_session(agent.kind, agent.session, agent.store)


def _session_state(process: str, session: Session) -> str:
    if process == RUNNING:
        return RUNNING
    if process != STOPPED or session.is_stored is None:
        return UNKNOWN
    return RESUMABLE if session.is_stored else GONE


def _holder(agent: Agent) -> Holder | None:
    if not agent.kind:
        return None
    return Holder(
        kind=agent.kind,
        id=agent.id,
        pid=agent.pid,
        pid_start=agent.pid_start,
        cwd=agent.cwd,
        project=agent.project,
        source=agent.source,
        seen_ms=agent.seen_ms,
        harness_id=agent.harness_id,
    )


def _lease_row(lease: Lease) -> LeaseRow:
    agent = lease.agent
    holder = None
    if agent.kind:
        project = _session_of(agent).project
        holder = PastHolder(agent.kind, agent.id, agent.cwd, agent.harness_id, project)
    return LeaseRow(lease.name, holder, lease.leased_ms, lease.released_ms)


def _notes(row: SlotRow, standing: str, is_checkout_gone: bool) -> list[str]:
    """Only what is exceptional. docs/reference/pool.md lists these."""
    notes = []
    if is_checkout_gone:
        notes.append("checkout gone")
    if standing != OURS:
        notes.append(standing)
    if row.reserved_for and row.branch not in ("", row.reserved_for):
        notes.append(f"claimed for {row.reserved_for}")
    if row.reservation_abandoned:
        notes.append("add abandoned")
    if row.session_state in (RESUMABLE, GONE):
        notes.append(f"session {row.session_state}")
    if row.process == STOPPED and row.session_state == UNKNOWN:
        notes.append("process stopped")
    if row.agent and row.agent.harness_id not in ("", row.agent.id):
        notes.append(f"subagent {row.agent.id}")
    if row.had_base and not row.output_base_present:
        notes.append("base reclaimed")
    if row.state == LEASED and row.shown_branch != row.name:
        notes.append(f"leased as {row.name}")
    return notes


def describe_sessions(registries: Sequence[Registry], asking: Agent) -> list[SessionRow]:
    """Every session that a slot remembers, sorted by id."""
    sessions: dict[tuple[str, str], SessionRow] = {}
    for registry, slot, lease in _all_leases(registries):
        agent = lease.agent
        if not agent.session:
            continue
        key = (agent.session, agent.kind)
        if key not in sessions:
            stored = _session_of(agent)
            sessions[key] = SessionRow(
                kind=agent.kind,
                id=agent.session,
                current=key == (asking.session, asking.kind),
                project=stored.project,
                resume=stored.resume,
                leases=[],
            )
        sessions[key].leases.append(_session_lease(registry, slot, lease))
    return [sessions[key] for key in sorted(sessions)]


class _LeaseInPool(NamedTuple):
    registry: Registry
    slot: Slot
    lease: Lease


def _all_leases(registries: Sequence[Registry]) -> list[_LeaseInPool]:
    """Those that still last come first, and then the newest."""
    leases = []
    for registry in registries:
        for slot in registry.slots.values():
            for lease in slot.history:
                leases.append(_LeaseInPool(registry, slot, lease))
    leases.sort(key=lambda found: (bool(found.lease.released_ms), -found.lease.leased_ms))
    return leases


def _session_lease(registry: Registry, slot: Slot, lease: Lease) -> SessionLease:
    held_ms = time_held(lease)
    return SessionLease(
        repo=registry.name,
        slot=slot.id,
        path=registry.path(slot),
        branch=lease.name,
        active=not lease.released_ms,
        held=coarse(held_ms),
        held_ms=held_ms,
        ended_ms=lease.released_ms,
        status=lease_status(lease),
    )


def time_held(lease: Lease | LeaseRow) -> int:
    """In milliseconds."""
    return max((lease.released_ms or now_ms()) - lease.leased_ms, 0)


def lease_status(lease: Lease | LeaseRow) -> str:
    if not lease.released_ms:
        return "still holding it"
    since_ms = now_ms() - lease.released_ms
    minutes = since_ms // MINUTE_MS % 60
    if HOUR_MS <= since_ms < 2 * DAY_MS and minutes:
        return f"ended {coarse(since_ms)} {minutes}m ago"
    return f"ended {coarse(since_ms)} ago"
