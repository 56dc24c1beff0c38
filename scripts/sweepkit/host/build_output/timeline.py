"""Telling which files of a package were written together, and so by its installer.

An installer unpacks many packages at once, so one package's files can be seconds apart. But the
install as a whole hardly pauses. The files of all packages are therefore put on one timeline, which
is cut into stretches where it goes quiet.
"""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import Collection, Iterable, Mapping, Sequence, Tuple

_QUIET_SECONDS = 0.4
_SLOWEST_BYTES_A_SECOND = 5_000_000  # a file's time is that of its last byte
_STALL_SECONDS = 2.0
_MANY_FILES = 20


# A file's time and its size. There are very many, and a plain tuple is much quicker to make than a class.
Write = Tuple[float, int]


class Timeline:
    """Files in the order of their writing, in numbered stretches with no pause inside."""

    def __init__(self, writes: Mapping[str, Write]) -> None:
        self._writes = writes
        self._stretch_of: dict[str, int] = {}
        stretch = 0
        previous_time = 0.0
        for path in sorted(writes, key=writes.__getitem__):
            time, size = writes[path]
            if time - previous_time > _QUIET_SECONDS + size / _SLOWEST_BYTES_A_SECOND:
                stretch += 1
            self._stretch_of[path] = stretch
            previous_time = time

    def first_written(self, paths: Collection[str]) -> set[str]:
        """The oldest of these files, and all that were written together with it."""
        if len(set(map(self._stretch_of.__getitem__, paths))) == 1:
            return set(paths)
        together: list[str] = []
        in_order = sorted(paths, key=self._writes.__getitem__)
        for _, stretch in groupby(in_order, key=self._stretch_of.__getitem__):
            files = list(stretch)
            if together and not self._resumes(together[-1], files):
                break
            together += files
        return set(together)

    def majority(self, paths: Sequence[str]) -> set[str]:
        """The files that were written together, if they are more than half of these."""
        stretch, count = Counter(self._stretch_of[path] for path in paths).most_common(1)[0]
        if count * 2 <= len(paths):
            return set()
        return {path for path in paths if self._stretch_of[path] == stretch}

    def written_with(self, other: str, paths: Iterable[str]) -> set[str]:
        stretch = self._stretch_of[other]
        return {path for path in paths if self._stretch_of[path] == stretch}

    def _resumes(self, last: str, files: list[str]) -> bool:
        """Whether a download stalled for a moment, and then went on."""
        stopped, _ = self._writes[last]
        resumed, _ = self._writes[files[0]]
        return resumed - stopped <= _STALL_SECONDS and len(files) >= _MANY_FILES
