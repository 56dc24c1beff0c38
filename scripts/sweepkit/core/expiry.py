"""Purging what undo would need: when the user asks, and once it is old."""

from __future__ import annotations

import time
from typing import Mapping, NamedTuple, Sequence

from sweepkit.core import pins, purged_runs, relocation
from sweepkit.core.journal import Entry, Run
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import deleting, disk, sizes
from sweepkit.text import some_of

KEEP_DAYS = 30
KEEP_SECONDS = KEEP_DAYS * 86400


class Purged(NamedTuple):
    problems: dict[Entry, str]  # the entries that left files behind, with why
    notices: list[str]
    freed_bytes: int


class Expired(NamedTuple):
    notices: list[str]
    freed_bytes: int = 0


def expiry_time(run: Run) -> float:
    """When its newest item expires."""
    newest = run.started
    for entry in run.entries:
        newest = max(newest, entry.changed_at)
    return newest + KEEP_SECONDS


def spared(run: Run) -> set[Entry]:
    """The entries that do not expire."""
    # A half-done item may still be in use, and may need the rest of its run.
    if any(entry.half_done for entry in run.entries):
        return set(run.entries)
    return set(filter(_must_last, run.entries))


def _must_last(entry: Entry) -> bool:
    return bool(entry.lasting_contents) or (entry.is_owed and _holds_work(entry))


def _holds_work(entry: Entry) -> bool:
    return pins.are_in(entry) or any("stored" in record.data for record in entry.records)


def space_held_by(entries: Sequence[Entry]) -> int:
    """What purging them would give back."""
    return sizes.measure(entry.storage() for entry in entries).frees


def purge(run: Run, entries: Sequence[Entry], unfound: Mapping[Entry, str], is_expiry: bool = False) -> Purged:
    """Delete for good. `unfound` are the entries whose repository could not be found."""
    held = space_held_by(entries)
    run.mark_entries(entries, "purged")
    pins.drop([entry for entry in entries if entry not in unfound])
    problems = {}
    for entry in entries:
        try:
            deleting.remove(entry.storage())
        except EXPECTED as error:
            problems[entry] = f"{explain(error)}; delete {entry.storage()} by hand"
    if all(map(_has_left_nothing, run.entries)):
        deleting.remove(run.folder)
        purged_runs.add(run, is_expiry)
    notices = []
    for cause in unreachable_pins(entries, unfound):
        notices.append(
            f"{cause}, so its pins are left; if it still exists, "
            f"delete the refs under {pins.folder(run)} in it with `git update-ref -d`"
        )
    return Purged(problems, notices, max(held - space_held_by(list(problems)), 0))


def _has_left_nothing(entry: Entry) -> bool:
    return entry.is_purged and disk.is_absent(entry.storage())


def unreachable_pins(entries: Sequence[Entry], unfound: Mapping[Entry, str]) -> list[str]:
    """What became of each repository whose pins cannot be dropped."""
    causes = []
    for entry in entries:
        if entry in unfound and pins.are_in(entry) and not entry.is_undone:
            causes.append(unfound[entry])
    return list(dict.fromkeys(causes))


def expire(runs: Sequence[Run], for_real: bool = True) -> Expired:
    """Purge the old items, and say what happened, or would."""
    notices: list[str] = []
    freed_bytes = 0
    for run in runs:
        try:
            expired = _expire_run(run, for_real)
            notices += expired.notices
            freed_bytes += expired.freed_bytes
        except EXPECTED as error:
            notices.append(f"run {run.id} has expired, but could not be purged: {explain(error)}")
    return Expired(notices, freed_bytes)


def _expire_run(run: Run, for_real: bool) -> Expired:
    oldest_kept = time.time() - KEEP_SECONDS
    kept = spared(run)
    due, owed_labels = [], []
    for entry in run.entries:
        if entry.changed_at >= oldest_kept:
            continue
        if entry not in kept:
            due.append(entry)
        elif entry.is_owed and not entry.lasting_contents:
            owed_labels.append(entry.label)

    notices = []
    if owed_labels:
        notices.append(
            f"run {run.id} is over {KEEP_DAYS} days old, but keeps {some_of(owed_labels)}, "
            "which undo could not restore; undo it again, or purge it"
        )
    purged = Expired([])
    if len(due) == len(run.entries) and run.started < oldest_kept:
        purged = _purge_old(run, due, f"run {run.id}", for_real)
    elif any(entry.is_held for entry in due):
        purged = _purge_old(run, due, f"part of run {run.id}", for_real)
    return Expired(notices + purged.notices, purged.freed_bytes)


def _purge_old(run: Run, due: Sequence[Entry], subject: str, for_real: bool) -> Expired:
    held_labels = [entry.label for entry in due if entry.is_held]
    contents = ""
    if held_labels:
        contents = f": {some_of(held_labels, 5)}"
    if not for_real:
        return Expired([f"{subject} is over {KEEP_DAYS} days old, and --apply would purge it for good{contents}"])
    located = relocation.locate(run, {})
    run.relocate(located.moves)
    purged = purge(run, due, located.unfound, is_expiry=True)
    extent = "partly purged" if purged.problems else "purged"
    notice = f"{subject} was over {KEEP_DAYS} days old, and has been {extent}{contents}"
    return Expired([notice, *purged.problems.values(), *purged.notices], purged.freed_bytes)
