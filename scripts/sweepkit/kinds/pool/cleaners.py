"""Removing slots and output bases at apply."""

from __future__ import annotations

import os
from typing import Mapping, Sequence

from sweepkit.core import trash
from sweepkit.core.cleaner import Cleaner, NotOffered
from sweepkit.core.discard import keep_versions
from sweepkit.core.item import Item
from sweepkit.core.journal import Entry
from sweepkit.core.reverser import IRREVERSIBLE
from sweepkit.core.setting import Setting
from sweepkit.core.verdicts import SAFE, Judged
from sweepkit.errors import SweepkitError
from sweepkit.host import bazel, disk
from sweepkit.host.build_output.proof import Proof
from sweepkit.host.paths import is_within
from sweepkit.kinds.pool import steps
from sweepkit.kinds.pool.bases import observe_base, output_roots
from sweepkit.kinds.pool.data import BaseData, Options, SlotData
from sweepkit.kinds.pool.facts import BaseFacts, SlotFacts
from sweepkit.kinds.pool.slots import observe_slot, read_contents
from sweepkit.pool import location
from sweepkit.pool.caches import delete_proved
from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import FREE
from sweepkit.text import some_of


class SlotCleaner(Cleaner[SlotFacts, SlotData]):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._max_idle_days = setting.plan.options_as(Options).max_idle_days
        self._registries = steps.shared_registries(setting)

    def observe(self, shown: Item[SlotData]) -> SlotFacts | None:
        place = location.slot_at(shown.data.path)
        if place is None:
            raise NotOffered("it is not a slot of a pool")
        registry = self._registries[place.pool_folder]
        slot = registry.find(place.slot_id)
        if slot is None:
            return None
        return observe_slot(registry, slot, self.setting.process_table(), self._max_idle_days)

    def unshown_losses(self, shown: SlotData, fresh: SlotData) -> list[str]:
        """The user saw that the caches go. To save more from among them takes nothing away."""
        seen = {"", shown.output_base, *shown.saved}
        unseen = []
        for path in (fresh.output_base, *fresh.saved):
            if path not in seen and not any(is_within(path, cache) for cache in fresh.caches):
                unseen.append(path)
        return unseen

    def act(self, batch: Sequence[tuple[Item[SlotData], Entry]]) -> dict[str, str]:
        """Each slot is removed under its own lock, so that no `add` can lease it meanwhile."""
        for item, entry in batch:
            registry = self._registries[os.path.dirname(item.data.path)]
            with registry.claimed(item.data.slot) as lock:
                if lock is None:
                    return {item.id: "it is being leased"}
                proofs = _check_under_lock(registry, item)
                self._save(item.data, proofs, entry)
                self._delete(item.data, proofs, entry)
        return {}

    def _save(self, data: SlotData, proofs: Mapping[str, Proof], entry: Entry) -> None:
        """If this fails, all of it is put back."""
        for cache in proofs:
            versions = keep_versions(entry, os.path.join(data.path, cache))
            if versions:
                entry.record(IRREVERSIBLE, f"{cache} (its packages are listed in {versions})")
        for step in steps.saving_steps(data):
            step.perform(entry, self.setting)

    def _delete(self, data: SlotData, proofs: Mapping[str, Proof], entry: Entry) -> None:
        deletions = steps.deletions(data)
        for deletion in deletions:
            entry.record(IRREVERSIBLE, deletion.text())
        entry.mark("done")  # from here there is no way back, and a second apply goes on
        for cache in delete_proved(data.path, proofs):
            trash.save(entry, os.path.join(data.path, cache), os.path.join(".late", cache))
        # The output base goes first, since the slot's own rc file may be what leads to it.
        for deletion in reversed(deletions):
            deletion.finish(self.setting)
        steps.ForgetSlot(data.path, data.slot).perform(entry, self.setting)


def _check_under_lock(registry: Registry, item: Item[SlotData]) -> Mapping[str, Proof]:
    """Raises unless the slot is as it was judged a moment ago. Returns the proofs for its caches."""
    slot = registry.find(item.data.slot)
    if slot is None or slot.lease_count != item.data.lease_count or (slot.state != FREE and item.verdict == SAFE):
        raise SweepkitError("it was leased at the last moment")
    contents = read_contents(registry, slot)
    changed = sorted(set(contents.to_save).symmetric_difference(item.data.saved))
    if changed:
        raise SweepkitError(f"{some_of(changed)} changed at the last moment")
    return contents.proofs


class BaseCleaner(Cleaner[BaseFacts, BaseData]):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._max_idle_days = setting.plan.options_as(Options).max_idle_days
        self._registries = steps.shared_registries(setting)

    def observe(self, shown: Item[BaseData]) -> BaseFacts | None:
        base, found_from = shown.data.path, shown.data.found_from
        if disk.is_absent(base):
            return None
        if not bazel.is_base_in(base, output_roots(found_from)):
            raise NotOffered("it is not one of Bazel's output bases")
        table = self.setting.process_table()
        facts = observe_base(base, table, self._registries, found_from, self._max_idle_days)
        if disk.names_in(base):
            return facts
        as_shown = Judged([base], shown.verdict, shown.reasons, shown.doubts, shown.data)
        return facts._replace(before_emptying=as_shown)
