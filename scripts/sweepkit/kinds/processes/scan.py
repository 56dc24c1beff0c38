"""The two scans of the process table, as plans."""

from __future__ import annotations

from typing import Sequence

from sweepkit.core.item import Item
from sweepkit.core.occupancy import blind_notices
from sweepkit.core.plan import Fields, Plan
from sweepkit.core.verdicts import VERDICTS
from sweepkit.errors import UsageError
from sweepkit.host.processes.limits import read_limits
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.processes.census import Census
from sweepkit.kinds.processes.leaks import Leaks, Options
from sweepkit.kinds.processes.rules import BROWSER, load_rules


def scan_leaks(table: ProcessTable, options: Options) -> Plan:
    rules = load_rules()
    categories = list(dict.fromkeys(rule.category for rule in rules))
    if unknown := [name for name in (*options.include, *options.only) if name not in categories]:
        raise UsageError(f'there is no category "{unknown[0]}"; use one of {", ".join(categories)}')
    items = [] if table.blind else Leaks(Census(table), rules, options).items()
    limits = [] if table.blind else [limit._asdict() for limit in read_limits(table)]
    recorded = {"include": list(options.include), "only": list(options.only), "force": options.force}
    return _plan("reap", table, items, options=recorded, limits=limits)


def scan_browsers(table: ProcessTable) -> Plan:
    from sweepkit.kinds.processes.browsers import Browsers  # reap has no use for what this imports

    return _plan("cleanup-chromes", table, [] if table.blind else Browsers(Census(table)).items())


def going_with(table: ProcessTable, items: Sequence[Item]) -> set[int]:
    """The pids of these trees, and of a browser's crash handlers, which have another parent but exit with it."""
    folders = {table.system.cwd(item.fields["pids"][-1]) for item in items if item.fields["category"] == BROWSER}
    handlers = (each.pid for each in table.others if folders and "crashpad_handler" in " ".join(each.args[:8]))
    return {pid for pid in handlers if table.system.cwd(pid) in folders}.union(*(item.fields["pids"] for item in items))


def _plan(tool: str, table: ProcessTable, items: list[Item], **fields: object) -> Plan:
    items.sort(key=lambda item: (VERDICTS.index(item.verdict), item.fields["category"], item.fields["pids"]))
    return Plan(tool, items, Fields(fields, blind=bool(table.blind), notices=blind_notices(table)))
