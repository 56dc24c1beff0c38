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

_FILES_BETWEEN_UPDATES = 200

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
    """Returns a function to call for each file, which shows the count now and then."""
    count = 0

    def on_file() -> None:
        nonlocal count
        count += 1
        if count % _FILES_BETWEEN_UPDATES == 0:
            progress(f"{activity}: {counted(count, 'file')}")

    return on_file
