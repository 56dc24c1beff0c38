"""The stored runs: finding, starting, purging and expiring them."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from typing import Any, Sequence

from sweepkit.core import pins, undo
from sweepkit.core.journal import FILE_NAME, Entry, Run
from sweepkit.core.outcome import LOST
from sweepkit.core.state import exclusive, state_dir
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import disk, sizes

KEEP_DAYS = 30
_SIZING_SECONDS = 1.0
_RUN_ID = re.compile(r"\d{8}-\d{6}(-\d+)?")


def _folder(run_id: str = "") -> str:
    return os.path.join(state_dir(), "runs", run_id)


def run_ids() -> list[str]:
    """Oldest first."""
    return [name for name in disk.names_in(_folder()) if _RUN_ID.fullmatch(name) and _has_content(name)]


def _has_content(run_id: str) -> bool:
    return not {FILE_NAME, "trash"}.isdisjoint(disk.names_in(_folder(run_id)))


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
    """The named run, else the last one, if there is any."""
    known = run_ids()
    if run_id and run_id not in known:
        raise SweepkitError(f"there is no run {run_id}; see the runs with --list")
    return Run.load(_folder(run_id or known[-1])) if known else None


def start(tool: str, plan_digest: str) -> Run:
    while True:
        with suppress(FileExistsError):  # the pool starts runs without the lock
            return _create(tool, plan_digest)


def _create(tool: str, plan_digest: str) -> Run:
    now = time.time()
    run_id = time.strftime("%Y%m%d-%H%M%S", time.gmtime(now))
    taken = [name for name in disk.names_in(_folder()) if _RUN_ID.fullmatch(name)]
    if taken and taken[-1] >= run_id:  # the same second, or a clock set back: the last run must still sort last
        day, second, *count = taken[-1].split("-")
        run_id = f"{day}-{second}-{int(count[0]) + 1 if count else 2:03d}"
    return Run.create(_folder(run_id), now, tool, plan_digest)


def expiry_time(run: Run) -> float:
    return run.started + KEEP_DAYS * 86400


def purge(run: Run, entries: Sequence[Entry]) -> dict[int, str]:
    """Delete for good what undo would need. Returns the numbers of the entries that left files behind, with why."""
    for entry in entries:
        run.note({"event": "purged", "entry": entry.number})
    pins.drop(entries)
    problems = {}
    for entry in entries:
        try:
            disk.remove(entry.storage())
        except EXPECTED as error:
            problems[entry.number] = f"{explain(error)}; delete {entry.storage()} by hand"
    if all("purged" in entry.marks and disk.is_absent(entry.storage()) for entry in run.entries):
        disk.remove(run.folder)
    return problems


def expire(runs: Sequence[Run]) -> list[str]:
    """Purge the old runs, and say what happened. A half-done item may still be in use, so its run stays."""
    notices: list[str] = []
    for run in runs:
        if expiry_time(run) < time.time() and not any(entry.half_done for entry in run.entries):
            try:
                notices += purge(run, run.entries).values()
                notices.append(f"run {run.id} was over {KEEP_DAYS} days old, and has been purged")
            except EXPECTED as error:
                notices.append(f"run {run.id} has expired, but could not be purged: {explain(error)}")
    return notices


def expire_unloaded() -> None:
    """For a command that has no other use for the runs, and must not wait."""
    oldest_kept = time.strftime("%Y%m%d", time.gmtime(time.time() - KEEP_DAYS * 86400))
    for run_id in (name for name in disk.names_in(_folder()) if _RUN_ID.fullmatch(name) and name < oldest_kept):
        with suppress(*EXPECTED), exclusive(patience=0):
            expire([Run.load(_folder(run_id))])


def interruptions(runs: Sequence[Run]) -> list[str]:
    return [
        f"run {run.id} has not finished with {entry.label}; if it was cut off, repeat the command, or undo it"
        for run in runs
        for entry in run.entries
        if entry.half_done
    ]


def describe(runs: Sequence[Run]) -> list[dict[str, Any]]:
    """Newest first."""
    measured = sizes.measure([run.folder for run in runs], _SIZING_SECONDS)
    return [_listed(run, measured[run.folder]) for run in reversed(runs)]


def _listed(run: Run, size: sizes.Size) -> dict[str, Any]:
    items = [
        {"id": each.item_id, "kind": each.kind, "label": each.label, "state": _state(each)} for each in run.entries
    ]
    times = {"started": int(run.started), "expires": int(expiry_time(run))}
    return {
        "id": run.id,
        "tool": run.tool,
        **times,
        "bytes": size.bytes,
        "bytes_complete": size.complete,
        "items": items,
    }


def _state(entry: Entry) -> str:
    if entry.is_held and undo.is_final(entry):
        return LOST
    if entry.is_held:
        return "restorable" if entry.done else "half-done"
    return "restored" if "undone" in entry.marks else "purged"
