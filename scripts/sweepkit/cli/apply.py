"""The command `apply`."""

from __future__ import annotations

import argparse
import os
from typing import Mapping, NamedTuple, Sequence

from sweepkit.core import saved_plans
from sweepkit.core.apply import Applied
from sweepkit.core.expiry import KEEP_DAYS
from sweepkit.core.holds import hold_back
from sweepkit.core.item import LATER, AnyItem
from sweepkit.core.kind import AnyKind
from sweepkit.core.outcome import DONE, FAILED, GONE, SKIPPED, WOULD, Outcome
from sweepkit.core.plan import Plan
from sweepkit.core.plan_file import read_plan
from sweepkit.core.selection import Choices, select
from sweepkit.core.space import Space, space_of
from sweepkit.core.verdicts import SAFE
from sweepkit.errors import SweepkitError
from sweepkit.host.repo import Repo
from sweepkit.kinds import all_kinds
from sweepkit.reports import acting, outcomes
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import Report, print_report
from sweepkit.review import draft_files
from sweepkit.text import counted, human_size, some_of


class Result(NamedTuple):
    plan: Plan  # with the decisions on its items
    items: Sequence[AnyItem]  # those that were chosen, and did not have to wait
    applied: Applied
    is_real: bool

    @property
    def exit_code(self) -> int:
        if outcomes.count(self.applied.outcomes, SKIPPED, FAILED):
            return 1
        return 0

    def with_status(self, status: str) -> list[AnyItem]:
        ids = {outcome.id for outcome in outcomes.with_status(self.applied.outcomes, status)}
        return [item for item in self.items if item.id in ids]


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    path = args.plan or args.verdicts
    saved_plans.check_not_cleared(path)
    plan = read_plan(path, all_kinds())
    if args.repo:
        _check_repo(plan, args.repo)
    overruled = draft_files.overruled(plan, path)
    decide = [*(f"{item.id}={LATER}" for item in overruled), *args.decide]
    choices = Choices(args.only, args.also, decide, is_reviewed=args.plan is None)
    result = apply_plan(plan, choices, args.apply, vars(args))
    if overruled:
        labels = some_of([item.kind.label(item.data) for item in overruled])
        result.applied.notices.append(
            f"the verdict on {labels} is passed over: you changed it in a review that you left without writing; "
            "finish that review"
        )
    if args.apply:
        saved_plans.clear_old(sparing=path)
    applied = result.applied
    if args.json:
        outcomes.print_json("apply", _summary(result), applied.outcomes, notices=applied.notices, advice=applied.advice)
    else:
        print_report(report_of(invocation, result))
    return result.exit_code


def apply_plan(plan: Plan, choices: Choices, for_real: bool, flags: Mapping[str, object]) -> Result:
    """A kind may add an item of its own for one of the `flags`."""
    kinds = all_kinds()
    selection = select(plan, choices, kinds)
    plan = selection.plan
    items, waiting = hold_back(plan, selection.items, selection.named, kinds, selection.decided_in_bulk)
    for kind in kinds:
        items += kind.requested(flags, items)
    applied = acting.carry_out(plan, items, kinds, for_real)
    applied.notices.extend([*selection.notices, *waiting])
    return Result(plan, items, applied, for_real)


def report_of(invocation: Invocation, result: Result) -> Report:
    plan, applied = result.plan, result.applied
    heading = f"Applied the {plan.tool} plan" if result.is_real else "Dry run: nothing is changed"
    shelved = [item for item in result.with_status(DONE) if item.takes_an_offer]
    closing = _on_what_stayed(plan, applied) + _on_space(applied, space_of(result.with_status(WOULD)))
    closing += _next_steps(invocation, applied, all_kinds(), shelved, bool(plan.keeps))
    return Report(heading, applied.notices, acting.sections(applied), closing, _summary(result), "shown by --json")


def _summary(result: Result) -> dict[str, object]:
    applied = result.applied
    selected = len(result.items) + len(result.plan.keeps)
    summary: dict[str, object] = {"mode": "apply" if result.is_real else "dry-run", "selected": selected}
    for status in (DONE, WOULD, GONE, SKIPPED, FAILED):
        summary[status] = outcomes.count(applied.outcomes, status)
    summary["run"] = applied.run_id or "none"
    summary.update(applied.totals)
    summary["freed_bytes"] = applied.freed_bytes
    summary["trashed_bytes"] = applied.trashed_bytes
    if not result.is_real:
        summary["frees"] = space_of(result.with_status(WOULD)).frees
    return summary


def _check_repo(plan: Plan, folder: str) -> None:
    root = Repo.containing(folder).root
    for item in plan.items:
        repo = item.kind.footprint(item.data).repo
        if repo and repo != root:
            raise SweepkitError(f"the plan is for {repo}, not {root}; scan that repository again")


def _on_what_stayed(plan: Plan, applied: Applied) -> list[str]:
    lines = []
    if not applied.outcomes and not applied.notices:
        if plan.summary[SAFE]:
            lines.append("Nothing in the plan was chosen, so there is nothing to do.")
        else:
            lines.append("Nothing in the plan is safe or approved, so there is nothing to do.")
    if applied.put_back and len(applied.put_back) == outcomes.count(applied.outcomes, FAILED):
        lines.append("A failed item has been put back.")
    elif applied.put_back:
        lines.append(f"Of the failed items, only these are wholly put back: {some_of(applied.put_back, 10)}.")
    skipped = outcomes.with_status(applied.outcomes, SKIPPED)
    if skipped and not any(outcome.lost for outcome in skipped):
        lines.append("A skipped item is untouched. Scan again to see it as it is now.")
    return lines


def _on_space(applied: Applied, expected: Space) -> list[str]:
    """It says "up to", since blocks that a clone or a snapshot shares cannot be seen."""
    lines = []
    if expected.frees:
        lines.append(f"This would free up to {human_size(expected.frees)}.")
    if expected.to_trash:
        lines.append(f"At least {human_size(expected.to_trash)} would move to the trash, and take space until purged.")
    if applied.freed_bytes:
        lines.append(f"Freed up to {human_size(applied.freed_bytes)}.")
    if applied.trashed_bytes:
        lines.append(f"{human_size(applied.trashed_bytes)} went to the trash, and takes space until it is purged.")
    return lines


def _next_steps(
    invocation: Invocation, applied: Applied, kinds: Sequence[AnyKind], shelved: Sequence[AnyItem], has_keeps: bool
) -> list[str]:
    lines = []
    if outcomes.count(applied.outcomes, WOULD):
        lines.append(f"To do it: {invocation.command('apply', *invocation.arguments_for_real())}")
    done = outcomes.with_status(applied.outcomes, DONE)
    remark = None if has_keeps else _common_remark(done, kinds)
    if remark and not applied.advice and not shelved:
        lines.append(remark)
    shelved_ids = {item.id for item in shelved}
    command = invocation.command("undo", applied.run_id, "--apply")
    if any(_can_be_undone(outcome) and outcome.id not in shelved_ids for outcome in done):
        lines.append(f"To undo, within {KEEP_DAYS} days: {command}")
    elif shelved:
        lines.append(f"To undo: {command}")
    return lines + _on_shelved(invocation, shelved)


def _on_shelved(invocation: Invocation, shelved: Sequence[AnyItem]) -> list[str]:
    if not shelved:
        return []
    label = shelved[0].kind.label(shelved[0].data)
    name = os.path.basename(label) if os.path.isabs(label) else label
    return [
        f"Shelved {counted(len(shelved), 'item')}. What is shelved never expires, and comes back by name, as in:",
        f"  {invocation.command('undo', '--only', name, '--apply')}",
        "Its commits stay in its repository: if you delete that, or replace it with a new clone, they are lost.",
        f"To see all that is shelved: {invocation.command('undo', '--list')}",
    ]


def _can_be_undone(outcome: Outcome) -> bool:
    return any(action.reversible for action in outcome.actions)


def _common_remark(done: Sequence[Outcome], kinds: Sequence[AnyKind]) -> str | None:
    """Returns the remark that the kinds of all these items share, if they do."""
    kinds_by_name = {kind.name: kind for kind in kinds}
    remarks = set()
    for outcome in done:
        remarks.add(kinds_by_name[outcome.kind].remark_if_alone)
    if len(remarks) == 1:
        return remarks.pop()
    return None
