"""The steps that remove a slot or an output base."""

from __future__ import annotations

import os
from dataclasses import dataclass

from sweepkit.core import trash
from sweepkit.core.journal import Entry
from sweepkit.core.setting import Setting
from sweepkit.core.steps import Delete, Step, Trash
from sweepkit.host.bazel import WORKSPACE_FILE
from sweepkit.kinds.pool.data import WHOLE_FOLDER, BaseData, SlotData
from sweepkit.pool.registry import Registries
from sweepkit.text import some_of


@dataclass(frozen=True)
class TrashSlot(Step):
    """Move the whole slot to the trash, where it is stored under its id."""

    path: str
    slot_id: str

    def text(self) -> str:
        return "move its folder to the trash"

    def perform(self, entry: Entry, setting: Setting) -> None:
        trash.save(entry, self.path, self.slot_id)


@dataclass(frozen=True)
class DeleteUntallied(Delete):
    """The pool's kinds add no key to the SUMMARY line, and must not swell another kind's."""

    is_tallied: bool = False


class DeleteWithSlot(DeleteUntallied):
    """Delete a slot's checkout or its output base. Only what was built there is lost."""

    def loss(self) -> str:
        return "deleting its caches"


@dataclass(frozen=True)
class ForgetSlot(Step):
    """Take the slot out of its pool's records.

    Every slot has this step, and it is not a final one. So a slot with nothing to save is still
    removed by its cleaner's `act`, which holds its lock.
    """

    path: str
    slot_id: str

    def text(self) -> str:
        return ""

    def perform(self, entry: Entry, setting: Setting) -> None:
        shared_registries(setting)[os.path.dirname(self.path)].forget(self.slot_id)


def shared_registries(setting: Setting) -> Registries:
    """The same ones for a whole apply, so that a pool's records are parsed only when they change."""
    return setting.shared(_new_registries)


def _new_registries(setting: Setting) -> Registries:
    return Registries()


def slot_steps(data: SlotData) -> list[Step]:
    return [*saving_steps(data), *deletions(data), ForgetSlot(data.path, data.slot)]


def saving_steps(data: SlotData) -> list[Step]:
    if _goes_whole(data):
        return [TrashSlot(data.path, data.slot)]
    if data.saved:
        return [Trash(data.path, data.saved, f"move to the trash: {some_of(data.saved, 20)}")]
    return []


def deletions(data: SlotData) -> list[Delete]:
    steps: list[Delete] = []
    if not _goes_whole(data):
        # While its .git file is there, the folder is known to be the pool's.
        steps.append(DeleteWithSlot(data.path, "delete its checkout and caches", last=".git"))
    if data.output_base:
        wording = f"delete its output base, {data.output_base}"
        steps.append(DeleteWithSlot(data.output_base, wording, last=WORKSPACE_FILE))
    return steps


def base_steps(data: BaseData) -> list[Step]:
    wording = "delete it; the next build there starts cold"
    return [DeleteUntallied(data.path, wording, last=WORKSPACE_FILE)]


def _goes_whole(data: SlotData) -> bool:
    return list(data.saved) == [WHOLE_FOLDER]
