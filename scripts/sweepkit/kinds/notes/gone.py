"""Which of the files that a note names are gone. Gone means once in history: a plan may name files yet to come."""

from __future__ import annotations

import posixpath
import re
from typing import Collection

from sweepkit.kinds.notes.model import Note

_WORD = re.compile(r"[\w./-]+")
_FILE_NAME = re.compile(r".*\w\.[A-Za-z]\w{0,7}")


class FileNames:
    def __init__(self, present: Collection[str], deleted: Collection[str]) -> None:
        self._present = _all_endings(present)
        self._deleted = _all_endings(deleted)

    def check(self, note: Note) -> None:
        words = {word.rstrip(".") for word in _WORD.findall(note.text) if "." in word}
        names = {
            posixpath.normpath(word).lstrip("/").rpartition("../")[2] for word in words if _FILE_NAME.fullmatch(word)
        }
        note.gone_files = sorted(name for name in names if name in self._deleted and name not in self._present)
        note.named_files = sum(name in self._present or name in self._deleted or "/" in name for name in names)


def _all_endings(paths: Collection[str]) -> set[str]:
    endings: set[str] = set()
    for path in paths:
        while path and path not in endings:
            endings.add(path)
            path = path.partition("/")[2]
    return endings
