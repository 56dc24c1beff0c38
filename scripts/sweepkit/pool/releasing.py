"""`release`: check the gates, save what the next holder must not see, and unregister the slot."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Mapping, NamedTuple, Sequence

from sweepkit.core import lfs_files, pins
from sweepkit.core.journal import Entry
from sweepkit.core.reverser import KEPT
from sweepkit.host import checkout, copying, deleting, disk, git_crypt, pool_git
from sweepkit.host.agents.identity import Agent
from sweepkit.host.build_output.proof import Proof
from sweepkit.host.ignored import prove_folders
from sweepkit.host.launchers import own_command
from sweepkit.host.processes.table import read_table
from sweepkit.host.worktree_list import Worktree
from sweepkit.pool import forced, gates, registration, saving
from sweepkit.pool.caches import delete_proved, environments_among, list_packages, unaccounted_in
from sweepkit.pool.clone import OURS, Clone
from sweepkit.pool.contents import Extras, read_extras_at_release
from sweepkit.pool.included import are_unchanged_copies
from sweepkit.pool.lockfiles import lockfile_digest
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.slot import FREE, LEASED, Slot
from sweepkit.text import some_of

ALL = "all"  # the value of --force that also ends another's lease
_PATIENCE_SECONDS = 10.0


class Released(NamedTuple):
    slot: Slot
    was_held: bool
    run: str = ""  # its id, if anything had to be kept
    saved: Sequence[str] = ()
    notices: Sequence[str] = ()


class _Leavings(NamedTuple):
    """What a holder leaves in a slot, sorted by what becomes of it."""

    kept_caches: Sequence[str]
    dropped_caches: Mapping[str, Proof]
    files: Sequence[str]  # they go to the trash
    scrap: Sequence[str]  # it is deleted
    commits: Sequence[str]  # they are pinned
    has_work: bool


def release(
    clone: Clone,
    seen: Slot,
    agent: Agent,
    force: str = "",
    patience: float = _PATIENCE_SECONDS,
) -> Released:
    """End the lease that `seen` shows, and never a later one."""
    if seen.state == FREE:
        return Released(seen, was_held=False)
    if seen.state == LEASED:
        with clone.registry.claimed(seen.id, patience) as slot_lock:
            if slot_lock is not None:
                return _release_claimed(clone, seen, agent, force)
    raise Refusal.busy(f"slot {seen.id} is being set up or released")


def _release_claimed(clone: Clone, seen: Slot, agent: Agent, force: str) -> Released:
    with clone.locked():
        slot = clone.registry.slots.get(seen.id, seen.freed())
        if slot.state != LEASED or slot.lease_id != seen.lease_id:
            return Released(slot, was_held=False)
        worktree = clone.worktree(slot)
    if not worktree or clone.standing(slot) != OURS:
        message = f"slot {slot.id} is not a worktree of this clone; release it from its own"
        raise Refusal("other_clone", message)
    if not slot.agent.is_same(agent) and force != ALL:
        message = f"{slot.name} is leased to {slot.agent}; only --force=all ends that"
        raise Refusal("held_by_another", message)
    return _end_lease(clone, slot, worktree, bool(force))


def _end_lease(clone: Clone, slot: Slot, worktree: Worktree, force: bool) -> Released:
    is_gone = clone.is_checkout_gone(slot)
    leavings = _sort_leavings(clone, slot, worktree, is_gone, force)
    git_crypt.hand_over_keys(clone.repo.git_dir, worktree.admin_dir)
    environments = environments_among(leavings.dropped_caches)
    run_id = ""
    notices = []
    keep_admin_dir_as = None
    if leavings.files or leavings.commits or leavings.has_work or environments:
        entry = saving.open_entry(slot, slot.name)
        run_id = entry.run.id
        notices += list_packages(entry, environments)
        notices += _save(entry, clone, slot, worktree, leavings)
        if leavings.has_work:
            keep_admin_dir_as = entry.storage("admin")
    _delete(worktree, leavings)
    _keep_index(worktree, clone.registry.private(slot, "index"), is_gone)
    slot = _free(clone, slot, worktree, leavings.kept_caches, keep_admin_dir_as)
    return Released(slot, True, run_id, leavings.files, notices)


def _sort_leavings(clone: Clone, slot: Slot, worktree: Worktree, is_gone: bool, force: bool) -> _Leavings:
    """This changes nothing in the slot. It raises a Refusal if a gate is closed."""
    extras = Extras([], [], [])
    if not is_gone:
        _check_nobody_is_inside(clone, worktree, force)
        extras = read_extras_at_release(worktree, clone.config)
    work = gates.work_in(clone.repo, worktree, is_gone, extras.scrap)
    if work and not force:
        described = "; ".join(finding.text for finding in work)
        message = f"{slot.name} holds work: {described}. With --force it goes to the trash"
        raise Refusal("checkout_gone" if is_gone else "unsaved_work", message)

    kept_caches, files, scrap = extras
    proofs = {}
    if force and not is_gone:  # the caches go too, since they may have been built from the work
        extras = forced.with_hidden_work(worktree, extras)
        proofs = prove_folders(worktree.path, extras.caches)
        files = disk.outermost(extras.files + unaccounted_in(extras.caches, proofs))
        kept_caches = []
    commits = forced.commits_to_keep(clone.repo, worktree, has_work=bool(work))
    if files and not work and are_unchanged_copies(clone.main_checkout, worktree.path, files):
        scrap = scrap + files
        files = []
    return _Leavings(kept_caches, proofs, files, scrap, commits, has_work=bool(work))


def _check_nobody_is_inside(clone: Clone, worktree: Worktree, force: bool) -> None:
    """Force does not pull a checkout from under a process. It goes ahead where none can be seen."""
    table = read_table()
    users = gates.users_of(table, worktree.path)
    if users and not table.blind:
        raise Refusal("in_use", users[0].text)
    if users and not force:
        raise Refusal("processes_unreadable", users[0].text)
    nested = gates.nested_in(worktree.path, clone.worktrees)
    if nested:
        message = f"{some_of(nested)} in it is a worktree of its own; move or remove that first"
        raise Refusal("nested_worktree", message)


def _save(entry: Entry, clone: Clone, slot: Slot, worktree: Worktree, leavings: _Leavings) -> list[str]:
    """Returns the notices."""
    notices = []
    if leavings.commits:
        pins.pin(entry, clone.repo, leavings.commits[0], leavings.commits)
        # A detached commit cannot be checked out without them, and the other files wait for that checkout.
        lfs_files.save([entry], clone.repo, "its Git LFS files")
        where = pins.folder(entry.run)
        notices.append(f"what was staged, stashed by git or on no branch is kept under {where}")
    deleted = []
    if leavings.has_work:
        entry.record(KEPT, f"its index and reflog, which stay in {entry.storage('admin')}")
        if not clone.is_checkout_gone(slot):
            deleted = forced.deleted_files(worktree)
    files = leavings.files
    for path in files:
        forced.make_self_contained(worktree, path)
    saving.save_files(entry, slot, worktree.path, files, worktree.branch, worktree.commit, deleted)
    if files:
        way_back = f"`{own_command('undo', entry.run.id, '--apply')}` brings that back"
        notices.append(f"{some_of(files)} went to the trash; {way_back}")
    return notices


def _delete(worktree: Worktree, leavings: _Leavings) -> None:
    written_meanwhile = delete_proved(worktree.path, leavings.dropped_caches)
    if written_meanwhile:
        raise Refusal.busy(f"{some_of(written_meanwhile)} was written to during the release")
    for path in leavings.scrap:
        deleting.remove(os.path.join(worktree.path, path))


def _keep_index(worktree: Worktree, kept: str, is_gone: bool) -> None:
    """The index lets the next lease leave unchanged files alone. It must carry nothing but that."""
    deleting.remove(kept)
    deleting.remove(f"{kept}.lock")
    index = os.path.join(worktree.admin_dir, "index")
    if is_gone or disk.is_absent(index):
        return
    if _has_plain_index(worktree):
        copying.copy(index, kept)
    elif worktree.commit:
        pool_git.write_plain_index(worktree, kept)


def _has_plain_index(worktree: Worktree) -> bool:
    for entry in checkout.read_index(worktree.git).values():
        if entry.assumed_unchanged or entry.skip_worktree:
            return False
    is_split = any(name.startswith("sharedindex.") for name in disk.names_in(worktree.admin_dir))
    return not is_split and not worktree.paused


def _free(
    clone: Clone,
    slot: Slot,
    worktree: Worktree,
    caches: Sequence[str],
    keep_admin_dir_as: str | None,
) -> Slot:
    lockfiles = lockfile_digest(clone.repo, worktree.commit) if worktree.commit else ""
    with clone.locked():
        if clone.worktree(slot) != worktree:
            raise Refusal.busy(f"the HEAD of {slot.name} moved during the release")
        slot = replace(
            slot,
            is_releasing=True,  # after a crash, this shows that git's entry was meant to go
            last_commit=worktree.commit,
            lockfiles=lockfiles,
            caches=tuple(caches),
            had_base=clone.registry.slots[slot.id].had_base,
        )
        clone.registry.save(slot)
        registration.unregister(clone.repo, clone.registry, slot, keep_admin_dir_as)
        slot = slot.freed()
        clone.registry.save(slot)
    return slot
