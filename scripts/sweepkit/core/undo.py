"""Undoing a run's entries, last first, and saying what came of each."""

from __future__ import annotations

import os
from typing import Collection, Mapping, Sequence

from sweepkit.core import keeping, order, pins, relocation, restore, trash, undo_batches
from sweepkit.core.journal import KEEP_RECORD, LASTING, Entry, Record, Run
from sweepkit.core.kind import AnyKind
from sweepkit.core.outcome import DONE, FAILED, GONE, LOST, WOULD, Action, Outcome, Progress
from sweepkit.core.path_index import PathIndex
from sweepkit.core.restore import Restoration
from sweepkit.core.reverser import BOOKKEEPING, CONTENT, IRREVERSIBLE, KEPT, Reverser, Reversers, do_nothing
from sweepkit.errors import EXPECTED, SweepkitError, explain

_CHECKED_LATER = "whether anything is in its way is checked once the newer part is back"
_NOTHING_TO_REVERSE = Reverser(do_nothing, role=BOOKKEEPING)
CORE_REVERSERS: Reversers = {
    trash.SAVE: Reverser(trash.put_back, trash.obstacle, CONTENT, trash.conflict),
    trash.DISCARD: Reverser(trash.put_back_scrap, role=CONTENT),
    pins.RECORD_TYPE: _NOTHING_TO_REVERSE,  # pins are released together, once everything is back
    IRREVERSIBLE: _NOTHING_TO_REVERSE,
    KEPT: _NOTHING_TO_REVERSE,
    LASTING: _NOTHING_TO_REVERSE,
    KEEP_RECORD: keeping.REVERSER,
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
    rehearsed: Collection[Entry] = (),
) -> list[Outcome]:
    """The entries are of one run. If any of them waits for a later run, none is touched.

    `rehearsed` are the entries of later runs that the same dry run would have restored by now.
    """
    if not entries:
        return []
    run = entries[0].run
    moves, unfound = located or relocation.Located({}, {})
    refusals = _refusals(entries, order.waits_for_runs(entries, later_runs, reversers, rehearsed), unfound)
    if for_real and moves and len(refusals) < len(entries):
        run.remember_moves(moves)

    loop = _UndoLoop(entries, reversers, progress)
    to_restore = []
    for entry in reversed(entries):
        outcome = _outcome_without_undoing(entry)
        if outcome:
            loop.settle(entry, outcome)
        elif entry in refusals:
            loop.settle(entry, _outcome(entry, FAILED, refusals[entry]))
        else:
            to_restore.append(entry)
    if for_real:
        for batch in undo_batches.split(to_restore, reversers):
            loop.restore(batch)
        restore.release(entries)
        _end_run(entries, loop.outcomes, refusals)
    else:
        following = order.waits_for_runs(to_restore, later_runs, reversers) if rehearsed else {}
        unobstructed = undo_batches.unobstructed(to_restore, reversers)
        for entry in to_restore:
            if entry in following:
                loop.settle(entry, _success(entry, WOULD)._replace(warnings=(_CHECKED_LATER,)))
            else:
                loop.rehearse(entry, unobstructed)
    return [loop.outcomes[entry] for entry in entries]


class _UndoLoop:
    """It is given entries last first, and keeps what came of each."""

    def __init__(self, entries: Sequence[Entry], reversers: Reversers, progress: Progress) -> None:
        self.outcomes: dict[Entry, Outcome] = {}
        self._reversers = reversers
        self._progress = progress
        self._total = len(entries)
        self._order = order.OrderInRun(entries[0].run, reversers)
        self._restored: set[Entry] = set()
        self._back_by_now: PathIndex[str] = PathIndex()  # in a dry run

    def settle(self, entry: Entry, outcome: Outcome) -> None:
        self.outcomes[entry] = outcome
        if outcome.status in (DONE, WOULD):
            self._restored.add(entry)

    def rehearse(self, entry: Entry, unobstructed: Collection[Record]) -> None:
        self._show_progress(entry)
        try:
            success = _success(entry, WOULD)
            self._check_order(entry)
            restore.rehearse(entry, self._reversers, self._back_by_now, unobstructed)
        except EXPECTED as error:
            self._fail(entry, error)
            return
        self.settle(entry, success)
        for record in entry.pending:
            self._back_by_now.add(record.removed_path, record.removed_path)

    def restore(self, batch: Sequence[Entry]) -> None:
        self._show_progress(batch[0])
        unobstructed = undo_batches.unobstructed(batch, self._reversers)
        successes: dict[Restoration, Outcome] = {}
        for entry in batch:
            try:
                success = _success(entry, DONE)
                self._check_order(entry)
                successes[Restoration(entry, self._reversers, unobstructed)] = success
            except EXPECTED as error:
                self._fail(entry, error)
        undo_batches.reverse_shared_records(list(successes), self._reversers)
        closed = undo_batches.close_those_back(list(successes))
        for restoration, success in successes.items():
            self._show_progress(restoration.entry)
            try:
                if restoration not in closed:
                    restoration.finish()
                self.settle(restoration.entry, success)
            except EXPECTED as error:
                self._fail(restoration.entry, error)

    def _check_order(self, entry: Entry) -> None:
        why = self._order.why_waiting(entry, self._restored)
        if why:
            raise SweepkitError(why)

    def _fail(self, entry: Entry, error: BaseException) -> None:
        self.settle(entry, _outcome(entry, FAILED, explain(error)))

    def _show_progress(self, entry: Entry) -> None:
        self._progress(f"Restoring {len(self.outcomes) + 1} of {self._total}: {entry.label}")


def _refusals(entries: Sequence[Entry], waiting: Mapping[Entry, str], unfound: Mapping[Entry, str]) -> dict[Entry, str]:
    """The entries that are not even tried, with why."""
    refusals = {}
    for entry in entries:
        if entry in waiting:
            refusals[entry] = waiting[entry]
        elif entry in unfound:
            why = f"{unfound[entry]}; put it back, or say where it is with --repo"
            refusals[entry] = trash.with_saved_files(why, entry)
        elif waiting:
            refusals[entry] = "untouched, since another item waits for a later run; --only takes this one alone"
    return refusals


def _end_run(entries: Sequence[Entry], outcomes: Mapping[Entry, Outcome], refusals: Mapping[Entry, str]) -> None:
    """A later apply then starts a run of its own, and expiry spares what is still owed."""
    owed, tried = [], []
    for entry in entries:
        if entry.is_held and outcomes[entry].status == FAILED:
            owed.append(entry)
            if entry not in refusals:
                tried.append(entry)
    entries[0].run.end(owed, tried)


def _outcome_without_undoing(entry: Entry) -> Outcome | None:
    """None if undo has something to do for the entry."""
    status = final_status(entry)
    if status:
        return _final_outcome(entry, status)
    if entry.is_undone:
        return _outcome(entry, GONE, "already restored")
    if entry.is_purged:
        return _outcome(entry, FAILED, "it has been purged")
    return None


def final_status(entry: Entry) -> str | None:
    """None unless the entry holds only what cannot be undone."""
    types = {record.type for record in entry.records}
    if not entry.done or not types or not types <= {IRREVERSIBLE, trash.DISCARD}:
        return None
    # A folder can be lost in part. A process that did not end is whole.
    if entry.unfinished and not os.path.isabs(entry.label):
        return GONE
    return LOST


def _final_outcome(entry: Entry, status: str) -> Outcome:
    if status == GONE:
        message = f"there is nothing to restore, and its clean-up did not finish: {entry.unfinished}"
        return _outcome(entry, GONE, message)
    if entry.unfinished:
        message = f"whatever was deleted of it is gone, but that did not finish: {entry.unfinished}"
        return _outcome(entry, LOST, message)
    texts = tuple(record.text for record in entry.records)
    outcome = _outcome(entry, LOST, f"cannot be undone: {'; '.join(texts)}")
    return outcome._replace(actions=_actions(entry), lost=texts)


def _success(entry: Entry, status: str) -> Outcome:
    """This must be worked out before the entry is restored."""
    return _outcome(entry, status)._replace(actions=_actions(entry), lost=losses(entry))


def _outcome(entry: Entry, status: str, message: str = "") -> Outcome:
    return Outcome(entry.item_id, entry.kind, entry.label, status, message)


def losses(entry: Entry) -> tuple[str, ...]:
    """What restoring the entry will not bring back. Ask before restoring it."""
    found = []
    for record in entry.records:
        loss = _loss(record)
        if loss:
            found.append(loss)
    return tuple(found)


def _loss(record: Record) -> str | None:
    if record.type == trash.DISCARD:
        return trash.scrap_loss(record)
    if record.type != IRREVERSIBLE:
        return None
    if record.entry.done and not record.entry.unfinished:
        return record.text
    return f"perhaps {record.text}"


def _actions(entry: Entry) -> tuple[Action, ...]:
    actions = []
    for record in reversed(entry.records):
        loss = _loss(record)
        if loss:
            actions.append(Action(loss, reversible=False))
        elif record.text and not record.is_restored:
            text = record.place if record.type == trash.DISCARD else record.text
            actions.append(Action(text, reversible=record.type != KEPT))
    return tuple(actions)
