"""The kind `leftover`."""

from __future__ import annotations

import os

from sweepkit.core.cleaner import Cleaner
from sweepkit.core.footprint import Footprint
from sweepkit.core.item import Item
from sweepkit.core.kind import Kind
from sweepkit.core.plan import Plan
from sweepkit.core.scans import MACHINE, Found, Scan, Scope, Tables
from sweepkit.core.setting import Setting
from sweepkit.core.steps import Delete, Step, Trash
from sweepkit.core.verdicts import Judged
from sweepkit.core.view import Evidence, View
from sweepkit.host.paths import short_path
from sweepkit.kinds.leftovers.data import LeftoverData, Options
from sweepkit.kinds.leftovers.facts import XCODE_RECORD, LeftoverFacts
from sweepkit.kinds.leftovers.judge import judge
from sweepkit.kinds.leftovers.obstacles import OBSTACLES

_OF_A_SESSION = {"task-output": "task output", "scratchpad": "scratchpad"}


class LeftoverKind(Kind[LeftoverFacts, LeftoverData]):
    name = "leftover"
    noun = "leftover"
    plural = "leftovers"
    data_type = LeftoverData
    report_rank = 75
    obstacles = OBSTACLES

    def scans(self, scope: Scope) -> list[Scan]:
        def find(tables: Tables) -> Found:
            from sweepkit.kinds.leftovers.scan import find_leftovers

            return find_leftovers(scope, tables)

        return [Scan(MACHINE, "leftovers", find)]

    def sweep_options(self, scope: Scope) -> Options:
        return Options([project.git_dir for project in scope.projects])

    def judge(self, facts: LeftoverFacts) -> Judged[LeftoverData]:
        return judge(facts)

    def label(self, data: LeftoverData) -> str:
        return data.path

    def idle_days(self, data: LeftoverData) -> int | None:
        return data.idle_days

    def footprint(self, data: LeftoverData) -> Footprint:
        return Footprint(folders=[data.path], trashed=[] if data.for_good else [data.path])

    def stamp(self, data: LeftoverData) -> str | None:
        from sweepkit.host import stamps

        return stamps.of_folder(data.path)

    def steps(self, item: Item[LeftoverData]) -> list[Step]:
        data = item.data
        if not data.for_good:
            return [Trash.whole(data.path, "move it to the trash")]
        last = XCODE_RECORD if data.category == "derived-data" else ""
        return [Delete(data.path, "delete it", last, is_tallied=False)]

    def view(self, item: Item[LeftoverData], plan: Plan) -> View:
        data = item.data
        title = short_path(data.path)
        evidence = []
        if data.category in _OF_A_SESSION:  # its path is far longer than a line
            evidence.append(Evidence("Folder", [title]))
            session_id = os.path.basename(os.path.dirname(data.path))
            title = f"{_OF_A_SESSION[data.category]} of Claude session {session_id[:8]}"
        return View(
            title,
            verb="Delete" if data.for_good else "Remove",
            effect="It is deleted for good." if data.for_good else "It is moved to the trash.",
            tags=[data.tool],
            evidence=evidence,
        )

    def cleaner(self, setting: Setting) -> Cleaner[LeftoverFacts, LeftoverData]:
        from sweepkit.kinds.leftovers.cleaner import LeftoverCleaner

        return LeftoverCleaner(setting)


LEFTOVER = LeftoverKind()
KINDS = [LEFTOVER]
