"""Telling which files of a package were written together, and so by its installer.

An installer unpacks many packages at once, so one package's files can be seconds apart. But the
install as a whole hardly pauses. The files of all packages are therefore put on one timeline, which
is cut into stretches where it goes quiet.
"""

from __future__ import annotations

from bisect import bisect
from collections import Counter
from itertools import groupby
from typing import Callable, Collection, Iterable, Mapping, Sequence

_QUIET_SECONDS = 0.4
_SLOWEST_BYTES_A_SECOND = 5_000_000  # a file's time is that of its last byte
_STALL_SECONDS = 2.0
_MANY_FILES = 20


class Timeline:
    """Files in the order of their writing, in numbered stretches with no pause inside."""

    def __init__(self, times: Mapping[str, float], size_of: Callable[[str], int]) -> None:
        self._times = times
        pauses = {}  # by the time at which each ends
        previous = 0.0
        for time in sorted(times.values()):
            if time - previous > _QUIET_SECONDS:
                pauses[time] = time - previous
            previous = time
        starts = set()
        for path, time in times.items():
            if time in pauses and pauses[time] > _QUIET_SECONDS + size_of(path) / _SLOWEST_BYTES_A_SECOND:
                starts.add(time)
        self._starts = sorted(starts)

    def _stretch_of(self, path: str) -> int:
        return bisect(self._starts, self._times[path])

    def _span(self, paths: Iterable[str]) -> set[int]:
        """The stretches of the first and the last of these. Most packages lie in one, and need no closer look."""
        times = list(map(self._times.__getitem__, paths))
        return {bisect(self._starts, min(times)), bisect(self._starts, max(times))} if times else set()

    def first_written(self, paths: Collection[str]) -> set[str]:
        """The oldest of these files, and all that were written together with it."""
        if len(self._span(paths)) == 1:
            return set(paths)
        together: list[str] = []
        in_order = sorted(paths, key=self._times.__getitem__)
        for _, stretch in groupby(in_order, key=self._stretch_of):
            files = list(stretch)
            if together and not self._resumes(together[-1], files):
                break
            together += files
        return set(together)

    def majority(self, paths: Sequence[str]) -> set[str]:
        """The files that were written together, if they are more than half of these."""
        stretch, count = Counter(map(self._stretch_of, paths)).most_common(1)[0]
        if count * 2 <= len(paths):
            return set()
        return {path for path in paths if self._stretch_of(path) == stretch}

    def written_with(self, other: str, paths: Collection[str]) -> set[str]:
        stretch = self._stretch_of(other)
        if self._span(paths) == {stretch}:
            return set(paths)
        return {path for path in paths if self._stretch_of(path) == stretch}

    def _resumes(self, last: str, files: list[str]) -> bool:
        """Whether a download stalled for a moment, and then went on."""
        pause = self._times[files[0]] - self._times[last]
        return pause <= _STALL_SECONDS and len(files) >= _MANY_FILES
