"""Gathering the facts about a slot that may be removed."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Mapping, NamedTuple, Sequence

from sweepkit.core.occupancy import occupancy
from sweepkit.core.verdicts import ASK, BLOCKED
from sweepkit.errors import EXPECTED
from sweepkit.host import bazel, disk, fs
from sweepkit.host.build_output.proof import Proof
from sweepkit.host.ignored import prove_folders
from sweepkit.host.litter import is_only_litter
from sweepkit.host.processes.table import ProcessTable
from sweepkit.host.worktree_list import linked_admin_dir
from sweepkit.host.worktree_search import registered_paths
from sweepkit.kinds.pool.bases import observe_use
from sweepkit.kinds.pool.data import WHOLE_FOLDER, SlotData
from sweepkit.kinds.pool.facts import SlotFacts
from sweepkit.kinds.pool.judge import judge_slot, slot_standing
from sweepkit.pool.caches import unaccounted_in
from sweepkit.pool.contents import read_extras_of_free_slot
from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import FREE, Slot, now_ms


class Contents(NamedTuple):
    to_save: list[str]
    proofs: Mapping[str, Proof]  # by cache


def observe_slot(
    registry: Registry,
    slot: Slot,
    table: ProcessTable,
    max_idle_days: float,
    git_dirs: Sequence[str] = (),
) -> SlotFacts:
    """The costly facts are gathered only while the slot may still be offered.

    If the slot's clone was moved, it may be among `git_dirs`.
    """
    data = _describe(registry, slot)
    has_folder = fs.is_dir(data.path)
    facts = SlotFacts(
        data,
        max_idle_days,
        slot.state,
        lease_name=slot.name,
        has_folder=has_folder,
        has_clone=fs.is_dir(slot.owner),
        is_worktree=has_folder and fs.is_dir(linked_admin_dir(data.path) or ""),
        is_foreign=registry.is_foreign(slot),
    )
    if slot_standing(facts).verdict == ASK and _is_listed_by_any(git_dirs, data.path):
        facts = facts._replace(is_worktree=True)
    if slot_standing(facts).verdict == BLOCKED:
        return facts
    facts = facts._replace(users=occupancy(table, data.path))
    if data.output_base:
        facts = facts._replace(base_use=observe_use(data.output_base, table))
    if judge_slot(facts).verdict == BLOCKED:
        return facts
    return facts._replace(data=replace(data, saved=read_contents(registry, slot).to_save))


def _is_listed_by_any(git_dirs: Sequence[str], path: str) -> bool:
    for git_dir in git_dirs:
        with suppress(*EXPECTED):  # that repository's own scan reports it
            if path in registered_paths(git_dir).values():
                return True
    return False


def read_contents(registry: Registry, slot: Slot) -> Contents:
    """To save is what was written since the release, and what no tool accounts for in the caches.

    Where that cannot be told, it is the whole folder.
    """
    path = registry.path(slot)
    if set(disk.names_in(path)) <= {".git"} or is_only_litter(path):
        return Contents([], {})
    with suppress(*EXPECTED):
        if slot.state == FREE and fs.exists(registry.private(slot, "index")):
            extras = read_extras_of_free_slot(registry, slot)
            proofs = prove_folders(path, extras.caches)
            return Contents(extras.files + unaccounted_in(extras.caches, proofs), proofs)
    return Contents([WHOLE_FOLDER], {})


def _describe(registry: Registry, slot: Slot) -> SlotData:
    path = registry.path(slot)
    base = bazel.output_base(path)
    used_ms = slot.used_ms or slot.created_ms
    if disk.is_folder(base):
        used_ms = max(used_ms, int(1000 * bazel.last_use(base)))
    else:
        base = ""
    return SlotData(
        path,
        slot=slot.id,
        pool=registry.name,
        branch=slot.name or slot.last_branch,
        output_base=base,
        idle_ms=max(now_ms() - used_ms, 0),
        lease_count=slot.lease_count,
        owner=slot.owner,
        caches=slot.caches,
    )
