"""Slots and sessions as data. The tables and the JSON both show this."""

from __future__ import annotations

import os
from typing import Any, Dict, Sequence

from sweepkit.host import bazel, fs
from sweepkit.host.agents.identity import Agent
from sweepkit.host.agents.sessions import find_session
from sweepkit.host.processes.liveness import RUNNING, STOPPED, UNKNOWN, Liveness
from sweepkit.pool.clone import MOVED, OURS, STRANDED, UNLISTED, Clone
from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import FREE, LEASED, RESERVED, Lease, Slot, now_ms

HOT, WARM, COLD = WARMTHS = ("hot", "warm", "cold")
DAY_MS = 86_400_000
Row = Dict[str, Any]


def describe_pool(registry: Registry, clone: Clone | None, liveness: Liveness) -> Row:
    """Without the clone that owns it, a pool is read from its records."""
    slots = sorted((describe_slot(registry, slot, clone, liveness) for slot in registry.slots.values()), key=_order)
    head = {"pool": registry.name, "remote": registry.remote, "reconciled": bool(clone), "folder": registry.folder}
    return {**head, "notices": [registry.damage] if registry.damage else [], "slots": slots}


def _order(row: Row) -> tuple[int, int, str]:
    within = {LEASED: WARMTHS.index(row["warmth"]), RESERVED: 0, FREE: -row["used_ms"]}
    return list(within).index(row["state"]), within[row["state"]], row["slot"]


def describe_slot(registry: Registry, slot: Slot, clone: Clone | None, liveness: Liveness) -> Row:
    path, worktree = registry.path(slot), clone and clone.worktree(slot)
    standing = clone.standing(slot) if clone else STRANDED * (slot.state == LEASED and not fs.is_dir(slot.owner))
    branch = worktree.branch if worktree else "" if slot.detached else slot.name
    warmth = _warmth(slot, path, liveness)
    used = max(slot.used_ms or slot.created_ms, int(1000 * bazel.last_use(warmth["output_base"])))
    idle, age = (max(now_ms() - moment, 0) for moment in (used, slot.created_ms))
    row = {
        "slot": slot.id,
        "state": slot.state,
        "name": slot.name or branch,
        "reserved_for": slot.name if slot.state == RESERVED else "",
        "reservation_abandoned": slot.state == RESERVED and liveness.state(slot.claimer) == STOPPED,
        "branch": branch,
        "branch_verified": bool(worktree),
        "detached": "" if branch else slot.detached or (worktree.commit[:12] if worktree else ""),
        "base": slot.base,
        "base_sha": slot.base_sha,
        **_holder(slot.agent, liveness),
        "path": path,
        "last_branch": slot.last_branch,
        "owner": slot.owner,
        "owned_here": bool(clone and slot.owner == clone.repo.git_dir),
        "ownership_known": bool(clone),
        "adoptable": standing == MOVED,
        "unlisted": standing == UNLISTED,
        "stranded": standing == STRANDED,
        "idle_days": idle // DAY_MS,
        "idle_ms": idle,
        "created_days": age // DAY_MS,
        "age_ms": age,
        "lease_count": slot.lease_count,
        "history": [{**lease._asdict(), "agent": _past_holder(lease)} for lease in slot.history],
        **warmth,
        "lease_id": slot.lease_id,
        "used_ms": used,
    }
    is_gone = slot.state == LEASED and (clone.is_checkout_gone(slot) if clone else not fs.is_dir(path))
    return {**row, "notes": [note for note in ("checkout gone" * is_gone, standing, *_notes(row)) if note != OURS]}


def _warmth(slot: Slot, path: str, liveness: Liveness) -> Row:
    base = bazel.output_base(path)
    is_present = fs.is_dir(base)
    server = bazel.server_pid(base, liveness.find) if is_present else 0
    caches = [cache for cache in slot.caches if fs.is_present(os.path.join(path, cache))]
    return {
        "had_base": slot.had_base or is_present,
        "output_base": base,
        "server_pid": server,
        "output_base_present": is_present,
        "warmth": HOT if server else WARM if is_present or caches else COLD,
        "caches": caches,
    }


def _holder(agent: Agent, liveness: Liveness) -> Row:
    process = liveness.state(agent.mark) if agent.kind else ""
    session = find_session(agent.kind, agent.session, agent.store)
    when_stopped = {True: "resumable", False: "gone", None: UNKNOWN}[session.is_stored]
    shown = {name: value for name, value in agent._asdict().items() if name not in ("pid_scope", "store")}
    return {
        "agent": shown if agent.kind else {},
        "session_state": {RUNNING: RUNNING, STOPPED: when_stopped}.get(process, UNKNOWN),
        "process": process,
        "session_project": session.project,
        "resume": session.resume,
    }


def _past_holder(lease: Lease) -> Row:
    agent = lease.agent
    project = find_session(agent.kind, agent.session, agent.store).project
    known = {"kind": agent.kind, "id": agent.id, "cwd": agent.cwd, "harness_id": agent.harness_id, "project": project}
    return known if agent.kind else {}


def _notes(row: Row) -> list[str]:
    agent, state = row["agent"], row["session_state"]
    is_subagent = agent and agent["harness_id"] and agent["id"] != agent["harness_id"]
    notes = (
        (row["reserved_for"] and row["branch"] not in ("", row["reserved_for"]), f"claimed for {row['reserved_for']}"),
        (row["reservation_abandoned"], "add abandoned"),
        (state in ("resumable", "gone"), f"session {state}"),
        (row["process"] == STOPPED and state == UNKNOWN, "process stopped"),
        (is_subagent, f"subagent {agent.get('id')}"),
        (row["had_base"] and not row["output_base_present"], "base reclaimed"),
        (row["state"] == LEASED and shown_branch(row) != row["name"], f"leased as {row['name']}"),
    )
    return [text for applies, text in notes if applies]


def shown_branch(row: Row) -> str:
    return str(row["branch"] or (f"(detached at {row['detached']})" if row["detached"] else row["name"]))


def describe_sessions(registries: Sequence[Registry], asking: Agent) -> list[Row]:
    sessions: dict[tuple[str, str], Row] = {}
    leases = [(each, slot, lease) for each in registries for slot in each.slots.values() for lease in slot.history]
    for registry, slot, lease in sorted(leases, key=lambda each: (bool(each[2].released_ms), -each[2].leased_ms)):
        agent = lease.agent
        if not agent.session:
            continue
        found, key = find_session(agent.kind, agent.session, agent.store), (agent.kind, agent.session)
        head = {"kind": agent.kind, "id": agent.session, "current": key == (asking.kind, asking.session)}
        session = sessions.setdefault(key, {**head, "project": found.project, "resume": found.resume, "leases": []})
        place = {"repo": registry.name, "slot": slot.id, "path": registry.path(slot), "branch": lease.name}
        session["leases"].append({**place, **tenure(lease.leased_ms, lease.released_ms)})
    return [sessions[key] for key in sorted(sessions, key=lambda key: key[::-1])]


def tenure(leased_ms: int, released_ms: int) -> Row:
    held = max((released_ms or now_ms()) - leased_ms, 0)
    since = now_ms() - released_ms
    minutes = f" {since // 60_000 % 60}m" if 3_600_000 <= since < 2 * DAY_MS and since // 60_000 % 60 else ""
    status = f"ended {coarse(since)}{minutes} ago" if released_ms else "still holding it"
    return {"active": not released_ms, "held": coarse(held), "held_ms": held, "ended_ms": released_ms, "status": status}


def coarse(milliseconds: int) -> str:
    minutes = max(milliseconds, 0) // 60_000
    if minutes < 60:
        return f"{minutes}m" if minutes else "<1m"
    return f"{minutes // 60}h" if milliseconds < 2 * DAY_MS else f"{milliseconds // DAY_MS}d"
