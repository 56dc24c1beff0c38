"""The stored runs: finding, starting and listing them."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from typing import Any, Collection, Sequence

from sweepkit.core import expiry, undo
from sweepkit.core.journal import FILE_NAME, Entry, Run
from sweepkit.core.outcome import LOST
from sweepkit.core.state import exclusive, state_dir
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import disk, sizes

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
    """The named run, else the last clean-up, else the last release.

    A clean-up that is already undone still counts, so that repeating an undo never reaches an older one.
    """
    known = run_ids()
    if run_id and run_id not in known:
        raise SweepkitError(f"there is no run {run_id}; see the runs with --list")
    if run_id:
        return Run.load(_folder(run_id))
    for each in reversed(known):
        run = Run.load(_folder(each))
        if not run.is_routine:
            return run
    return Run.load(_folder(known[-1])) if known else None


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


def expire_unloaded() -> None:
    """For a command that has no other use for the runs, and must not wait."""
    oldest_kept = time.strftime("%Y%m%d", time.gmtime(time.time() - expiry.KEEP_DAYS * 86400))
    for run_id in (name for name in disk.names_in(_folder()) if _RUN_ID.fullmatch(name) and name < oldest_kept):
        with suppress(*EXPECTED), exclusive(patience=0):
            expiry.expire([Run.load(_folder(run_id))])


def cut_off(runs: Sequence[Run], item_ids: Collection[str]) -> list[Entry]:
    """The half-done entries of these items, oldest first, unless the item has been cleaned up since."""
    found: list[Entry] = []
    for run in runs:
        for entry in run.entries:
            if entry.item_id in item_ids and entry.half_done:
                found.append(entry)
            elif entry.item_id in item_ids and entry.done and entry.is_held:
                found = [earlier for earlier in found if earlier.item_id != entry.item_id]
    return found


def interruptions(runs: Sequence[Run]) -> list[str]:
    notices = []
    for run in runs:
        for entry in run.entries:
            if not entry.half_done:
                continue
            if any(step.marks for step in entry.steps):
                way_out = f"what is not back yet is in {entry.storage()}; undo the run to finish"
            else:
                way_out = "if it was cut off, repeat the command, or undo it"
            notices.append(f"run {run.id} has not finished with {entry.label}; {way_out}")
    return notices


def describe(runs: Sequence[Run]) -> list[dict[str, Any]]:
    """Newest first."""
    measured = sizes.measure([run.folder for run in runs], _SIZING_SECONDS)
    return [_listed(run, measured[run.folder]) for run in reversed(runs)]


def _listed(run: Run, size: sizes.Size) -> dict[str, Any]:
    items = [
        {"id": each.item_id, "kind": each.kind, "label": each.label, "state": _state(each)} for each in run.entries
    ]
    times = {"started": int(run.started), "expires": int(expiry.expiry_time(run))}
    return {
        "id": run.id,
        "tool": run.tool,
        **times,
        "bytes": size.bytes,
        "bytes_complete": size.complete,
        "items": items,
        "kept": bool(expiry.spared(run)),
    }


def _state(entry: Entry) -> str:
    final = undo.final_status(entry)
    if entry.is_held and final:
        return LOST if final == LOST else "failed"
    if entry.is_held:
        return "half-done" if entry.half_done else "restorable"
    return "restored" if "undone" in entry.marks else "purged"
