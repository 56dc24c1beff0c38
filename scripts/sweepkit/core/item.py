"""An item: one thing that could be cleaned up. Its `data` is its kind's business, and the rest is the same for all."""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Sequence

from sweepkit.core.verdicts import ASK, SAFE, Data, Reason

if TYPE_CHECKING:
    from sweepkit.core.kind import Kind

APPROVE = "approve"
LATER = "later"


@dataclass(frozen=True)
class Decision:
    """What the user chose for an item."""

    name: str = ""  # empty until they choose
    into: str = ""  # the destination, for a decision that takes one
    reason: str = ""


@dataclass(frozen=True)
class Size:
    bytes: int
    bytes_complete: bool = True  # False if measuring was cut short, so that `bytes` is too low


@dataclass(frozen=True)
class Links:
    """What must happen before an item may go."""

    after: Sequence[str] = ()  # the ids of the items whose processes must end first
    waits_for: Sequence[str] = ()  # the ids of the items inside it that must be settled first
    needs_approval: bool = False  # it may hold something that the user wants


@dataclass(frozen=True)
class Item(Generic[Data]):
    kind: Kind[Any, Data]
    id: str
    verdict: str
    reasons: Sequence[Reason]
    doubts: Sequence[str]
    data: Data
    size: Size | None = None
    links: Links = Links()
    decision: Decision = Decision()

    @property
    def explanation(self) -> str:
        return "; ".join(reason.text for reason in self.reasons)

    @property
    def is_offered(self) -> bool:
        """Whether the user can approve it."""
        return self.verdict in (SAFE, ASK)

    @property
    def bytes(self) -> int:
        return self.size.bytes if self.size else 0


AnyItem = Item[Any]


def item_id(kind_name: str, key: Sequence[str]) -> str:
    return hashlib.sha256(os.fsencode("\0".join((kind_name, *key)))).hexdigest()[:10]
