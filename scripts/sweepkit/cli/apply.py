"""The command `apply`."""

from __future__ import annotations

import argparse
from typing import Sequence

from sweepkit.cli import acting, outcomes
from sweepkit.cli.invocation import Invocation
from sweepkit.cli.report import Report, print_report
from sweepkit.core.apply import Applied
from sweepkit.core.expiry import KEEP_DAYS
from sweepkit.core.outcome import DONE, FAILED, GONE, SKIPPED, WOULD
from sweepkit.core.plan import SAFE, Fields, Plan
from sweepkit.core.plan_file import read_plan
from sweepkit.core.selection import Choices, hold_back, select
from sweepkit.errors import SweepkitError
from sweepkit.host.repo import Repo
from sweepkit.notes.commit import commit_items
from sweepkit.notes.suggest import FOLD
from sweepkit.sweep.holds import with_holds
from sweepkit.text import some_of


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    plan = read_plan(args.plan or args.verdicts)
    if args.repo:
        _check_repo(plan, args.repo)
    plan = _with_arguments(plan, args.decide)
    decisions = {item_id: decision for item_id, decision, _ in args.decide}
    items = select(plan, Choices(args.only, args.also, decisions, reviewed=args.plan is None))
    items, waiting = hold_back(with_holds(plan, items), args.also)
    items += commit_items(items) if args.commit else []
    applied = acting.carry_out(plan, items, args.apply)
    applied.notices.extend(waiting)
    summary = {
        "mode": "apply" if args.apply else "dry-run",
        "selected": len(items),
        **{status: outcomes.count(applied.outcomes, status) for status in (DONE, WOULD, GONE, SKIPPED, FAILED)},
        "run": applied.run_id or "none",
        **applied.totals,
    }
    if args.json:
        outcomes.print_json("apply", summary, applied.outcomes, notices=applied.notices, advice=applied.advice)
    else:
        heading = f"Applying the {plan.tool} plan" if args.apply else "Dry run: nothing is changed"
        sections = acting.sections(applied)
        print_report(
            Report(heading, applied.notices, sections, _closing(invocation, plan, applied), summary, "shown by --json")
        )
    return 1 if outcomes.count(applied.outcomes, SKIPPED, FAILED) else 0


def _with_arguments(plan: Plan, decisions: Sequence[tuple[str, str, str]]) -> Plan:
    """`ID=fold:FILE` sets a reviewer's `into`, and `ID=park:TEXT` its `reason`."""
    added = {item_id: {"into" if name == FOLD else "reason": detail} for item_id, name, detail in decisions if detail}
    return plan._replace(
        items=[item._replace(fields=Fields(item.fields, **added.get(item.id, {}))) for item in plan.items]
    )


def _check_repo(plan: Plan, folder: str) -> None:
    root = Repo.containing(folder).root
    for item in plan.items:
        if item.fields.get("repo", root) != root:
            raise SweepkitError(f"the plan is for {item.fields['repo']}, not {root}; scan that repository again")


def _closing(invocation: Invocation, plan: Plan, applied: Applied) -> list[str]:
    lines = []
    if not applied.outcomes and not applied.notices:
        if any(item.verdict == SAFE for item in plan.items):
            lines.append("Nothing in the plan was chosen, so there is nothing to do.")
        else:
            lines.append("Nothing in the plan is safe or approved, so there is nothing to do.")
    if applied.put_back and len(applied.put_back) == outcomes.count(applied.outcomes, FAILED):
        lines.append("A failed item has been put back.")
    elif applied.put_back:
        lines.append(f"Of the failed items, only these are wholly put back: {some_of(applied.put_back, 10)}.")
    if outcomes.count(applied.outcomes, SKIPPED):
        lines.append("A skipped item is untouched. Scan again to see it as it is now.")
    if outcomes.count(applied.outcomes, WOULD):
        lines.append(f"To do it: {invocation.command('apply', *invocation.arguments, '--apply')}")
    done = [outcome for outcome in applied.outcomes if outcome.status == DONE]
    if done and not applied.advice and all(outcome.kind.endswith("branch") for outcome in done):
        lines.append("Only branches went, so there is no session to archive.")
    if any(action.reversible for outcome in done for action in outcome.actions):
        lines.append(f"To undo, within {KEEP_DAYS} days: {invocation.command('undo', applied.run_id, '--apply')}")
    return lines
