"""A pool's records and locks. Readers take no lock, since the file is only ever replaced whole."""

from __future__ import annotations

import json
import os
from contextlib import contextmanager, suppress
from typing import Any, Dict, Iterable, Iterator

from sweepkit.core import state
from sweepkit.errors import EXPECTED
from sweepkit.host import disk, fs
from sweepkit.host.worktree_list import linked_admin_dir
from sweepkit.pool.location import SLOT_FOLDER, SLOT_PREFIX
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.slot import LEASED, RESERVED, Slot, now_ms, slot_from, to_json

VERSION = 1
LEASE_FILE = "sweepkit-lease.json"  # a copy of the record, in git's entry for the worktree
_RELEASED = "sweepkit-released"
_PATIENCE_SECONDS = 30.0


class Registry:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.name = os.path.relpath(folder, state.pools_dir())
        self.remote = ""
        self.slots: dict[str, Slot] = {}
        self.damage = ""
        self._file = os.path.join(folder, "pool.json")

    def path(self, slot: Slot) -> str:
        return os.path.join(self.folder, SLOT_PREFIX + slot.id)

    def private(self, slot: Slot, name: str = "") -> str:
        """A file that belongs to the slot, and lies outside its checkout."""
        return os.path.join(self.folder, ".slots", slot.id, name)

    def read(self, admin_dirs: Iterable[tuple[str, str]] = ()) -> Registry:
        """`admin_dirs` pairs worktrees with git's entries for them: a lease that the file lacks is found there."""
        self.slots, self.damage = {}, ""
        data = disk.read_bytes(self._file)
        try:
            document: Any = {"version": VERSION, "slots": []} if data is None else json.loads(data)
            if document["version"] > VERSION:
                raise Refusal("registry_too_new", f"{self._file} is from a newer Sweepkit; update to use this pool")
            self.slots = {slot.id: slot for slot in map(slot_from, document["slots"])}
            self.remote = self.remote or str(document.get("remote", ""))
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            self.damage = f"{self._file} is damaged ({error}), so its slots were found again from git and the disk"
        folders = [(os.path.join(self.folder, name), "") for name in disk.names_in(self.folder)]
        for path, admin_dir in (*admin_dirs, *folders):
            name = SLOT_FOLDER.fullmatch(os.path.basename(path)) if os.path.dirname(path) == self.folder else None
            if name and name[1] not in self.slots and (slot := _found_again(name[1], path, admin_dir)):
                self.slots[slot.id] = slot
        return self

    def save(self, *changed: Slot) -> None:
        """The caller must hold the lock."""
        if self.damage and fs.exists(self._file):
            disk.copy(self._file, f"{self._file}.damaged-{now_ms()}")
            self.damage = ""
        self.slots.update((slot.id, slot) for slot in changed)
        document = {"version": VERSION, "remote": self.remote, "slots": list(map(to_json, self.slots.values()))}
        disk.write_atomically(self._file, json.dumps(document).encode() + b"\n")

    @contextmanager
    def locked(self) -> Iterator[int]:
        """For changes to the records, and to git's list of worktrees, which two commands must not make at once."""
        fs.make_folders(state.state_dir(), mode=0o700)
        fs.make_folders(self.folder)
        descriptor = state.lock(os.path.join(self.folder, "pool.lock"), _PATIENCE_SECONDS)
        if descriptor is None:
            raise Refusal("busy", "another command has kept the pool locked; try again", retryable=True)
        try:
            yield descriptor
        finally:
            os.close(descriptor)

    def claim(self, slot: Slot, patience: float = 0.0) -> int | None:
        """The lock of whoever is changing the slot's files. The kernel frees it, so a free one proves a crash."""
        fs.make_folders(self.private(slot))
        return state.lock(self.private(slot, "lock"), patience)

    @contextmanager
    def claimed(self, slot_id: str) -> Iterator[int | None]:
        lock = self.claim(Slot(slot_id))
        try:
            yield lock
        finally:
            if lock is not None:
                os.close(lock)

    def find(self, slot_id: str) -> Slot | None:
        return self.read().slots.get(slot_id)

    def forget(self, slot_id: str) -> None:
        with self.locked():
            self.read().slots.pop(slot_id, None)
            self.save()
            disk.remove(self.private(Slot(slot_id)))

    def mark_released(self, slot: Slot) -> None:
        """A .git file that points at nothing stops git from climbing into some repository above."""
        link = f"gitdir: {os.path.join(slot.owner, _RELEASED, slot.id)}\n"
        disk.rewrite(os.path.join(self.path(slot), ".git"), os.fsencode(link))

    def is_foreign(self, slot: Slot) -> bool:
        """Whether something that the pool did not make stands at the slot's path."""
        path = self.path(slot)
        if disk.is_absent(path) or (disk.is_folder(path) and set(disk.names_in(path)) <= {disk.PARTIAL}):
            return False
        return not disk.is_folder(path) or slot.id not in os.path.basename(linked_admin_dir(path) or "")


class Registries(Dict[str, Registry]):
    def __missing__(self, folder: str) -> Registry:
        self[folder] = Registry(folder)
        return self[folder]


def _found_again(slot_id: str, path: str, admin_dir: str) -> Slot | None:
    with suppress(*EXPECTED):
        admin_dir = admin_dir or linked_admin_dir(path) or ""
        parent, name = os.path.split(admin_dir)
        born = int(disk.newest_change([os.path.join(path, ".git")]) * 1000) or now_ms()
        slot = Slot(slot_id, os.path.dirname(parent), created_ms=born, used_ms=born)
        if slot_id not in name:
            return None
        if os.path.basename(parent) == _RELEASED:
            return slot
        with suppress(ValueError, RecursionError):
            recorded = slot_from(json.loads(disk.read_bytes(os.path.join(admin_dir, LEASE_FILE)) or b""))
            if recorded.id == slot_id and recorded.state != RESERVED:
                return recorded
        return slot._replace(state=LEASED, lease_count=1)  # its holder is not known, so it is never reclaimed
    return None
