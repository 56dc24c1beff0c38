"""Running the apply loop for a command, and showing what came of it."""

from __future__ import annotations

from typing import Sequence

from sweepkit.core import full_disk, state
from sweepkit.core.apply import Applied, ApplyLoop
from sweepkit.core.item import AnyItem
from sweepkit.core.kind import AnyKind
from sweepkit.core.outcome import DONE, FAILED, GONE, SKIPPED, WOULD, Outcome, Progress
from sweepkit.core.plan import Plan
from sweepkit.core.setting import Setting
from sweepkit.core.verdicts import SAFE
from sweepkit.errors import SweepkitError
from sweepkit.host import remembered_proofs
from sweepkit.reports import outcomes
from sweepkit.reports.progress import progress_line
from sweepkit.reports.report import BOLD, Row, Section
from sweepkit.reports.tenses import conditional, past

_TITLES = {FAILED: "Failed", SKIPPED: "Skipped", DONE: "Done", WOULD: "Would do", GONE: "Nothing to do"}


def carry_out(plan: Plan, items: Sequence[AnyItem], kinds: Sequence[AnyKind], for_real: bool) -> Applied:
    with progress_line() as progress:
        if not for_real:
            return ApplyLoop(Setting(plan, progress), kinds, for_real).apply(items)
        if not full_disk.is_in_the_way(items):
            return _apply_under_lock(plan, items, kinds, progress)
        setting = Setting(plan, progress)
        ApplyLoop(setting, kinds, for_real).prepare(items)  # bad input must still change nothing
        made = full_disk.make_room(items, setting)
        try:
            applied = _apply_under_lock(plan, items, kinds, progress)
        except SweepkitError as error:
            raise SweepkitError(f"{made.notice}. After that: {error}") from None
        return made.added_to(applied)


def _apply_under_lock(plan: Plan, items: Sequence[AnyItem], kinds: Sequence[AnyKind], progress: Progress) -> Applied:
    with state.exclusive() as lock:
        remembered_proofs.forget_all()  # if one has gone stale, the next sweep is then right
        return ApplyLoop(Setting(plan, progress, [lock]), kinds, for_real=True).apply(items)


def carry_out_safe(plan: Plan, kind: AnyKind, for_real: bool = True) -> Applied:
    """This serves the verbs that are a scan and an apply in one."""
    safe = [item for item in plan.items if item.verdict == SAFE]
    return carry_out(plan, safe, [kind], for_real)


def sections(applied: Applied) -> list[Section]:
    advice = Section("Needs you", BOLD, [Row([line]) for line in applied.advice])
    return [*outcomes.sections(applied.outcomes, _TITLES, phrases), advice]


def phrases(outcome: Outcome) -> list[str]:
    in_its_tense = conditional if outcome.status == WOULD else past
    texts = []
    for action in outcome.actions:
        # What follows a semicolon may end in a command, so the warning goes before it.
        deed, semicolon, remark = in_its_tense(action.text).partition("; ")
        warning = "" if action.reversible else " (cannot be undone)"
        texts.append(deed + warning + semicolon + remark)
    return texts
