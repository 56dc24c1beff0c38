"""The kinds `pool-slot` and `output-base`."""

from __future__ import annotations

import os
from functools import partial

from sweepkit.core.cleaner import Cleaner
from sweepkit.core.footprint import Footprint
from sweepkit.core.item import Item
from sweepkit.core.kind import Kind
from sweepkit.core.plan import Plan
from sweepkit.core.reverser import Reversers
from sweepkit.core.scans import MACHINE, Scan, Scope
from sweepkit.core.setting import Setting
from sweepkit.core.steps import Step
from sweepkit.core.verdicts import Judged
from sweepkit.core.view import View
from sweepkit.kinds.pool.data import TOOL, BaseData, SlotData
from sweepkit.kinds.pool.facts import BaseFacts, SlotFacts
from sweepkit.kinds.pool.judge import judge_base, judge_slot
from sweepkit.kinds.pool.obstacles import OBSTACLES
from sweepkit.kinds.pool.steps import base_steps, slot_steps
from sweepkit.kinds.pool.view import base_view, slot_view

_DAY_MS = 86_400_000


class SlotKind(Kind[SlotFacts, SlotData]):
    name = "pool-slot"
    noun = "pool slot"
    plural = "pool slots"
    data_type = SlotData
    tool = TOOL
    report_rank = 80
    obstacles = OBSTACLES

    def scans(self, scope: Scope) -> list[Scan]:
        from sweepkit.kinds.pool.scan import sweep_slots

        return [Scan(MACHINE, "pool slots", partial(sweep_slots, scope))]

    def judge(self, facts: SlotFacts) -> Judged[SlotData]:
        return judge_slot(facts)

    def label(self, data: SlotData) -> str:
        return data.path

    def footprint(self, data: SlotData) -> Footprint:
        folders = [data.path]
        if data.output_base:
            folders.append(data.output_base)
        trashed = [os.path.normpath(os.path.join(data.path, path)) for path in data.saved]
        return Footprint(folders=folders, trashed=trashed)

    def names(self, data: SlotData) -> list[str]:
        return [data.branch]

    def idle_days(self, data: SlotData) -> int:
        return data.idle_ms // _DAY_MS

    def steps(self, item: Item[SlotData]) -> list[Step]:
        return slot_steps(item.data)

    def view(self, item: Item[SlotData], plan: Plan) -> View:
        return slot_view(item.data)

    def cleaner(self, setting: Setting) -> Cleaner[SlotFacts, SlotData]:
        from sweepkit.kinds.pool.cleaners import SlotCleaner

        return SlotCleaner(setting)

    def reversers(self) -> Reversers:
        from sweepkit.pool import saving

        return {saving.RECORD_TYPE: saving.REVERSER}


class BaseKind(Kind[BaseFacts, BaseData]):
    name = "output-base"
    noun = "output base"
    plural = "output bases"
    data_type = BaseData
    tool = TOOL
    report_rank = 90
    obstacles = OBSTACLES

    def scans(self, scope: Scope) -> list[Scan]:
        from sweepkit.kinds.pool.scan import sweep_bases

        return [Scan(MACHINE, "output bases", partial(sweep_bases, scope))]

    def judge(self, facts: BaseFacts) -> Judged[BaseData]:
        return judge_base(facts)

    def label(self, data: BaseData) -> str:
        return data.path

    def footprint(self, data: BaseData) -> Footprint:
        # A slot counts its own base among its folders. Any other base of the slot's stays behind.
        return Footprint(folders=[data.path], goes_with=data.path if data.slot else "")

    def idle_days(self, data: BaseData) -> int:
        return data.idle_ms // _DAY_MS

    def steps(self, item: Item[BaseData]) -> list[Step]:
        return base_steps(item.data)

    def view(self, item: Item[BaseData], plan: Plan) -> View:
        return base_view(item.data)

    def cleaner(self, setting: Setting) -> Cleaner[BaseFacts, BaseData]:
        from sweepkit.kinds.pool.cleaners import BaseCleaner

        return BaseCleaner(setting)


SLOT = SlotKind()
BASE = BaseKind()
KINDS = (SLOT, BASE)
