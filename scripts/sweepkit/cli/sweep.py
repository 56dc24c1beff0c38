"""The command `sweep`."""

from __future__ import annotations

import argparse
import time

from sweepkit.cli.invocation import Invocation
from sweepkit.cli.plans import deliver, next_step
from sweepkit.cli.progress import progress_line
from sweepkit.cli.report import BOLD, RED, Report, Row, Section, size_of
from sweepkit.core.plan import ASK, BLOCKED, SAFE, Item, Plan
from sweepkit.host.paths import short_path
from sweepkit.review.item_cards import title_of
from sweepkit.sweep.scan import Scope, sweep, weight
from sweepkit.sweep.totals import KIND_NAMES, Total, totals
from sweepkit.text import counted, human_size

_BIGGEST, _MOST_PROBLEMS = 5, 4


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    with progress_line() as progress:
        plan = sweep(Scope(args.repo, args.under, args.offline), progress)
    deliver(plan, args, lambda: _report(invocation, plan, args.out))
    return 1 if args.repo and not plan.fields["repos"] else 0


def _report(invocation: Invocation, plan: Plan, out: str | None) -> Report:
    by_kind, overall = totals(plan.items, lambda item: item.kind), totals(plan.items, lambda _: "")[""]
    header = Row(["", "safe", "ask", "blocked", "safe frees", "ask frees"])
    kinds = [header, *(_kind_row(name, by_kind[kind]) for kind, name in KIND_NAMES.items() if kind in by_kind)]
    biggest = sorted((item for item in plan.items if item.verdict in (SAFE, ASK) and weight(item)), key=weight)
    failed = {failure["path"]: failure for failure in plan.fields["failures"]}
    problems = [Row([short_path(path), f"{each['scan']}: {each['error']}"]) for path, each in failed.items()]
    sections = [
        Section("", BOLD, kinds if by_kind else []),
        Section("Biggest", BOLD, [_item_row(item) for item in biggest[::-1][:_BIGGEST]], is_counted=False),
        Section("Could not be scanned", RED, problems),
    ]
    notices = plan.fields["notices"]
    if len(notices) > _MOST_PROBLEMS:
        notices = [*notices[: _MOST_PROBLEMS - 1], f"{len(notices) - _MOST_PROBLEMS + 1} more notes are in the plan"]
    summary = {
        "mode": "sweep",
        "repos": len(plan.fields["repos"]),
        **{verdict: plan.summary.get(verdict, 0) for verdict in (SAFE, ASK, BLOCKED, "unknown")},
        "bytes": overall[SAFE].bytes,
        "memory": overall[SAFE].memory,
        "failed": len(failed),
        "trash_bytes": sum(run["bytes"] for run in plan.fields["trash"]),
    }
    closing = [*_gains(plan, overall[SAFE]), *next_step(invocation, plan, out)]
    if out and (overall[SAFE].items or overall[ASK].items):
        closing.append(f"To decide each: {invocation.command('tui', '--in', out, '--out', out + '.verdicts')}")
    heading = f"Swept {counted(len(plan.fields['repos']), 'repository', 'repositories')} and this machine"
    return Report(heading, notices, sections, closing, summary)


def _kind_row(name: str, verdicts: dict[str, Total]) -> Row:
    counts = [f"{verdicts[verdict].items or '-':>{len(verdict)}}" for verdict in (SAFE, ASK, BLOCKED)]
    return Row([name, *counts, _gain(verdicts[SAFE]), _gain(verdicts[ASK])])


def _gain(total: Total) -> str:
    return f"{human_size(total.memory)} memory" if total.memory else human_size(total.bytes) if total.bytes else ""


def _item_row(item: Item) -> Row:
    size = size_of([item]) if "bytes" in item.fields else human_size(weight(item))
    return Row([item.id, item.verdict, size, title_of(item)])


def _gains(plan: Plan, safe: Total) -> list[str]:
    waiting = sum("waits_for" in item.fields or "needs_approval" in item.fields for item in plan.items)
    trash = plan.fields["trash"]
    lines = [f"The safe items free {human_size(safe.bytes)} of disk and up to {human_size(safe.memory)} of memory."]
    lines = lines if safe.bytes or safe.memory else []
    if waiting:
        lines.append(f"Waiting for a decision on a note inside: {counted(waiting, 'worktree')}.")
    if trash:
        first, size = min(run["expires"] for run in trash), human_size(sum(run["bytes"] for run in trash))
        day = time.strftime("%Y-%m-%d", time.localtime(first))
        lines.append(f"Sweepkit's own trash holds {size} in {counted(len(trash), 'run')}; the first expires on {day}.")
    return lines
