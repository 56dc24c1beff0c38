"""The flags and the output that every scan has."""

from __future__ import annotations

import argparse
from typing import Callable

from sweepkit.cli.report import Report, print_report
from sweepkit.core.plan import Plan
from sweepkit.core.plan_file import to_json, write_plan


def add_plan_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", metavar="FILE", help="write the plan here")
    parser.add_argument("--json", action="store_true", help="print the plan instead of the report")


def deliver(plan: Plan, args: argparse.Namespace, report: Callable[[], Report]) -> None:
    if args.out:
        write_plan(plan, args.out)
    if args.json:
        print(to_json(plan), end="")
    else:
        print_report(report())
