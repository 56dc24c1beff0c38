"""Before an apply on a full disk: deleting provably rebuildable files until there is room for the journal."""

from __future__ import annotations

from contextlib import suppress
from typing import Collection, NamedTuple, Sequence

from sweepkit.core import room, runs
from sweepkit.core.apply import Applied
from sweepkit.core.freed import Meter
from sweepkit.core.item import AnyItem
from sweepkit.core.memory import Memory
from sweepkit.core.outcome import FAILED, SKIPPED
from sweepkit.core.recheck import judge_again
from sweepkit.core.setting import Setting
from sweepkit.errors import EXPECTED
from sweepkit.host import sizes
from sweepkit.host.launchers import own_command
from sweepkit.host.paths import short_path
from sweepkit.text import human_size, some_of

_LOSS = "part of its build output, which made room (rebuild it)"


class MadeRoom(NamedTuple):
    notice: str
    freed_bytes: int
    item_ids: Collection[str]  # of those that lost build output

    def added_to(self, applied: Applied) -> Applied:
        """An item that lost output, and then did not go, is neither untouched nor wholly put back."""
        outcomes = []
        for outcome in applied.outcomes:
            if outcome.id in self.item_ids and outcome.status in (SKIPPED, FAILED):
                message = f"{outcome.message}; it has lost {_LOSS}"
                outcome = outcome._replace(message=message, lost=(*outcome.lost, _LOSS))
            outcomes.append(outcome)
        return applied._replace(
            outcomes=outcomes,
            notices=[self.notice, *applied.notices],
            put_back=[item_id for item_id in applied.put_back if item_id not in self.item_ids],
            freed_bytes=applied.freed_bytes + self.freed_bytes,
        )


def is_in_the_way(items: Sequence[AnyItem]) -> bool:
    repos = {item.kind.footprint(item.data).repo for item in items}
    return bool(items) and room.is_short(repos - {""})


def make_room(items: Sequence[AnyItem], setting: Setting) -> MadeRoom:
    """Each item is judged again first. This needs neither the journal nor the lock."""
    meter = Meter(setting)
    labels = {}
    memory = Memory.load([item.kind for item in setting.plan.items])
    for item in filter(_can_make_room, items):
        if item.is_kept or memory.keeper_of(item):
            continue
        with suppress(*EXPECTED):  # the item meets the same error again in its turn, and reports it
            if _make_room_in(item, setting, meter):
                labels[item.id] = short_path(item.kind.label(item.data))
        if not is_in_the_way(items):
            break
    return MadeRoom(_notice(list(labels.values())), meter.freed_bytes, set(labels))


def _can_make_room(item: AnyItem) -> bool:
    return not item.links.waits_for and any(step.can_make_room for step in item.kind.steps(item))


def _make_room_in(shown: AnyItem, setting: Setting, meter: Meter) -> bool:
    item = judge_again(shown.kind.cleaner(setting), shown)
    if item is None:
        return False
    with meter.watching([item], {}):
        return any(step.make_room() for step in item.kind.steps(item))


def _notice(labels: Sequence[str]) -> str:
    text = "the disk was full"
    if labels:
        text += f", so part of the build output of {some_of(labels)} was deleted first"
    expiring = []
    for run in runs.load_all()[0]:
        expiring += [entry.storage() for entry in run.entries if not entry.lasting_contents]
    trash_bytes = sizes.measure(expiring).frees
    text += ". What goes to the trash takes its space until it is purged"
    if trash_bytes:
        text += f"; earlier runs hold {human_size(trash_bytes)} there, and `{own_command('undo', '--list')}` names them"
    return text
