"""Writing the memory: apply remembers a keep, and undo takes that back or remembers what it restored."""

from __future__ import annotations

from contextlib import suppress
from typing import Callable, Sequence

from sweepkit.core import codec, memory_file
from sweepkit.core.item import RESTORED, AnyItem, Item
from sweepkit.core.journal import KEEP_RECORD, Entry, Record, Run
from sweepkit.core.kind import AnyKind
from sweepkit.core.memory import Memory, memo_of, stamp_now, stamps_in_bulk
from sweepkit.core.memory_file import KEPT
from sweepkit.core.outcome import DONE, FAILED, GONE, WOULD, Action, Outcome
from sweepkit.core.reverser import Reverser
from sweepkit.core.verdicts import UNKNOWN
from sweepkit.errors import EXPECTED, explain

_KEEP_IT = Action("keep it; scans leave it out until it changes", reversible=True)


def keep(items: Sequence[AnyItem], begin: Callable[[AnyItem], Entry], for_real: bool) -> list[Outcome]:
    """Each item is remembered as it is now, which may be newer than the plan."""
    memory = Memory.load([])
    outcomes = []
    stamped = []
    for item in items:
        stamp = stamp_now(item.kind, item.data)
        if stamp is None:
            outcomes.append(_outcome(item, GONE, "already gone"))
        elif memory.own_memo(item, KEPT):
            outcomes.append(_outcome(item, GONE, "already kept"))
        else:
            stamped.append((item, stamp))
    try:
        if for_real and stamped:
            _journal_and_remember(stamped, begin)
    except EXPECTED as error:
        return outcomes + [_outcome(item, FAILED, f"the keep was not saved: {explain(error)}") for item, _ in stamped]
    status = DONE if for_real else WOULD
    return outcomes + [_outcome(item, status)._replace(actions=(_KEEP_IT,)) for item, _ in stamped]


def _journal_and_remember(stamped: Sequence[tuple[AnyItem, str]], begin: Callable[[AnyItem], Entry]) -> None:
    entries, memos = [], []
    for item, stamp in stamped:
        entry = begin(item)
        memo = memo_of(item, KEPT, entry.run.id, stamp)
        entry.record(KEEP_RECORD, "its place in scans, without the keep", branch=memo.tip[0] if memo.tip else "")
        entries.append(entry)
        memos.append(memo)
    memory_file.remember(memos)
    entries[0].run.mark_entries(entries, "done")


def close_cut_off_keeps(run: Run) -> None:
    """For a run that is resumed. A keep that it had not yet saved is made again, in an entry of its own."""
    cut_off = [entry for entry in run.entries if not entry.done and entry.first_record(KEEP_RECORD)]
    run.mark_entries(cut_off, "done")


def _outcome(item: AnyItem, status: str, message: str = "") -> Outcome:
    return Outcome(item.id, item.kind.name, item.kind.label(item.data), status, message)


def _take_back(record: Record) -> None:
    """A keep from another run stands."""
    own = (record.entry.item_id, record.entry.run.id, KEPT)
    memory_file.write_memos([memo for memo in memory_file.read_memos() if (memo.id, memo.run, memo.why) != own])


REVERSER = Reverser(_take_back)


def remember_restored(entries: Sequence[Entry], kinds: Sequence[AnyKind]) -> list[str]:
    """Call it once all are back. Returns notices, since nothing here may fail an undo."""
    kinds_by_name = {kind.name: kind for kind in kinds}
    restored = []
    for entry in entries:
        if entry.item_data is None or entry.kind not in kinds_by_name or entry.first_record(KEEP_RECORD):
            continue
        kind = kinds_by_name[entry.kind]
        with suppress(codec.WrongField):
            data = codec.decode(kind.data_type, entry.item_data)
            restored.append((Item(kind, entry.item_id, UNKNOWN, (), (), data), entry.run.id))
    stamps = stamps_in_bulk([item for item, _ in restored])
    memos = []
    for item, run_id in restored:
        stamp = stamps[item.id] if item.id in stamps else stamp_now(item.kind, item.data)
        if stamp:
            memos.append(memo_of(item, RESTORED, run_id, stamp))
    try:
        memory = Memory.load(kinds)
        kept_ids = {memo.id for memo in memory.keeps if memory.still_holds(memo)} if memos else set()
        memos = [memo for memo in memos if memo.id not in kept_ids]
        if memos:
            memory_file.remember(memos)
    except EXPECTED as error:
        return [f"what was restored may be offered again: {explain(error)}"]
    return []
