"""The stored runs: finding and starting them."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from typing import Any, Collection, Sequence

from sweepkit.core import codec, expiry, purged_runs
from sweepkit.core.journal import FILE_NAME, Entry, Run
from sweepkit.core.state import exclusive, state_dir
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import disk

_RUN_ID = re.compile(r"\d{8}-\d{6}(-\d+)?")


def _folder(run_id: str = "") -> str:
    return os.path.join(state_dir(), "runs", run_id)


def _taken_ids() -> list[str]:
    """The oldest comes first. Some may be of runs that never got as far as a journal."""
    return list(filter(_RUN_ID.fullmatch, disk.names_in(_folder())))


def run_ids() -> list[str]:
    """The oldest comes first."""
    return list(filter(_has_content, _taken_ids()))


def _has_content(run_id: str) -> bool:
    names = disk.names_in(_folder(run_id))
    return FILE_NAME in names or "trash" in names


def load_all() -> tuple[list[Run], list[str]]:
    """The runs that open, and what is wrong with the others."""
    runs, problems = [], []
    for run_id in run_ids():
        try:
            runs.append(Run.load(_folder(run_id)))
        except EXPECTED as error:
            problems.append(explain(error))
    return runs, problems


def load(run_id: str | None) -> Run | None:
    """The named run, else the last clean-up, else the last routine run.

    A clean-up that is already undone still counts, so repeating an undo never reaches an older one.
    """
    known_ids = run_ids()
    if run_id:
        if run_id not in known_ids:
            raise _not_stored(run_id)
        return Run.load(_folder(run_id))
    if not known_ids:
        return None
    for known_id in reversed(known_ids):
        run = Run.load(_folder(known_id))
        if not run.is_routine:
            return run
    return Run.load(_folder(known_ids[-1]))


def _not_stored(run_id: str) -> SweepkitError:
    for purged in purged_runs.load():
        if purged.id == run_id:
            return SweepkitError(f"run {run_id} {purged.fate}, so it cannot be undone; see the other runs with --list")
    return SweepkitError(f"there is no run {run_id}; see the runs with --list")


def start(tool: str, plan_digest: str) -> Run:
    while True:
        now = time.time()
        with suppress(FileExistsError):  # the pool starts runs without the lock
            return Run.create(_folder(_next_id(now)), now, tool, plan_digest)


def _next_id(now: float) -> str:
    run_id = time.strftime("%Y%m%d-%H%M%S", time.gmtime(now))
    purged_ids = [purged.id for purged in purged_runs.load()]
    last_id = max([*_taken_ids(), *filter(_RUN_ID.fullmatch, purged_ids)], default="")
    if last_id < run_id:
        return run_id
    # It is the same second, or the clock was set back. The last run must still sort last.
    day, second, *suffix = last_id.split("-")
    count = int(suffix[0]) if suffix else 1
    return f"{day}-{second}-{count + 1:03d}"


def expire_unloaded() -> None:
    """This is for a command that has no other use for the runs, and must not wait."""
    oldest_kept = time.strftime("%Y%m%d", time.gmtime(time.time() - expiry.KEEP_SECONDS))
    for run_id in _taken_ids():
        if run_id < oldest_kept:
            with suppress(*EXPECTED), exclusive(patience=0):
                expiry.expire([Run.load(_folder(run_id))])


def half_done_entries(runs: Sequence[Run], item_ids: Collection[str]) -> list[Entry]:
    """The half-done entries of these items, oldest first, unless the item was cleaned up since."""
    found = []
    cleaned_up = set()
    for run in reversed(runs):
        for entry in reversed(run.entries):
            if entry.item_id not in item_ids or entry.item_id in cleaned_up:
                continue
            if entry.half_done:
                found.append(entry)
            elif entry.done and entry.is_held:
                cleaned_up.add(entry.item_id)
    return found[::-1]


def interruptions(runs: Sequence[Run]) -> list[str]:
    """A notice for each entry that is half done."""
    notices = []
    for run in runs:
        for entry in run.entries:
            if not entry.half_done:
                continue
            if entry.undo_has_begun:
                way_out = f"what is not back yet is in {entry.storage()}; undo the run to finish"
            else:
                way_out = "if it was cut off, repeat the command, or undo it"
            notices.append(f"run {run.id} has not finished with {entry.label}; {way_out}")
    return notices


def describe(runs: Sequence[Run]) -> list[dict[str, Any]]:
    """The JSON of `run_listing.list_runs`."""
    if not runs:
        return []
    from sweepkit.core import run_listing  # it loads all of undo

    return [codec.encode(listed) for listed in run_listing.list_runs(runs)]
