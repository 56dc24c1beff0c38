"""`release`: check the gates, save what the next holder must not see, keep the rest, and unregister."""

from __future__ import annotations

import os
from typing import NamedTuple, Sequence

from sweepkit.core import pins
from sweepkit.core.discard import keep_versions
from sweepkit.core.journal import Entry
from sweepkit.core.undo import KEPT
from sweepkit.host import bazel, checkout, disk
from sweepkit.host.agents.identity import Agent
from sweepkit.host.build_output import virtualenv
from sweepkit.host.git import Git
from sweepkit.host.ignored import prove_folders
from sweepkit.host.processes.table import read_table
from sweepkit.host.worktree_list import Worktree
from sweepkit.pool import forced, gates, registration, saving
from sweepkit.pool.caches import delete_proved, unaccounted_in
from sweepkit.pool.clone import OURS, Clone
from sweepkit.pool.contents import Extras, lockfile_digest, read_extras_at_release
from sweepkit.pool.included import are_unchanged_copies
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.slot import FREE, LEASED, Slot
from sweepkit.text import some_of

ALL = "all"
_PATIENCE_SECONDS = 10.0


class Released(NamedTuple):
    slot: Slot
    was_held: bool
    run: str = ""
    saved: Sequence[str] = ()
    notices: Sequence[str] = ()


def release(clone: Clone, seen: Slot, agent: Agent, force: str = "", patience: float = _PATIENCE_SECONDS) -> Released:
    """Ends the lease that `seen` shows, and never a later one."""
    if seen.state == FREE:
        return Released(seen, was_held=False)
    lock = clone.registry.claim(seen, patience) if seen.state == LEASED else None
    if lock is None:
        raise Refusal("busy", f"slot {seen.id} is being set up or released; try again", retryable=True)
    try:
        with clone.locked():
            slot = clone.registry.slots.get(seen.id, seen.freed())
            if slot.state != LEASED or slot.lease_id != seen.lease_id:
                return Released(slot, was_held=False)
            worktree = clone.worktree(slot)
        if not worktree or clone.standing(slot) != OURS:
            raise Refusal("other_clone", f"slot {slot.id} is not a worktree of this clone; release it from its own")
        is_gone = clone.is_checkout_gone(slot)
        if not slot.agent.is_same(agent) and force != ALL:
            raise Refusal("held_by_another", f"{slot.name} is leased to {slot.agent}; only --force=all ends that")
        return _end_lease(clone, slot, worktree, is_gone, bool(force))
    finally:
        os.close(lock)


def _end_lease(clone: Clone, slot: Slot, worktree: Worktree, is_gone: bool, force: bool) -> Released:
    extras = Extras([], [], []) if is_gone else _checked_extras(clone, worktree, force)
    work = gates.work_in(clone.repo, worktree, is_gone, extras.scrap)
    if work and not force:
        text = "; ".join(finding.text for finding in work)
        message = f"{slot.name} holds work: {text}. With --force it goes to the trash"
        raise Refusal("checkout_gone" if is_gone else "unsaved_work", message)
    proofs = {}
    if force and not is_gone:  # the caches go too, since they may have been built from the work
        extras = forced.with_hidden_work(worktree, extras)
        proofs = prove_folders(worktree.path, extras.caches)
        extras = extras._replace(files=disk.outermost([*extras.files, *unaccounted_in(extras.caches, proofs)]))
    commits, notices = forced.commits_to_keep(clone.repo, worktree, bool(work)), []
    if extras.files and not work and are_unchanged_copies(clone.main_checkout, worktree.path, extras.files):
        extras = extras._replace(files=[], scrap=[*extras.scrap, *extras.files])
    environments = [proof.folder for proof in proofs.values() if virtualenv.recognise(proof.folder)]
    entry = saving.open_entry(slot, slot.name) if extras.files or commits or work or environments else None
    if entry:
        notices = _keep_versions(entry, environments)
        notices += _save(entry, clone, slot, worktree, extras.files, commits, bool(work))
    if written := delete_proved(worktree.path, proofs):
        raise Refusal("busy", f"{some_of(written)} was written to during the release; try again", retryable=True)
    for path in extras.scrap:
        disk.remove(os.path.join(worktree.path, path))
    _keep_index(worktree, clone.registry.private(slot, "index"), is_gone)
    slot = slot._replace(is_releasing=True, last_commit=worktree.commit, caches=() if force else tuple(extras.caches))
    slot = slot._replace(lockfiles=lockfile_digest(clone.repo.git, worktree.commit) if worktree.commit else "")
    with clone.locked():
        if clone.worktree(slot) != worktree:
            raise Refusal("busy", f"the HEAD of {slot.name} moved during the release; try again", retryable=True)
        clone.registry.save(slot := slot._replace(had_base=clone.registry.slots[slot.id].had_base))
        registration.unregister(clone.repo, clone.registry, slot, entry.storage("admin") if entry and work else "")
        clone.registry.save(slot := slot.freed())
    return Released(slot, True, entry.run.id if entry else "", extras.files, notices)


def _checked_extras(clone: Clone, worktree: Worktree, force: bool) -> Extras:
    """Force does not pull a checkout from under a process. It does go ahead where none can be seen."""
    table = read_table()
    if (users := gates.users_of(table, worktree.path)) and not (force and table.blind):
        raise Refusal("processes_unreadable" if table.blind else "in_use", users[0].text)
    if nested := gates.nested_in(worktree.path, list(clone.worktrees)):
        raise Refusal("nested_worktree", f"{some_of(nested)} in it is a worktree of its own; move or remove that first")
    return read_extras_at_release(worktree.git, clone.config, bazel.output_base(worktree.path))


def _keep_versions(entry: Entry, environments: Sequence[str]) -> list[str]:
    notices = []
    for folder in environments:
        if versions := keep_versions(entry, folder):
            notices.append(f"{os.path.basename(folder)} was dropped; its packages are listed in {versions}")
    return notices


def _save(
    entry: Entry,
    clone: Clone,
    slot: Slot,
    worktree: Worktree,
    files: Sequence[str],
    commits: Sequence[str],
    has_work: bool,
) -> list[str]:
    notices = []
    if commits:
        pins.pin(entry, clone.repo, commits[0], commits)
        notices.append(f"what was staged, stashed by git or on no branch is kept under refs/sweepkit/{entry.run.id}/")
    if has_work:
        entry.record(KEPT, f"its index and reflog, which stay in {entry.storage('admin')}")
    deleted = forced.deleted_files(worktree) if has_work and not clone.is_checkout_gone(slot) else []
    for path in files:
        forced.make_self_contained(worktree, path)
    saving.save_files(entry, slot, worktree.path, files, worktree.branch, worktree.commit, deleted)
    return notices + ([f"{some_of(files)} went to the trash; undo.py {entry.run.id} brings that back"] if files else [])


def _keep_index(worktree: Worktree, kept: str, is_gone: bool) -> None:
    """The index is what lets the next lease leave unchanged files alone. It must carry nothing but that."""
    for path in (kept, f"{kept}.lock"):
        disk.remove(path)
    if is_gone or disk.is_absent(os.path.join(worktree.admin_dir, "index")):
        return
    entries, names = checkout.read_index(worktree.git), disk.names_in(worktree.admin_dir)
    is_plain = not worktree.paused and not any(name.startswith("sharedindex.") for name in names)
    if is_plain and not any(entry.assumed_unchanged or entry.skip_worktree for entry in entries.values()):
        disk.copy(os.path.join(worktree.admin_dir, "index"), kept)
    elif worktree.commit:
        plain = Git(worktree.path, worktree.admin_dir, worktree.path, env={"GIT_INDEX_FILE": kept})
        settings = ("-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false", "-c", "index.sparse=false")
        plain(*settings, "read-tree", worktree.commit)
        plain.attempt(*settings, "update-index", "-q", "--refresh")
