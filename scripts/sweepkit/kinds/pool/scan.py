"""Scanning for slots and for output bases, for `prune`, `gc` and the sweep."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from sweepkit.core import codec
from sweepkit.core.item import AnyItem, Item
from sweepkit.core.occupancy import blind_notices
from sweepkit.core.plan import Plan
from sweepkit.core.scans import Found, Scope, Tables
from sweepkit.core.size import Size
from sweepkit.core.sizing import with_sizes
from sweepkit.host import bazel
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.pool.bases import observe_base, output_roots
from sweepkit.kinds.pool.data import IDLE_DAYS, TOOL, BaseData, Options, SlotData
from sweepkit.kinds.pool.kinds import BASE, SLOT
from sweepkit.kinds.pool.slots import observe_slot
from sweepkit.pool import location
from sweepkit.pool.registry import Registries, Registry

_NOT_MEASURED = Size(0, bytes_complete=False)


def sweep_slots(scope: Scope, tables: Tables) -> Found:
    git_dirs = [project.git_dir for project in scope.projects]
    items = []
    for folder in location.all_pools():
        items += find_slots(Registry(folder).read(), tables.now, IDLE_DAYS, git_dirs=git_dirs)
    return Found(sorted(items, key=by_idleness), blind_notices(tables.now))


def sweep_bases(scope: Scope, tables: Tables) -> Found:
    workspaces = [project.checkout for project in scope.projects]
    items = find_bases(workspaces, tables.now, IDLE_DAYS)
    return Found(sorted(items, key=by_idleness), blind_notices(tables.now))


def find_slots(
    registry: Registry,
    table: ProcessTable,
    max_idle_days: float,
    only_id: str | None = None,
    git_dirs: Sequence[str] = (),
) -> list[Item[SlotData]]:
    items = []
    for slot in registry.slots.values():
        if only_id in (None, slot.id):
            items.append(SLOT.item(observe_slot(registry, slot, table, max_idle_days, git_dirs)))
    return items


def find_bases(
    workspaces: Sequence[str],
    table: ProcessTable,
    max_idle_days: float,
) -> list[Item[BaseData]]:
    """Every base under the roots that these workspaces, or the slots of any pool, build in."""
    registries = Registries()
    candidates = list(workspaces)
    for folder in location.all_pools():
        registry = registries[folder].read()
        candidates += map(registry.path, registry.slots.values())
    # One workspace for each root is enough to find that root again.
    by_roots = {bazel.roots_for(workspace): workspace for workspace in candidates}
    found_from = list(by_roots.values())
    items = []
    for root in output_roots(found_from):
        for base in bazel.bases_in(root):
            facts = observe_base(base, table, registries, found_from, max_idle_days)
            items.append(BASE.item(facts))
    return items


def as_plan(items: Sequence[AnyItem], table: ProcessTable, max_idle_days: float) -> Plan:
    options = codec.encode(Options(max_idle_days))
    return Plan(TOOL, _with_sizes(items), blind_notices(table), options)


def by_idleness(item: Item[SlotData] | Item[BaseData]) -> tuple[int, str]:
    """A key that sorts the most recently used first."""
    return item.data.idle_ms, item.id


def _with_sizes(items: Sequence[AnyItem]) -> list[AnyItem]:
    """Only what is offered is measured. The result is sorted by idleness."""
    offered = [item for item in items if item.is_offered]
    sized = with_sizes(offered)
    for item in items:
        if not item.is_offered:
            sized.append(replace(item, size=_NOT_MEASURED))
    return sorted(sized, key=by_idleness)
