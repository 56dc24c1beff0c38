"""What this command has already found out about a file, so that one with many names is hashed once."""

from __future__ import annotations

import os
from typing import Callable, Iterable

_proved: set[tuple[int, ...]] = set()
_checked: dict[tuple[object, ...], bool] = {}


def remember(files: Iterable[os.stat_result]) -> None:
    """These files stay proved while this command runs, although a deletion of ours may spoil their evidence.

    Deleting one hard link moves the change time of the others, and making room may delete a file's marker.
    """
    _proved.update(map(_version_of, files))


def was_proved(status: os.stat_result) -> bool:
    return bool(_proved) and _version_of(status) in _proved


def matches(status: os.stat_result, evidence: str, check: Callable[[], bool]) -> bool:
    """Whether `check` finds that the file's content fits the `evidence`, such as a hash.

    pnpm and uv link the same files into every checkout. An edit under any name moves the change time.
    """
    if status.st_nlink == 1:
        return check()
    if was_proved(status):
        return True
    key = (evidence, *_version_of(status), status.st_ctime_ns)
    if key not in _checked:
        _checked[key] = check()
    return _checked[key]


def _version_of(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns
