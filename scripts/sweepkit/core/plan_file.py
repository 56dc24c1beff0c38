"""Plans as JSON. A plan file is input: nothing in it is trusted."""

from __future__ import annotations

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Mapping, Sequence

from sweepkit.core import codec
from sweepkit.core.item import AnyItem, Decision, Item, Links
from sweepkit.core.kind import AnyKind
from sweepkit.core.plan import Plan, count_verdicts, damaged
from sweepkit.core.size import Size
from sweepkit.core.verdicts import VERDICTS, Reason
from sweepkit.errors import SweepkitError, explain, is_disk_full
from sweepkit.host import fs, writing
from sweepkit.host.launchers import own_command

SCHEMA_VERSION = 1
LARGEST_PLAN = 200_000_000
DEEPEST = 32
_FRAME = ("schema_version", "tool", "summary", "items")
_ROW_FRAME = ("id", "kind", "verdict", "reasons", "decision")


@dataclass(frozen=True)
class _Row:
    """The fields that every item has, whatever its kind."""

    id: str
    kind: str
    verdict: str
    reasons: Sequence[Reason] = ()
    doubts: Sequence[str] = ()
    offers: Sequence[str] = ()
    decision: str = ""
    into: str = ""
    reason: str = ""


@dataclass(frozen=True)
class _Notices:
    notices: Sequence[str] = ()


def to_document(plan: Plan) -> dict[str, Any]:
    summary = plan.summary
    if plan.frees is not None:
        summary["frees"] = plan.frees
    document = {"schema_version": SCHEMA_VERSION, "tool": plan.tool, "summary": summary, **plan.details}
    if plan.options:
        document["options"] = plan.options
    document["notices"] = list(plan.notices)
    document["items"] = [to_row(item) for item in plan.items]
    return document


def to_row(item: AnyItem) -> dict[str, Any]:
    row = {"id": item.id, "kind": item.kind.name, "verdict": item.verdict, **codec.encode(item.data)}
    row["doubts"] = list(item.doubts)
    if item.offers:
        row["offers"] = list(item.offers)
    if item.size:
        row.update(codec.encode(item.size))
    row.update(codec.encode(item.links, omit_defaults=True))
    row.update(_decision_details(item.decision))
    row["reasons"] = [codec.encode(reason) for reason in item.reasons]
    if item.decision.name:
        row["decision"] = item.decision.name
    return row


def _decision_details(decision: Decision) -> dict[str, str]:
    details = {"into": decision.into, "reason": decision.reason}
    return {name: text for name, text in details.items() if text}


def to_json(plan: Plan) -> str:
    return json.dumps(to_document(plan), indent=1) + "\n"


def digest_of(plan: Plan) -> str:
    """Tells whether a run was made from this plan, so that a second apply can carry on with it.

    Journals store it, so it is taken of the JSON as it was read, and in the order that the first release used.
    """
    document = plan.document or to_document(plan)
    decisions = {item.id: item.decision for item in plan.items}
    verdicts = count_verdicts(item.verdict for item in plan.items)
    canonical = {"schema_version": SCHEMA_VERSION, "tool": plan.tool, "summary": verdicts}
    canonical.update(_without(document, _FRAME))
    canonical["items"] = [_canonical_row(row, decisions[row["id"]]) for row in document["items"]]
    return hashlib.sha256((json.dumps(canonical, indent=1) + "\n").encode()).hexdigest()[:16]


def _canonical_row(row: Mapping[str, Any], decision: Decision) -> dict[str, Any]:
    canonical = {"id": row["id"], "kind": row["kind"], "verdict": row["verdict"], **_without(row, _ROW_FRAME)}
    canonical.update(_decision_details(decision))
    canonical["reasons"] = [{"code": reason["code"], "text": reason["text"]} for reason in row.get("reasons") or []]
    if row.get("decision"):
        canonical["decision"] = row["decision"]
    return canonical


def _without(document: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    return {name: value for name, value in document.items() if name not in names}


def without_a_file() -> str:
    command = own_command("apply", "--plan", "/dev/stdin", "--apply")
    return f"A plan needs no file: pipe the scan's --json into `{command}`"


def write_plan(plan: Plan, path: str) -> None:
    try:
        writing.write_atomically(path, to_json(plan).encode())
    except OSError as error:
        error.filename = None  # it names the temporary file
        message = f"cannot write the plan to {path}: {explain(error)}"
        if is_disk_full(error):
            message += f". {without_a_file()}"
        raise SweepkitError(message) from None


def read_plan(path: str, kinds: Sequence[AnyKind]) -> Plan:
    try:
        data = fs.read_stream(path, LARGEST_PLAN)
        if data is None:
            raise ValueError(f"it is over the limit of {LARGEST_PLAN:,} bytes; scan fewer repositories at once")
        document = json.loads(data)
        _check_nesting(document)
        return _plan(document, {kind.name: kind for kind in kinds})
    except OSError as error:
        raise SweepkitError(f"cannot read the plan {path}: {error.strerror}; write one with a scan's --save") from None
    except RecursionError:
        raise SweepkitError(f"{path} is not a usable plan (it is nested over {DEEPEST} deep); scan again") from None
    except ValueError as error:
        raise SweepkitError(f"{path} is not a usable plan ({error}); scan again") from None


def as_if_read(plan: Plan, kinds: Sequence[AnyKind]) -> Plan:
    """The plan as apply would get it from a file, for a command that scans and applies without one."""
    return _plan(json.loads(to_json(plan)), {kind.name: kind for kind in kinds})


def _check_nesting(value: object, depth: int = 0) -> None:
    if isinstance(value, dict):
        value = list(value.values())
    if not isinstance(value, list):
        return
    if depth >= DEEPEST:
        raise RecursionError
    for element in value:
        _check_nesting(element, depth + 1)


def _plan(document: Any, kinds: Mapping[str, AnyKind]) -> Plan:
    if not isinstance(document, dict) or type(document.get("schema_version")) is not int:
        raise ValueError("it has no schema_version that is a whole number")
    version = document["schema_version"]
    if version > SCHEMA_VERSION:
        raise SweepkitError(
            f"this plan has format {version}, from a newer Sweepkit; this one reads {SCHEMA_VERSION}. "
            "Update Sweepkit, or scan again"
        )
    tool, rows = document.get("tool"), document.get("items")
    if version < 1 or not isinstance(tool, str) or not isinstance(rows, list):
        raise ValueError("its schema_version, tool or items is wrong")
    items = [_item(number, row, kinds) for number, row in enumerate(rows, 1)]
    if len({item.id for item in items}) != len(items):
        raise ValueError("two items have the same id")
    options = document.get("options")
    return Plan(
        tool,
        items,
        codec.decode(_Notices, document).notices,
        options=options if isinstance(options, dict) else {},
        details=_without(document, (*_FRAME, "options", "notices")),
        document=document,
    )


def _item(number: int, row: Any, kinds: Mapping[str, AnyKind]) -> AnyItem:
    if not isinstance(row, dict):
        raise ValueError(f"item {number} is not an object")
    try:
        common = codec.decode(_Row, row)
    except codec.WrongField as error:
        raise ValueError(f"in item {number}, {error}") from None
    if common.verdict not in VERDICTS:
        raise ValueError(f"the verdict of item {number} is {common.verdict!r}, not one of {', '.join(VERDICTS)}")
    if common.kind not in kinds:
        raise SweepkitError(f'item {common.id} has an unknown kind, "{common.kind}"; update Sweepkit, or scan again')
    kind = kinds[common.kind]
    try:
        data = codec.decode(kind.data_type, row)
        size = codec.decode(Size, row) if "bytes" in row else None
        links = codec.decode(Links, row)
    except codec.WrongField as error:
        raise damaged(error) from None
    decision = Decision(common.decision, common.into, common.reason)
    return Item(
        kind, common.id, common.verdict, common.reasons, common.doubts, data, size, links, decision, common.offers
    )
