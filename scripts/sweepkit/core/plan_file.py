"""Plans as JSON. A plan file is input: nothing in it is trusted."""

from __future__ import annotations

import hashlib
import json
import os
from itertools import islice
from typing import Any

from sweepkit.core.plan import VERDICTS, Fields, Item, Plan, Reason
from sweepkit.errors import SweepkitError, explain
from sweepkit.host import disk
from sweepkit.textfile import decode

SCHEMA_VERSION = 1
LARGEST_PLAN = 200_000_000
DEEPEST = 32


def to_document(plan: Plan) -> dict[str, Any]:
    head = {"schema_version": SCHEMA_VERSION, "tool": plan.tool, "summary": plan.summary}
    return {**head, **plan.fields, "items": [_item_json(item) for item in plan.items]}


def to_json(plan: Plan) -> str:
    return json.dumps(to_document(plan), indent=1) + "\n"


def digest_of(plan: Plan) -> str:
    return hashlib.sha256(to_json(plan).encode()).hexdigest()[:16]


def _item_json(item: Item) -> dict[str, Any]:
    head = {"id": item.id, "kind": item.kind, "verdict": item.verdict}
    decision = {"decision": item.decision} if item.decision else {}
    return {**head, **item.fields, "reasons": [reason._asdict() for reason in item.reasons], **decision}


def write_plan(plan: Plan, path: str) -> None:
    try:
        disk.write_atomically(path, to_json(plan).encode())
    except OSError as error:
        error.filename = None  # it names the temporary file
        raise SweepkitError(f"cannot write the plan to {path}: {explain(error)}") from None


def read_plan(path: str) -> Plan:
    try:
        with open(path, "rb") as file:
            is_small = os.fstat(file.fileno()).st_size <= LARGEST_PLAN  # a pipe has no size
            data = b"".join(
                islice(iter(lambda: file.read(1_000_000), b""), LARGEST_PLAN // 1_000_000 + 1 if is_small else 0)
            )
        if not is_small or len(data) > LARGEST_PLAN:
            raise ValueError(f"it is over the limit of {LARGEST_PLAN:,} bytes; scan fewer repositories at once")
        document = json.loads(decode(data))
        _check_nesting(document)
        return _plan(document)
    except OSError as error:
        raise SweepkitError(f"cannot read the plan {path}: {error.strerror}; write one with a scan's --out") from None
    except RecursionError:
        raise SweepkitError(f"{path} is not a usable plan (it is nested over {DEEPEST} deep); scan again") from None
    except ValueError as error:
        raise SweepkitError(f"{path} is not a usable plan ({error}); scan again") from None


def _check_nesting(document: Any) -> None:
    level = [document]
    for _ in range(DEEPEST):
        containers = (
            each.values() if isinstance(each, dict) else each for each in level if isinstance(each, (dict, list))
        )
        level = [value for values in containers for value in values if isinstance(value, (dict, list))]
    if level:
        raise RecursionError


def _plan(document: Any) -> Plan:
    if not isinstance(document, dict) or type(document.get("schema_version")) is not int:
        raise ValueError("it has no schema_version that is a whole number")
    fields = Fields(document)
    version = fields.pop("schema_version")
    if version > SCHEMA_VERSION:
        raise SweepkitError(
            f"this plan has format {version}, from a newer Sweepkit; this one reads {SCHEMA_VERSION}. "
            "Update Sweepkit, or scan again"
        )
    tool, rows = fields.pop("tool", None), fields.pop("items", None)
    if version < 1 or not isinstance(tool, str) or not isinstance(rows, list):
        raise ValueError("its schema_version, tool or items is wrong")
    fields.pop("summary", None)
    items = [_item(number, row) for number, row in enumerate(rows, 1)]
    if len({item.id for item in items}) != len(items):
        raise ValueError("two items have the same id")
    return Plan(tool, items, fields)


def _item(number: int, row: Any) -> Item:
    if not isinstance(row, dict):
        raise ValueError(f"item {number} is not an object")
    fields = Fields(row)
    item_id, kind, verdict = (fields.pop(name, None) for name in ("id", "kind", "verdict"))
    decision = fields.pop("decision", None) or ""
    if not (isinstance(item_id, str) and isinstance(kind, str) and isinstance(decision, str)):
        raise ValueError(f"the id, kind and decision of item {number} should be strings")
    if verdict not in VERDICTS:
        raise ValueError(f"the verdict of item {number} is {verdict!r}, not one of {', '.join(VERDICTS)}")
    try:
        reasons = tuple(Reason(str(reason["code"]), str(reason["text"])) for reason in fields.pop("reasons", []))
    except (TypeError, KeyError):
        raise ValueError(f"item {number} has unreadable reasons") from None
    return Item(item_id, kind, verdict, reasons, fields, decision)
