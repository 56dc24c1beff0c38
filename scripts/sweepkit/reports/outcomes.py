"""Showing what apply or undo did, or would do."""

from __future__ import annotations

import json
from typing import Any, Callable, Mapping, Sequence

from sweepkit.core.outcome import DONE, FAILED, GONE, LOST, SKIPPED, WOULD, Action, Outcome
from sweepkit.core.plan_file import SCHEMA_VERSION
from sweepkit.host.paths import short_path
from sweepkit.reports.report import DIM, GREEN, RED, YELLOW, Row, Section

_LONGEST_MESSAGE = 500
_COLOURS = {FAILED: RED, SKIPPED: YELLOW, DONE: GREEN, WOULD: GREEN, LOST: YELLOW, GONE: DIM}


def count(outcomes: Sequence[Outcome], *statuses: str) -> int:
    return sum(outcome.status in statuses for outcome in outcomes)


def sections(outcomes: Sequence[Outcome], titles: Mapping[str, str], phrase: Callable[[Action], str]) -> list[Section]:
    def row(outcome: Outcome) -> Row:
        texts = [outcome.message] if outcome.message else [phrase(action) for action in outcome.actions]
        if len(outcome.message) > _LONGEST_MESSAGE:  # a report would cut it off, and it ends with the way out
            texts = outcome.message.split("; ")
        texts += outcome.warnings
        label = short_path(outcome.label) if outcome.label.startswith("/") else outcome.label
        inline = len(texts) == 1
        return Row([outcome.id, outcome.kind, label, texts[0] if inline else ""], [] if inline else texts)

    return [
        Section(titles[status], colour, [row(outcome) for outcome in outcomes if outcome.status == status])
        for status, colour in _COLOURS.items()
        if status in titles
    ]


def as_json(outcomes: Sequence[Outcome]) -> list[dict[str, Any]]:
    return [{**each._asdict(), "actions": [action._asdict() for action in each.actions]} for each in outcomes]


def print_json(tool: str, summary: Mapping[str, object], outcomes: Sequence[Outcome], **more: Any) -> None:
    document = {
        "schema_version": SCHEMA_VERSION,
        "tool": tool,
        "summary": summary,
        "results": as_json(outcomes),
        **more,
    }
    print(json.dumps(document, indent=1))
