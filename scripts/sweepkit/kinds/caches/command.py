"""The command `chromes`."""

from __future__ import annotations

import argparse
from typing import Callable, Mapping

from sweepkit.core.apply import Applied
from sweepkit.core.item import Item
from sweepkit.core.outcome import DONE, FAILED, SKIPPED
from sweepkit.core.plan import Plan
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, UNKNOWN
from sweepkit.errors import SweepkitError
from sweepkit.host import sandbox
from sweepkit.host.paths import short_path
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.caches.model import INSTALLED, REFUSED
from sweepkit.kinds.caches.scan import scan_caches
from sweepkit.kinds.processes.scan import scan_browsers
from sweepkit.reports import acting, outcomes
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.plans import deliver, next_step, save
from sweepkit.reports.progress import progress_line
from sweepkit.reports.report import DIM, GREEN, RED, YELLOW, Report, Row, Section, print_report, size_of
from sweepkit.text import counted, human_age, human_size

_NOTHING_DONE = Applied("", [], [], [], {})
# A row's label, and the title and colour of its section.
_GROUPS = {
    "SAFE": ("Safe to delete", GREEN),
    "CONFIRMED ORPHAN": ("Safe to end", GREEN),
    "ASK": ("Ask: taken only when named with --also", YELLOW),
    "UNRECOGNIZED": ("Never ended; look at these yourself", DIM),
    "IN USE": ("Skipped", RED),
    "REFUSE": ("Never deleted", RED),
}


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    is_disk = args.verb != "kill-orphans"
    with progress_line() as progress:
        progress("Looking for browser leftovers")
        table = read_table()
        plan = scan_caches(table, args.include) if is_disk else scan_browsers(table)
    report = _disk_report if is_disk else _process_report
    way_out = _way_to_take_downloads(invocation, plan) if is_disk else []
    if args.verb != "delete" and not args.do_it:
        ending = way_out + next_step(invocation, plan, args.out)
        deliver(plan, args, lambda: _closed(report(plan, args.verb, _NOTHING_DONE), ending))
        return 0
    if table.blind:
        raise SweepkitError(
            f"the process table cannot be read ({table.blind}), so nothing was changed; {sandbox.way_out()}"
        )
    save(plan, args)
    applied = acting.carry_out_safe(plan)
    done = _closed(report(plan, args.verb, applied), way_out)
    if args.json:
        outcomes.print_json(plan.tool, done.summary, applied.outcomes, notices=applied.notices)
    else:
        print_report(done._replace(notices=applied.notices, sections=[*done.sections, *acting.sections(applied)]))
    return 1 if outcomes.count(applied.outcomes, SKIPPED, FAILED) else 0


def _way_to_take_downloads(invocation: Invocation, plan: Plan) -> list[str]:
    downloads = [item for item in plan.items if item.verdict == ASK and item.reasons[0].code == INSTALLED]
    if not downloads:
        return []
    command = invocation.command("chromes", "delete", "--include", "installed")
    amount = f"{counted(len(downloads), 'download', 'downloads')} that a project may need ({size_of(downloads)})"
    return [f"To delete the {amount} as well: {command}"]


def _closed(report: Report, ending: list[str]) -> Report:
    return report._replace(closing=[*report.closing, *ending])


def _sections(plan: Plan, labels: Mapping[str, str], row: Callable[[str, Item], Row]) -> list[Section]:
    labelled = [("REFUSE" if item.reasons[0].code == REFUSED else labels[item.verdict], item) for item in plan.items]
    return [
        Section(title, colour, [row(label, item) for label, item in labelled if label == group])
        for group, (title, colour) in _GROUPS.items()
    ]


def _disk_report(plan: Plan, mode: str, applied: Applied) -> Report:
    def row(label: str, item: Item) -> Row:
        fields, is_offered = item.fields, item.verdict in (SAFE, ASK)
        size = size_of([item]) + (" apparent" if fields["apparent"] else "")
        way_back = f"; to get it back: {fields['reinstall']}" if fields["reinstall"] and is_offered else ""
        return Row([label, item.id, size, short_path(fields["path"])], [item.explanation + way_back])

    safe = [item for item in plan.items if item.verdict == SAFE]
    real, freed = [item for item in safe if not item.fields["apparent"]], applied.totals.get("freed_mb", 0)
    closing = [f"The safe folders take {size_of(real)}."] if real else []
    if mode == "delete":
        closing = [f"Freed {freed:,} MB, as measured on the file system."]
    elif len(real) < len(safe):
        closing.append(
            "A clone shares its blocks with its application, so its apparent size is not what would be freed."
        )
    summary = {
        "mode": mode,
        "freed_mb": freed,
        "deleted": outcomes.count(applied.outcomes, DONE),
        "skipped": len(plan.items) - len(safe) + outcomes.count(applied.outcomes, SKIPPED),
        "failed": outcomes.count(applied.outcomes, FAILED),
        **plan.summary,
        "bytes": sum(item.fields["bytes"] for item in real),
    }
    sections = _sections(plan, {SAFE: "SAFE", ASK: "ASK", BLOCKED: "IN USE"}, row)
    return Report("Browser leftovers on disk", plan.fields["notices"], sections, closing, summary)


def _process_report(plan: Plan, mode: str, applied: Applied) -> Report:
    def row(label: str, item: Item) -> Row:
        fields = item.fields
        facts = [
            f"pid {fields['root']}",
            human_age(fields["age_seconds"]),
            human_size(fields["memory"]),
            fields["tool"],
        ]
        order = [f"kill order: {' '.join(map(str, fields['pids']))}"] if item.verdict in (SAFE, ASK) else []
        return Row([label, item.id, *facts, fields["command"][:100]], [item.explanation, *order])

    summary = {
        "mode": mode,
        "confirmed": plan.summary[SAFE],
        **{name: applied.totals.get(name, 0) for name in ("killed", "grace_killed")},
        "unrecognized": plan.summary.get(UNKNOWN, 0),
        "deleted": "n/a",
        **{status: outcomes.count(applied.outcomes, status) for status in (SKIPPED, FAILED)},
        **{verdict: plan.summary[verdict] for verdict in (ASK, BLOCKED)},
        "blind": int(plan.fields["blind"]),
    }
    labels = {SAFE: "CONFIRMED ORPHAN", ASK: "ASK", UNKNOWN: "UNRECOGNIZED", BLOCKED: "IN USE"}
    return Report("Automation browsers", plan.fields["notices"], _sections(plan, labels, row), [], summary)
