"""Reversing one entry, last step first. What can go back does, and the rest is named."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Collection, Sequence

from sweepkit.core import pins, trash
from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import BOOKKEEPING, CONTENT, FOUNDATION, KEPT, Reversers
from sweepkit.errors import EXPECTED, Conflict, SweepkitError, explain
from sweepkit.host import disk, fs
from sweepkit.host.paths import is_within
from sweepkit.host.worktree_list import linked_admin_dir

_MOST_NAMED = 5


def restore(entry: Entry, reversers: Reversers) -> None:
    """Raises Conflict if newer files alone are in the way of what is left."""
    if entry.done:
        _refuse_early(entry, reversers, _obstacles(entry, reversers))
    left: list[Record] = []
    problems: list[BaseException] = []
    for step in entry.pending:
        if _waits(step, left, reversers):
            left.append(step)
            continue
        try:
            _check(step, reversers)
            step.mark("restoring")
            reversers[step.type].reverse(step)
            step.mark("restored")
        except EXPECTED as error:
            left.append(step)
            problems.append(error)
    if problems:
        raise _failure(entry, problems, "only part of it is back: " if _has_begun(entry, reversers) else "")
    entry.run.note({"event": "undone", "entry": entry.number})


def rehearse(entry: Entry, reversers: Reversers, coming: Collection[str]) -> None:
    """Raise what `restore` would. `coming` are the paths that a dry run would have brought back by now."""
    obstacles = _obstacles(entry, reversers, coming)
    _refuse_early(entry, reversers, obstacles)
    problems = list(obstacles.values())
    for step in entry.pending:
        if step not in obstacles and step.type in reversers and (conflict := reversers[step.type].conflict(step)):
            problems.append(Conflict(conflict))
    if problems:
        raise _failure(entry, problems, "only part of it would come back: ")


def release(entries: Sequence[Entry]) -> None:
    """Let go of what restored entries no longer need. Whatever cannot go now goes when the run expires."""
    restored = [entry for entry in entries if "undone" in entry.marks]
    with suppress(*EXPECTED):
        pins.release(restored)
        for entry in restored:
            if all(step.type != KEPT for step in entry.steps):
                disk.remove(entry.storage())


def _obstacles(entry: Entry, reversers: Reversers, coming: Collection[str] = ()) -> dict[Record, BaseException]:
    """A step inside a folder that is yet to come back can only be checked once it has."""
    found: dict[Record, BaseException] = {}
    folders = [path for path in coming if all(path != step.removed_path for step in entry.steps)]
    for step in entry.pending:
        if step.type in reversers and step.place and any(is_within(step.place, folder) for folder in folders):
            continue
        try:
            _check(step, reversers)
        except EXPECTED as error:
            found[step] = error
        if step.removed_path:
            folders.append(step.removed_path)
    return found


def _refuse_early(entry: Entry, reversers: Reversers, obstacles: dict[Record, BaseException]) -> None:
    """Change nothing if a worktree or the like cannot come back, or if nothing but bookkeeping could."""
    for step, error in obstacles.items():
        if _role(step, reversers) == FOUNDATION:
            raise _failure(entry, [error])
    can_go = [step for step in entry.pending if step not in obstacles and _is_substantial(step, reversers)]
    if obstacles and not can_go:
        raise _failure(entry, list(obstacles.values()))


def _role(step: Record, reversers: Reversers) -> str:
    return reversers[step.type].role if step.type in reversers else FOUNDATION


def _is_substantial(step: Record, reversers: Reversers) -> bool:
    return bool(step.text) and _role(step, reversers) != BOOKKEEPING


def _has_begun(entry: Entry, reversers: Reversers) -> bool:
    return any("restored" in step.marks and _is_substantial(step, reversers) for step in entry.steps)


def _waits(step: Record, left: Sequence[Record], reversers: Reversers) -> bool:
    needs_next = step.type in reversers and reversers[step.type].needs_next
    for other in left:
        role = _role(other, reversers)
        if role == FOUNDATION and not _has_a_place(step, other):
            return True
        if needs_next and other.number == step.number + 1:
            return True
        if role == CONTENT and other.place and is_within(step.place, other.place):
            return True
    return False


def _has_a_place(step: Record, failed: Record) -> bool:
    """Whether the worktree that holds it stands, although putting that back met an error on the way."""
    folder = failed.removed_path
    if not folder or "restoring" not in failed.marks or step.place == folder:
        return False
    return is_within(step.place, folder) and fs.is_file(os.path.join(folder, ".git"))


def _check(step: Record, reversers: Reversers) -> None:
    if step.type not in reversers:
        raise SweepkitError(f'a newer Sweepkit made this step ("{step.type}"); update to undo it')
    if step.type == trash.SAVE and trash.holds(step):
        _check_worktree(step)
    if obstacle := reversers[step.type].obstacle(step):
        is_conflict = step.type == trash.SAVE and trash.holds(step)
        raise Conflict(obstacle) if is_conflict else SweepkitError(obstacle)


def _check_worktree(step: Record) -> None:
    """Files that came out of a worktree go back into it, and not into whatever has taken its path."""
    folder = step.entry.label
    git_dirs = [each.data["repo"] for each in step.entry.steps if each.type == pins.STEP]
    if not git_dirs or not os.path.isabs(folder) or step.place == folder or not is_within(step.place, folder):
        return
    admin_dirs = fs.real_path(os.path.join(git_dirs[0], "worktrees"))
    if os.path.dirname(linked_admin_dir(folder) or "") != admin_dirs:
        raise SweepkitError(
            f"{folder} is no longer a worktree of its repository; put it back, or run `git worktree repair` on it"
        )


def _failure(entry: Entry, problems: Sequence[BaseException], opening: str = "") -> SweepkitError:
    texts = list(dict.fromkeys(explain(problem) for problem in problems))
    message = opening + "; ".join(texts[:_MOST_NAMED])
    if len(texts) > _MOST_NAMED:
        message += f"; {len(texts) - _MOST_NAMED} more cannot go back either"
    saved = entry.storage("files")
    is_unnamed = entry.storage() not in message or len(texts) > _MOST_NAMED
    if is_unnamed and fs.is_dir(saved):
        message += f"; its saved files are in {saved}"
    if all(isinstance(problem, Conflict) for problem in problems):
        return Conflict(message)
    return SweepkitError(message)
