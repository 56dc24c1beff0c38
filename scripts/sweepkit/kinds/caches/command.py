"""The commands `chromes scan` and `chromes delete`."""

from __future__ import annotations

import argparse
from collections import defaultdict
from typing import Sequence

from sweepkit.core.apply import Applied
from sweepkit.core.item import Item
from sweepkit.core.memory import as_remembered
from sweepkit.core.occupancy import refuse_if_blind
from sweepkit.core.outcome import DONE, FAILED, SKIPPED
from sweepkit.core.plan import Plan
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE
from sweepkit.host.paths import short_path
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.caches.data import INSTALLED, REFUSED, CacheData
from sweepkit.kinds.caches.kinds import CACHE
from sweepkit.kinds.caches.scan import scan_caches
from sweepkit.reports import acting, outcomes
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.plans import deliver, next_step, save
from sweepkit.reports.progress import progress_line
from sweepkit.reports.report import GREEN, RED, YELLOW, Report, Row, Section, size_of
from sweepkit.reports.scan_and_apply import NOTHING_APPLIED, conclude
from sweepkit.text import counted

_LABELS = {SAFE: "SAFE", ASK: "ASK", BLOCKED: "IN USE"}
# A row's label -> the title and colour of its section.
_SECTIONS = {
    "SAFE": ("Safe to delete", GREEN),
    "ASK": ("Ask: taken only when named with --also", YELLOW),
    "IN USE": ("Skipped", RED),
    "REFUSE": ("Never deleted", RED),
}
_ABOUT_CLONES = "A clone shares its blocks with its application, so its apparent size is not what would be freed."


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    with progress_line() as progress:
        progress("Looking for browser leftovers")
        table = read_table()
        plan = as_remembered(scan_caches(table, args.include))
    hint = _hint_on_downloads(invocation, plan)
    if args.verb == "scan":
        closing = [*_expected_gain(plan), *hint]
        deliver(
            plan, args, lambda out: _report(plan, "scan", NOTHING_APPLIED, closing + next_step(invocation, plan, out))
        )
        return 0
    refuse_if_blind(table)
    save(plan, args)
    applied = acting.carry_out_safe(plan, CACHE)
    report = _report(plan, "delete", applied, [_on_freed(applied), *hint])
    return conclude(plan, report, applied, as_json=args.json)


def _on_freed(applied: Applied) -> str:
    megabytes = applied.totals.get("freed_mb", 0)
    if megabytes:
        return f"Freed {megabytes:,} MB, as measured on the file system."
    if outcomes.count(applied.outcomes, DONE):
        return "Freed less than 1 MB, as measured on the file system."
    return "No space was freed."


def _hint_on_downloads(invocation: Invocation, plan: Plan) -> list[str]:
    downloads = []
    for item in plan.items:
        if item.verdict == ASK and item.reasons[0].code == INSTALLED:
            downloads.append(item)
    if not downloads:
        return []
    command = invocation.command("chromes", "--include", "installed", "--save")
    amount = f"{counted(len(downloads), 'download')} that a project may need"
    if any(item.bytes for item in downloads):
        amount += f" ({size_of(downloads)})"
    return [f"To see a plan that also deletes the {amount}: {command}"]


def _freeing_space(plan: Plan) -> list[Item[CacheData]]:
    """The safe folders, without the clones."""
    return [item for item in CACHE.among(plan.items) if item.verdict == SAFE and not item.data.apparent]


def _expected_gain(plan: Plan) -> list[str]:
    freeing = _freeing_space(plan)
    lines = []
    if any(item.bytes for item in freeing):
        lines.append(f"The safe folders take {size_of(freeing)}.")
    if len(freeing) < plan.summary[SAFE]:
        lines.append(_ABOUT_CLONES)
    return lines


def _report(plan: Plan, mode: str, applied: Applied, closing: Sequence[str]) -> Report:
    rows = defaultdict(list)
    for item in CACHE.among(plan.items):
        label = _label(item)
        rows[label].append(_row(label, item))
    sections = []
    for label, (title, colour) in _SECTIONS.items():
        sections.append(Section(title, colour, rows[label]))
    not_safe = len(plan.items) - plan.summary[SAFE]
    summary = {
        "mode": mode,
        "freed_mb": applied.totals.get("freed_mb", 0),
        "deleted": outcomes.count(applied.outcomes, DONE),
        "skipped": not_safe + outcomes.count(applied.outcomes, SKIPPED),
        "failed": outcomes.count(applied.outcomes, FAILED),
        **plan.summary,
        "bytes": sum(item.bytes for item in _freeing_space(plan)),
    }
    return Report("Browser leftovers on disk", plan.notices, sections, closing, summary)


def _label(item: Item[CacheData]) -> str:
    if item.reasons[0].code == REFUSED:
        return "REFUSE"
    return _LABELS[item.verdict]


def _row(label: str, item: Item[CacheData]) -> Row:
    size = size_of([item])
    if item.data.apparent:
        size += " apparent"
    explanation = item.explanation
    if item.data.reinstall and item.is_offered:
        explanation += f"; to get it back: {item.data.reinstall}"
    return Row([label, item.id, size, short_path(item.data.path)], [explanation])
