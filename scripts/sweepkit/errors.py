"""The expected errors. Each reaches the user as one message: the cause, then the way out."""

from __future__ import annotations

import errno
import os


class SweepkitError(Exception):
    """A failure that the user can act on. It is shown without a traceback."""

    exit_code = 1


class UsageError(SweepkitError):
    """The command was given wrong arguments."""

    exit_code = 2


class Conflict(SweepkitError):
    """Something newer stands where a saved file would go back."""


EXPECTED = (SweepkitError, OSError)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    message = str(error)  # it may quote another program, such as git
    return os.strerror(errno.ENOSPC) in message or os.strerror(errno.EDQUOT) in message


def explain(error: BaseException) -> str:
    """The error as a message for the user."""
    cause = str(error)
    where = ""
    if isinstance(error, OSError):
        cause = error.strerror or cause
        if error.filename:
            where = f" ({error.filename})"
    if is_disk_full(error):
        return f"the disk is full{where}; free some space and run the command again"
    return f"{cause}{where}"
