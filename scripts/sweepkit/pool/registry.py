"""A pool's records and locks. Readers take no lock, since the file is only ever replaced whole."""

from __future__ import annotations

import json
import os
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Dict, Iterable, Iterator, Mapping, NamedTuple

from sweepkit.core import state
from sweepkit.errors import EXPECTED
from sweepkit.host import copying, deleting, disk, file_lock, fs, writing
from sweepkit.host.worktree_list import Worktree, linked_admin_dir
from sweepkit.pool.location import PRIVATE_FOLDER, RECORDS_FILE, SLOT_FOLDER, SLOT_PREFIX
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.slot import LEASED, RESERVED, Slot, now_ms, slot_from

VERSION = 1
LEASE_FILE = "sweepkit-lease.json"  # a copy of the record, in git's entry for the worktree
_RELEASED = "sweepkit-released"
_PATIENCE_SECONDS = 30.0


class _Stored(NamedTuple):
    """The bytes of a pool's file, and what they say."""

    data: bytes | None  # None if there is no file
    slots: Mapping[str, Slot]
    remote: str = ""
    damage: str | None = None


class Registry:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.name = os.path.relpath(folder, state.pools_dir())
        self.remote = ""
        self.slots: dict[str, Slot] = {}
        self.damage: str | None = None  # a notice for the user, if the file cannot be believed
        self._file = os.path.join(folder, RECORDS_FILE)
        self._stored = _Stored(None, {})

    def path(self, slot: Slot) -> str:
        return os.path.join(self.folder, SLOT_PREFIX + slot.id)

    def private(self, slot: Slot, name: str = "") -> str:
        """A file that belongs to the slot, and lies outside its checkout."""
        return os.path.join(self.folder, PRIVATE_FOLDER, slot.id, name)

    def read(self, worktrees: Iterable[Worktree] = ()) -> Registry:
        """A slot that the file lacks is found again among the worktrees, or in the pool's folder."""
        self._take(self._load())
        for worktree in worktrees:
            self._add_if_unrecorded(worktree.path, worktree.admin_dir)
        for name in disk.names_in(self.folder):
            self._add_if_unrecorded(os.path.join(self.folder, name))
        return self

    def find(self, slot_id: str) -> Slot | None:
        """One slot's record as it is now. This is cheap enough to ask for every slot in turn."""
        return self._load().slots.get(slot_id) or self.read().slots.get(slot_id)

    def save(self, *changed: Slot) -> None:
        """The caller must hold the pool's lock."""
        if self.damage and fs.exists(self._file):
            copying.copy(self._file, f"{self._file}.damaged-{now_ms()}")
            self.damage = None
        for slot in changed:
            self.slots[slot.id] = slot
        # It is put together by hand so that only the changed records are encoded again.
        records = ", ".join([slot.json_text for slot in self.slots.values()])
        remote = json.dumps(self.remote)
        data = f'{{"version": {VERSION}, "remote": {remote}, "slots": [{records}]}}\n'.encode()
        writing.write_atomically(self._file, data)
        self._stored = _Stored(data, dict(self.slots), self.remote)

    def forget(self, slot_id: str) -> None:
        """Drop the record and the private files of a slot whose folder is gone."""
        with self.locked():
            self._take(self._load())
            self.slots.pop(slot_id, None)
            self.save()
            deleting.remove(self.private(Slot(slot_id)))

    @contextmanager
    def locked(self, patience: float = _PATIENCE_SECONDS) -> Iterator[int]:
        """Hold the pool's lock, for a change to the records or to git's list of worktrees."""
        fs.make_folders(state.state_dir(), mode=0o700)
        fs.make_folders(self.folder)
        with _holding(os.path.join(self.folder, "pool.lock"), patience) as lock:
            if lock is None:
                raise Refusal.busy("another command has kept the pool locked")
            yield lock

    @contextmanager
    def claimed(self, slot_id: str, patience: float = 0.0) -> Iterator[int | None]:
        """Hold a slot's lock, for a change to its files. Yields None if someone else has it.

        The kernel frees the lock of a process that dies, so a free one proves that nobody is at work.
        """
        folder = self.private(Slot(slot_id))
        fs.make_folders(folder)
        with _holding(os.path.join(folder, "lock"), patience) as lock:
            yield lock

    def mark_released(self, slot: Slot) -> None:
        """A .git file that points at nothing stops git from climbing into some repository above."""
        self.link_to(slot, os.path.join(slot.owner, _RELEASED, slot.id))

    def link_to(self, slot: Slot, admin_dir: str) -> None:
        """Point the slot's .git file at git's entry for it."""
        writing.rewrite(os.path.join(self.path(slot), ".git"), os.fsencode(f"gitdir: {admin_dir}\n"))

    def is_foreign(self, slot: Slot) -> bool:
        """Whether something that the pool did not make stands at the slot's path."""
        path = self.path(slot)
        if disk.is_absent(path):
            return False
        if not disk.is_folder(path):
            return True
        if set(disk.names_in(path)) <= {writing.PARTIAL}:
            return False
        return slot.id not in os.path.basename(linked_admin_dir(path) or "")

    def _load(self) -> _Stored:
        """The file is always read, and it is parsed only if it has changed."""
        data = disk.read_bytes(self._file)
        if data != self._stored.data:
            self._stored = self._parse(data)
        return self._stored

    def _parse(self, data: bytes | None) -> _Stored:
        if data is None:
            return _Stored(None, {})
        try:
            document = json.loads(data)
            if document["version"] > VERSION:
                message = f"{self._file} is from a newer Sweepkit; update to use this pool"
                raise Refusal("registry_too_new", message)
            slots = {slot.id: slot for slot in map(slot_from, document["slots"])}
            return _Stored(data, slots, str(document.get("remote", "")))
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            effect = "its slots were found again from git and the disk"
            return _Stored(data, {}, damage=f"{self._file} is damaged ({error}), so {effect}")

    def _take(self, stored: _Stored) -> None:
        self.slots = dict(stored.slots)
        self.remote = self.remote or stored.remote
        self.damage = stored.damage

    def _add_if_unrecorded(self, path: str, admin_dir: str = "") -> None:
        parent, name = os.path.split(path)
        match = SLOT_FOLDER.fullmatch(name)
        if parent != self.folder or not match or match[1] in self.slots:
            return
        with suppress(*EXPECTED):
            slot = _rebuild_record(match[1], path, admin_dir or linked_admin_dir(path) or "")
            if slot:
                self.slots[slot.id] = slot


class Registries(Dict[str, Registry]):
    """Pools by their folder. Each is opened when it is first asked for."""

    def __missing__(self, folder: str) -> Registry:
        self[folder] = Registry(folder)
        return self[folder]


@contextmanager
def _holding(path: str, patience: float) -> Iterator[int | None]:
    lock = file_lock.acquire(path, patience)
    try:
        yield lock
    finally:
        if lock is not None:
            file_lock.release(lock)


def _rebuild_record(slot_id: str, path: str, admin_dir: str) -> Slot | None:
    """From where the folder's .git file points. None if the pool did not write that."""
    entries, entry_name = os.path.split(admin_dir)
    if slot_id not in entry_name:
        return None
    linked_ms = int(disk.newest_change([os.path.join(path, ".git")]) * 1000) or now_ms()
    slot = Slot(slot_id, owner=os.path.dirname(entries), created_ms=linked_ms, used_ms=linked_ms)
    if os.path.basename(entries) == _RELEASED:
        return slot
    with suppress(ValueError, RecursionError):
        copy = slot_from(json.loads(disk.read_bytes(os.path.join(admin_dir, LEASE_FILE)) or b""))
        if copy.id == slot_id and copy.state != RESERVED:
            return copy
    # Its holder is not known, so it is never reclaimed.
    return replace(slot, state=LEASED, lease_count=1)
