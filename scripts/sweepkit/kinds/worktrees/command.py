"""The command `worktrees`."""

from __future__ import annotations

import argparse
from typing import Sequence

from sweepkit.core.item import Item
from sweepkit.core.plan import Plan
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE
from sweepkit.host import fs
from sweepkit.host.paths import current_directory, short_path
from sweepkit.host.repo import Repo, checkout_top
from sweepkit.kinds.worktrees.judge import NOT_LANDED
from sweepkit.kinds.worktrees.options import Options
from sweepkit.kinds.worktrees.scan import scan
from sweepkit.kinds.worktrees.survey import BRANCH, REMOTE_BRANCH, STRAY, WORKTREE
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.plans import deliver, next_step
from sweepkit.reports.progress import progress_line
from sweepkit.reports.report import GREEN, RED, YELLOW, Report, Row, Section, size_of
from sweepkit.text import counted, some_of


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    repo = Repo.containing(args.repo)
    current = tuple(
        dict.fromkeys(filter(None, (checkout_top(args.repo) or fs.real_path(args.repo), current_directory())))
    )
    with progress_line() as progress:
        plan = scan(repo, Options(args.offline, tuple(args.keep), tuple(args.include), current), progress)
    deliver(plan, args, lambda: _report(invocation, plan, args.out))
    return 0


def _report(invocation: Invocation, plan: Plan, out: str | None) -> Report:
    def having(verdict: str, *kinds: str) -> list[Item]:
        found = (item for item in plan.items if item.verdict == verdict and item.kind in kinds)
        return sorted(found, key=lambda item: -item.fields.get("bytes", 0))

    removable, branch_only = having(SAFE, WORKTREE), having(SAFE, BRANCH)
    live = [item for item in having(BLOCKED, BRANCH) if item.reasons[0].code in (NOT_LANDED, "open-pr", "closed-pr")]
    blocked = having(BLOCKED, WORKTREE, STRAY, REMOTE_BRANCH) + [
        item for item in having(BLOCKED, BRANCH) if item not in live
    ]
    groups = (
        ("Removable: landed, clean and idle", GREEN, removable),
        ("Branch-only: landed, with no worktree", GREEN, branch_only),
        ("Ask: removed only when named with --also", YELLOW, having(ASK, WORKTREE, BRANCH, STRAY)),
        (
            "Ask: your landed branches on a remote, deleted only when named with --also",
            YELLOW,
            having(ASK, REMOTE_BRANCH),
        ),
        ("Blocked", RED, blocked),
    )
    root = plan.fields["repo"]
    sections = [Section(title, colour, [_row(item, root) for item in items]) for title, colour, items in groups]
    targets = ", ".join(target["name"] for target in plan.fields["targets"])
    summary = {
        "mode": "scan",
        **plan.summary,
        "worktrees": len(removable),
        "branches": len(branch_only),
        "remote_branches": len(having(ASK, REMOTE_BRANCH)),
        "kept": len(plan.fields["kept"]),
        "bytes": sum(item.fields["bytes"] for item in removable),
    }
    gain = [f"The removable worktrees take {size_of(removable)}."] if removable else []
    closing = [*_left_alone(plan, live), *gain, *next_step(invocation, plan, out)]
    return Report(f"{short_path(root)}, checked against {targets}", plan.fields["notices"], sections, closing, summary)


def _row(item: Item, root: str) -> Row:
    fields = item.fields
    if "path" not in fields:
        name = f"{fields['remote']}/{fields['branch']}" if item.kind == REMOTE_BRANCH else fields["branch"]
        return Row([item.id, name, "", "", item.explanation])
    viewers = [f"stop its viewer, pid {viewer['pid']}" for viewer in fields["viewers"]]
    lists = (
        ("Saved to the trash", fields.get("ignored")),
        ("Deleted, as rebuildable", fields.get("rebuildable")),
        ("Saved from among that", fields.get("unaccounted")),
        ("Dashboard cleanup", viewers + fields["dashboards"]),
    )
    details = [f"{title}: {some_of(names, 5)}" for title, names in lists if names and item.verdict != BLOCKED]
    branch = f"[{fields['branch']}]" if fields.get("branch") else ""
    return Row([item.id, short_path(fields["path"], root), branch, size_of([item]), item.explanation], details)


def _left_alone(plan: Plan, live: Sequence[Item]) -> list[str]:
    lines = []
    if live:
        lines.append(f"Left alone: {counted(len(live), 'branch', 'branches')} with no worktree and unfinished work.")
    if kept := [f"{each.get('branch') or short_path(each['path'])} ({each['why']})" for each in plan.fields["kept"]]:
        lines.append(f"Never offered: {some_of(kept, 6)}.")
    return lines
