"""A refusal that a program can act on: its code never changes."""

from __future__ import annotations

from sweepkit.errors import SweepkitError

_TRY_AGAIN = 75  # EX_TEMPFAIL


class Refusal(SweepkitError):
    def __init__(self, code: str, message: str, retryable: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.retryable = retryable
        self.exit_code = _TRY_AGAIN if retryable else 1

    @classmethod
    def busy(cls, cause: str) -> Refusal:
        return cls("busy", f"{cause}; try again", retryable=True)

    @classmethod
    def checkout_gone(cls, lease_name: str) -> Refusal:
        message = f"the folder of {lease_name} is gone; `release` says how to recover its work"
        return cls("checkout_gone", message)
