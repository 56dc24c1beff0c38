"""The command `reap`."""

from __future__ import annotations

import argparse
from collections import defaultdict
from typing import Sequence

from sweepkit.core.item import Item
from sweepkit.core.memory import as_remembered
from sweepkit.core.plan import Plan
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, UNKNOWN
from sweepkit.errors import SweepkitError
from sweepkit.host.launchers import own_command
from sweepkit.host.processes.limits import Limit
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.processes.data import BY_EVIDENCE, Options, ProcessData
from sweepkit.kinds.processes.kinds import PROCESS
from sweepkit.kinds.processes.scan import scan_leaks
from sweepkit.kinds.processes.view import whereabouts_of
from sweepkit.reports.fitting import elided, with_tilde
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.plans import deliver, next_step, save
from sweepkit.reports.report import DIM, GREEN, RED, YELLOW, Report, Row, Section, size_text
from sweepkit.text import counted, human_age, some_of

# A category with more trees than this, or with an older one, leaks again and again.
_CHRONIC_TREES = 10
_CHRONIC_SECONDS = 86400
_MOST_UNKNOWN = 15
# What each of the system's limits counts. On macOS its name is what `sysctl` takes to raise it.
_LIMITED = {
    "RLIMIT_NPROC": "Your processes and threads",
    "kernel.pty.max": "Open terminals",
    "kern.maxprocperuid": "Your processes (kern.maxprocperuid)",
    "kern.tty.ptmx_max": "Open terminals (kern.tty.ptmx_max)",
}
_CURES = {
    "telegram-bun": "have the plugin's server.ts exit when its stdin ends",
    "superset-codex-bash": "update Superset, whose newer versions may end a tab's processes",
    "superset-codex-tail": "update Superset, whose newer versions may end a tab's processes",
}


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    include = list(args.include)
    if args.verb == "kill":  # there, to name a category is to approve it
        include += [category for category in args.only if category in BY_EVIDENCE]
    options = Options(tuple(include), tuple(args.only), args.force, tuple(args.port))
    plan = as_remembered(scan_leaks(read_table(), options))
    if args.verb == "scan":
        deliver(plan, args, lambda out: _report(plan, "scan", next_step(invocation, plan, out)))
        return 0
    save(plan, args)
    return _kill(plan, options, args)


def _kill(plan: Plan, options: Options, args: argparse.Namespace) -> int:
    # A scan starts faster without these.
    from sweepkit.core.outcome import FAILED, SKIPPED
    from sweepkit.reports import acting, outcomes
    from sweepkit.reports.scan_and_apply import conclude

    if plan.details["blind"]:
        raise SweepkitError(plan.notices[0])
    applied = acting.carry_out_safe(plan, PROCESS, for_real=not args.dry_run)
    if args.dry_run:
        mode, remaining = "dry-run", plan.summary[SAFE]
    else:
        mode, remaining = "kill", as_remembered(scan_leaks(read_table(), options)).summary[SAFE]
    still_running = f"Proved leaks still running: {remaining}." if remaining else "No proved leak is still running."
    report = _report(plan, mode, [still_running])
    summary = {
        **report.summary,
        "killed": applied.totals.get("killed", 0),
        SKIPPED: outcomes.count(applied.outcomes, SKIPPED),
        FAILED: outcomes.count(applied.outcomes, FAILED),
        "remaining": remaining,
    }
    return conclude(plan, report._replace(summary=summary), applied, as_json=args.json)


def _report(plan: Plan, mode: str, last_lines: Sequence[str]) -> Report:
    by_verdict = defaultdict(list)
    for item in PROCESS.among(plan.items):
        by_verdict[item.verdict].append(item)
    safe = [item.data for item in by_verdict[SAFE]]
    by_category = defaultdict(list)
    for tree in safe:
        by_category[tree.category].append(tree)

    sections = [
        Section("Proved leaks, by category", GREEN, list(map(_category_row, by_category.values()))),
        Section("Safe to end", GREEN, _rows(by_verdict[SAFE])),
        Section("Ask: ended only when named with --also", YELLOW, _rows(by_verdict[ASK])),
        Section("Blocked", RED, _rows(by_verdict[BLOCKED])),
        Section("Unknown orphans, never ended", DIM, _largest_rows(by_verdict[UNKNOWN])),
    ]
    closing = []
    unlisted = len(by_verdict[UNKNOWN]) - _MOST_UNKNOWN
    if unlisted > 0:
        closing.append(f"{unlisted:,} smaller unknown orphans are only in the plan.")
    for limit in plan.details["limits"]:
        closing.append(_limit_line(Limit(**limit)))
    for category, trees in by_category.items():
        if len(trees) > _CHRONIC_TREES or _oldest(trees) > _CHRONIC_SECONDS:
            closing.append(_cure(category))
    summary = {
        "mode": mode,
        **plan.summary,
        UNKNOWN: len(by_verdict[UNKNOWN]),
        "processes": len(_pids(safe)),
        "memory": _memory(safe),
        "blind": int(plan.details["blind"]),
    }
    return Report("Leaked processes", plan.notices, sections, [*closing, *last_lines], summary)


def _oldest(trees: Sequence[ProcessData]) -> int:
    return max(tree.age_seconds for tree in trees)


def _memory(trees: Sequence[ProcessData]) -> int:
    return sum(tree.memory for tree in trees)


def _pids(trees: Sequence[ProcessData]) -> list[str]:
    pids: list[str] = []
    for tree in trees:
        pids += map(str, tree.pids)
    return pids


def _category_row(trees: Sequence[ProcessData]) -> Row:
    cells = [
        trees[0].category,
        counted(len(trees), "tree"),
        f"oldest {human_age(_oldest(trees))}",
        size_text(_memory(trees)),
        f"pids {some_of(_pids(trees), 12)}",
    ]
    return Row(cells)


def _rows(items: Sequence[Item[ProcessData]]) -> list[Row]:
    return [Row(_cells(item), [*_place(item), item.explanation]) for item in items]


def _largest_rows(items: Sequence[Item[ProcessData]]) -> list[Row]:
    """Those that hold a port come before the rest."""
    largest_first = sorted(items, key=lambda item: (not item.data.ports, -item.data.memory))
    return [Row(_cells(item), _place(item)) for item in largest_first[:_MOST_UNKNOWN]]


def _place(item: Item[ProcessData]) -> list[str]:
    phrases = whereabouts_of(item.data)
    return ["; ".join(phrases)] if phrases else []


def _cells(item: Item[ProcessData]) -> list[str]:
    tree = item.data
    pids = f"pid {tree.pids[0]}"
    if len(tree.pids) > 1:
        pids += f" +{len(tree.pids) - 1}"
    age, memory = human_age(tree.age_seconds), size_text(tree.memory)
    return [item.id, tree.category, pids, age, memory, elided(with_tilde(tree.command), 120)]


def _limit_line(limit: Limit) -> str:
    in_use = f"{_LIMITED.get(limit.name, limit.name)}: {f'{limit.used:,}' if limit.used else 'none'}"
    if not limit.limit:
        return f"{in_use}; there is no limit."
    return f"{in_use}; the limit is {limit.limit:,}."


def _cure(category: str) -> str:
    cure = _CURES.get(category, "update it, or ask its makers to exit when stdin ends")
    return (
        f"{category} leaks again and again. To stop that, {cure}; or run `{own_command('reap', 'kill')}` on a schedule."
    )
