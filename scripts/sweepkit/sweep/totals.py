"""Where the space and the memory went, for the report and the page alike."""

from __future__ import annotations

from collections import defaultdict
from typing import Callable, NamedTuple, Sequence

from sweepkit.core.item import Item
from sweepkit.core.verdicts import BLOCKED, UNKNOWN

KIND_NAMES = {
    "worktree": "worktrees",
    "branch": "branches",
    "remote-branch": "remote branches",
    "stray-dir": "stray folders",
    "note": "notes",
    "process": "processes",
    "cache": "browser caches",
    "pool-slot": "pool slots",
    "output-base": "output bases",
}


class Total(NamedTuple):
    items: int = 0
    bytes: int = 0
    memory: int = 0
    unfinished: int = 0  # items whose measuring ran out of time, so that `bytes` is too low


def totals(items: Sequence[Item], group: Callable[[Item], str]) -> dict[str, dict[str, Total]]:
    """By group, then by verdict. What is unknown counts as blocked, since neither is ever acted on."""
    found: dict[str, dict[str, Total]] = defaultdict(lambda: defaultdict(Total))
    for item in items:
        verdicts, verdict = found[group(item)], BLOCKED if item.verdict == UNKNOWN else item.verdict
        is_unfinished = not item.fields.get("bytes_complete", True)
        added = (1, int(item.fields.get("bytes", 0)), int(item.fields.get("memory", 0)), int(is_unfinished))
        verdicts[verdict] = Total(*map(sum, zip(verdicts[verdict], added)))
    return found
