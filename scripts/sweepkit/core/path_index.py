"""Finding which of many folders hold a path, in a time that does not grow with their number."""

from __future__ import annotations

from collections import defaultdict
from typing import Generic, TypeVar

from sweepkit.host.paths import folded, is_within

T = TypeVar("T")


class PathIndex(Generic[T]):
    def __init__(self) -> None:
        # The keys are folded, since a disk may take a name in any case. `is_within` has the last word.
        self._by_key: dict[str, list[tuple[str, T]]] = defaultdict(list)

    def add(self, folder: str, value: T) -> None:
        """An empty `folder` holds nothing."""
        if folder:
            self._by_key[folded(folder).rstrip("/")].append((folder, value))

    def around(self, path: str) -> list[T]:
        """The values of the folders that hold the path, or are it."""
        if not path or not self._by_key:
            return []
        found = []
        names = folded(path).split("/")
        for depth in range(1, len(names) + 1):
            for folder, value in self._by_key.get("/".join(names[:depth]), ()):
                if is_within(path, folder):
                    found.append(value)
        return found
