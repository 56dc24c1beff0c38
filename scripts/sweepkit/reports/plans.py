"""The output that every scan has."""

from __future__ import annotations

import argparse
from typing import Callable

from sweepkit.core.plan import Plan
from sweepkit.core.plan_file import to_json, write_plan
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import Report, print_report


def save(plan: Plan, args: argparse.Namespace) -> None:
    if args.out:
        write_plan(plan, args.out)


def deliver(plan: Plan, args: argparse.Namespace, report: Callable[[], Report]) -> None:
    """Follows --out and --json. The report is built only if it is printed."""
    save(plan, args)
    if args.json:
        print(to_json(plan), end="")
    else:
        print_report(report())


def next_step(invocation: Invocation, plan: Plan, out: str | None) -> list[str]:
    if not any(item.is_offered for item in plan.items):
        return ["Nothing is ready to remove."]
    if out:
        return [f"To see the steps: {invocation.command('apply', '--plan', out)}"]
    return ["To act on this, scan again with --out FILE, and give that plan to apply."]
