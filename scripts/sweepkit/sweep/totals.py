"""Where the space and the memory went, for the report and the page alike."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Iterable

from sweepkit.core.item import AnyItem
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, UNKNOWN


@dataclass
class Total:
    items: int = 0
    bytes: int = 0
    memory: int = 0
    unfinished: int = 0  # items whose measuring ran out of time, so that `bytes` is too low

    def add(self, item: AnyItem) -> None:
        self.items += 1
        self.bytes += item.bytes
        self.memory += memory_of(item)
        if item.size and not item.size.bytes_complete:
            self.unfinished += 1


def totals_by_verdict(items: Iterable[AnyItem]) -> dict[str, Total]:
    """What is unknown counts as blocked, since neither is ever acted on."""
    totals = {SAFE: Total(), ASK: Total(), BLOCKED: Total()}
    for item in items:
        if item.verdict == UNKNOWN:
            totals[BLOCKED].add(item)
        else:
            totals[item.verdict].add(item)
    return totals


def memory_of(item: AnyItem) -> int:
    return item.kind.footprint(item.data).memory


def weight(item: AnyItem) -> int:
    """Returns the item's bytes, on disk and in memory."""
    return item.bytes + memory_of(item)
