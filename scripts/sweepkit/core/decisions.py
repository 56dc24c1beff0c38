"""Putting the decisions of `--decide` on the items of a plan."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import Collection, NamedTuple, Sequence

from sweepkit.core.item import APPROVE, KEEP, LATER, SHELVE, AnyItem
from sweepkit.core.item_finder import ItemFinder, Meant
from sweepkit.core.kind import AnyKind
from sweepkit.core.plan import Plan
from sweepkit.core.view import View
from sweepkit.errors import UsageError

_CAUTION = {LATER: 1, KEEP: 2}


class Instruction(NamedTuple):
    """One `--decide SELECTOR=DECISION:DETAIL`."""

    meant: Meant
    decision: str
    detail: str


def read_instruction(argument: str, finder: ItemFinder, kinds: Sequence[AnyKind]) -> Instruction:
    """Both a name and a detail may hold `=`, so the argument is split where its two sides make the most sense."""
    known = {KEEP, LATER, SHELVE}
    for kind in kinds:
        known.update(kind.decisions)
    readings = []
    for position, char in enumerate(argument):
        if char == "=":
            decision, _, detail = argument[position + 1 :].partition(":")
            readings.append((argument[:position], decision, detail))

    def sense(reading: tuple[str, str, str]) -> tuple[bool, bool, bool]:
        selector, decision, _ = reading
        return bool(decision), decision in known, finder.fits_anything(selector)

    selector, decision, detail = max(readings, key=sense)
    _refuse_a_list(argument, detail, finder, known)
    return Instruction(finder.find(selector), decision, detail)


def _refuse_a_list(argument: str, detail: str, finder: ItemFinder, known: Collection[str]) -> None:
    """In `a=keep:demo,b=keep`, the second keep would pass for part of the reason, and b would go."""
    for piece in re.split(r"[,; ]", detail)[1:]:
        selector, _, rest = piece.partition("=")
        if rest.partition(":")[0] in known and finder.fits_anything(selector):
            raise UsageError(f"{argument} holds more than one decision; give each its own --decide")


def can_take(item: AnyItem, instruction: Instruction, plan: Plan) -> bool:
    decision = instruction.decision
    if decision == LATER or decision in item.offers or (decision == KEEP and KEEP not in item.kind.decisions):
        return True
    if not item.is_offered or decision not in item.kind.decisions:
        return False
    return instruction.meant.may_approve(item) and not _is_refused(item, decision, plan)


def needs_own_decision(item: AnyItem) -> bool:
    """Whether a plain approval does not say what to do with it."""
    return APPROVE not in item.kind.decisions and not item.decision.name


def view_of(item: AnyItem, plan: Plan) -> View:
    try:
        return item.kind.view(item, plan)
    except KeyError:  # a file of decisions leaves out what only a reader needs
        return View(item.kind.label(item.data))


def _is_refused(item: AnyItem, decision: str, plan: Plan) -> bool:
    question = view_of(item, plan).question
    if question is None:
        return False
    return any(choice.decision == decision and choice.refusal for choice in question.choices)


def with_decisions(plan: Plan, instructions: Sequence[Instruction], approved_by_name: Collection[str]) -> Plan:
    """Each instruction must hold only items that can take it.

    What the user said of one item, here or in a review, beats a broad selector. Of two broad ones, the more cautious
    wins: `keep`, and then `later`.
    """
    by_name: dict[str, Instruction] = {}
    in_bulk: dict[str, Instruction] = {}
    for instruction in instructions:
        for item in instruction.meant.items:
            if instruction.meant.name:
                by_name[item.id] = instruction
            elif item.decision.name or (instruction.decision in _CAUTION and item.id in approved_by_name):
                continue
            elif item.id not in in_bulk or _caution(instruction) >= _caution(in_bulk[item.id]):
                in_bulk[item.id] = instruction
        if instruction.decision == LATER:  # to leave a worktree alone is to leave its build output too
            for companion in instruction.meant.companions:
                is_free = companion.id not in approved_by_name and not companion.decision.name
                if is_free and (companion.id not in in_bulk or in_bulk[companion.id].decision != KEEP):
                    in_bulk[companion.id] = instruction

    by_id = {**in_bulk, **by_name}
    items = []
    for item in plan.items:
        items.append(_decided(item, by_id[item.id]) if item.id in by_id else item)
    return replace(plan, items=items)


def _caution(instruction: Instruction) -> int:
    return _CAUTION.get(instruction.decision, 0)


def _decided(item: AnyItem, instruction: Instruction) -> AnyItem:
    decision = replace(item.decision, name=instruction.decision)
    if instruction.detail and instruction.decision in item.kind.destination_decisions:
        decision = replace(decision, into=instruction.detail)
    elif instruction.detail:
        decision = replace(decision, reason=instruction.detail)
    return replace(item, decision=decision)
