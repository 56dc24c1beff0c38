"""The kind `build-output`."""

from __future__ import annotations

import os
from functools import partial

from sweepkit.core.cleaner import Cleaner
from sweepkit.core.footprint import Footprint
from sweepkit.core.item import Item
from sweepkit.core.kind import Kind
from sweepkit.core.plan import Plan
from sweepkit.core.scans import Scan, Scope
from sweepkit.core.setting import Setting
from sweepkit.core.steps import Step
from sweepkit.core.verdicts import Judged
from sweepkit.core.view import Evidence, View
from sweepkit.host.paths import current_directory, short_path
from sweepkit.kinds.output.data import Options, OutputData
from sweepkit.kinds.output.facts import OutputFacts
from sweepkit.kinds.output.judge import judge
from sweepkit.kinds.output.obstacles import OBSTACLES


class BuildOutputKind(Kind[OutputFacts, OutputData]):
    name = "build-output"
    noun = "build output"
    plural = "build outputs"
    data_type = OutputData
    report_rank = 15
    obstacles = OBSTACLES

    def scans(self, scope: Scope) -> list[Scan]:
        from sweepkit.kinds.output.scan import sweep_project

        if not scope.projects:
            return []
        options = self.sweep_options(scope)
        scope.links.search()  # once, for all the scans
        scans = []
        for project in scope.projects:
            run = partial(sweep_project, project, options, scope.readers[project])
            scans.append(Scan(project.checkout, "build output", run, shares_reader=True))
        return scans

    def sweep_options(self, scope: Scope) -> Options:
        git_dirs = [project.git_dir for project in scope.projects]
        return Options(scope.idle_days, scope.keep, scope.current, current_directory(), git_dirs)

    def judge(self, facts: OutputFacts) -> Judged[OutputData]:
        return judge(facts)

    def label(self, data: OutputData) -> str:
        return data.path

    def names(self, data: OutputData) -> list[str]:
        return [data.branch]

    def idle_days(self, data: OutputData) -> int | None:
        return data.idle_days

    def footprint(self, data: OutputData) -> Footprint:
        in_checkout = partial(os.path.join, data.path)
        return Footprint(
            data.repo,
            folders=list(map(in_checkout, data.folders)),
            trashed=list(map(in_checkout, data.saved)),
            staying=list(map(in_checkout, data.staying)),
            goes_with_safe=data.path,
        )

    def stamp(self, data: OutputData) -> str | None:
        from sweepkit.host import stamps

        return stamps.of_checkout(data.path)

    def steps(self, item: Item[OutputData]) -> list[Step]:
        from sweepkit.kinds.output.steps import steps_for

        return steps_for(item.data)

    def view(self, item: Item[OutputData], plan: Plan) -> View:
        data = item.data
        evidence = [
            Evidence("Deleted for good", data.folders, "Folders"),
            Evidence("Left where it is, since no tool accounts for it", data.staying),
            Evidence("Saved with no expiry, since no tool accounts for it", data.saved, "No tool accounts for these"),
        ]
        if data.rebuild:
            evidence.append(Evidence("To rebuild, run this in the checkout", [data.rebuild]))
        return View(
            f"{short_path(data.path)} (build output)",
            verb="Clear",
            effect="Its build output is deleted. The checkout stays.",
            tags=[f"branch {data.branch}"] if data.branch else [],
            evidence=evidence,
        )

    def cleaner(self, setting: Setting) -> Cleaner[OutputFacts, OutputData]:
        from sweepkit.kinds.output.cleaner import OutputCleaner

        return OutputCleaner(setting)


BUILD_OUTPUT = BuildOutputKind()
KINDS = [BUILD_OUTPUT]
