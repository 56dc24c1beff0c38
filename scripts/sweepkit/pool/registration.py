"""Making a slot's folder a worktree, and a plain folder again. The caller holds the pool's lock."""

from __future__ import annotations

import os

from sweepkit.host import copying, deleting, disk, fs, git_crypt, pool_git, writing
from sweepkit.host.paths import is_same
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import linked_admin_dir, registered_path
from sweepkit.pool.head import Head
from sweepkit.pool.location import SLOT_PREFIX
from sweepkit.pool.registry import LEASE_FILE, Registry
from sweepkit.pool.slot import Slot

_LOCK_REASON = b"a slot of Sweepkit's pool; give it back with pool.py release\n"


def register(repo: Repo, registry: Registry, slot: Slot, head: Head, pool_lock: int) -> str:
    """Returns git's entry for the slot.

    Git adds a worktree only in an empty folder. So it gets one, and the links are then moved.
    """
    staging = _staging_folder(registry, slot)
    pool_git.add_empty_worktree(repo, staging, head.branch, head.commit, pool_lock)
    admin_dir = linked_admin_dir(staging) or ""
    writing.rewrite(os.path.join(admin_dir, "locked"), _LOCK_REASON)
    writing.rewrite(os.path.join(admin_dir, "gitdir"), os.fsencode(f"{registry.path(slot)}/.git\n"))
    git_crypt.share_keys(repo.git_dir, admin_dir)
    registry.link_to(slot, admin_dir)
    deleting.remove(os.path.dirname(staging))
    return admin_dir


def record_lease(admin_dir: str, slot: Slot) -> None:
    writing.rewrite(os.path.join(admin_dir, LEASE_FILE), slot.json_text.encode())


def unregister(repo: Repo, registry: Registry, slot: Slot, keep_as: str | None = None) -> None:
    """Remove git's entry for the slot, or move it to `keep_as`. This is safe to repeat."""
    leaving = os.path.join(repo.git_dir, f"sweepkit-leaving-{slot.id}")
    deleting.remove(leaving)
    for admin_dir in _entries_of(repo, registry, slot):
        fs.rename(admin_dir, leaving)  # in one step, so that no other git sees half of it
        if keep_as and disk.is_absent(keep_as):
            copying.move(leaving, keep_as)
        deleting.remove(leaving)
    deleting.remove(os.path.dirname(_staging_folder(registry, slot)))
    if fs.is_dir(registry.path(slot)) and not registry.is_foreign(slot):
        registry.mark_released(slot)


def _entries_of(repo: Repo, registry: Registry, slot: Slot) -> list[str]:
    entries = os.path.join(repo.git_dir, "worktrees")
    path, staging = registry.path(slot), _staging_folder(registry, slot)
    own = []
    for name in disk.names_in(entries):
        if not name.startswith(SLOT_PREFIX + slot.id):
            continue
        # The entry of a worktree that was moved away keeps its name, and is no longer the pool's.
        served = registered_path(os.path.join(entries, name))
        if served is None or is_same(served, path) or is_same(served, staging):
            own.append(os.path.join(entries, name))
    return own


def _staging_folder(registry: Registry, slot: Slot) -> str:
    """It has the slot's name, since git names its entry after the folder."""
    return os.path.join(registry.private(slot, "staging"), SLOT_PREFIX + slot.id)
