"""The paths that a command line names.

Nothing marks where a path ends: ps joins arguments with spaces, and one argument may hold a list or a whole script.
So every place where one could start is tried, and the disk says how far it goes.
"""

from __future__ import annotations

import os
import re
from functools import lru_cache
from itertools import islice

_SEPARATORS = r"""\s=:,;'"`()<>|&@\[\]{}"""
# After a separator, or joined to a short option, as in -I/usr/include.
_START = re.compile(rf"(?<![^{_SEPARATORS}])(?=[^{_SEPARATORS}])|(?<=(?<!\S)-[A-Za-z])(?=[^{_SEPARATORS}])")
_END = re.compile(rf"[{_SEPARATORS}]")
_MOST_SEPARATORS_IN_A_NAME = 12
_LONGEST_NAME = 255
_MOST_LINKS = 40


class PathFinder:
    """Remembers what the disk answered, since thousands of processes name the same few folders."""

    def __init__(self) -> None:
        self._exists = lru_cache(maxsize=None)(os.path.lexists)
        self._link_target = lru_cache(maxsize=None)(_link_target)
        self.named_in = lru_cache(maxsize=None)(self._named_in)

    def _named_in(self, text: str, cwd: str) -> set[str]:
        """Real paths, with each symlink on the way. With no `cwd`, relative paths are passed over."""
        places = set()
        for match in _START.finditer(text):
            start = match.start()
            if text[start] == "/":
                paths = self._existing("", text, start + 1)
            elif cwd:
                paths = self._existing(cwd.rstrip("/"), text, start)
            else:
                continue
            for path in paths:
                places.update(self._places_on(path))
        return places

    def _existing(self, folder: str, text: str, position: int) -> list[str]:
        """What exists of the path that starts at `position`. A file that is yet to be made gives its folder."""
        reached = folder
        while True:
            name, slash, _ = text[position : position + _LONGEST_NAME + 1].partition("/")
            if not slash or not self._exists(f"{reached}/{name}"):
                break
            if name:
                reached = f"{reached}/{name}"
            position += len(name) + 1

        ends = [match.start() for match in islice(_END.finditer(name), _MOST_SEPARATORS_IN_A_NAME)]
        found = []
        for end in (*ends, len(name)):
            path = f"{reached}/{name[:end]}"
            if end and self._exists(path):
                found.append(path)
        if not found and reached != folder:
            found.append(reached)
        return found

    def _places_on(self, path: str) -> list[str]:
        """Where it leads, and where its symlinks lie: a venv's `python` leads out of the venv, yet needs it."""
        links: list[str] = []
        real = ""
        pending = path.split("/")[::-1]
        while pending and len(links) < _MOST_LINKS:
            name = pending.pop()
            if name == "..":
                real = real.rpartition("/")[0]
            elif name not in ("", "."):
                target = self._link_target(f"{real}/{name}")
                if target is None:
                    real = f"{real}/{name}"
                    continue
                links.append(f"{real}/{name}")
                pending += target.split("/")[::-1]
                if target.startswith("/"):
                    real = ""
        return [*links, real or "/"]


def _link_target(path: str) -> str | None:
    try:
        return os.readlink(path)
    except OSError:
        return None
