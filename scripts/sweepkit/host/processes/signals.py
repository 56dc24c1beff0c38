"""Signalling one process, and only if it is still the process that was judged."""

from __future__ import annotations

import os
import signal
import time
from contextlib import suppress

from sweepkit.host.processes.table import backend


def is_running(pid: int, start: str) -> bool:
    return backend().start_of(pid) == start


def send(pid: int, start: str, signal_name: str) -> None:
    signal_number = signal.Signals[signal_name]
    if pid <= 1:  # 0 and below name groups
        raise ValueError(f"refusing to signal pid {pid}")
    handle = _open_pidfd(pid)  # taken before the check, so that a pid reused after it cannot get the signal
    try:
        with suppress(ProcessLookupError):
            if not is_running(pid, start):
                return
            if handle is None:
                os.kill(pid, signal_number)
            else:
                signal.pidfd_send_signal(handle, signal_number)
    finally:
        if handle is not None:
            os.close(handle)


def wait_for_exit(pid: int, start: str, seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while is_running(pid, start):
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.05)
    return True


def _open_pidfd(pid: int) -> int | None:
    if hasattr(os, "pidfd_open") and hasattr(signal, "pidfd_send_signal"):
        with suppress(OSError):
            return os.pidfd_open(pid)
    return None
