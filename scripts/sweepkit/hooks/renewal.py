"""Keeping the notice's findings fresh: from each sweep that the user saves, and from one in the background."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from typing import Iterator, NamedTuple, Sequence

from sweepkit.core import codec, saved_plans
from sweepkit.core.plan import Plan
from sweepkit.core.plan_file import LARGEST_PLAN
from sweepkit.core.state import state_dir
from sweepkit.errors import EXPECTED
from sweepkit.hooks.findings import Findings, path_of
from sweepkit.host import disk, fs, writing
from sweepkit.host.processes.limits import read_limits
from sweepkit.host.processes.table import read_table
from sweepkit.kinds import all_kinds
from sweepkit.sweep import usual_folders
from sweepkit.sweep.details import Asked
from sweepkit.sweep.scan import TOOL, sweep
from sweepkit.sweep.scope import Request


class _SavedSweep(NamedTuple):
    saved_at: float
    frees: int
    folders: Sequence[str]


def begin() -> None:
    """For when the hook is turned on: the last saved sweep gives the first findings."""
    fs.make_folders(state_dir(), mode=0o700)
    fs.make_folders(path_of(""), mode=0o700)
    last = next(_saved_sweeps(), None)
    if last:
        _write(last.saved_at, last.frees)


def record(plan: Plan, began: float) -> None:
    """This does nothing for a user who has never turned the hook on."""
    if fs.is_dir(path_of("")):
        with suppress(*EXPECTED):
            _write(began, plan.frees or 0)


def renew() -> None:
    """It saves no plan, so "new since the last sweep" goes on meaning new to the user."""
    began = time.time()
    places = usual_folders.places_in(list(filter(fs.is_dir, _folders())), [])
    request = Request(places.repos, places.under, offline=True, is_saved=True)
    record(sweep(request, all_kinds(), lambda _: None).plan, began)


def _write(began: float, frees: int) -> None:
    table = read_table()
    limits = [] if table.blind else read_limits(table)
    percent = max((100 * limit.used // limit.limit for limit in limits if limit.limit), default=0)
    writing.write_atomically(path_of("findings"), Findings(int(began * 1000), frees, percent).as_line())


def _folders() -> Sequence[str]:
    for saved in _saved_sweeps():
        if saved.folders:
            return saved.folders
    with suppress(*EXPECTED):
        return usual_folders.recall()
    return []


def _saved_sweeps() -> Iterator[_SavedSweep]:
    """The newest comes first, and a damaged one is passed over."""
    for path in saved_plans.saved_by(TOOL):
        with suppress(*EXPECTED, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            document = json.loads(disk.read_bytes(path, LARGEST_PLAN) or b"")
            asked = codec.decode(Asked, document["asked"])
            yield _SavedSweep(fs.status(path).st_mtime, int(document["summary"]["frees"]), asked.folders)
