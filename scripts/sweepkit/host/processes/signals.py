"""Signalling a process, and only if it is still the process that was judged."""

from __future__ import annotations

import os
import signal
import time
from contextlib import ExitStack, suppress
from typing import Collection, Mapping, Sequence

from sweepkit.host.processes.model import Identity
from sweepkit.host.processes.table import backend

_POLL_SECONDS = 0.05
# One ps takes longer than a burst of this many signals, so it checks them all.
# Each holds a descriptor meanwhile.
_LONGEST_BURST = 100
_CHECK_HOLDS_SECONDS = 0.05


def is_running(pid: int, start: str) -> bool:
    return bool(still_running([Identity(pid, start)]))


def still_running(processes: Collection[Identity]) -> set[Identity]:
    """Those that run at this moment. It takes at most one ps."""
    if not processes:
        return set()
    starts = backend().starts_of([process.pid for process in processes])
    return {process for process in processes if starts.get(process.pid) == process.start}


def send(pid: int, start: str, signal_name: str) -> None:
    send_all([(Identity(pid, start), signal_name)])


def send_all(orders: Sequence[tuple[Identity, str]]) -> None:
    """Send each process its signal, in order. One that has exited, or is not ours to end, is passed over."""
    for process, _ in orders:
        if process.pid <= 1:  # 0 and below name groups
            raise ValueError(f"refusing to signal pid {process.pid}")
    burst = _LONGEST_BURST if backend().runs_programs else 1
    position = 0
    while position < len(orders):
        position += _send_burst(orders[position : position + burst])


def wait_for_exit(pid: int, start: str, seconds: float) -> bool:
    return not wait_for_exits({Identity(pid, start): seconds})


def wait_for_exits(seconds_allowed: Mapping[Identity, float]) -> set[Identity]:
    """Wait until each has exited or run out of time. Returns those that still run."""
    began = time.monotonic()
    running = still_running(seconds_allowed)
    while running and time.monotonic() - began < max(seconds_allowed[process] for process in running):
        time.sleep(_POLL_SECONDS)
        running = still_running(running)
    return running


def _send_burst(orders: Sequence[tuple[Identity, str]]) -> int:
    """Returns how many were dealt with. If we are held up, the rest wait for a new check."""
    with ExitStack() as stack:
        # These are taken before the check, so that a pid reused after it cannot get the signal.
        pidfds = [_open_pidfd(process.pid, stack) for process, _ in orders]
        running = still_running([process for process, _ in orders])
        check_expires = time.monotonic() + _CHECK_HOLDS_SECONDS
        for position, (process, signal_name) in enumerate(orders):
            if position and time.monotonic() > check_expires:
                return position
            if process in running:
                _signal(process.pid, pidfds[position], signal.Signals[signal_name])
    return len(orders)


def _signal(pid: int, pidfd: int | None, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if pidfd is None:
            os.kill(pid, number)
        else:
            signal.pidfd_send_signal(pidfd, number)


def _open_pidfd(pid: int, stack: ExitStack) -> int | None:
    if not hasattr(os, "pidfd_open") or not hasattr(signal, "pidfd_send_signal"):
        return None
    try:
        pidfd = os.pidfd_open(pid)
    except OSError:
        return None
    stack.callback(os.close, pidfd)
    return pidfd
