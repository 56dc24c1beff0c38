"""Removing free slots with their output bases: the kind `pool-slot`."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Mapping, NamedTuple, Sequence

from sweepkit.core import trash
from sweepkit.core.discard import keep_versions
from sweepkit.core.handler import Handler, Setting
from sweepkit.core.item import Item
from sweepkit.core.journal import Entry
from sweepkit.core.occupancy import occupancy
from sweepkit.core.outcome import Action, file_counter
from sweepkit.core.plan import blocked
from sweepkit.core.undo import IRREVERSIBLE
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, Finding, judged
from sweepkit.errors import EXPECTED, SweepkitError
from sweepkit.host import bazel, disk, fs
from sweepkit.host.build_output.proof import Proof
from sweepkit.host.git import Git
from sweepkit.host.ignored import prove_folders
from sweepkit.host.paths import is_within
from sweepkit.host.processes.table import ProcessTable, read_table
from sweepkit.host.worktree_list import linked_admin_dir
from sweepkit.pool import bases, location
from sweepkit.pool.caches import delete_proved, unaccounted_in
from sweepkit.pool.contents import exactly, read_extras
from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import FREE, LEASED, Slot, now_ms
from sweepkit.text import some_of

KIND = "pool-slot"
EVERYTHING = "."


def slot_item(registry: Registry, slot: Slot, table: ProcessTable, idle_days: float) -> Item:
    path = registry.path(slot)
    base = bazel.output_base(path)
    base = base if disk.is_folder(base) else ""
    idle = max(now_ms() - max(slot.used_ms or slot.created_ms, int(1000 * bazel.last_use(base)) if base else 0), 0)
    findings = [_standing(registry, slot, idle / 86_400_000, idle_days)]
    if findings[0].verdict != BLOCKED:
        findings += (bases.obstacles(base, table) if base else []) or occupancy(table, path)
    is_offered = all(finding.verdict != BLOCKED for finding in findings)
    fields = {"path": path, "slot": slot.id, "pool": registry.name, "branch": slot.name or slot.last_branch}
    details = {"output_base": base, "idle_ms": idle, "lease_count": slot.lease_count, "owner": slot.owner}
    saved = _read_contents(registry, slot).to_save if is_offered else []
    return judged(KIND, [path], findings, {**fields, **details, "saved": saved, "caches": list(slot.caches)})


def _standing(registry: Registry, slot: Slot, idle: float, idle_days: float) -> Finding:
    path = registry.path(slot)
    is_registered = fs.is_dir(path) and fs.is_dir(linked_admin_dir(path) or "")
    if registry.is_strangers(slot):
        return Finding(BLOCKED, "stranger", "its folder is not the one that the pool made")
    if slot.state == LEASED and not is_registered and (fs.is_dir(path) or not fs.is_dir(slot.owner)):
        return Finding(ASK, "stranded", f"it is leased, but its clone ({slot.owner}) was deleted, moved or replaced")
    if slot.state != FREE or is_registered:
        return Finding(BLOCKED, "leased", f"it is taken, for {slot.name}; release it first")
    if idle < idle_days:
        return Finding(BLOCKED, "recent", f"it was used within {idle_days:g} days")
    return Finding(SAFE, "idle", f"it is free, and has been idle for {int(idle)} days")


class _Contents(NamedTuple):
    to_save: list[str]
    proofs: Mapping[str, Proof]  # for the caches


def _read_contents(registry: Registry, slot: Slot) -> _Contents:
    """To save is what was written since the release, and what no tool accounts for in the caches.

    Where that cannot be told, it is the whole folder.
    """
    path, index = registry.path(slot), registry.private(slot, "index")
    if set(disk.names_in(path)) <= {".git"}:
        return _Contents([], {})
    with suppress(*EXPECTED):
        if slot.state == FREE and fs.exists(index):
            git = Git(path, slot.owner, path, env={"GIT_INDEX_FILE": index})
            extras = read_extras(git, exactly(slot.caches), bazel.output_base(path))
            proofs = prove_folders(path, extras.caches)
            return _Contents(extras.files + unaccounted_in(extras.caches, proofs), proofs)
    return _Contents([EVERYTHING], {})


class SlotHandler(Handler):
    identity = ("path", "lease_count")

    def __init__(self, setting: Setting) -> None:
        self._setting = setting

    def label(self, item: Item) -> str:
        return item.fields.path("path")

    def observe(self, shown: Item) -> Item | None:
        place = location.slot_at(shown.fields["path"])
        if not place:
            return blocked(shown, "not-a-slot", "it is not a slot of a pool")
        registry = Registry(place[0]).read()
        slot = registry.slots.get(place[1])
        return slot and slot_item(registry, slot, read_table(), bases.idle_days_of(self._setting))

    def unshown(self, shown: Item, fresh: Item) -> list[str]:
        """The user saw that the caches go. To save more from among them takes nothing away."""
        seen = ["", shown.fields.get("output_base"), *shown.fields.texts("saved")]
        touched = [path for path in (fresh.fields["output_base"], *fresh.fields["saved"]) if path not in seen]
        return [path for path in touched if not any(is_within(path, cache) for cache in fresh.fields["caches"])]

    def describe(self, item: Item) -> list[Action]:
        saved, base = item.fields["saved"], item.fields["output_base"]
        actions = [Action(f"delete its output base, {base}", reversible=False)] if base else []
        if saved == [EVERYTHING]:
            return [Action("move its folder to the trash"), *actions]
        first = [Action(f"move to the trash: {some_of(saved, 20)}")] if saved else []
        return [*first, Action("delete its checkout and caches", reversible=False), *actions]

    def act(self, batch: Sequence[tuple[Item, Entry]]) -> dict[str, str]:
        for item, entry in batch:
            registry, slot_id = Registry(os.path.dirname(item.fields["path"])), item.fields["slot"]
            lock = registry.claim(Slot(slot_id))
            if lock is None:
                return {item.id: "it is being leased"}
            try:
                slot = registry.read().slots.get(slot_id)
                if (
                    not slot
                    or slot.lease_count != item.fields["lease_count"]
                    or (slot.state != FREE and item.verdict == SAFE)
                ):
                    raise SweepkitError("it was leased at the last moment")
                self._remove(registry, slot, item, entry)
            finally:
                os.close(lock)
        return {}

    def _remove(self, registry: Registry, slot: Slot, item: Item, entry: Entry) -> None:
        path, saved, base = (item.fields[name] for name in ("path", "saved", "output_base"))
        contents = _read_contents(registry, slot)
        if changed := sorted(set(contents.to_save).symmetric_difference(saved)):
            raise SweepkitError(f"{some_of(changed)} changed at the last moment")
        for cache in contents.proofs:
            if versions := keep_versions(entry, os.path.join(path, cache)):
                entry.record(IRREVERSIBLE, f"{cache} (its packages are listed in {versions})")
        for name in saved:
            trash.save(entry, os.path.normpath(os.path.join(path, name)), slot.id if name == EVERYTHING else name)
        for action in (each for each in self.describe(item) if not each.reversible):
            entry.record(IRREVERSIBLE, action.text)
        entry.mark("done")  # from here there is no way back, and a second apply goes on
        for cache in delete_proved(path, contents.proofs):
            trash.save(entry, os.path.join(path, cache), os.path.join(".late", cache))
        if base:
            bases.delete_base(base, self._setting.progress)
        # Its .git file goes last: while that is there, the folder is known to be the pool's.
        for name in sorted(disk.names_in(path), key=lambda name: name == ".git"):
            disk.remove(os.path.join(path, name), file_counter(self._setting.progress, f"Deleting {path}"))
        disk.remove(path)
        with registry.locked():
            registry.read().slots.pop(slot.id, None)
            registry.save()
            disk.remove(registry.private(slot))
