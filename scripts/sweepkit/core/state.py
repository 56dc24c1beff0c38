"""Where Sweepkit keeps its state, and the lock that lets one command at a time change things."""

from __future__ import annotations

import errno
import fcntl
import os
import time
from contextlib import contextmanager
from typing import Iterator

from sweepkit.errors import SweepkitError, explain
from sweepkit.host import fs, sandbox

_PATIENCE_SECONDS = 2.0


def state_dir() -> str:
    return fs.real_path(fs.expand_home(os.environ.get("SWEEPKIT_HOME") or "~/.sweepkit"))


def pools_dir() -> str:
    return fs.real_path(os.path.join(state_dir(), "worktrees"))


@contextmanager
def exclusive(patience: float = _PATIENCE_SECONDS) -> Iterator[int]:
    """Yields the lock's descriptor."""
    try:
        fs.make_folders(state_dir(), mode=0o700)
        descriptor = lock(os.path.join(state_dir(), "lock"), patience)
    except OSError as error:
        message = f"cannot keep a journal in SWEEPKIT_HOME, so nothing was changed: {explain(error)}"
        if error.errno in (errno.EROFS, errno.EPERM, errno.EACCES):
            message += f"; {sandbox.way_out()}"
        raise SweepkitError(message) from None
    if descriptor is None:
        raise SweepkitError("another apply or undo is running; try again when it has finished")
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def lock(path: str, patience: float) -> int | None:
    """A descriptor to close, or None if the lock stays taken. The kernel frees it when its last holder exits."""
    descriptor, deadline = os.open(path, os.O_RDWR | os.O_CREAT, 0o600), time.monotonic() + patience
    while True:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return descriptor
        except BlockingIOError:
            if time.monotonic() >= deadline:
                os.close(descriptor)
                return None
            time.sleep(0.02)
