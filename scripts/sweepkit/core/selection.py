"""Which items of a plan the user approved."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from sweepkit.core.plan import ASK, LATER, SAFE, Item, Plan
from sweepkit.errors import SweepkitError, UsageError
from sweepkit.text import some_of

_REMOVALS = ("delete", "fold")


class Choices(NamedTuple):
    only: Sequence[str]
    also: Sequence[str]
    decisions: Mapping[str, str]
    reviewed: bool  # the file came from a review, where an undecided item is left alone


def select(plan: Plan, choices: Choices) -> list[Item]:
    items = {item.id: item._replace(decision=choices.decisions.get(item.id, item.decision)) for item in plan.items}
    named = [*choices.only, *choices.also, *choices.decisions]
    if unknown := [item_id for item_id in named if item_id not in items]:
        raise UsageError(f"the plan has no item {some_of(unknown)}; ids are in the first column of the report")
    for item in (items[item_id] for item_id in named):
        if item.verdict not in (SAFE, ASK) and item.decision != LATER:
            raise SweepkitError(f"{item.id} is {item.verdict}, so it cannot be approved: {item.explanation}")
        if item.verdict == ASK and not item.decision and item.id not in choices.also:
            raise UsageError(f"{item.id} needs approval by name, and --only just narrows; add --also {item.id}")
    return [item for item in items.values() if _is_approved(item, choices)]


def hold_back(selected: Sequence[Item], also: Sequence[str]) -> tuple[list[Item], list[str]]:
    """Those that go ahead, and why each of the others waits. A folder goes only once each loose note in it has gone.

    If a note is to stay, its folder goes only when named, and takes the note to the trash.
    """
    decisions = {item.id: item.decision for item in selected}

    def why_it_waits(item: Item) -> str:
        notes = item.fields.texts("waits_for")
        if undecided := [note for note in notes if not decisions.get(note)]:
            return f"this apply has no decision on the note in it, {some_of(undecided)}; add one, or sweep again"
        keeps_a_note = any(decisions[note] not in _REMOVALS for note in notes)
        is_guarded = item.fields.get("needs_approval") and not item.decision
        if (keeps_a_note or is_guarded) and item.id not in also:
            return f"it may hold a note that you want; to move all to the trash, add --also {item.id}"
        return ""

    waiting = {item.id: f"{item.fields.get('path')} stays: {why}" for item in selected if (why := why_it_waits(item))}
    return [item for item in selected if item.id not in waiting], list(waiting.values())


def _is_approved(item: Item, choices: Choices) -> bool:
    if item.decision == LATER or item.verdict not in (SAFE, ASK):
        return False
    if item.id in choices.also:
        return True
    if choices.only and item.id not in choices.only:
        return False
    return bool(item.decision) or (item.verdict == SAFE and (not choices.reviewed or item.id in choices.only))
