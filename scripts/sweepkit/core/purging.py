"""A purge that the user asked for, and what came of each entry."""

from __future__ import annotations

from typing import Collection, Mapping, NamedTuple, Sequence

from sweepkit.core import expiry, pins, trash, undo
from sweepkit.core.journal import KEEP_RECORD, ROUTINE, Entry
from sweepkit.core.outcome import DONE, FAILED, GONE, SKIPPED, WOULD, Outcome
from sweepkit.errors import EXPECTED
from sweepkit.text import counted, some_of


class Purge(NamedTuple):
    outcomes: list[Outcome]
    notices: list[str]
    frees: int  # what came back, or in a dry run would


def purge(
    entries: Sequence[Entry],
    named: Collection[Entry],
    unfound: Mapping[Entry, str],
    for_real: bool,
    is_of_all: bool = False,
) -> Purge:
    """The entries are of one run. Those that may hold the only copy of some work go only if they are `named`.

    A purge of all runs also spares whatever else would not expire.
    """
    outcomes = {entry: _outcome(entry, entry in named, for_real) for entry in entries}
    for entry in expiry.spared(entries[0].run) if is_of_all else ():
        if entry in outcomes and not entry.lasting_contents:
            message = f"run {entry.run.id} is half done or half undone; undo that run, or purge it by its id"
            outcomes[entry] = outcomes[entry]._replace(status=SKIPPED, message=message)
    doomed = [entry for entry in entries if outcomes[entry].status not in (FAILED, SKIPPED)]
    if not for_real:
        notices = []
        for cause in expiry.unreachable_pins(doomed, unfound):
            notices.append(f"{cause}, so its pins would be left; say where it is with --repo")
        return Purge(list(outcomes.values()), notices, expiry.space_held_by(doomed))
    if not doomed:
        return Purge(list(outcomes.values()), [], 0)
    purged = expiry.purge(entries[0].run, doomed, unfound)
    for entry, problem in purged.problems.items():
        outcomes[entry] = outcomes[entry]._replace(status=FAILED, message=problem)
    return Purge(list(outcomes.values()), purged.notices, purged.freed_bytes)


def _outcome(entry: Entry, is_named: bool, for_real: bool) -> Outcome:
    """This must be worked out before the entry is purged."""
    holds = entry.lasting_contents
    status, message = DONE if for_real else WOULD, ""
    lost: tuple[str, ...] = ()
    if entry.is_purged:
        status, message = GONE, "already purged"
    elif holds and not is_named:
        status = SKIPPED
        message = f"it holds {holds}; only a purge that names it removes it, with {entry.run.id} --only {entry.item_id}"
    elif entry.half_done and not is_named:  # it may still be in use, with its only copy of some files in the trash
        status, message = FAILED, "it is half done; undo it, or name it with --only to purge it"
    elif entry.is_held and entry.first_record(KEEP_RECORD):
        message = "only the record of your keep goes; the item stays, and is still kept"
    elif entry.is_undone:
        message = "only its record goes; what undo brought back stays"
    elif undo.final_status(entry) and not expiry.space_held_by([entry]):
        status, message = GONE, "nothing of it is stored, so only its record goes"
    elif holds:
        holds += _on_unheld_commits(entry)
        message, lost = f"{'lost' if for_real else 'would be lost'} for good: {holds}", (holds,)
    else:
        message = _on_saved_files(entry)
    return Outcome(entry.item_id, entry.kind, entry.label, status, message, lost=lost)


def _on_saved_files(entry: Entry) -> str:
    """The row names the item, but not the files of the user's that were saved out of it."""
    inside = f"{entry.label}/"
    names = []
    for record in entry.records:
        if record.type == trash.SAVE and record.place.startswith(inside):
            names.append(record.place[len(inside) :])
        elif entry.kind == ROUTINE and "stored" in record.data:
            names.append(record.text)
    return f"with the saved {some_of(names, 5)}" if names else ""


def _on_unheld_commits(entry: Entry) -> str:
    """Its branch may have been deleted since it was shelved."""
    try:
        count = pins.count_held_by_nothing_else(entry)
    except EXPECTED:
        return "; perhaps commits, which could not be counted"
    return f"; {counted(count, 'commit')} that no branch or tag holds" if count else ""
