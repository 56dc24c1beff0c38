"""What one scan's items mean for another's."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Sequence

from sweepkit.core.item import Item
from sweepkit.core.plan import Plan
from sweepkit.core.verdicts import ASK, SAFE, Reason
from sweepkit.errors import EXPECTED
from sweepkit.host import fs
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.notes import scan as notes
from sweepkit.kinds.notes.labels import name_of
from sweepkit.kinds.notes.model import COMMITTED
from sweepkit.kinds.notes.places import is_markdown
from sweepkit.kinds.processes.rules import UNKNOWN_ORPHAN
from sweepkit.kinds.worktrees.judge import POOL_SLOT
from sweepkit.kinds.worktrees.strays import fingerprint
from sweepkit.kinds.worktrees.survey import STRAY, WORKTREE
from sweepkit.pool import bases, pruning
from sweepkit.text import some_of


def one_for_each_tree(leaks: Sequence[Item], browsers: Sequence[Item]) -> list[Item]:
    """Where both scans know a tree, the one that knows about browsers judges it."""
    taken = {item.id for item in browsers}
    pids = {pid for item in browsers for pid in item.fields["pids"]}
    others = (item for item in leaks if item.id not in taken)
    return [*browsers, *(item for item in others if not _is_only_unknown(item, pids))]


def _is_only_unknown(item: Item, known: set[int]) -> bool:
    return bool(item.fields["category"] == UNKNOWN_ORPHAN and known.issuperset(item.fields["pids"]))


def linked(items: Sequence[Item], note_scans: Sequence[Plan], table: ProcessTable) -> list[Item]:
    items = _without_living_folders(items, note_scans)
    offered = [item for item in items if item.verdict in (SAFE, ASK)]
    folders = {item.fields["path"] for item in offered if item.kind in (WORKTREE, STRAY)}
    going_with_slots = {item.fields["output_base"] for item in offered if item.kind == pruning.KIND}
    orphans = {pid: item for item in offered if item.verdict == SAFE for pid in item.fields.get("pids", ())}

    def is_repeated(item: Item) -> bool:
        if item.kind == notes.KIND:
            return item.fields["checkout"] in folders and has_landed(item)
        is_slots_base = item.kind == bases.KIND and item.fields["path"] in going_with_slots
        return is_slots_base or any(reason.code == POOL_SLOT for reason in item.reasons)

    kept = [item for item in {item.id: item for item in items}.values() if not is_repeated(item)]
    held = [item for item in kept if item.kind == notes.KIND and item.fields["checkout"] in folders]

    def link(folder: Item) -> Item:
        return guarded(_waiting(_after_orphans(folder, table, orphans), held), note_scans)

    return [link(item) if item.fields.get("path") in folders else item for item in kept]


def has_landed(note: Item) -> bool:
    """A note that is committed in a finished worktree has landed with it."""
    return all(file["tracking"] == COMMITTED for file in note.fields["files"])


def _without_living_folders(items: Sequence[Item], note_scans: Sequence[Plan]) -> list[Item]:
    """Notes are settled in the checkout that they were scanned from. A moved repository still lists its worktrees."""
    living = {
        WORKTREE: {scan.fields["checkout"] for scan in note_scans},
        STRAY: {item.fields["path"] for item in items if item.kind == WORKTREE},
    }
    return [item for item in items if item.fields.get("path") not in living.get(item.kind, ())]


def _after_orphans(item: Item, table: ProcessTable, orphans: dict[int, Item]) -> Item:
    users = {
        orphans[each.pid].id: orphans[each.pid] for each in table.using(item.fields["path"]) if each.pid in orphans
    }
    if not users:
        return item
    item.fields["after"] = sorted(users)
    names = some_of([f"{each.fields['category']} (pid {each.fields['root']})" for each in users.values()])
    return item._replace(reasons=(*item.reasons, Reason("after-orphan", f"removable once the leaked {names} is ended")))


def _waiting(item: Item, held: Sequence[Item]) -> Item:
    own = [note for note in held if note.fields["checkout"] == item.fields["path"]]
    if not own:
        return item
    item.fields["waits_for"] = [note.id for note in own]
    if item.kind == STRAY:
        files = [path for note in own for path in note.fields["paths"]]
        with suppress(*EXPECTED):
            item.fields.update(note_files=files, fingerprint=fingerprint(item.fields["path"], besides=files))
    text = f"it holds a loose note, and waits for the decision on {some_of([name_of(note) for note in own])}"
    return item._replace(reasons=(*item.reasons, Reason("holds-note", text)))


def guarded(item: Item, note_scans: Sequence[Plan]) -> Item:
    """For a note that has no row to wait for."""
    folder, scans = item.fields["path"], [scan for scan in note_scans if scan.fields["repo"] == item.fields["repo"]]
    ignored = (os.path.join(folder, path) for path in item.fields.texts("ignored"))
    if kept := [path for scan in scans for checkout, path in scan.fields["kept"] if checkout == folder]:
        reason = Reason("holds-kept-note", f"it holds {some_of(kept)}, which you kept or parked")
    elif not scans and any(is_markdown(path) or fs.is_dir(path) for path in ignored):
        reason = Reason("notes-unread", "its ignored files could not be searched for notes")
    else:
        return item
    item.fields["needs_approval"] = True
    return item._replace(reasons=(*item.reasons, reason))
