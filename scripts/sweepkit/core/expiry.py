"""Purging what undo would need: when the user asks, and once it is old."""

from __future__ import annotations

import time
from typing import Mapping, NamedTuple, Sequence

from sweepkit.core import pins, relocation
from sweepkit.core.journal import Entry, Run
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk
from sweepkit.text import some_of

KEEP_DAYS = 30
_KEEP_SECONDS = KEEP_DAYS * 86400


class Purged(NamedTuple):
    problems: dict[Entry, str]  # the entries that left files behind, with why
    notices: list[str]


def expiry_time(run: Run) -> float:
    """When its newest item expires."""
    return max((entry.changed_at for entry in run.entries), default=run.started) + _KEEP_SECONDS


def spared(run: Run) -> list[Entry]:
    """The entries that do not expire. A half-done item may still be in use, and the rest of its run may need it."""
    if any(entry.half_done for entry in run.entries):
        return list(run.entries)
    return [entry for entry in run.entries if entry.is_held and "wanted" in entry.marks and _holds_work(entry)]


def _holds_work(entry: Entry) -> bool:
    return pins.are_in(entry) or any("stored" in step.data for step in entry.steps)


def purge(run: Run, entries: Sequence[Entry], unfound: Mapping[Entry, str]) -> Purged:
    """Delete for good. `unfound` are the entries whose repository could not be found."""
    for entry in entries:
        run.note({"event": "purged", "entry": entry.number})
    pins.drop([entry for entry in entries if entry not in unfound])
    problems = {}
    for entry in entries:
        try:
            disk.remove(entry.storage())
        except EXPECTED as error:
            problems[entry] = f"{explain(error)}; delete {entry.storage()} by hand"
    if all("purged" in entry.marks and disk.is_absent(entry.storage()) for entry in run.entries):
        disk.remove(run.folder)
    notices = []
    for cause in unreachable_pins(entries, unfound):
        way_out = f"if it still exists, delete the refs under {pins.folder(run)} in it with `git update-ref -d`"
        notices.append(f"{cause}, so its pins are left; {way_out}")
    return Purged(problems, notices)


def unreachable_pins(entries: Sequence[Entry], unfound: Mapping[Entry, str]) -> list[str]:
    """What became of each repository whose pins cannot be dropped."""
    pinned = [entry for entry in entries if entry in unfound and pins.are_in(entry) and "undone" not in entry.marks]
    return list(dict.fromkeys(unfound[entry] for entry in pinned))


def expire(runs: Sequence[Run], for_real: bool = True) -> list[str]:
    """Purge the old items, and say what happened, or would."""
    notices: list[str] = []
    for run in runs:
        try:
            notices += _expire_run(run, for_real)
        except EXPECTED as error:
            notices.append(f"run {run.id} has expired, but could not be purged: {explain(error)}")
    return notices


def _expire_run(run: Run, for_real: bool) -> list[str]:
    oldest_kept, kept = time.time() - _KEEP_SECONDS, spared(run)
    old = [entry for entry in run.entries if entry.changed_at < oldest_kept]
    due = [entry for entry in old if entry not in kept]
    is_whole = len(due) == len(run.entries) and run.started < oldest_kept
    notices = []
    if waiting := [entry.label for entry in old if entry in kept and entry.is_held and "wanted" in entry.marks]:
        notices.append(
            f"run {run.id} is over {KEEP_DAYS} days old, but keeps {some_of(waiting)}, which undo could not restore; "
            "undo it again, or purge it"
        )
    held = [entry.label for entry in due if entry.is_held]
    if not is_whole and not held:
        return notices
    subject = f"run {run.id}" if is_whole else f"part of run {run.id}"
    contents = f": {some_of(held, 5)}" if held else ""
    if not for_real:
        return [*notices, f"{subject} is over {KEEP_DAYS} days old, and --apply would purge it for good{contents}"]
    located = relocation.locate(run, {})
    run.relocate(located.moves)
    purged = purge(run, due, located.unfound)
    extent = "partly purged" if purged.problems else "purged"
    notices.append(f"{subject} was over {KEEP_DAYS} days old, and has been {extent}{contents}")
    return [*notices, *purged.problems.values(), *purged.notices]
