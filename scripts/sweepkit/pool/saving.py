"""Moving a slot's files to the trash, and back.

The slot may have a new holder by then, so undo puts them into whichever checkout has their branch.
"""

from __future__ import annotations

import os
from typing import Iterator, Sequence

from sweepkit.core import runs
from sweepkit.core.journal import ROUTINE, Entry, Record
from sweepkit.core.reverser import CONTENT, Reverser
from sweepkit.errors import Conflict
from sweepkit.host import checkout, disk, fs
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree, list_worktrees
from sweepkit.pool.slot import Slot
from sweepkit.text import shell_command, some_of

STEP = "slot-files"


def open_entry(slot: Slot, name: str) -> Entry:
    """In a run of its own, so it needs no lock. It is done from the start: undo brings back whatever has moved."""
    runs.expire_unloaded()
    entry = runs.start("pool", slot.lease_id).begin(slot.id, ROUTINE, name or slot.id)
    entry.mark("done")
    return entry


def save_files(
    entry: Entry, slot: Slot, root: str, paths: Sequence[str], branch: str, commit: str, deleted: Sequence[str] = ()
) -> None:
    if paths or deleted:
        stored = f"files-{len(entry.steps)}" if any(step.type == STEP for step in entry.steps) else "files"
        entry.record(
            STEP,
            some_of([*paths, *deleted], 8),
            repo=slot.owner,
            branch=branch,
            commit=commit,
            stored=stored,
            deleted=list(deleted),
        )
        for path in paths:
            disk.move(os.path.join(root, path), entry.storage(stored, path))


def _checkout(step: Record) -> Worktree | None:
    branch, git_dir = step.data["branch"], step.data["repo"]
    if not fs.is_dir(git_dir):
        return None
    repo = Repo(git_dir)
    present = [each for each in list_worktrees(repo) if fs.is_dir(each.path)]
    having = [each for each in present if repo.name_key(each.branch) == repo.name_key(branch)]
    if not branch:  # one that was there before is someone else's
        made = {each: disk.newest_change([os.path.join(each.admin_dir, "commondir")]) for each in having}
        having = [each for each in having if each.commit == step.data["commit"] and made[each] > step.entry.run.started]
    return having[0] if len(having) == 1 else None


def _files(step: Record) -> Iterator[tuple[str, str]]:
    stored = step.entry.storage(step.data["stored"])
    for relative, entry in disk.walk(stored) if fs.is_dir(stored) else ():
        if not entry.is_dir(follow_symlinks=False) or not disk.names_in(entry.path):
            yield relative, entry.path


def _obstacle(step: Record) -> str:
    worktree, stored, data = _checkout(step), step.entry.storage(step.data["stored"]), step.data
    if worktree is None:
        lease = shell_command("pool.py", "add", *([data["branch"]] if data["branch"] else [data["commit"], "--detach"]))
        return f"its files have no checkout to go to; run `{lease}` and undo again, or take them from {stored}"
    newer = _newer(step, worktree)
    is_all = len(newer) == len(list(_files(step))) and not data["deleted"]
    return _conflict(step, worktree, newer) if newer and is_all else ""


def _newer(step: Record, worktree: Worktree) -> list[str]:
    """The saved files whose place has been taken by something that exists nowhere else."""
    pristine, main = _pristine(step, worktree), Repo(step.data["repo"]).root
    newer = []
    for path, saved in _files(step):
        if path not in pristine and _is_taken(worktree.path, path, saved) and not _is_copy(worktree.path, path, main):
            newer.append(path)
    return newer


def _conflict(step: Record, worktree: Worktree, newer: Sequence[str]) -> str:
    stored = step.entry.storage(step.data["stored"])
    return f"{some_of(newer)} in {worktree.path} would be overwritten; the saved files are in {stored}"


def _partial_conflict(step: Record) -> str | None:
    worktree = _checkout(step)
    newer = _newer(step, worktree) if worktree else []
    return _conflict(step, worktree, newer) if worktree and newer else None


def _pristine(step: Record, worktree: Worktree) -> set[str]:
    """The tracked files that are still what the holder started from, and so may be replaced."""
    if worktree.commit != step.data["commit"]:
        return set()
    contents = checkout.read_contents(worktree)
    return set(checkout.read_index(worktree.git)).difference(contents.changed, contents.hidden_edits)


def _is_copy(root: str, path: str, main: str) -> bool:
    """As .worktreeinclude makes."""
    there, original = os.path.join(root, path), os.path.join(main, path)
    is_pair = root != main and disk.is_directly_in(root, path) and fs.is_file(there) and fs.is_file(original)
    return is_pair and disk.same_content(there, original)


def _is_taken(root: str, path: str, saved: str) -> bool:
    there = os.path.join(root, path)
    if fs.real_path(os.path.dirname(there)) != os.path.dirname(there):
        return True
    if disk.is_folder(there) or disk.is_folder(saved):
        return not disk.is_absent(there) and disk.is_folder(there) != disk.is_folder(saved)
    return not disk.is_absent(there) and not disk.same_content(saved, there)


def _put_back(step: Record) -> None:
    worktree = _checkout(step)
    if worktree is None:
        return
    newer = _newer(step, worktree)
    for path in _pristine(step, worktree).intersection(step.data["deleted"]):
        disk.remove(os.path.join(worktree.path, path))
    for path, saved in list(_files(step)):
        there = os.path.join(worktree.path, path)
        if path not in newer and not disk.is_folder(there):
            disk.copy(saved, there)
    if newer:
        raise Conflict(f"only part of it is back: {_conflict(step, worktree, newer)}")


REVERSER = Reverser(_put_back, _obstacle, CONTENT, conflict=_partial_conflict)
