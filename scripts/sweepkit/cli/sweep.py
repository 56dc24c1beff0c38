"""The command `sweep`."""

from __future__ import annotations

import argparse
import time

from sweepkit.core.item import Item
from sweepkit.core.plan import Plan
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, UNKNOWN
from sweepkit.host.paths import short_path
from sweepkit.kinds.worktrees.survey import WORKTREE
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.plans import deliver, next_step
from sweepkit.reports.progress import progress_line
from sweepkit.reports.report import BOLD, RED, Report, Row, Section, size_of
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
    failures = plan.fields["failures"]
    problems = [Row([short_path(each["path"]), f"{each['scan']}: {each['error']}"]) for each in failures]
    sections = [
        Section("", BOLD, kinds if by_kind else []),
        Section("Biggest", BOLD, [_item_row(item) for item in biggest[::-1][:_BIGGEST]], is_counted=False),
        Section("Could not be scanned", RED, problems),
    ]
    notices = plan.fields["notices"]
    if len(notices) > _MOST_PROBLEMS:
        where = "the plan" if out else "the plan, which --json prints"
        notices = [*notices[: _MOST_PROBLEMS - 1], f"{len(notices) - _MOST_PROBLEMS + 1} more notes are in {where}"]
    summary = {
        "mode": "sweep",
        "repos": len(plan.fields["repos"]),
        **{verdict: plan.summary.get(verdict, 0) for verdict in (SAFE, ASK, BLOCKED, "unknown")},
        "bytes": overall[SAFE].bytes,
        "memory": overall[SAFE].memory,
        "failed": len(failures),
        "trash_bytes": sum(run["bytes"] for run in plan.fields["trash"]),
    }
    closing = [*_gains(overall[SAFE]), *_caveats(plan), *_trash(plan), *next_step(invocation, plan, out)]
    if out and (overall[SAFE].items or overall[ASK].items):
        closing.append(f"To decide each: {invocation.command('tui', '--in', out, '--out', out + '.verdicts')}")
    heading = f"Swept {counted(len(plan.fields['repos']), 'repository', 'repositories')} and this machine"
    if failures:
        heading += f", but {counted(len(failures), 'scan')} failed"
    return Report(heading, notices, sections, closing, summary)


def _kind_row(name: str, verdicts: dict[str, Total]) -> Row:
    counts = [f"{verdicts[verdict].items or '-':>{len(verdict)}}" for verdict in (SAFE, ASK, BLOCKED)]
    return Row([name, *counts, _gain(verdicts[SAFE]), _gain(verdicts[ASK])])


def _gain(total: Total) -> str:
    parts = []
    if total.bytes:
        parts.append(_disk_space(total))
    if total.memory:
        parts.append(f"{human_size(total.memory)} memory")
    return ", ".join(parts)


def _disk_space(total: Total) -> str:
    return ("over " if total.unfinished else "") + human_size(total.bytes)


def _item_row(item: Item) -> Row:
    size = size_of([item]) if "bytes" in item.fields else human_size(weight(item))
    details = [item.explanation] if item.fields.get("pinned_by") else []
    return Row([item.id, item.verdict, size, title_of(item)], details)


def _gains(safe: Total) -> list[str]:
    if not safe.bytes and not safe.memory:
        return []
    lines = [f"The safe items free {_disk_space(safe)} of disk and up to {human_size(safe.memory)} of memory."]
    if safe.bytes:
        lines.append("What goes to the trash takes its space until it is purged.")
    return lines


def _caveats(plan: Plan) -> list[str]:
    """What the table's columns do not show."""
    waiting = [item for item in plan.items if "waits_for" in item.fields]
    guarded = [item for item in plan.items if "needs_approval" in item.fields]
    unknown = [item for item in plan.items if item.verdict == UNKNOWN]
    lines = []
    if waiting:
        lines.append(f"Waiting for a decision on a note inside: {_folders(waiting)}.")
    if guarded:
        lines.append(f"Only with your approval, since a note inside is kept or may be unread: {_folders(guarded)}.")
    if unknown:
        lines.append(f"Counted as blocked in the table: {counted(len(unknown), 'item')} whose verdict is unknown.")
    return lines


def _folders(items: list[Item]) -> str:
    worktrees = sum(item.kind == WORKTREE for item in items)
    counts = {"worktree": worktrees, "stray folder": len(items) - worktrees}
    return " and ".join(counted(count, name) for name, count in counts.items() if count)


def _trash(plan: Plan) -> list[str]:
    runs = plan.fields["trash"]
    if not runs:
        return []
    size = _disk_space(
        Total(bytes=sum(run["bytes"] for run in runs), unfinished=sum(not run["bytes_complete"] for run in runs))
    )
    first = min(run["expires"] for run in runs)
    verb = "expires" if first > time.time() else "expired"
    day = time.strftime("%Y-%m-%d", time.localtime(first))
    return [f"Sweepkit's own trash holds {size} in {counted(len(runs), 'run')}; the first {verb} on {day}."]
