"""What all the kinds share during one apply."""

from __future__ import annotations

import time
from collections import Counter
from typing import TYPE_CHECKING, Any, Callable, Sequence, TypeVar, cast

from sweepkit.core.outcome import Progress
from sweepkit.core.plan import Plan
from sweepkit.host.processes import newcomers
from sweepkit.host.processes.table import ProcessTable, backend, read_table

if TYPE_CHECKING:
    from sweepkit.host.checkout_reader import CheckoutReader

T = TypeVar("T")

_REUSE_SECONDS = 2.0
_REUSE_TIMES_ITS_COST = 4


class Setting:
    def __init__(self, plan: Plan, progress: Progress, locks: Sequence[int] = ()) -> None:
        self.plan = plan
        self.progress = progress
        self.locks = locks  # descriptors that a child process must keep, in case it outlives us
        self.tally: Counter[str] = Counter()  # what the steps have measured so far
        self.would_end: set[int] = set()  # in a dry run, the pids that would have been ended by now
        self.reader: CheckoutReader | None = None  # that judged the item whose turn it is, if it is in a checkout
        self._shared: dict[object, Any] = {}
        self._table: ProcessTable | None = None
        self._table_expires = 0.0
        self._newest_pid = 0  # when the table was read

    def shared(self, make: Callable[[Setting], T]) -> T:
        """One instance for the whole apply, for state that related kinds or steps have in common."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(T, self._shared[make])

    def process_table(self) -> ProcessTable:
        """The processes as they are now. A reading that takes ps and lsof serves the next few items too."""
        if self._table is None or time.monotonic() >= self._table_expires or newcomers.any_since(self._newest_pid):
            self._table = self._read_table()
        if self.would_end:
            return self._table.without(self.would_end)
        return self._table

    def _read_table(self) -> ProcessTable:
        if not backend().runs_programs:
            return read_table()
        started = time.monotonic()
        self._newest_pid = newcomers.newest_pid()
        table = read_table()
        finished = time.monotonic()
        self._table_expires = finished + max(_REUSE_SECONDS, _REUSE_TIMES_ITS_COST * (finished - started))
        return table

    def forget_process_table(self) -> None:
        """For a step that has ended processes."""
        self._table = None
