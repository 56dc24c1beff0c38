"""The verdicts on slots and on output bases. These functions are pure."""

from __future__ import annotations

from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, UNKNOWN, Finding, Judged, judged
from sweepkit.kinds.pool.data import BaseData, SlotData
from sweepkit.kinds.pool.facts import BaseFacts, BaseUse, SlotFacts, Workspace
from sweepkit.pool.slot import DAY_MS, FREE, LEASED
from sweepkit.text import whole_days


def judge_slot(facts: SlotFacts) -> Judged[SlotData]:
    findings = [slot_standing(facts)]
    if findings[0].verdict != BLOCKED:
        findings += base_obstacles(facts.base_use) or facts.users
    return judged([facts.data.path], findings, facts.data)


def slot_standing(facts: SlotFacts) -> Finding:
    """Whether the pool has finished with the slot, whoever may be using its files."""
    if facts.is_foreign:
        return Finding(BLOCKED, "stranger", "its folder is not the one that the pool made")
    has_lost_its_clone = not facts.is_worktree and (facts.has_folder or not facts.has_clone)
    if facts.state == LEASED and has_lost_its_clone:
        text = f"it is leased, but its clone ({facts.data.owner}) was deleted, moved or replaced"
        if facts.has_folder:
            text += "; it may hold uncommitted work, which git cannot check for"
        return Finding(ASK, "stranded", text)
    if facts.state != FREE or facts.is_worktree:
        return Finding(BLOCKED, "leased", f"it is taken, for {facts.lease_name}; release it first")
    idle_days = facts.data.idle_ms / DAY_MS
    if idle_days < facts.max_idle_days:
        return Finding(BLOCKED, "recent", f"it was used within {facts.max_idle_days:g} days")
    return Finding(SAFE, "idle", f"it is free, and has been idle for {whole_days(idle_days)}")


def judge_base(facts: BaseFacts) -> Judged[BaseData]:
    obstacles = base_obstacles(facts.use)
    if obstacles:
        return judged([facts.data.path], obstacles, facts.data)
    if facts.before_emptying:
        return facts.before_emptying
    return judged([facts.data.path], [_base_standing(facts)], facts.data)


def base_obstacles(use: BaseUse) -> list[Finding]:
    if use.blindness:
        return [use.blindness]
    if use.server_pid:
        text = f"its Bazel server runs, as pid {use.server_pid}; see `bazel shutdown`"
        return [Finding(BLOCKED, "live-server", text)]
    if use.is_another_users:
        return [Finding(BLOCKED, "other-user", "it belongs to another user")]
    return list(use.users)


def _base_standing(facts: BaseFacts) -> Finding:
    path = facts.data.workspace
    if facts.workspace is Workspace.UNNAMED:
        return Finding(UNKNOWN, "unrecognized", "it does not name its workspace")
    if facts.workspace is Workspace.UNREADABLE:
        text = f"its workspace cannot be checked ({facts.workspace_error})"
        return Finding(BLOCKED, "unreadable", text)
    if facts.workspace is Workspace.MAYBE_UNMOUNTED:
        text = f"its workspace, {path}, is missing, but may be on a disk that is not mounted"
        return Finding(ASK, "workspace-missing", text)
    if facts.workspace is Workspace.DELETED:
        return Finding(SAFE, "workspace-gone", f"its workspace, {path}, is gone")
    if facts.data.idle_ms < facts.max_idle_days * DAY_MS:
        return Finding(BLOCKED, "recent", f"{path} has built within {facts.max_idle_days:g} days")
    if facts.workspace is Workspace.EMPTY:
        text = f"its workspace, {path}, is empty, and may be a disk that is not mounted"
        return Finding(ASK, "workspace-missing", text)
    return Finding(SAFE, "idle", f"{path} has not built for {whole_days(facts.data.idle_ms / DAY_MS)}")
