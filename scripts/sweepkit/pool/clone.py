"""A pool as one clone sees it: the records, checked against git's list of worktrees."""

from __future__ import annotations

import os
import time
from contextlib import contextmanager
from dataclasses import replace
from operator import attrgetter
from typing import Iterator

from sweepkit.errors import SweepkitError
from sweepkit.host import bazel, disk, fs
from sweepkit.host.agents.identity import Agent
from sweepkit.host.git import GitError
from sweepkit.host.paths import is_same
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree, linked_admin_dir, list_worktrees
from sweepkit.pool import location
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import FREE, LEASED, Slot

# Whose a slot is. Each but the first is also a note in the listing.
OURS = "ours"
MOVED = "clone moved"  # its owner's folder is gone, and this clone can adopt it
UNLISTED = "another clone's"  # it was leased by an earlier clone at this one's path
STRANDED = "stranded"  # it is leased, and its owner is gone
OTHER = "other clone"

_RETRIES = 5
_RETRY_SECONDS = 0.05


class Clone:
    def __init__(self, opened_from: str, pool_folder: str | None = None) -> None:
        """`pool_folder` names a pool other than the one that the origin URL gives today."""
        try:
            self.repo = Repo.containing(opened_from)
        except SweepkitError as error:
            raise Refusal("not_a_repository", str(error)) from None
        self.opened_from = opened_from
        self.config = self.repo.config()
        origin = self.config.get("remote.origin.url")
        self.registry = Registry(pool_folder or location.pool_folder(self.repo, origin))
        self.registry.remote = location.shown_url(origin)
        self.worktrees: dict[str, Worktree] = {}  # by path, the main one first

    def refresh(self) -> Clone:
        """This only reads. Records that git or the disk has overtaken are corrected in memory."""
        self.worktrees = {worktree.path: worktree for worktree in self._list_worktrees()}
        slots = self.registry.read(self.worktrees.values()).slots
        for slot in list(slots.values()):
            if self._has_lease_ended(slot):
                slot = slot.freed()
                slots[slot.id] = slot
            if slot.state == FREE and self.registry.is_foreign(slot):
                del slots[slot.id]
        return self

    def _has_lease_ended(self, slot: Slot) -> bool:
        """Whether the record says leased, though the slot was given back or removed."""
        is_over = slot.is_releasing or disk.is_absent(self.registry.path(slot))
        is_our_lease = slot.state == LEASED and slot.owner == self.repo.git_dir
        return is_our_lease and is_over and not self.worktree(slot)

    def _list_worktrees(self) -> list[Worktree]:
        for _ in range(_RETRIES):
            try:
                return list_worktrees(self.repo)
            except GitError:  # git fails on an entry that another git is halfway through writing
                time.sleep(_RETRY_SECONDS)
        return list_worktrees(self.repo)

    @contextmanager
    def locked(self) -> Iterator[int]:
        """Hold the pool's lock, with fresh records and the slots of this clone's old path adopted."""
        with self.registry.locked() as pool_lock:
            self.refresh()
            for slot in list(self.registry.slots.values()):
                if self.standing(slot) == MOVED:
                    slot = self._adopt(slot)
                if not slot.had_base and fs.is_dir(bazel.output_base(self.registry.path(slot))):
                    slot = replace(slot, had_base=True)
                self.registry.slots[slot.id] = slot
            yield pool_lock

    def _adopt(self, slot: Slot) -> Slot:
        worktree = self.worktree(slot)
        if worktree and fs.is_dir(self.registry.path(slot)) and not self.registry.is_foreign(slot):
            self.registry.link_to(slot, worktree.admin_dir)
        return replace(slot, owner=self.repo.git_dir)

    @property
    def main_checkout(self) -> str:
        return next(iter(self.worktrees))

    def worktree(self, slot: Slot) -> Worktree | None:
        path = self.registry.path(slot)
        if path in self.worktrees:
            return self.worktrees[path]
        for worktree in self.worktrees.values():  # git may spell the path another way
            if worktree.path.endswith(slot.id) and is_same(worktree.path, path):
                return worktree
        return None

    def standing(self, slot: Slot) -> str:
        is_held_elsewhere = slot.state == LEASED and not self.worktree(slot)
        if is_same(slot.owner, self.repo.git_dir):
            return UNLISTED if is_held_elsewhere else OURS
        if fs.is_dir(slot.owner):
            return OTHER
        return STRANDED if is_held_elsewhere else MOVED

    def own_slots(self, *states: str) -> list[Slot]:
        """This clone's slots in these states. With none named, it is all of them."""
        own = []
        for slot in self.registry.slots.values():
            if (not states or slot.state in states) and self.standing(slot) in (OURS, MOVED):
                own.append(slot)
        return own

    def is_checkout_gone(self, slot: Slot) -> bool:
        """Whether git lists the slot, but its folder was deleted or replaced."""
        worktree = self.worktree(slot)
        if not worktree or self.standing(slot) != OURS:
            return False
        if not disk.is_folder(worktree.path):
            return True
        return not is_same(linked_admin_dir(worktree.path) or "/", worktree.admin_dir)

    def is_same_name(self, one: str, other: str) -> bool:
        return self.repo.name_key(one) == self.repo.name_key(other)

    def is_on_branch(self, slot: Slot, name: str) -> bool:
        worktree = self.worktree(slot)
        return worktree is not None and self.is_same_name(worktree.branch, name)

    def named(self, target: str, asking: Agent) -> Slot | None:
        """The slot that a user means by a lease's name, a branch, an id, a revision or a path."""
        if not target:
            return None
        # Many agents may detach at one name, so the asker's own slots come first.
        own = sorted(self.own_slots(), key=lambda slot: not slot.agent.is_same(asking))
        slot = self._by_name(target, own)
        if slot:
            return slot
        place = location.slot_at(target)
        if place and place.pool_folder == self.registry.folder and fs.is_present(target):
            return self.registry.slots.get(place.slot_id)
        released = [slot for slot in own if slot.state == FREE and slot.last_branch == target]
        if released:
            return max(released, key=attrgetter("used_ms"))
        if place and os.path.isabs(target):  # the folder may be gone
            return self.registry.slots.get(place.slot_id)
        return None

    def _by_name(self, name: str, own: list[Slot]) -> Slot | None:
        for slot in own:
            if slot.state != FREE and self.is_same_name(slot.name, name):
                return slot
        for slot in own:
            if self.is_on_branch(slot, name):
                return slot
        if name in self.registry.slots:
            return self.registry.slots[name]
        for slot in own:
            if slot.detached == name:
                return slot
        return None
