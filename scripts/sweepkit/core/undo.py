"""Undoing a run's entries, last first, and saying what came of each."""

from __future__ import annotations

import os
from typing import Mapping, Sequence

from sweepkit.core import order, pins, relocation, restore, trash
from sweepkit.core.journal import Entry, Record, Run
from sweepkit.core.kind import AnyKind
from sweepkit.core.outcome import DONE, FAILED, GONE, LOST, WOULD, Action, Outcome, Progress
from sweepkit.core.reverser import BOOKKEEPING, CONTENT, IRREVERSIBLE, KEPT, Reverser, Reversers
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import fs

__all__ = ["CORE_REVERSERS", "IRREVERSIBLE", "KEPT", "Reverser", "Reversers", "final_status", "losses", "undo"]

_NOTHING_TO_REVERSE = Reverser(lambda _: None, role=BOOKKEEPING)
CORE_REVERSERS: Reversers = {
    trash.SAVE: Reverser(trash.put_back, trash.obstacle, CONTENT, trash.conflict),
    trash.DISCARD: Reverser(trash.put_back_scrap, role=CONTENT),
    pins.STEP: _NOTHING_TO_REVERSE,  # released together, once everything is back
    IRREVERSIBLE: _NOTHING_TO_REVERSE,
    KEPT: _NOTHING_TO_REVERSE,
}


def reversers_of(kinds: Sequence[AnyKind]) -> Reversers:
    reversers = dict(CORE_REVERSERS)
    for kind in kinds:
        reversers.update(kind.reversers())
    return reversers


def undo(
    entries: Sequence[Entry],
    reversers: Reversers,
    for_real: bool,
    progress: Progress,
    later_runs: Sequence[Run] = (),
    located: relocation.Located | None = None,
) -> list[Outcome]:
    """The entries are of one run. If a later run must be undone before any of them, none is touched."""
    if not entries:
        return []
    run = entries[0].run
    refusals = _refusals(entries, later_runs, reversers, located.unfound if located else {})
    if for_real and located and located.moves and any(entry not in refusals for entry in entries):
        run.remember_moves(located.moves)
    outcomes: dict[Entry, Outcome] = {}
    restored: set[Entry] = set()
    coming: list[str] = []  # in a dry run, the paths that would be back by now
    for number, entry in enumerate(reversed(entries), 1):
        progress(f"Restoring {number} of {len(entries)}: {entry.label}")
        outcome = _without_undoing(entry)
        if outcome is None and entry in refusals:
            outcome = _outcome(entry, FAILED, refusals[entry])
        if outcome is None:
            outcome = _undo_entry(entry, reversers, for_real, restored, coming)
        if outcome.status in (DONE, WOULD):
            restored.add(entry)
            coming += [step.removed_path for step in entry.pending if step.removed_path]
        outcomes[entry] = outcome
    if for_real:
        restore.release(entries)
        wanted = [entry for entry in entries if entry.is_held and outcomes[entry].status == FAILED]
        failed = [entry for entry in wanted if entry not in refusals]
        run.end(wanted, failed)  # a later apply starts a run of its own
    return [outcomes[entry] for entry in entries]


def _refusals(
    entries: Sequence[Entry], later_runs: Sequence[Run], reversers: Reversers, unfound: Mapping[Entry, str]
) -> dict[Entry, str]:
    waiting = order.waits_for_runs(entries, later_runs, reversers)
    refusals = {}
    for entry in entries:
        if entry in waiting:
            refusals[entry] = waiting[entry]
        elif entry in unfound:
            refusals[entry] = f"{unfound[entry]}; put it back, or say where it is with --repo"
            if fs.is_dir(entry.storage("files")):
                refusals[entry] += f"; its saved files are in {entry.storage('files')}"
        elif waiting:
            refusals[entry] = "untouched, since another item waits for a later run; --only takes this one alone"
    return refusals


def _without_undoing(entry: Entry) -> Outcome | None:
    """The outcome of an entry that leaves undo nothing to do."""
    if "purged" in entry.marks and "undone" not in entry.marks and not final_status(entry):
        return _outcome(entry, FAILED, "it has been purged")
    status = final_status(entry)
    if status is None:
        return None if entry.is_held else _outcome(entry, GONE, "already restored")
    if not entry.unfinished:
        texts = tuple(step.text for step in entry.steps)
        return _outcome(entry, LOST, f"cannot be undone: {'; '.join(texts)}")._replace(
            actions=_actions(entry), lost=texts
        )
    if status == LOST:
        return _outcome(entry, LOST, f"whatever was deleted of it is gone, but that did not finish: {entry.unfinished}")
    return _outcome(entry, GONE, f"there is nothing to restore, and its clean-up did not finish: {entry.unfinished}")


def final_status(entry: Entry) -> str | None:
    """None unless the entry holds only what cannot be undone. A folder can be lost in part; a process cannot."""
    if not entry.done or not entry.steps or any(step.type != IRREVERSIBLE for step in entry.steps):
        return None
    return GONE if entry.unfinished and not os.path.isabs(entry.label) else LOST


def _undo_entry(
    entry: Entry, reversers: Reversers, for_real: bool, restored: set[Entry], coming: Sequence[str]
) -> Outcome:
    try:
        actions, lost = _actions(entry), losses(entry)
        if why := order.waits_in_its_run(entry, restored):
            raise SweepkitError(why)
        if for_real:
            restore.restore(entry, reversers)
        else:
            restore.rehearse(entry, reversers, coming)
    except EXPECTED as error:
        return _outcome(entry, FAILED, explain(error))
    return _outcome(entry, DONE if for_real else WOULD)._replace(actions=actions, lost=lost)


def _outcome(entry: Entry, status: str, message: str = "") -> Outcome:
    return Outcome(entry.item_id, entry.kind, entry.label, status, message)


def losses(entry: Entry) -> tuple[str, ...]:
    """What restoring the entry will not bring back. Ask before restoring it."""
    found = []
    for step in entry.steps:
        if loss := _loss(step):
            found.append(loss)
    return tuple(found)


def _loss(step: Record) -> str | None:
    if step.type == trash.DISCARD:
        return trash.scrap_loss(step)
    if step.type != IRREVERSIBLE:
        return None
    is_certain = step.entry.done and not step.entry.unfinished
    return step.text if is_certain else f"perhaps {step.text}"


def _actions(entry: Entry) -> tuple[Action, ...]:
    actions = []
    for step in reversed(entry.steps):
        if loss := _loss(step):
            actions.append(Action(loss, reversible=False))
        elif step.text and "restored" not in step.marks:
            text = step.place if step.type == trash.DISCARD else step.text
            actions.append(Action(text, reversible=step.type != KEPT))
    return tuple(actions)
