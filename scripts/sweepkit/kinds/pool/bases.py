"""Every Bazel output base of the user's, and the kind `output-base`."""

from __future__ import annotations

import os
import time
from typing import Sequence

from sweepkit.core import action_log
from sweepkit.core.handler import FinalHandler, Setting
from sweepkit.core.item import Item
from sweepkit.core.occupancy import any_use, unreadable
from sweepkit.core.outcome import Action, Progress, file_counter
from sweepkit.core.plan import blocked
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, UNKNOWN, Finding, judged
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import bazel, disk, environment, fs, mounts
from sweepkit.host.paths import home
from sweepkit.host.processes.table import ProcessTable, read_table
from sweepkit.pool import location
from sweepkit.pool.registry import Registry

KIND = "output-base"
IDLE_DAYS = 30


def find_bases(workspaces: Sequence[str]) -> list[str]:
    """Under the default roots, and those that the workspaces or the home folder's rc file choose."""
    roots = [*bazel.default_roots(), *(root for each in (home(), *workspaces) for root in bazel.roots_for(each))]
    return [base for root in dict.fromkeys(roots) for base in bazel.bases_in(root)]


def obstacles(base: str, table: ProcessTable) -> list[Finding]:
    if table.blind:
        return [unreadable(table)]
    if pid := bazel.server_pid(base, table.by_pid.get):
        return [Finding(BLOCKED, "live-server", f"its Bazel server runs, as pid {pid}; see `bazel shutdown`")]
    if fs.status(base).st_uid != environment.user_id():
        return [Finding(BLOCKED, "other-user", "it belongs to another user")]
    return any_use(table, base)


def _standing(workspace: str, idle: float, idle_days: float) -> Finding:
    if not workspace:
        return Finding(UNKNOWN, "unrecognized", "it does not name its workspace")
    if disk.is_absent(workspace):
        if mounts.may_be_unmounted(workspace):
            text = f"its workspace, {workspace}, is missing, but may be on a disk that is not mounted"
            return Finding(ASK, "workspace-missing", text)
        return Finding(SAFE, "workspace-gone", f"its workspace, {workspace}, is gone")
    if idle < idle_days * 86400:
        return Finding(BLOCKED, "recent", f"{workspace} has built within {idle_days:g} days")
    if mounts.is_bare(workspace):
        text = f"its workspace, {workspace}, is empty, and may be a disk that is not mounted"
        return Finding(ASK, "workspace-missing", text)
    return Finding(SAFE, "idle", f"{workspace} has not built for {idle // 86400:.0f} days")


def base_item(base: str, table: ProcessTable, workspaces: Sequence[str], idle_days: float) -> Item:
    workspace = bazel.workspace_of(base)
    idle = max(time.time() - (bazel.last_use(base) or fs.status(base).st_mtime), 0)
    try:
        finding = _standing(workspace, idle, idle_days)
    except EXPECTED as error:
        finding = Finding(BLOCKED, "unreadable", f"its workspace cannot be checked ({explain(error)})")
    fields = {"path": base, "workspace": workspace, "idle_ms": int(idle * 1000), "found_from": list(workspaces)}
    return judged(KIND, [base], obstacles(base, table) or [finding], {**fields, **_slot_fields(workspace)})


def _slot_fields(workspace: str) -> dict[str, object]:
    place = location.slot_at(workspace) if workspace else None
    registry = Registry(place[0]).read() if place else None
    slot = registry.slots.get(place[1]) if registry and place else None
    if not registry or not slot:
        return {"slot": ""}
    lease = {
        "state": slot.state,
        "branch": slot.name or slot.last_branch,
        "holder": str(slot.agent) * bool(slot.agent.kind),
    }
    return {"slot": slot.id, "pool": registry.name, **lease, "owner_gone": not fs.is_dir(slot.owner)}


def delete_base(base: str, progress: Progress) -> None:
    """What names its workspace goes last, so that a later gc still knows what is left."""
    on_file = file_counter(progress, f"Deleting {base}")
    for name in sorted(disk.names_in(base), key=lambda name: name == bazel.WORKSPACE_FILE):
        disk.remove(os.path.join(base, name), on_file)
    disk.remove(base)
    action_log.record("delete", path=base)


def idle_days_of(setting: Setting) -> float:
    days = setting.plan.options.get("max_idle_days")
    return float(days) if isinstance(days, (int, float)) else IDLE_DAYS


class BaseHandler(FinalHandler):
    identity = ("path", "workspace")

    def __init__(self, setting: Setting) -> None:
        self._setting = setting

    def label(self, item: Item) -> str:
        return item.fields.path("path")

    def observe(self, shown: Item) -> Item | None:
        base, workspaces = shown.fields["path"], shown.fields.texts("found_from")
        if disk.is_absent(base):
            return None
        if base not in find_bases(workspaces):
            return blocked(shown, "not-a-base", "it is not one of Bazel's output bases")
        table = read_table()
        if not disk.names_in(base) and not obstacles(base, table):  # a delete was stopped just before its last step
            return shown
        return base_item(base, table, workspaces, idle_days_of(self._setting))

    def describe(self, item: Item) -> list[Action]:
        return [Action("delete it; the next build there starts cold", reversible=False)]

    def finish(self, items: Sequence[Item]) -> dict[str, str]:
        for item in items:
            delete_base(item.fields["path"], self._setting.progress)
        return {}
