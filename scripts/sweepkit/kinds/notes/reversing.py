"""Reversing the changes that settling a note makes.

A standing list and the ledger are shared by many notes, so a reverse takes out only what its own step put in.
"""

from __future__ import annotations

import hashlib
import os
from contextlib import suppress
from typing import Any, Mapping

from sweepkit.core.journal import Record
from sweepkit.core.reverser import BOOKKEEPING, CONTENT, Reverser, Reversers
from sweepkit.errors import EXPECTED
from sweepkit.host import disk, fs, index
from sweepkit.host.git import Git
from sweepkit.host.worktree_list import linked_admin_dir
from sweepkit.kinds.notes import commit_step, ledger

APPEND = "append"
BANNER = "banner"
LEDGER = "ledger"
INDEX = "index"
COMMIT = commit_step.STEP
NEW_LIST_TITLE = "# To do\n"


def _unappend(step: Record) -> None:
    """A block that has been edited since is the user's now, and stays."""
    file, after = _file(step), disk.read_bytes(step.entry.storage(f"step-{step.number}"))
    _clear_staging(file)
    now = disk.read_bytes(file)
    if not after or now is None:
        return
    added = after[len(NEW_LIST_TITLE) if step.data["created"] else step.data["size"] :]
    start, found, end = now.rpartition(added)
    if found and (step.entry.done or len(start) >= step.data["size"]):  # else it is an earlier fold's block
        if start + end == NEW_LIST_TITLE.encode() and step.data["created"]:
            fs.unlink(file)
        else:
            disk.rewrite(file, start + end)


def _has_our_banner(step: Record) -> bool:
    return hashlib.sha256(disk.read_bytes(_file(step)) or b"").hexdigest() == str(step.data["after"])


def _banner_obstacle(step: Record) -> str:
    saved = step.entry.storage(step.data["saved"])
    if step.under_way or _has_our_banner(step) or disk.read_bytes(_file(step)) == disk.read_bytes(saved):
        return ""
    return f"{_file(step)} has changed since it was parked; take the banner out by hand, or use the copy {saved}"


def _remove_banner(step: Record) -> None:
    _clear_staging(_file(step))
    if _has_our_banner(step):
        disk.copy(step.entry.storage(step.data["saved"]), _file(step))


def _ledger_obstacle(step: Record) -> str:
    ledger.read_ledger(step.data["root"])
    return "" if fs.is_dir(step.data["root"]) else f"{step.data['root']} is gone; put it back, and undo again"


def _forget_verdicts(step: Record) -> None:
    _clear_staging(_file(step))
    before = ledger.read_ledger(step.data["root"])
    entries = dict(before)
    for added, replaced in zip(step.data["added"], step.data["replaced"]):
        if entries.get(_key(added)) == added:
            del entries[_key(added)]
            entries.update({_key(replaced): replaced} if replaced else {})
    if entries != before or not entries:
        ledger.write_ledger(step.data["root"], entries)


def _is_overruled(step: Record, later: Record) -> bool:
    """Undoing the later step would bring this one's verdict back."""
    if later.type != LEDGER or later.place != step.place:
        return False
    return any(verdict in later.data["replaced"] for verdict in step.data["added"])


def _is_in_ledger(step: Record, root: str) -> bool:
    try:
        entries = ledger.read_ledger(root)
    except EXPECTED:
        return False
    return any(entries.get(_key(verdict)) == verdict for verdict in step.data["added"])


def _is_edited_again(step: Record, later: Record) -> bool:
    """A banner comes out only of the very file that it left. Folded blocks come out of a list in any order."""
    if later.type not in (APPEND, BANNER) or later.place != step.place:
        return False
    return BANNER in (step.type, later.type) or bool(step.data["created"])


def _key(verdict: Mapping[str, Any]) -> tuple[str, str]:
    return verdict["path"], verdict["hash"]


def _index_obstacle(step: Record) -> str:
    admin_dir = linked_admin_dir(step.data["root"])
    if admin_dir and not fs.is_dir(admin_dir):
        return f"{step.data['root']} has lost its link to git; run `git worktree repair` on it, and undo again"
    if fs.is_present(os.path.join(step.data["root"], ".git")):
        return ""
    return f"{step.data['root']} is no longer a checkout; put it back, or take the files from {step.entry.storage()}"


def _restore_index(step: Record) -> None:
    git = Git(step.data["root"])
    now = index.entries(git, step.data["old"])
    ours = {path: was for path, was in step.data["old"].items() if now[path] == step.data["new"][path]}
    for blob in (was.partition(" ")[2] for was in ours.values() if was):
        index.store(git, disk.read_bytes(step.entry.storage("blobs", blob)) or b"")
    index.set_entries(git, ours)


def _file(step: Record) -> str:
    return str(os.path.join(step.data["root"], step.data["path"]))


def _clear_staging(file: str) -> None:
    with suppress(OSError):
        fs.unlink(os.path.join(os.path.dirname(file), disk.PARTIAL))


REVERSERS: Reversers = {
    APPEND: Reverser(_unappend, role=BOOKKEEPING, needs_next=True, is_built_on=_is_edited_again),
    BANNER: Reverser(_remove_banner, _banner_obstacle, CONTENT, is_built_on=_is_edited_again),
    LEDGER: Reverser(
        _forget_verdicts, _ledger_obstacle, BOOKKEEPING, is_built_on=_is_overruled, shows_in=_is_in_ledger
    ),
    INDEX: Reverser(_restore_index, _index_obstacle),
    COMMIT: commit_step.REVERSER,
}
