"""A refusal that a program can act on: its code never changes."""

from __future__ import annotations

from sweepkit.errors import SweepkitError

_TRY_AGAIN = 75


class Refusal(SweepkitError):
    def __init__(self, code: str, message: str, retryable: bool = False) -> None:
        super().__init__(message)
        self.code, self.retryable = code, retryable
        self.exit_code = _TRY_AGAIN if retryable else 1
