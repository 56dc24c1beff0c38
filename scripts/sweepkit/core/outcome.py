"""What came of applying or undoing one item."""

from __future__ import annotations

from typing import Callable, NamedTuple

from sweepkit.text import counted

DONE = "done"
WOULD = "would"  # in a dry run
GONE = "already"  # there was nothing left to do
SKIPPED = "skipped"  # it is no longer what the user was shown
FAILED = "failed"
LOST = "lost"  # undo has nothing to bring back: the item was ended or deleted for good

Progress = Callable[[str], None]


class Action(NamedTuple):
    text: str
    reversible: bool = True


class Outcome(NamedTuple):
    id: str
    kind: str
    label: str
    status: str
    message: str = ""
    actions: tuple[Action, ...] = ()
    warnings: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()  # what an undo or a rollback does not bring back


def file_counter(progress: Progress, activity: str) -> Callable[[], None]:
    count = 0

    def on_file() -> None:
        nonlocal count
        count += 1
        if count % 200 == 0:
            progress(f"{activity}: {counted(count, 'file')}")

    return on_file
