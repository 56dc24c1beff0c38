"""Reversing the changes that settling a note makes.

A standing list, the ledger and git's index are shared by many notes, so a reverser takes out only
what its own record put in.
"""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from functools import lru_cache
from typing import Any, Hashable, Mapping, Sequence

from sweepkit.core.journal import Record
from sweepkit.core.reverser import BOOKKEEPING, CONTENT, Reverser, Reversers
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import blob_files, copying, disk, fs, index, writing
from sweepkit.host.git import Git
from sweepkit.host.worktree_list import linked_admin_dir
from sweepkit.kinds.notes import commit_step, ledger

APPEND = "append"
BANNER = "banner"
LEDGER = "ledger"
INDEX = "index"
COMMIT = commit_step.RECORD_TYPE
NEW_LIST_TITLE = "# To do\n"


def _clear_staging(file: str) -> None:
    """A crash in the middle of a rewrite leaves this behind."""
    with suppress(OSError):
        fs.unlink(os.path.join(os.path.dirname(file), writing.PARTIAL))


# A block that was added to a standing list.


def _remove_block(record: Record) -> None:
    """A block that has been edited since is the user's now, and stays."""
    file = record.place
    as_we_left_it = disk.read_bytes(record.entry.storage(f"step-{record.number}"))
    _clear_staging(file)
    content = disk.read_bytes(file)
    if not as_we_left_it or content is None:
        return
    old_size, we_created_it = record.data["size"], record.data["created"]
    block_start = len(NEW_LIST_TITLE) if we_created_it else old_size
    before, found, after = content.rpartition(as_we_left_it[block_start:])
    if not found:
        return
    if not record.entry.done and len(before) < old_size:
        return  # ours was never written, and this is the same block from an earlier fold
    if we_created_it and before + after == NEW_LIST_TITLE.encode():
        fs.unlink(file)
    else:
        writing.rewrite(file, before + after)


def _is_edited_again(record: Record, later: Record) -> bool:
    """A banner comes out only of the very file that it left. Blocks come out in any order."""
    if later.type not in (APPEND, BANNER) or later.place != record.place:
        return False
    return BANNER in (record.type, later.type) or bool(record.data["created"])


# The banner of a parked note.


def _has_our_banner(record: Record) -> bool:
    content = disk.read_bytes(record.place) or b""
    return hashlib.sha256(content).hexdigest() == str(record.data["after"])


def _banner_obstacle(record: Record) -> str | None:
    if record.under_way or _has_our_banner(record):
        return None
    file, saved = record.place, record.entry.storage(record.data["saved"])
    if disk.read_bytes(file) == disk.read_bytes(saved):
        return None
    return f"{file} has changed since it was parked; take the banner out by hand, or use the copy {saved}"


def _remove_banner(record: Record) -> None:
    _clear_staging(record.place)
    if _has_our_banner(record):
        copying.copy(record.entry.storage(record.data["saved"]), record.place)


# The lines of the ledger.


def _key(line: Mapping[str, Any]) -> tuple[str, str]:
    return line["path"], line["hash"]


def _look_at_ledger(root: str) -> tuple[ledger.Entries, str | None]:
    """Its lines, or why it cannot be read. Every record asks, so it is parsed only when it changes."""
    try:
        status = fs.status(os.path.join(root, ledger.PATH))
    except OSError:
        return _parse_ledger.__wrapped__(root, None)
    return _parse_ledger(root, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=8)
def _parse_ledger(root: str, version: Hashable) -> tuple[ledger.Entries, str | None]:
    try:
        return ledger.read_ledger(root), None
    except EXPECTED as error:
        return {}, explain(error)


def _ledger_obstacle(record: Record) -> str | None:
    root = record.data["root"]
    _, problem = _look_at_ledger(root)
    if problem is None and not fs.is_dir(root):
        return f"{root} is gone; put it back, and undo again"
    return problem


def _forget_decisions(records: Sequence[Record]) -> None:
    """A line that has been changed since stays."""
    root = records[0].data["root"]
    _clear_staging(records[0].place)
    before = ledger.read_ledger(root)
    lines = dict(before)
    for record in records:
        for added, replaced in zip(record.data["added"], record.data["replaced"]):
            if lines.get(_key(added)) != added:
                continue
            del lines[_key(added)]
            if replaced:
                lines[_key(replaced)] = replaced
    if lines != before or not lines:
        ledger.write_ledger(root, lines)


def _forget_decision(record: Record) -> None:
    _forget_decisions([record])


def _ledger_keys(record: Record) -> Sequence[Hashable]:
    return [(record.place, _key(line)) for line in record.data["added"]]


def _is_overruled(record: Record, later: Record) -> bool:
    """Undoing the later record would bring this one's line back."""
    if later.type != LEDGER or later.place != record.place:
        return False
    return any(line in later.data["replaced"] for line in record.data["added"])


def _is_in_ledger(record: Record, root: str) -> bool:
    lines, _ = _look_at_ledger(root)
    return any(lines.get(_key(line)) == line for line in record.data["added"])


# The entries of git's index, each as "MODE BLOB", or "" for none.


def _index_obstacle(record: Record) -> str | None:
    root = record.data["root"]
    admin_dir = linked_admin_dir(root)
    if admin_dir and not fs.is_dir(admin_dir):
        return f"{root} has lost its link to git; run `git worktree repair` on it, and undo again"
    if not fs.is_present(os.path.join(root, ".git")):
        return f"{root} is no longer a checkout; put it back, or take the files from {record.entry.storage()}"
    return None


def _restore_index_entries(records: Sequence[Record]) -> None:
    """A path that has been staged anew since stays as it is."""
    git = Git(records[0].data["root"])
    paths = []
    for record in records:
        paths += record.data["old"]
    staged = index.entries(git, paths)
    changes, saved_blobs = {}, []
    for record in records:
        for path, old_entry in record.data["old"].items():
            if staged[path] != record.data["new"][path]:
                continue
            staged[path] = changes[path] = old_entry
            saved_blob = record.entry.storage("blobs", old_entry.partition(" ")[2])
            if old_entry and not disk.is_absent(saved_blob):
                saved_blobs.append(saved_blob)
    blob_files.store_files(git, saved_blobs)  # git may have collected what was only staged
    index.set_entries(git, changes)


def _restore_index(record: Record) -> None:
    _restore_index_entries([record])


REVERSERS: Reversers = {
    APPEND: Reverser(_remove_block, role=BOOKKEEPING, needs_next=True, is_built_on=_is_edited_again),
    BANNER: Reverser(_remove_banner, _banner_obstacle, CONTENT, is_built_on=_is_edited_again),
    LEDGER: Reverser(
        _forget_decision,
        _ledger_obstacle,
        BOOKKEEPING,
        is_built_on=_is_overruled,
        shows_in=_is_in_ledger,
        subjects=_ledger_keys,
        reverse_together=_forget_decisions,
    ),
    INDEX: Reverser(_restore_index, _index_obstacle, reverse_together=_restore_index_entries),
    COMMIT: commit_step.REVERSER,
}
