"""Finding the user's Bazel output bases, and gathering the facts about one."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import Sequence

from sweepkit.core.occupancy import any_use, unreadable
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import bazel, disk, environment, fs, mounts
from sweepkit.host.paths import home
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.pool.data import BaseData
from sweepkit.kinds.pool.facts import BaseFacts, BaseUse, Workspace
from sweepkit.pool import location
from sweepkit.pool.registry import Registries
from sweepkit.pool.slot import DAY_MS


def output_roots(workspaces: Sequence[str]) -> list[str]:
    """The default roots, and those that the workspaces or the home folder's rc file choose."""
    roots = list(bazel.default_roots())
    for workspace in (home(), *workspaces):
        roots += bazel.roots_for(workspace)
    return list(dict.fromkeys(roots))


def observe_base(
    base: str,
    table: ProcessTable,
    registries: Registries,
    found_from: Sequence[str],
    max_idle_days: float,
) -> BaseFacts:
    last_use = bazel.last_use(base) or fs.status(base).st_mtime
    idle_ms = int(max(time.time() - last_use, 0) * 1000)
    data = BaseData(base, bazel.workspace_of(base), idle_ms, tuple(found_from))
    data = _with_slot(data, registries)
    error_text = ""
    try:
        workspace = _look_at_workspace(data.workspace, is_idle=idle_ms >= max_idle_days * DAY_MS)
    except EXPECTED as error:
        workspace = Workspace.UNREADABLE
        error_text = explain(error)
    return BaseFacts(data, max_idle_days, workspace, error_text, observe_use(base, table))


def observe_use(base: str, table: ProcessTable) -> BaseUse:
    if table.blind:
        return BaseUse(blindness=unreadable(table))
    return BaseUse(
        server_pid=bazel.server_pid(base, table.by_pid.get),
        is_another_users=fs.status(base).st_uid != environment.user_id(),
        users=any_use(table, base),
    )


def _look_at_workspace(path: str, is_idle: bool) -> Workspace:
    if not path:
        return Workspace.UNNAMED
    if disk.is_absent(path):
        if mounts.may_be_unmounted(path):
            return Workspace.MAYBE_UNMOUNTED
        return Workspace.DELETED
    # A base that has built lately stays anyway, so its workspace need not be opened.
    if is_idle and mounts.is_bare(path):
        return Workspace.EMPTY
    return Workspace.PRESENT


def _with_slot(data: BaseData, registries: Registries) -> BaseData:
    """Add what is known of the slot that holds its workspace, if one does."""
    if not data.workspace:
        return data
    place = location.slot_at(data.workspace)
    if place is None:
        return data
    registry = registries[place.pool_folder]
    slot = registry.find(place.slot_id)
    if slot is None:
        return data
    return replace(
        data,
        slot=slot.id,
        pool=registry.name,
        state=slot.state,
        branch=slot.name or slot.last_branch,
        holder=str(slot.agent) if slot.agent.kind else "",
        owner_gone=not fs.is_dir(slot.owner),
    )
