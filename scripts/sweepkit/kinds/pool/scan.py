"""The plans of `prune` and `gc`."""

from __future__ import annotations

from typing import Sequence

from sweepkit.core.item import Item
from sweepkit.core.occupancy import blind_notices
from sweepkit.core.plan import Fields, Plan
from sweepkit.core.verdicts import ASK, SAFE
from sweepkit.host import bazel, sizes
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.pool.pruning import slot_item
from sweepkit.pool import bases, location
from sweepkit.pool.registry import Registry

TOOL = "pool"
_SIZING_SECONDS = 2.0


def scan_slots(registries: Sequence[Registry], table: ProcessTable, idle_days: float, only: str = "") -> Plan:
    slots = [(each, slot) for each in registries for slot in each.slots.values() if only in ("", slot.id)]
    return _plan([slot_item(registry, slot, table, idle_days) for registry, slot in slots], table, idle_days)


def scan_bases(workspaces: Sequence[str], table: ProcessTable, idle_days: float) -> Plan:
    registries = [Registry(folder).read() for folder in location.all_pools()]
    slots = [registry.path(slot) for registry in registries for slot in registry.slots.values()]
    # One workspace for each root is enough to find that root again.
    roots = {bazel.roots_for(workspace): workspace for workspace in (*workspaces, *slots)}
    known = list(roots.values())
    return _plan([bases.base_item(base, table, known, idle_days) for base in bases.find_bases(known)], table, idle_days)


def _plan(items: list[Item], table: ProcessTable, idle_days: float) -> Plan:
    folders = {item.id: [item.fields["path"], item.fields.get("output_base")] for item in items}
    offered = [path for item in items if item.verdict in (SAFE, ASK) for path in folders[item.id] if path]
    measured = sizes.measure(offered, _SIZING_SECONDS)
    for item in items:
        found = [measured[path] for path in folders[item.id] if path in measured]
        is_complete = bool(found) and all(size.complete for size in found)
        item.fields.update(bytes=sum(size.bytes for size in found), bytes_complete=is_complete)
    items.sort(key=lambda item: (item.fields["idle_ms"], item.id))
    return Plan(TOOL, items, Fields(options={"max_idle_days": idle_days}, notices=blind_notices(table)))
