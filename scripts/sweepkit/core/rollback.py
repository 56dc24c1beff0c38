"""Putting back an item whose apply failed halfway, and saying truthfully how far that got."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from sweepkit.core import restore, undo
from sweepkit.core.journal import Entry
from sweepkit.core.reverser import Reversers
from sweepkit.errors import EXPECTED, explain
from sweepkit.text import some_of


class RolledBack(NamedTuple):
    remark: str | None  # what is not as it was; None if everything is
    lost: tuple[str, ...]


def roll_back(entry: Entry, reversers: Reversers) -> RolledBack:
    lost: tuple[str, ...] = ()
    with suppress(*EXPECTED):
        lost = undo.losses(entry)
    try:
        put_back(entry, reversers)
    except EXPECTED as error:
        remark = not_put_back(entry, error)
        if lost:
            remark += f"; it has lost {some_of(lost, 5)}"
        return RolledBack(remark, lost)
    if lost:
        return RolledBack(f"it has been put back, except for {some_of(lost, 5)}", lost)
    return RolledBack(None, lost)


def put_back(entry: Entry, reversers: Reversers) -> None:
    restore.restore(entry, reversers)
    restore.release([entry])


def not_put_back(entry: Entry, error: BaseException) -> str:
    return f"it could not all be put back ({explain(error)}); to finish, undo run {entry.run.id}"
