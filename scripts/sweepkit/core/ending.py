"""Ending processes: in order, each checked just before each signal, and then a look at which really exited."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Sequence

from sweepkit.core.setting import Setting
from sweepkit.core.steps import FinalStep
from sweepkit.errors import SweepkitError
from sweepkit.host.processes import signals
from sweepkit.text import some_of

TERM = "SIGTERM"
KILL = "SIGKILL"


class Identity(NamedTuple):
    """A pid alone may have been given to another process."""

    pid: int
    start: str


@dataclass(frozen=True)
class Signal(FinalStep):
    processes: Sequence[Identity]  # in the order in which they are signalled
    signals: Sequence[str]  # the next is sent to those that outlive the grace period of the one before
    grace_seconds: float

    def text(self) -> str:
        first, *later = self.signals
        then = f", and {later[0]} after {self.grace_seconds} seconds" if later else ""
        return f"send {first} to {name_pids([process.pid for process in self.processes])}{then}"

    def loss(self) -> str:
        return "ending it"

    def finish(self, setting: Setting) -> None:
        ended = end_together([self], setting)
        survivors = [process.pid for process in self.processes if process.pid not in ended]
        if survivors:
            raise SweepkitError(f"{name_pids(survivors)} outlived {self.signals[-1]}")


def end_together(steps: Sequence[Signal], setting: Setting) -> dict[int, str]:
    """The steps share their grace periods. Returns the pids that were seen to exit, each with its last signal."""
    setting.forget_process_table()
    ended: dict[int, str] = {}
    for turn in range(max((len(step.signals) for step in steps), default=0)):
        waiting = []
        for step in steps:
            if turn < len(step.signals):
                waiting += [(process, step) for process in step.processes if process.pid not in ended]
        for process, step in waiting:
            with suppress(PermissionError):  # it stays, and is reported as such
                signals.send(process.pid, process.start, step.signals[turn])
        sent = time.monotonic()
        for process, step in waiting:
            if signals.wait_for_exit(process.pid, process.start, sent + step.grace_seconds - time.monotonic()):
                ended[process.pid] = step.signals[turn]
    return ended


def name_pids(pids: Sequence[int]) -> str:
    noun = "pids" if len(pids) > 1 else "pid"
    return f"{noun} {some_of([str(pid) for pid in pids], 20)}"
