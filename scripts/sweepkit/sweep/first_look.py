"""Rows for the first repositories that are found, while a big folder is still being searched.

The sweep's own scans cannot start before that ends, since any checkout may hold a link into any other. So a fork scans
the first few on their own, offline. What it finds serves only for their rows, and never gets into the plan.
"""

from __future__ import annotations

from contextlib import contextmanager
from itertools import islice
from typing import Callable, Iterator, Sequence

from sweepkit.core.kind import AnyKind
from sweepkit.core.scans import MACHINE, Tables
from sweepkit.host import forks
from sweepkit.sweep.early_rows import EarlyRows
from sweepkit.sweep.running import run_in_turn
from sweepkit.sweep.scope import Request, scopes_as_found

_SECONDS_OF_PATIENCE = 0.2  # most searches end sooner, and then nothing is scanned twice
_MOST_REPOSITORIES = 10


@contextmanager
def first_look(
    request: Request, kinds: Sequence[AnyKind], tables: Tables, rows: EarlyRows | None
) -> Iterator[Callable[[], None]]:
    """Yields a function to call when the sweep's own scans are about to start."""
    if not rows or not request.under:
        yield lambda: None
        return

    def look(is_stopped_within: Callable[[float], bool]) -> Iterator[tuple[str, str]]:
        if is_stopped_within(_SECONDS_OF_PATIENCE):
            return
        for scope in islice(scopes_as_found(request), _MOST_REPOSITORIES):
            if is_stopped_within(0):
                return
            scans = [scan for kind in kinds for scan in kind.scans(scope) if scan.place != MACHINE]
            if scans:
                yield scans[0].place, rows.text_of(run_in_turn(scans, tables))

    with forks.relaying(look, lambda row: rows.show(*row)) as stop:
        yield stop
