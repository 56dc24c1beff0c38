"""A pool as one clone sees it: the records, checked against git's list of worktrees."""

from __future__ import annotations

import os
import time
from contextlib import contextmanager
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
OURS, MOVED, UNLISTED, STRANDED, OTHER = "", "clone moved", "another clone's", "stranded", "other clone"


class Clone:
    def __init__(self, start: str, folder: str = "") -> None:
        """`folder` names a pool other than the one that the origin URL gives today."""
        try:
            self.repo = Repo.containing(start)
        except SweepkitError as error:
            raise Refusal("not_a_repository", str(error)) from None
        self.start, self.config = start, self.repo.config()
        origin = self.config.get("remote.origin.url")
        self.registry = Registry(folder or location.pool_folder(self.repo, origin))
        self.registry.remote = location.shown_url(origin)
        self.worktrees: dict[str, Worktree] = {}

    def refresh(self) -> Clone:
        """Reads only. Records that git or the disk has overtaken are corrected in memory."""
        self.worktrees = {worktree.path: worktree for worktree in self._list_worktrees()}
        self.registry.read((each.path, each.admin_dir) for each in self.worktrees.values())
        for slot in list(self.registry.slots.values()):
            is_over = slot.is_releasing or disk.is_absent(self.registry.path(slot))
            if slot.state == LEASED and slot.owner == self.repo.git_dir and is_over and not self.worktree(slot):
                slot = self.registry.slots[slot.id] = slot.freed()
            if slot.state == FREE and self.registry.is_foreign(slot):
                del self.registry.slots[slot.id]
        return self

    def _list_worktrees(self) -> list[Worktree]:
        for _ in range(5):  # git fails on an entry that another git is halfway through writing
            try:
                return list_worktrees(self.repo)
            except GitError:
                time.sleep(0.05)
        return list_worktrees(self.repo)

    @contextmanager
    def locked(self) -> Iterator[int]:
        """Yields with the records fresh, and the slots of this clone's old path adopted."""
        with self.registry.locked() as descriptor:
            for slot in list(self.refresh().registry.slots.values()):
                if self.standing(slot) == MOVED:
                    slot = self._adopt(slot)
                had_base = slot.had_base or fs.is_dir(bazel.output_base(self.registry.path(slot)))
                self.registry.slots[slot.id] = slot._replace(had_base=had_base)
            yield descriptor

    def _adopt(self, slot: Slot) -> Slot:
        worktree, path = self.worktree(slot), self.registry.path(slot)
        if worktree and fs.is_dir(path) and not self.registry.is_foreign(slot):
            disk.rewrite(os.path.join(path, ".git"), os.fsencode(f"gitdir: {worktree.admin_dir}\n"))
        return slot._replace(owner=self.repo.git_dir)

    @property
    def main_checkout(self) -> str:
        return next(iter(self.worktrees))

    def worktree(self, slot: Slot) -> Worktree | None:
        path = self.registry.path(slot)
        if path in self.worktrees:
            return self.worktrees[path]
        for worktree in self.worktrees.values():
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

    def own_slots(self) -> list[Slot]:
        return [slot for slot in self.registry.slots.values() if self.standing(slot) in (OURS, MOVED)]

    def is_checkout_gone(self, slot: Slot) -> bool:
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
        """By the name of its lease, its branch, its id or a path in it; else a free one, by its last branch."""
        own = sorted(self.own_slots(), key=lambda slot: not slot.agent.is_same(asking))  # many may detach at one name
        place = location.slot_at(target)
        matches = (
            *(slot for slot in own if slot.state != FREE and self.is_same_name(slot.name, target)),
            *(slot for slot in own if self.is_on_branch(slot, target)),
            *(slot for slot in self.registry.slots.values() if slot.id == target),
            *(slot for slot in own if slot.detached == target),
        )
        if matches or not target:
            return matches[0] if target else None
        if place and place[0] == self.registry.folder and fs.is_present(target):
            return self.registry.slots.get(place[1])
        free = [slot for slot in own if slot.state == FREE and slot.last_branch == target]
        by_path = self.registry.slots.get(place[1]) if place and os.path.isabs(target) else None
        return max(free, key=lambda slot: slot.used_ms, default=by_path)
