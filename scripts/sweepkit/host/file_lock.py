"""Locks between processes. The kernel frees one when its last holder exits."""

from __future__ import annotations

import fcntl
import os
import time

_RETRY_SECONDS = 0.02


def acquire(path: str, patience: float) -> int | None:
    """Returns a descriptor for `release`, or None if the lock stays taken for `patience` seconds."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    deadline = time.monotonic() + patience
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return descriptor
        except BlockingIOError:
            if time.monotonic() >= deadline:
                os.close(descriptor)
                return None
            time.sleep(_RETRY_SECONDS)


def release(descriptor: int) -> None:
    """A child that was given the descriptor goes on holding the lock."""
    os.close(descriptor)
