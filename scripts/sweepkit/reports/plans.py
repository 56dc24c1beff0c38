"""The output that every scan has."""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import Callable, Mapping, NamedTuple, Sequence

from sweepkit.core.item import SHELVE, AnyItem
from sweepkit.core.plan import Plan
from sweepkit.core.plan_file import to_json, write_plan
from sweepkit.core.verdicts import SAFE
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import Report, print_report
from sweepkit.text import shell_command

SHELVE_ALL = ("--decide", f"offers:{SHELVE}={SHELVE}")
LONG_IDLE_DAYS = 14
SHELVE_LONG_IDLE = ("--decide", f"offers:{SHELVE},idle:{LONG_IDLE_DAYS}={SHELVE}")
_UNWRITTEN_PLAN = "FILE"
_MOST_NAMED = 5


class Written(NamedTuple):
    path: str | None  # where the plan is, if it was written
    fields: Mapping[str, str] = {}  # to add to the JSON
    summary: Mapping[str, str] = {}  # to end the SUMMARY line with
    notices: Sequence[str] = ()


def save(plan: Plan, args: argparse.Namespace) -> Written:
    """Follows --save and --out."""
    if args.save:
        from sweepkit.core.saved_plans import notice_on, save_plan  # other scans start faster without it

        path = save_plan(plan)
        notice = notice_on(path)
        return Written(path, {"plan": path}, {"plan": shell_command(path)}, [notice] if notice else [])
    if args.out:
        write_plan(plan, args.out)
    return Written(args.out)


def as_printed(plan: Plan, written: Written) -> Plan:
    """The plan for --json, which also says where it was saved."""
    return replace(plan, notices=[*plan.notices, *written.notices], details={**plan.details, **written.fields})


def deliver(plan: Plan, args: argparse.Namespace, build_report: Callable[[str | None], Report]) -> None:
    """Follows --save, --out and --json. The report is built only if it is printed, and is given the plan's path."""
    written = save(plan, args)
    if args.json:
        print(to_json(as_printed(plan, written)), end="")
        return
    report = build_report(written.path)
    notices = [*written.notices, *report.notices]
    print_report(report._replace(notices=notices, summary={**report.summary, **written.summary}))


def is_long_idle(item: AnyItem) -> bool:
    return (item.kind.idle_days(item.data) or 0) >= LONG_IDLE_DAYS


def apply_command(invocation: Invocation, out: str | None, *flags: str) -> str:
    """A dry run of the plan. If none was written, it names the FILE that `next_step` speaks of."""
    return invocation.command("apply", "--plan", out or _UNWRITTEN_PLAN, *flags)


def next_step(invocation: Invocation, plan: Plan, out: str | None) -> list[str]:
    if not any(item.can_go for item in plan.items):
        return ["Nothing is ready to remove."]
    if not out:
        return [f"To act on this, scan again with --save. It prints the {_UNWRITTEN_PLAN} to give to apply."]
    if any(item.counted_as == SAFE for item in plan.items):
        return [f"To see the steps: {apply_command(invocation, out)}"]
    asks = [item for item in plan.items if item.is_offered]
    if not asks:
        return []
    flags = []
    for item in asks[:_MOST_NAMED]:
        flags += ["--also", item.id]
    which = f" for the first {_MOST_NAMED}" if len(asks) > _MOST_NAMED else ""
    return [f"To see the steps{which}: {apply_command(invocation, out, *flags)}"]
