"""The plan: what a scan found, as items that each have a verdict and its reasons."""

from __future__ import annotations

import hashlib
import os
from typing import Any, Iterable, Mapping, NamedTuple, Sequence

from sweepkit.errors import SweepkitError

SAFE = "safe"
ASK = "ask"
BLOCKED = "blocked"
UNKNOWN = "unknown"
VERDICTS = (SAFE, ASK, UNKNOWN, BLOCKED)  # from least to most cautious

LATER = "later"


class Reason(NamedTuple):
    code: str
    text: str


class Finding(NamedTuple):
    """One thing that a judge saw, and the best verdict that it allows."""

    verdict: str
    code: str
    text: str


class Fields(dict):  # type: ignore[type-arg]
    """A JSON object that may have been edited, read by expected type."""

    def text(self, name: str) -> str:
        value = self.get(name)
        if not _is_text(value):
            raise _unusable(name, "a string")
        return str(value)

    def texts(self, name: str) -> list[str]:
        values = self.get(name, [])
        if not isinstance(values, list) or not all(map(_is_text, values)):
            raise _unusable(name, "a list of strings")
        return values

    def path(self, name: str) -> str:
        value = self.text(name)
        if not os.path.isabs(value):
            raise _unusable(name, "an absolute path")
        return value


def _is_text(value: object) -> bool:
    try:
        return isinstance(value, str) and b"\0" not in os.fsencode(value)
    except UnicodeEncodeError:
        return False


def _unusable(name: str, expected: str) -> SweepkitError:
    return SweepkitError(f'the plan is damaged: "{name}" should be {expected}; scan again')


class Item(NamedTuple):
    id: str
    kind: str
    verdict: str
    reasons: tuple[Reason, ...]
    fields: Fields
    decision: str = ""

    @property
    def explanation(self) -> str:
        return "; ".join(reason.text for reason in self.reasons)


class Plan(NamedTuple):
    tool: str
    items: Sequence[Item]
    fields: Fields  # whatever else the scan records, such as its options

    @property
    def options(self) -> Fields:
        """How the scan was asked for, so that apply judges by the same rules."""
        recorded = self.fields.get("options")
        return Fields(recorded if isinstance(recorded, dict) else {})

    @property
    def summary(self) -> dict[str, int]:
        verdicts = [item.verdict for item in self.items]
        return {
            name: verdicts.count(name) for name in (SAFE, ASK, BLOCKED, UNKNOWN) if name != UNKNOWN or name in verdicts
        }


def item_id(kind: str, *key: str) -> str:
    return hashlib.sha256(os.fsencode("\0".join((kind, *key)))).hexdigest()[:10]


def verdict_of(findings: Iterable[Finding]) -> str:
    """The most cautious finding wins. With no finding, nothing has been proved."""
    return max((finding.verdict for finding in findings), key=VERDICTS.index, default=BLOCKED)


def judged(kind: str, key: Sequence[str], findings: Sequence[Finding], fields: Mapping[str, Any]) -> Item:
    """`key` names the thing from scan to scan. `doubts` binds an approval to the questions that the user saw."""
    ordered = sorted(findings, key=lambda finding: -VERDICTS.index(finding.verdict))
    reasons = tuple(Reason(finding.code, finding.text) for finding in ordered)
    doubts = sorted({finding.code for finding in findings if finding.verdict == ASK})
    return Item(item_id(kind, *key), kind, verdict_of(findings), reasons, Fields(fields, doubts=doubts))


def blocked(item: Item, code: str, text: str) -> Item:
    return item._replace(verdict=BLOCKED, reasons=(Reason(code, text),))
