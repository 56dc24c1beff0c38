"""Ending processes: in order, each checked just before each signal, and then a look at which really exited."""

from __future__ import annotations

import signal
import time
from contextlib import suppress
from typing import NamedTuple, Sequence

from sweepkit.host.processes import signals


class Target(NamedTuple):
    pid: int
    start: str
    signals: Sequence[str]  # the next is sent if it outlives the grace period of the one before
    grace_seconds: float


def end(targets: Sequence[Target]) -> dict[int, str]:
    """The pids that were seen to exit, each with the last signal that it was sent."""
    ended, turn = {}, 0
    while waiting := [each for each in targets if each.pid not in ended and turn < len(each.signals)]:
        for each in waiting:
            with suppress(PermissionError):  # it stays, and is reported as such
                signals.send(each.pid, each.start, signal.Signals[each.signals[turn]])
        sent = time.monotonic()
        for each in waiting:
            if signals.wait_for_exit(each.pid, each.start, sent + each.grace_seconds - time.monotonic()):
                ended[each.pid] = each.signals[turn]
        turn += 1
    return ended
