"""What a type of step gives undo."""

from __future__ import annotations

from typing import Callable, Mapping, NamedTuple

from sweepkit.core.journal import Record

IRREVERSIBLE = "irreversible"
KEPT = "kept"  # undo cannot put it back, so it stays in the trash until the run expires

# What becomes of an entry's other steps when one cannot be reversed.
FOUNDATION = "foundation"  # all that are still to be reversed wait for it, as files wait for their worktree
CONTENT = "content"  # only what lies inside its path waits
BOOKKEEPING = "bookkeeping"  # nothing waits, and it is not worth reversing alone


class Reverser(NamedTuple):
    """How to undo one type of step. After a crash the step may be half done, or not begun: both must work.

    Core reads these keys of a step's data: `repo` (a git folder), `root` (a checkout), `path` (absolute, or below
    `root`), `branch` or `ref` (a branch that the step needs), and `stored` (its files in the trash).
    """

    reverse: Callable[[Record], None]
    obstacle: Callable[[Record], str] = lambda _: ""  # what is in the way, else ""; it changes nothing
    role: str = FOUNDATION
    conflict: Callable[[Record], str | None] = lambda _: None  # what keeps only part of it from going back
    needs_next: bool = False  # it is reversed only once the step recorded after it has been
    is_built_on: Callable[[Record, Record], bool] = lambda _step, _later: False  # by a step of a later run
    shows_in: Callable[[Record, str], bool] = lambda _step, _checkout: False  # to know a repository that has moved


Reversers = Mapping[str, Reverser]
