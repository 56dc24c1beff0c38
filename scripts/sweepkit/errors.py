"""The expected errors. Each reaches the user as one message: the cause, then the way out."""

from __future__ import annotations

import errno
import os


class SweepkitError(Exception):
    exit_code = 1


class UsageError(SweepkitError):
    exit_code = 2


class Conflict(SweepkitError):
    """Something newer stands where a saved file would go back."""


EXPECTED = (SweepkitError, OSError)


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return any(os.strerror(code) in str(error) for code in (errno.ENOSPC, errno.EDQUOT))


def explain(error: BaseException) -> str:
    where = f" ({error.filename})" if isinstance(error, OSError) and error.filename else ""
    if is_disk_full(error):
        return f"the disk is full{where}; free some space and run the command again"
    return f"{error.strerror or error}{where}" if isinstance(error, OSError) else str(error)
