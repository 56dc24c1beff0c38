"""The kind `cache`: a folder that a browser tool downloaded or left behind."""

from __future__ import annotations

from sweepkit.core.cleaner import Cleaner
from sweepkit.core.footprint import Footprint
from sweepkit.core.item import Item
from sweepkit.core.kind import Kind
from sweepkit.core.occupancy import blind_notices
from sweepkit.core.plan import Plan
from sweepkit.core.scans import MACHINE, Found, Scan, Scope, Tables
from sweepkit.core.setting import Setting
from sweepkit.core.steps import Delete, Step
from sweepkit.core.verdicts import Judged
from sweepkit.core.view import Evidence, View
from sweepkit.host.paths import short_path
from sweepkit.kinds.caches.data import CacheData, Options
from sweepkit.kinds.caches.facts import CacheFacts
from sweepkit.kinds.caches.judge import judge
from sweepkit.kinds.caches.obstacles import OBSTACLES


class CacheKind(Kind[CacheFacts, CacheData]):
    name = "cache"
    noun = "browser cache"
    plural = "browser caches"
    data_type = CacheData
    tool = "cleanup-chromes"
    report_rank = 70
    obstacles = OBSTACLES

    def scans(self, scope: Scope) -> list[Scan]:
        checkouts = [project.checkout for project in scope.projects]

        def find(tables: Tables) -> Found:
            from sweepkit.kinds.caches.scan import find_caches

            return Found(find_caches(tables.now, Options(), checkouts), blind_notices(tables.now))

        return [Scan(MACHINE, "browser caches", find)]

    def judge(self, facts: CacheFacts) -> Judged[CacheData]:
        return judge(facts)

    def label(self, data: CacheData) -> str:
        return data.path

    def footprint(self, data: CacheData) -> Footprint:
        return Footprint(folders=[data.path], shares_blocks=data.apparent)

    def stamp(self, data: CacheData) -> str | None:
        from sweepkit.host import stamps

        return stamps.of_folder(data.path)

    def steps(self, item: Item[CacheData]) -> list[Step]:
        wording = "delete it"
        if item.data.reinstall:
            wording += f"; to get it back: {item.data.reinstall}"
        return [Delete(item.data.path, wording)]

    def view(self, item: Item[CacheData], plan: Plan) -> View:
        data = item.data
        evidence = []
        if data.reinstall:
            evidence.append(Evidence("To get it back", [data.reinstall]))
        return View(
            short_path(data.path),
            verb="Delete",
            effect="The folder is deleted.",
            tags=[data.tool] if data.tool else [],
            evidence=evidence,
            size_is_apparent=data.apparent,
            explain_in_summary=bool(data.pinned_by),
        )

    def cleaner(self, setting: Setting) -> Cleaner[CacheFacts, CacheData]:
        from sweepkit.kinds.caches.cleaner import CacheCleaner

        return CacheCleaner(setting)


CACHE = CacheKind()
KINDS = [CACHE]
