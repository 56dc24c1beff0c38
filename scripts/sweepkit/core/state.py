"""Where Sweepkit keeps its state, and the lock that lets one command at a time change things."""

from __future__ import annotations

import fcntl
import os
import time
from contextlib import contextmanager
from typing import Iterator

from sweepkit.errors import SweepkitError, explain

_PATIENCE_SECONDS = 2.0


def state_dir() -> str:
    return os.path.realpath(os.path.expanduser(os.environ.get("SWEEPKIT_HOME") or "~/.sweepkit"))


@contextmanager
def exclusive() -> Iterator[int]:
    """Yields the lock's descriptor. The kernel frees the lock when its last holder exits, so it is never stale."""
    try:
        os.makedirs(state_dir(), mode=0o700, exist_ok=True)
        descriptor = os.open(os.path.join(state_dir(), "lock"), os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        raise SweepkitError(
            f"cannot keep a journal in SWEEPKIT_HOME, so nothing was changed: {explain(error)}"
        ) from None
    try:
        _acquire(descriptor)
        yield descriptor
    finally:
        os.close(descriptor)


def _acquire(descriptor: int) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return
        except BlockingIOError:
            if time.monotonic() >= deadline:
                raise SweepkitError("another apply or undo is running; try again when it has finished") from None
            time.sleep(0.05)
