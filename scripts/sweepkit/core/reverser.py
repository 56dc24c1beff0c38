"""What undo needs to know of each type of journal record."""

from __future__ import annotations

import os
from typing import Callable, Collection, Hashable, Mapping, NamedTuple, Sequence

from sweepkit.core.journal import Record
from sweepkit.host.repo import Repo

# Two types of record that have nothing to reverse.
IRREVERSIBLE = "irreversible"
KEPT = "kept"  # undo cannot put it back, so it stays in the trash until the run expires

# The roles: what becomes of an entry's other records when this one cannot be reversed.
FOUNDATION = "foundation"  # all that are left wait for it, as files wait for their worktree
CONTENT = "content"  # only what lies inside its path waits
BOOKKEEPING = "bookkeeping"  # nothing waits, and it is not worth reversing alone


class Branch(NamedTuple):
    repository: str  # its top folder
    name: str

    @classmethod
    def of(cls, git_dir: str, name: str) -> Branch:
        return cls(Repo(git_dir).root, name)


def do_nothing(record: Record) -> None:
    return None


def _no_obstacle(record: Record) -> str | None:
    return None


def _shows_nowhere(record: Record, checkout: str) -> bool:
    return False


def _its_place(record: Record) -> Sequence[Hashable]:
    return [record.place]


def _its_branch(record: Record) -> Branch | None:
    if "repo" in record.data and record.data.get("branch"):
        return Branch.of(record.data["repo"], record.data["branch"])
    return None


def _its_folders(record: Record) -> Sequence[str]:
    if "repo" not in record.data or "stored" in record.data:
        return []
    git_dir = record.data["repo"]
    if "path" not in record.data:
        return [git_dir]
    return [git_dir, os.path.join(git_dir, "worktrees"), os.path.dirname(record.place)]


class Reverser(NamedTuple):
    """How to undo one type of record. Only `reverse` and `reverse_together` may change anything."""

    # After a crash the change may be half made, or not begun: both must work.
    reverse: Callable[[Record], None]
    # What keeps all of it from going back, if anything does.
    obstacle: Callable[[Record], str | None] = _no_obstacle
    role: str = FOUNDATION
    # What keeps only part of it from going back.
    conflict: Callable[[Record], str | None] = _no_obstacle
    # It is reversed only once the record after it has been.
    needs_next: bool = False
    # Whether a record of a later run, given second, must be reversed before it.
    is_built_on: Callable[[Record, Record], bool] | None = None
    # Whether a checkout bears its trace, by which undo knows a repository that has moved.
    shows_in: Callable[[Record, str], bool] = _shows_nowhere
    # What it changed. `is_built_on` is asked only about records that have a subject in common.
    subjects: Callable[[Record], Sequence[Hashable]] = _its_place
    # What that later run did, to follow the words "since it".
    built_on_wording: str = "changed {place} again"
    # A record that needs a branch waits for a later one that removed it.
    needed_branch: Callable[[Record], Branch | None] = _its_branch
    removed_branch: Callable[[Record], Branch | None] = do_nothing
    # The folders that reversing needs, and that a sandbox may have closed.
    writes_to: Callable[[Record], Sequence[str]] = _its_folders
    # For a file, a repository or a remote that many entries share. It does what `reverse` would do to each of these
    # records in turn, which all have one place. It may return some that it left untouched. Those are then tried
    # alone, and so are all if it raises.
    reverse_together: Callable[[Sequence[Record]], Collection[Record] | None] | None = None
    # Those of many records that one look shows to have no obstacle. `reverse_together` must look again.
    unobstructed: Callable[[Sequence[Record]], Collection[Record]] | None = None


Reversers = Mapping[str, Reverser]


def _is_from_a_newer_release(record: Record) -> str:
    return f'a newer Sweepkit made this step ("{record.type}"); update to undo it'


_UNKNOWN = Reverser(do_nothing, _is_from_a_newer_release)


def reverser_for(record: Record, reversers: Reversers) -> Reverser:
    """A record of an unknown type gets one that refuses."""
    return reversers.get(record.type, _UNKNOWN)
