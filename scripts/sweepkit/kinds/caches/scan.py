"""The scan of browser leftovers on disk, as a plan."""

from __future__ import annotations

from typing import Sequence

from sweepkit.core.occupancy import blind_notices
from sweepkit.core.plan import Fields, Plan
from sweepkit.host import disk, sizes
from sweepkit.host.browser_pins import projects_by_build
from sweepkit.host.paths import home, is_within
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.caches.judge import Judge
from sweepkit.kinds.caches.model import INSTALLED, pinned
from sweepkit.kinds.caches.targets import find_targets

_SIZING_SECONDS = 3.0


def scan_caches(table: ProcessTable, include: Sequence[str], checkouts: Sequence[str] = ()) -> Plan:
    judge = Judge(table, INSTALLED in include)
    targets = find_targets()
    pins = projects_by_build(checkouts) if any(target.build for target in targets) else {}
    items = []
    for target in targets:
        projects = pins.get(target.build, []) if target.build else []
        item = judge.item(pinned(target, projects))
        item.fields["pinned_by"] = projects
        items.append(item)
    paths = [item.fields["path"] for item in items]
    measured = sizes.measure(
        [path for path in paths if disk.is_folder(path) and not is_within(home(), path)], _SIZING_SECONDS
    )
    for item in items:
        size = measured.get(item.fields["path"], sizes.Size(0, True))
        item.fields.update(bytes=size.bytes, bytes_complete=size.complete)
    items.sort(key=lambda item: (-item.fields["bytes"], item.fields["path"]))
    return Plan("cleanup-chromes", items, Fields(options={"include": list(include)}, notices=blind_notices(table)))
