"""Which items are kept or restored, and have not changed since."""

from __future__ import annotations

import json
import time
from contextlib import suppress
from dataclasses import replace
from typing import Any, Sequence

from sweepkit.core import codec
from sweepkit.core.footprint import Footprint
from sweepkit.core.item import RESTORED, AnyItem
from sweepkit.core.kind import AnyKind
from sweepkit.core.memory_file import KEPT, Memo, read_memos
from sweepkit.core.plan import Plan
from sweepkit.core.verdicts import Reason
from sweepkit.errors import EXPECTED, SweepkitError
from sweepkit.host import fs
from sweepkit.host.launchers import own_command
from sweepkit.host.paths import is_within, short_path
from sweepkit.text import counted, some_of

KEPT_ITEMS = "kept_items"  # in a plan's details
_UNKNOWN_STAMP = ""


class Memory:
    """A memo of a kind that is not among `kinds` counts as unchanged."""

    def __init__(self, memos: Sequence[Memo], kinds: Sequence[AnyKind], damage: str = "") -> None:
        self.keeps = [memo for memo in memos if memo.why == KEPT]
        self.damage = damage
        self._by_id = {memo.id: memo for memo in memos}
        self._kinds = {kind.name: kind for kind in kinds}
        self._holding: dict[str, bool] = {}
        self._stamps: dict[str, str | None] = {}  # by item id, where they were read ahead

    @classmethod
    def load(cls, kinds: Sequence[AnyKind]) -> Memory:
        return cls(read_memos(), kinds)

    @classmethod
    def for_a_scan(cls, kinds: Sequence[AnyKind]) -> Memory:
        """A scan only tells of a damaged file. It is apply that refuses."""
        try:
            return cls.load(kinds)
        except SweepkitError as error:
            return cls([], kinds, str(error))

    def own_memo(self, item: AnyItem, why: str) -> Memo | None:
        memo = self._by_id.get(item.id)
        if memo is None or memo.why != why:
            return None
        stamp = self._stamps[item.id] if item.id in self._stamps else stamp_now(item.kind, item.data)
        return memo if _is_unchanged(memo, stamp) else None

    def keeper_of(self, item: AnyItem) -> Memo | None:
        """The keep that protects the item: its own, or that of something which it is part of or would harm."""
        own = self.own_memo(item, KEPT)
        if own:
            return own
        footprint = item.kind.footprint(item.data)
        for memo in self.keeps:
            if memo.id == item.id:
                continue
            if _shares_a_branch(memo, footprint) or (_shares_a_place(memo, footprint) and self.still_holds(memo)):
                return memo
        return None

    def still_holds(self, memo: Memo) -> bool:
        if memo.id not in self._holding:
            self._holding[memo.id] = True
            with suppress(KeyError, ValueError, AttributeError):
                kind = self._kinds[memo.kind]
                data = codec.decode(kind.data_type, json.loads(memo.data))
                self._holding[memo.id] = _is_unchanged(memo, stamp_now(kind, data))
        return self._holding[memo.id]

    def is_in_force(self, memo: Memo) -> bool:
        """A keep whose repository is not where it was protects its branch under the repository's new name."""
        return self.still_holds(memo) or (bool(memo.tip) and not fs.is_dir(memo.repo))

    def applied_to(self, plan: Plan, sets_restored_aside: bool | None = None) -> Plan:
        """The plan without what is kept, and with one notice in its place.

        `sets_restored_aside` is None for a scan that never does so.
        """
        self._stamps = stamps_in_bulk([item for item in plan.items if item.id in self._by_id])
        items, kept, offered_again = [], {}, []
        for item in plan.items:
            if self.keeper_of(item):
                kept[item.id] = {"id": item.id, "kind": item.kind.name, "label": item.kind.label(item.data)}
            elif not (item.can_go and self.own_memo(item, RESTORED)):
                items.append(item)
            elif sets_restored_aside:
                reason = Reason(RESTORED, "you restored it, so it goes only if you choose it by name")
                items.append(replace(item, reasons=(*item.reasons, reason)))
            else:
                items.append(item)
                offered_again.append(item.kind.label(item.data))
        notices = [self.damage] if self.damage else []
        if offered_again and sets_restored_aside is False:
            notices.append(f"this offers again what you restored ({some_of(offered_again)}); with --save it would not")
        details = dict(plan.details)
        if kept:
            notices.append(f"left out, as you chose to keep: {counted(len(kept), 'item')}; {how_to_see_keeps()}")
            details[KEPT_ITEMS] = list(kept.values())
        return replace(plan, items=items, notices=[*notices, *plan.notices], details=details)


def as_remembered(plan: Plan, sets_restored_aside: bool | None = None) -> Plan:
    """For a kind's own scan."""
    return Memory.for_a_scan([item.kind for item in plan.items]).applied_to(plan, sets_restored_aside)


def memo_of(item: AnyItem, why: str, run_id: str = "", stamp: str = _UNKNOWN_STAMP) -> Memo:
    kind, footprint = item.kind, item.kind.footprint(item.data)
    return Memo(
        id=item.id,
        kind=kind.name,
        label=kind.label(item.data),
        why=why,
        run=run_id,
        at=int(time.time()),
        stamp=stamp,
        data=json.dumps(codec.encode(kind.for_review(item.data), omit_defaults=True)),
        reason=item.decision.reason,
        names=[name for name in kind.names(item.data) if name],
        repo=footprint.repo,
        folders=footprint.folders,
        pids=footprint.pids,
        tip=() if kind.needs_naming else footprint.tip,  # to keep a copy elsewhere is not to keep the original
    )


def stamp_now(kind: AnyKind, data: Any) -> str | None:
    """None if the thing is gone."""
    try:
        return kind.stamp(data)
    except EXPECTED:
        return _UNKNOWN_STAMP


def stamps_in_bulk(items: Sequence[AnyItem]) -> dict[str, str | None]:
    """By their ids, the stamps of those items whose kind can read many at once."""
    found: dict[str, str | None] = {}
    for kind in {item.kind for item in items}:
        own = kind.among(items)
        with suppress(*EXPECTED):
            stamps = kind.stamps([item.data for item in own])
            found.update(zip([item.id for item in own], stamps or ()))
    return found


def how_to_see_keeps() -> str:
    return f"`{own_command('undo', '--kept')}` lists what you keep, and how to take a keep back"


def why_kept(memo: Memo, item: AnyItem) -> str:
    if memo.id == item.id:
        return "you chose to keep it"
    label = short_path(memo.label) if memo.label.startswith("/") else memo.label
    return f"you chose to keep the {memo.kind} {label}"


def _is_unchanged(memo: Memo, stamp: str | None) -> bool:
    """A stamp that cannot be read shows no change."""
    return stamp is not None and (stamp == memo.stamp or _UNKNOWN_STAMP in (stamp, memo.stamp))


def _shares_a_branch(memo: Memo, footprint: Footprint) -> bool:
    """This holds while the branch is at the same commit, whatever has become of a worktree that it was in.

    A repository that is no longer where it was may have been renamed, and is then known by that branch and commit.
    """
    if not memo.tip or tuple(memo.tip) != tuple(footprint.tip):
        return False
    return memo.repo == footprint.repo or not fs.is_dir(memo.repo)


def _shares_a_place(memo: Memo, footprint: Footprint) -> bool:
    for folder in footprint.folders:
        if any(is_within(folder, kept) or is_within(kept, folder) for kept in memo.folders):
            return True
    return not set(memo.pids).isdisjoint([*footprint.pids, *footprint.helper_pids])
