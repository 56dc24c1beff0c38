"""Making a slot's folder a worktree, and a plain folder again. The caller holds the pool's lock."""

from __future__ import annotations

import json
import os

from sweepkit.host import disk, fs
from sweepkit.host.paths import is_same
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import linked_admin_dir, registered_path
from sweepkit.pool.location import SLOT_PREFIX
from sweepkit.pool.registry import LEASE_FILE, Registry
from sweepkit.pool.slot import Slot, to_json

_LOCK_REASON = b"a slot of Sweepkit's pool; give it back with pool.py release\n"


def register(repo: Repo, registry: Registry, slot: Slot, checkout: list[str], held: int) -> str:
    """Returns git's entry for it. Git adds only into an empty folder, so it gets one, and the links are then moved."""
    path, staging = registry.path(slot), _staging(registry, slot)
    repo.git("worktree", "add", "-q", "--no-checkout", "--lock", staging, *checkout, hold=[held])
    admin_dir = linked_admin_dir(staging) or ""
    disk.rewrite(os.path.join(admin_dir, "locked"), _LOCK_REASON)
    disk.rewrite(os.path.join(admin_dir, "gitdir"), os.fsencode(f"{path}/.git\n"))
    disk.rewrite(os.path.join(path, ".git"), os.fsencode(f"gitdir: {admin_dir}\n"))
    disk.remove(os.path.dirname(staging))
    return admin_dir


def record_lease(admin_dir: str, slot: Slot) -> None:
    disk.rewrite(os.path.join(admin_dir, LEASE_FILE), json.dumps(to_json(slot)).encode())


def unregister(repo: Repo, registry: Registry, slot: Slot, keep_as: str = "") -> None:
    """Git's entry goes in one rename, so no other git sees half of it. Safe to repeat."""
    entries, leaving = (os.path.join(repo.git_dir, name) for name in ("worktrees", f"sweepkit-leaving-{slot.id}"))
    own = (registry.path(slot), _staging(registry, slot))
    disk.remove(leaving)
    for name in disk.names_in(entries):
        if not name.startswith(SLOT_PREFIX + slot.id):
            continue
        # An entry that was moved elsewhere keeps its name, and is no longer the pool's.
        served = registered_path(os.path.join(entries, name))
        if served is None or any(is_same(served, path) for path in own):
            fs.rename(os.path.join(entries, name), leaving)
            if keep_as and disk.is_absent(keep_as):
                disk.move(leaving, keep_as)
            disk.remove(leaving)
    disk.remove(os.path.dirname(_staging(registry, slot)))
    if fs.is_dir(registry.path(slot)) and not registry.is_foreign(slot):
        registry.mark_released(slot)


def _staging(registry: Registry, slot: Slot) -> str:
    """Git names its entry after the folder."""
    return os.path.join(registry.private(slot, "staging"), SLOT_PREFIX + slot.id)
