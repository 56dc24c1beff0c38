"""Running the apply loop for a command, and showing what came of it."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Sequence

from sweepkit.core import state
from sweepkit.core.apply import Applied, ApplyLoop
from sweepkit.core.item import AnyItem
from sweepkit.core.kind import AnyKind
from sweepkit.core.outcome import DONE, FAILED, GONE, SKIPPED, WOULD, Action
from sweepkit.core.plan import Plan
from sweepkit.core.setting import Setting
from sweepkit.core.verdicts import SAFE
from sweepkit.reports import outcomes
from sweepkit.reports.progress import progress_line
from sweepkit.reports.report import BOLD, Row, Section

_TITLES = {FAILED: "Failed", SKIPPED: "Skipped", DONE: "Done", WOULD: "Would do", GONE: "Nothing to do"}


def carry_out(plan: Plan, items: Sequence[AnyItem], kinds: Sequence[AnyKind], for_real: bool) -> Applied:
    with ExitStack() as stack:
        locks = []
        if for_real:
            locks.append(stack.enter_context(state.exclusive()))
        progress = stack.enter_context(progress_line())
        return ApplyLoop(Setting(plan, progress, locks), kinds, for_real).apply(items)


def carry_out_safe(plan: Plan, kind: AnyKind, for_real: bool = True) -> Applied:
    """This serves the verbs that are a scan and an apply in one."""
    safe = [item for item in plan.items if item.verdict == SAFE]
    return carry_out(plan, safe, [kind], for_real)


def sections(applied: Applied) -> list[Section]:
    advice = Section("Needs you", BOLD, [Row([line]) for line in applied.advice])
    return [*outcomes.sections(applied.outcomes, _TITLES, phrase), advice]


def phrase(action: Action) -> str:
    if action.reversible:
        return action.text
    return f"{action.text} (cannot be undone)"
