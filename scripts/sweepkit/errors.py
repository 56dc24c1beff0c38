"""The expected errors. Each reaches the user as one message: the cause, then the way out."""

from __future__ import annotations

import errno


class SweepkitError(Exception):
    exit_code = 1


class UsageError(SweepkitError):
    exit_code = 2


EXPECTED = (SweepkitError, OSError)


def explain(error: BaseException) -> str:
    if not isinstance(error, OSError):
        return str(error)
    where = f" ({error.filename})" if error.filename else ""
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return f"the disk is full{where}; free some space and run the command again"
    return f"{error.strerror or error}{where}"
