"""Making many changes in one go, so that one which is refused does not stop the others."""

from __future__ import annotations

from typing import Callable, Sequence, TypeVar

from sweepkit.errors import SweepkitError, is_disk_full

T = TypeVar("T")


def attempt_all(changes: Sequence[T], make: Callable[[Sequence[T]], None]) -> dict[T, str]:
    """Where `make` raises, each half is tried on its own. Returns why each change that failed alone did.

    A full disk is no change's own fault, and is raised.
    """
    if not changes:
        return {}
    try:
        make(changes)
    except SweepkitError as error:
        if is_disk_full(error):
            raise
        if len(changes) == 1:
            return {changes[0]: str(error)}
        middle = len(changes) // 2
        return {**attempt_all(changes[:middle], make), **attempt_all(changes[middle:], make)}
    return {}
