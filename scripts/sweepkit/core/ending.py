"""Ending processes: in order, each checked just before each signal, and then a look at which really exited."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Sequence

from sweepkit.core.setting import Setting
from sweepkit.core.steps import FinalStep
from sweepkit.errors import SweepkitError
from sweepkit.host.processes import signals
from sweepkit.host.processes.model import KILL, TERM, Identity
from sweepkit.text import some_of

__all__ = ["KILL", "TERM", "Identity", "Signal", "end_together", "name_pids"]


@dataclass(frozen=True)
class Signal(FinalStep):
    processes: Sequence[Identity]  # in the order in which they are signalled
    signals: Sequence[str]  # the next is sent to those that outlive the grace period of the one before
    grace_seconds: float

    def text(self) -> str:
        first, *later = self.signals
        text = f"send {first} to {name_pids([process.pid for process in self.processes])}"
        if later:
            text += f", and {later[0]} after {self.grace_seconds} seconds"
        return text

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
    turn = 0
    while True:
        due = _due(steps, turn, ended)
        if not due:
            return ended
        signals.send_all([(process, step.signals[turn]) for process, step in due])
        survivors = signals.wait_for_exits({process: step.grace_seconds for process, step in due})
        for process, step in due:
            if process not in survivors:
                ended[process.pid] = step.signals[turn]
        turn += 1


def _due(steps: Sequence[Signal], turn: int, ended: dict[int, str]) -> list[tuple[Identity, Signal]]:
    """The processes that are still there, and whose step has a signal for this turn."""
    due = []
    for step in steps:
        for process in step.processes:
            if turn < len(step.signals) and process.pid not in ended:
                due.append((process, step))
    return due


def name_pids(pids: Sequence[int]) -> str:
    noun = "pids" if len(pids) > 1 else "pid"
    return f"{noun} {some_of([str(pid) for pid in pids], 20)}"
