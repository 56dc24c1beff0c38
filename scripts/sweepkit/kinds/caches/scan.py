"""The scan of browser leftovers on disk."""

from __future__ import annotations

from dataclasses import replace
from typing import Sequence

from sweepkit.core import codec
from sweepkit.core.item import Item, Size
from sweepkit.core.occupancy import blind_notices
from sweepkit.core.plan import Plan
from sweepkit.core.sizing import with_sizes
from sweepkit.host import disk
from sweepkit.host.browser_pins import projects_by_build
from sweepkit.host.paths import home, is_within
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.caches.data import CacheData, Options
from sweepkit.kinds.caches.kinds import CACHE
from sweepkit.kinds.caches.observing import observe
from sweepkit.kinds.caches.targets import find_targets

_SIZING_SECONDS = 3.0


def scan_caches(table: ProcessTable, include: Sequence[str], checkouts: Sequence[str] = ()) -> Plan:
    """The checkouts are searched for projects that pin a download."""
    options = Options(include)
    targets = find_targets()
    pins = {}
    if any(target.build for target in targets):
        pins = projects_by_build(checkouts)
    items = []
    for target in targets:
        projects = pins.get(target.build, []) if target.build else []
        items.append(CACHE.item(observe(target, table, options, projects)))
    largest_first = sorted(_sized(items), key=lambda item: (-item.bytes, item.data.path))
    return Plan(CACHE.tool, largest_first, blind_notices(table), codec.encode(options))


def _sized(items: Sequence[Item[CacheData]]) -> list[Item[CacheData]]:
    """A symlink, and a folder that holds the whole home folder, are not measured."""
    measurable = []
    others = []
    for item in items:
        if disk.is_folder(item.data.path) and not is_within(home(), item.data.path):
            measurable.append(item)
        else:
            others.append(replace(item, size=Size(0)))
    return with_sizes(measurable, _SIZING_SECONDS) + others
