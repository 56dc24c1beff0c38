"""Moving a slot's files to the trash, and back.

The slot may have a new holder by then, so undo puts them into whichever checkout has their branch.
"""

from __future__ import annotations

import os
from typing import Sequence

from sweepkit.core import runs
from sweepkit.core.journal import ROUTINE, Entry, Record
from sweepkit.core.reverser import CONTENT, Reverser
from sweepkit.errors import Conflict
from sweepkit.host import checkout, copying, deleting, disk, fs
from sweepkit.host.launchers import own_command
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree, list_worktrees
from sweepkit.pool.slot import Slot
from sweepkit.text import some_of

RECORD_TYPE = "slot-files"


def open_entry(slot: Slot, name: str) -> Entry:
    """The entry is in a run of its own, so it needs no lock.

    It is done from the start: after a crash, undo brings back whatever has moved.
    """
    runs.expire_unloaded()
    entry = runs.start("pool", slot.lease_id).begin(slot.id, ROUTINE, name or slot.id)
    entry.mark("done")
    return entry


def save_files(
    entry: Entry,
    slot: Slot,
    root: str,
    paths: Sequence[str],
    branch: str,
    commit: str,
    deleted: Sequence[str] = (),
) -> None:
    """`deleted` names the tracked files that the holder had deleted, which undo deletes again."""
    if not paths and not deleted:
        return
    stored = "files"
    if any(record.type == RECORD_TYPE for record in entry.records):
        stored = f"files-{len(entry.records)}"
    entry.record(
        RECORD_TYPE,
        some_of([*paths, *deleted], 8),
        repo=slot.owner,
        branch=branch,
        commit=commit,
        stored=stored,
        deleted=list(deleted),
    )
    for path in paths:
        copying.move(os.path.join(root, path), entry.storage(stored, path))


def _put_back(record: Record) -> None:
    worktree = _destination(record)
    if worktree is None:
        return
    newer = _newer_files(record, worktree)
    for path in _pristine_files(record, worktree).intersection(record.data["deleted"]):
        deleting.remove(os.path.join(worktree.path, path))
    for path, saved in _saved_files(record).items():
        there = os.path.join(worktree.path, path)
        if path not in newer and not disk.is_folder(there):
            copying.copy(saved, there)
    if newer:
        raise Conflict(f"only part of it is back: {_overwriting(record, worktree, newer)}")


def _obstacle(record: Record) -> str | None:
    """What keeps all of the files from going back."""
    worktree = _destination(record)
    if worktree is None:
        way_out = f"run `{_add_command(record)}` and undo again, or take them from {_storage(record)}"
        return f"its files have no checkout to go to; {way_out}"
    newer = _newer_files(record, worktree)
    if newer and len(newer) == len(_saved_files(record)) and not record.data["deleted"]:
        return _overwriting(record, worktree, newer)
    return None


def _conflict(record: Record) -> str | None:
    """What keeps some of them from going back."""
    worktree = _destination(record)
    if worktree is None:
        return None
    newer = _newer_files(record, worktree)
    if not newer:
        return None
    return _overwriting(record, worktree, newer)


REVERSER = Reverser(_put_back, _obstacle, CONTENT, conflict=_conflict)


def _add_command(record: Record) -> str:
    if record.data["branch"]:
        return own_command("pool", "add", record.data["branch"])
    return own_command("pool", "add", record.data["commit"], "--detach")


def _overwriting(record: Record, worktree: Worktree, newer: Sequence[str]) -> str:
    way_out = f"the saved files are in {_storage(record)}"
    return f"{some_of(newer)} in {worktree.path} would be overwritten; {way_out}"


def _storage(record: Record) -> str:
    return record.entry.storage(record.data["stored"])


def _destination(record: Record) -> Worktree | None:
    """The one checkout that has the files' branch, if there is exactly one."""
    git_dir, branch = record.data["repo"], record.data["branch"]
    if not fs.is_dir(git_dir):
        return None
    repo = Repo(git_dir)
    candidates = []
    for worktree in list_worktrees(repo):
        if not fs.is_dir(worktree.path) or repo.name_key(worktree.branch) != repo.name_key(branch):
            continue
        if branch or _is_detached_for(record, worktree):
            candidates.append(worktree)
    return candidates[0] if len(candidates) == 1 else None


def _is_detached_for(record: Record, worktree: Worktree) -> bool:
    """A detached checkout that was there before the files were saved is someone else's."""
    made_at = disk.newest_change([os.path.join(worktree.admin_dir, "commondir")])
    return worktree.commit == record.data["commit"] and made_at > record.entry.run.started


def _saved_files(record: Record) -> dict[str, str]:
    """Where each file or empty folder lies in the trash, by its path in the checkout."""
    if not fs.is_dir(_storage(record)):
        return {}
    saved = {}
    for path, found in disk.walk(_storage(record)):
        if not found.is_dir(follow_symlinks=False) or not disk.names_in(found.path):
            saved[path] = found.path
    return saved


def _newer_files(record: Record, worktree: Worktree) -> list[str]:
    """The saved files whose place has been taken by something that exists nowhere else."""
    pristine = _pristine_files(record, worktree)
    main_checkout = Repo(record.data["repo"]).root
    newer = []
    for path, saved in _saved_files(record).items():
        if path in pristine or not _is_taken(os.path.join(worktree.path, path), saved):
            continue
        if not _is_copy(worktree.path, path, main_checkout):
            newer.append(path)
    return newer


def _pristine_files(record: Record, worktree: Worktree) -> set[str]:
    """The tracked files that are still what the holder started from, and so may be replaced."""
    if worktree.commit != record.data["commit"]:
        return set()
    contents = checkout.read_contents(worktree)
    tracked = set(checkout.read_index(worktree.git))
    return tracked.difference(contents.changed, contents.hidden_edits)


def _is_copy(root: str, path: str, main_checkout: str) -> bool:
    """Whether the file is a copy of the main checkout's, as .worktreeinclude makes."""
    if root == main_checkout or not disk.is_directly_in(root, path):
        return False
    there, original = os.path.join(root, path), os.path.join(main_checkout, path)
    return fs.is_file(there) and fs.is_file(original) and disk.same_content(there, original)


def _is_taken(there: str, saved: str) -> bool:
    """Whether something other than the saved file is in its place, or a symlink leads to it."""
    if fs.real_path(os.path.dirname(there)) != os.path.dirname(there):
        return True
    if disk.is_absent(there):
        return False
    if disk.is_folder(there) or disk.is_folder(saved):
        return disk.is_folder(there) != disk.is_folder(saved)
    return not disk.same_content(saved, there)
