"""What one scan's items mean for another's."""

from __future__ import annotations

from typing import Sequence

from sweepkit.core.plan import ASK, SAFE, Item, Reason
from sweepkit.host.processes.table import ProcessTable
from sweepkit.notes import scan as notes
from sweepkit.notes.labels import name_of
from sweepkit.notes.model import COMMITTED
from sweepkit.pool import bases, pruning
from sweepkit.processes.rules import UNKNOWN_ORPHAN
from sweepkit.text import some_of
from sweepkit.worktrees.judge import POOL_SLOT
from sweepkit.worktrees.survey import STRAY, WORKTREE


def one_for_each_tree(leaks: Sequence[Item], browsers: Sequence[Item]) -> list[Item]:
    """Where both scans know a tree, the one that knows about browsers judges it."""
    taken = {item.id for item in browsers}
    pids = {pid for item in browsers for pid in item.fields["pids"]}
    others = (item for item in leaks if item.id not in taken)
    return [*browsers, *(item for item in others if not _is_only_unknown(item, pids))]


def _is_only_unknown(item: Item, known: set[int]) -> bool:
    return bool(item.fields["category"] == UNKNOWN_ORPHAN and known.issuperset(item.fields["pids"]))


def linked(items: Sequence[Item], table: ProcessTable) -> list[Item]:
    offered = [item for item in items if item.verdict in (SAFE, ASK)]
    folders = {item.fields["path"] for item in offered if item.kind in (WORKTREE, STRAY)}
    going_with_slots = {item.fields["output_base"] for item in offered if item.kind == pruning.KIND}
    orphans = {pid: item for item in offered if item.verdict == SAFE for pid in item.fields.get("pids", ())}

    def is_repeated(item: Item) -> bool:
        if item.kind == notes.KIND:  # one that is committed in a finished worktree has landed with it
            return item.fields["checkout"] in folders and all(f["tracking"] == COMMITTED for f in item.fields["files"])
        is_slots_base = item.kind == bases.KIND and item.fields["path"] in going_with_slots
        return is_slots_base or any(reason.code == POOL_SLOT for reason in item.reasons)

    kept = [item for item in {item.id: item for item in items}.values() if not is_repeated(item)]
    held = [item for item in kept if item.kind == notes.KIND and item.fields["checkout"] in folders]
    return [
        _waiting(_after_orphans(item, table, orphans), held) if item.fields.get("path") in folders else item
        for item in kept
    ]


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
    text = f"it holds a loose note, and waits for the decision on {some_of([name_of(note) for note in own])}"
    return item._replace(reasons=(*item.reasons, Reason("holds-note", text)))
