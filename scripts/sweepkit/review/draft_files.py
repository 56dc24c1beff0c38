"""Finding and reading a review's files. Apply needs this much, and nothing else of the reviewers."""

from __future__ import annotations

from contextlib import suppress

from sweepkit.core.item import AnyItem
from sweepkit.core.plan import Plan
from sweepkit.core.plan_file import read_plan
from sweepkit.errors import SweepkitError
from sweepkit.host import fs
from sweepkit.kinds import all_kinds


def drafts_path(verdicts_path: str) -> str:
    return f"{verdicts_path}.drafts"


def stamp_of(verdicts_path: str) -> list[tuple[int, int] | None]:
    """It changes whenever the verdicts or their drafts are written."""
    stamp: list[tuple[int, int] | None] = []
    for path in (verdicts_path, drafts_path(verdicts_path)):
        status = fs.target_status(path) if fs.is_file(path) else None
        stamp.append((status.st_ino, status.st_mtime_ns) if status else None)
    return stamp


def overruled(plan: Plan, verdicts_path: str) -> list[AnyItem]:
    """The items of a verdicts file that a later review decided otherwise, and then left without writing."""
    written, drafted = stamp_of(verdicts_path)
    if not written or not drafted or drafted[1] < written[1]:
        return []
    drafts = {}
    with suppress(SweepkitError):
        drafts = {item.id: item.decision for item in decided_items(drafts_path(verdicts_path))}
    return [item for item in plan.items if item.decision.name and drafts.get(item.id, item.decision) != item.decision]


def decided_items(path: str) -> list[AnyItem]:
    if not fs.is_file(path) or not fs.target_status(path).st_size:
        return []
    return [item for item in read_plan(path, all_kinds()).items if item.decision.name]
