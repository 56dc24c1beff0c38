"""Running the apply loop for a command, and showing what came of it."""

from __future__ import annotations

from contextlib import ExitStack
from typing import Sequence

from sweepkit.cli import kinds, outcomes
from sweepkit.cli.progress import progress_line
from sweepkit.cli.report import BOLD, Row, Section
from sweepkit.core import state
from sweepkit.core.apply import Applied, ApplyLoop
from sweepkit.core.handler import Setting
from sweepkit.core.outcome import DONE, FAILED, GONE, SKIPPED, WOULD, Action
from sweepkit.core.plan import SAFE, Item, Plan

_TITLES = {FAILED: "Failed", SKIPPED: "Skipped", DONE: "Done", WOULD: "Would do", GONE: "Nothing to do"}


def carry_out(plan: Plan, items: Sequence[Item], for_real: bool) -> Applied:
    with ExitStack() as stack:
        held = [stack.enter_context(state.exclusive())] if for_real else []
        setting = Setting(plan, stack.enter_context(progress_line()), set(), held)
        return ApplyLoop(setting, kinds.handlers(setting), kinds.REVERSERS).apply(items, for_real)


def carry_out_safe(plan: Plan, for_real: bool = True) -> Applied:
    """For the verbs that are a scan and an apply in one."""
    return carry_out(plan, [item for item in plan.items if item.verdict == SAFE], for_real)


def sections(applied: Applied) -> list[Section]:
    advice = Section("Needs you", BOLD, [Row([line]) for line in applied.advice])
    return [*outcomes.sections(applied.outcomes, _TITLES, phrase), advice]


def phrase(action: Action) -> str:
    return action.text if action.reversible else f"{action.text} (cannot be undone)"
