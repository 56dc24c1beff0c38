"""The command `reap`."""

from __future__ import annotations

import argparse
from collections import defaultdict
from typing import Any, Sequence

from sweepkit.core.item import Item
from sweepkit.core.plan import Plan
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, UNKNOWN
from sweepkit.errors import SweepkitError
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.processes.leaks import Options
from sweepkit.kinds.processes.scan import scan_leaks
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.plans import deliver, next_step, save
from sweepkit.reports.report import DIM, GREEN, RED, YELLOW, Report, Row, Section, print_report
from sweepkit.text import counted, human_age, human_size, some_of

_MANY, _DAY = 10, 86400
_MOST_UNKNOWN = 15
_CURES = {
    "telegram-bun": "have the plugin's server.ts exit when its stdin ends",
    "superset-codex-bash": "update Superset, whose newer versions may end a tab's processes",
    "superset-codex-tail": "update Superset, whose newer versions may end a tab's processes",
}


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    options = Options(tuple(args.include), tuple(args.only), args.force)
    plan = scan_leaks(read_table(), options)
    if args.verb == "scan":
        deliver(plan, args, lambda: _report(plan, "scan", next_step(invocation, plan, args.out)))
        return 0
    save(plan, args)
    return _kill(plan, options, args)


def _kill(plan: Plan, options: Options, args: argparse.Namespace) -> int:
    from sweepkit.core.outcome import FAILED, SKIPPED
    from sweepkit.reports import acting, outcomes  # a scan starts faster without these

    if plan.fields["blind"]:
        raise SweepkitError(plan.fields["notices"][0])
    applied = acting.carry_out_safe(plan, for_real=not args.dry_run)
    remaining = (plan if args.dry_run else scan_leaks(read_table(), options)).summary[SAFE]
    report = _report(plan, "dry-run" if args.dry_run else "kill", [f"Proved leaks still running: {remaining}."])
    counts = {status: outcomes.count(applied.outcomes, status) for status in (SKIPPED, FAILED)}
    summary = {**report.summary, "killed": applied.totals.get("killed", 0), **counts, "remaining": remaining}
    if args.json:
        outcomes.print_json(plan.tool, summary, applied.outcomes, notices=applied.notices)
    else:
        sections = [*report.sections, *acting.sections(applied)]
        print_report(report._replace(notices=applied.notices, sections=sections, summary=summary))
    return 1 if any(counts.values()) else 0


def _report(plan: Plan, mode: str, ending: Sequence[str]) -> Report:
    having = {
        verdict: [item for item in plan.items if item.verdict == verdict] for verdict in (SAFE, ASK, UNKNOWN, BLOCKED)
    }
    categories = defaultdict(list)
    for item in having[SAFE]:
        categories[item.fields["category"]].append(item)
    unknown = sorted(having[UNKNOWN], key=lambda item: -item.fields["memory"])
    sections = [
        Section("Proved leaks, by category", GREEN, [_category_row(name, items) for name, items in categories.items()]),
        Section("Safe to end", GREEN, list(map(_row, having[SAFE]))),
        Section("Ask: ended only when named with --also", YELLOW, list(map(_row, having[ASK]))),
        Section("Blocked", RED, list(map(_row, having[BLOCKED]))),
        Section(
            "Unknown orphans, never ended", DIM, [_row(item)._replace(details=()) for item in unknown[:_MOST_UNKNOWN]]
        ),
    ]
    closing = [f"{len(unknown) - _MOST_UNKNOWN:,} smaller unknown orphans are only in the plan."] * (
        len(unknown) > _MOST_UNKNOWN
    )
    closing += [_limit(**limit) for limit in plan.fields["limits"]]
    closing += [_cure(name) for name, items in categories.items() if len(items) > _MANY or _oldest(items) > _DAY]
    summary = {
        "mode": mode,
        **{verdict: len(having[verdict]) for verdict in (SAFE, ASK, BLOCKED, UNKNOWN)},
        "processes": sum(len(item.fields["pids"]) for item in having[SAFE]),
        "memory": sum(item.fields["memory"] for item in having[SAFE]),
        "blind": int(plan.fields["blind"]),
    }
    return Report("Leaked processes", plan.fields["notices"], sections, [*closing, *ending], summary)


def _oldest(items: Sequence[Item]) -> int:
    return int(max(item.fields["age_seconds"] for item in items))


def _category_row(name: str, items: Sequence[Item]) -> Row:
    pids = [str(pid) for item in items for pid in item.fields["pids"]]
    memory = human_size(sum(item.fields["memory"] for item in items))
    return Row(
        [name, counted(len(items), "tree"), f"oldest {human_age(_oldest(items))}", memory, f"pids {some_of(pids, 12)}"]
    )


def _row(item: Item) -> Row:
    fields = item.fields
    pids = f"pid {fields['pids'][0]}" + (f" +{len(fields['pids']) - 1}" if fields["pids"][1:] else "")
    facts = [fields["category"], pids, human_age(fields["age_seconds"]), human_size(fields["memory"])]
    return Row([item.id, *facts, fields["command"][:120]], [item.explanation])


def _limit(name: str, used: int, limit: Any) -> str:
    return f"{name}: {used:,} in use" + (f" of {limit:,} ({used / limit:.0%})" if limit else ", with no limit")


def _cure(category: str) -> str:
    cure = _CURES.get(category, "update it, or ask its makers to exit when stdin ends")
    return f"{category} leaks again and again. To stop that, {cure}; or run `reap.py kill` on a schedule."
