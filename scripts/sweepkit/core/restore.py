"""Reversing an entry's records, last first. What can go back does, and the rest is named."""

from __future__ import annotations

import os
from collections import deque
from contextlib import suppress
from typing import Container, Sequence

from sweepkit.core import pins, trash
from sweepkit.core.journal import Entry, Record
from sweepkit.core.path_index import PathIndex
from sweepkit.core.reverser import BOOKKEEPING, CONTENT, FOUNDATION, KEPT, Reversers, do_nothing, reverser_for
from sweepkit.errors import EXPECTED, Conflict, SweepkitError, explain
from sweepkit.host import deleting, fs
from sweepkit.host.paths import is_within
from sweepkit.host.worktree_list import linked_admin_dir

_MOST_NAMED = 5


class Restoration:
    """One entry on its way back."""

    def __init__(self, entry: Entry, reversers: Reversers, unobstructed: Container[Record] = ()) -> None:
        """Raises, before any change, if the entry had better stay as it is."""
        if entry.done:
            _refuse_early(entry, reversers, _obstacles(entry, reversers, PathIndex(), unobstructed))
        self._unobstructed = unobstructed
        self.entry = entry
        self._reversers = reversers
        self._queue = deque(entry.pending)
        self._left: list[Record] = []  # those that failed, or that wait for one that did
        self._problems: list[BaseException] = []

    def next_record(self) -> Record | None:
        """The record whose turn it is, if nothing is in its way. It is the caller's to reverse."""
        self._drop_restored()
        if not self._queue or self._must_wait(self._queue[0]):
            return None
        if self._queue[0] in self._unobstructed:
            return self._queue[0]
        try:
            _check(self._queue[0], self._reversers)
        except EXPECTED:
            return None  # `finish` meets the same obstacle, and reports it
        return self._queue[0]

    @property
    def needs_only_marks(self) -> bool:
        """Whether the records that are left have nothing to reverse."""
        for record in self.entry.pending:
            if record.type not in self._reversers or self._reversers[record.type].reverse is not do_nothing:
                return False
        return True

    def _drop_restored(self) -> None:
        while self._queue and self._queue[0].is_restored:
            self._queue.popleft()

    def finish(self) -> None:
        """Reverse all that is left. Raises Conflict if newer files alone are in the way of some."""
        self._drop_restored()
        for record in self._queue:
            if self._must_wait(record):
                self._left.append(record)
            else:
                self._reverse(record)
        if self._problems:
            opening = "only part of it is back: " if self._is_partly_back() else ""
            raise _failure(self.entry, self._problems, opening)
        self.entry.run.mark_entries([self.entry], "undone")

    def _reverse(self, record: Record) -> None:
        try:
            _check(record, self._reversers)
            record.mark("restoring")
            self._reversers[record.type].reverse(record)
            record.mark("restored")
        except EXPECTED as error:
            self._left.append(record)
            self._problems.append(error)

    def _must_wait(self, record: Record) -> bool:
        needs_next = reverser_for(record, self._reversers).needs_next
        for other in self._left:
            role = reverser_for(other, self._reversers).role
            if role == FOUNDATION and not _has_a_place(record, other):
                return True
            if needs_next and other.number == record.number + 1:
                return True
            if role == CONTENT and other.place and is_within(record.place, other.place):
                return True
        return False

    def _is_partly_back(self) -> bool:
        restored = [record for record in self.entry.records if record.is_restored]
        return any(_is_substantial(record, self._reversers) for record in restored)


def restore(entry: Entry, reversers: Reversers) -> None:
    """Raises Conflict if newer files alone are in the way of what is left."""
    Restoration(entry, reversers).finish()


def rehearse(entry: Entry, reversers: Reversers, back_by_now: PathIndex[str], unobstructed: Container[Record]) -> None:
    """Raise what `restore` would, given the paths that a dry run would have brought back."""
    obstacles = _obstacles(entry, reversers, back_by_now, unobstructed)
    _refuse_early(entry, reversers, obstacles)
    problems = list(obstacles.values())
    for record in entry.pending:
        if record in obstacles:
            continue
        conflict = reverser_for(record, reversers).conflict(record)
        if conflict:
            problems.append(Conflict(conflict))
    if problems:
        raise _failure(entry, problems, "only part of it would come back: ")


def release(entries: Sequence[Entry]) -> None:
    """Let go of what restored entries no longer need. What cannot go now goes with the run."""
    restored = [entry for entry in entries if entry.is_undone]
    with suppress(*EXPECTED):
        pins.release(restored)
        for entry in restored:
            if entry.first_record(KEPT) is None:
                deleting.remove(entry.storage())


def _obstacles(
    entry: Entry, reversers: Reversers, back_by_now: PathIndex[str], unobstructed: Container[Record]
) -> dict[Record, BaseException]:
    """A record inside a folder that is yet to come back can only be checked once it has."""
    found: dict[Record, BaseException] = {}
    own_paths = {record.removed_path for record in entry.records}
    own_folders: PathIndex[Record] = PathIndex()
    for record in entry.pending:
        others_folders = set(back_by_now.around(record.place)) - own_paths
        if record.type in reversers and (others_folders or own_folders.around(record.place)):
            continue
        try:
            if record not in unobstructed:
                _check(record, reversers)
        except EXPECTED as error:
            found[record] = error
        own_folders.add(record.removed_path, record)
    return found


def _refuse_early(entry: Entry, reversers: Reversers, obstacles: dict[Record, BaseException]) -> None:
    """Raises if a foundation cannot come back, or if nothing but bookkeeping could."""
    if not obstacles:
        return
    for record, error in obstacles.items():
        if reverser_for(record, reversers).role == FOUNDATION:
            raise _failure(entry, [error])
    for record in entry.pending:
        if record not in obstacles and _is_substantial(record, reversers):
            return
    raise _failure(entry, list(obstacles.values()))


def _is_substantial(record: Record, reversers: Reversers) -> bool:
    return bool(record.text) and reverser_for(record, reversers).role != BOOKKEEPING


def _has_a_place(record: Record, failed: Record) -> bool:
    """Whether the checkout that holds it stands, although putting that back met an error."""
    folder = failed.removed_path
    if not folder or "restoring" not in failed.marks or record.place == folder:
        return False
    return is_within(record.place, folder) and fs.is_file(os.path.join(folder, ".git"))


def _check(record: Record, reversers: Reversers) -> None:
    """Raises what is in the record's way."""
    has_saved_copy = record.type == trash.SAVE and trash.holds(record)
    if has_saved_copy:
        _check_worktree(record)
    obstacle = reverser_for(record, reversers).obstacle(record)
    if obstacle and has_saved_copy:
        raise Conflict(obstacle)
    if obstacle:
        raise SweepkitError(obstacle)


def _check_worktree(record: Record) -> None:
    """Files that came out of a worktree go back into it, and not into whatever has its path now."""
    folder = record.entry.label
    if not os.path.isabs(folder) or record.place == folder or not is_within(record.place, folder):
        return
    pin = record.entry.first_record(pins.RECORD_TYPE)
    if pin is None:
        return
    admin_dirs = fs.real_path(os.path.join(pin.data["repo"], "worktrees"))
    if os.path.dirname(linked_admin_dir(folder) or "") != admin_dirs:
        raise SweepkitError(
            f"{folder} is no longer a worktree of its repository; put it back, or run `git worktree repair` on it"
        )


def _failure(entry: Entry, problems: Sequence[BaseException], opening: str = "") -> SweepkitError:
    texts = list(dict.fromkeys(map(explain, problems)))
    message = opening + "; ".join(texts[:_MOST_NAMED])
    unnamed = len(texts) - _MOST_NAMED
    if unnamed > 0:
        message += f"; {unnamed} more cannot go back either"
    if unnamed > 0 or entry.storage() not in message:
        message = trash.with_saved_files(message, entry)
    if all(isinstance(problem, Conflict) for problem in problems):
        return Conflict(message)
    return SweepkitError(message)
