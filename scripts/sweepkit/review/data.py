"""The JSON that the reviewers read, besides a plan's items."""

from dataclasses import dataclass
from typing import Sequence

from sweepkit.sweep.details import Failure


@dataclass(frozen=True)
class Origin:
    """What a plan's details say of where it was made. Each scan fills in the fields that it knows."""

    repos: Sequence[str] = ()
    checkout: str = ""
    repo: str = ""
    failures: Sequence[Failure] = ()


@dataclass(frozen=True)
class SentDecision:
    """A decision, as the page and its server spell it."""

    decision: str = ""
    into: str = ""
    reason: str = ""
