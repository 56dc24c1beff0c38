"""Adding blocks of open items to a standing list. However many there are, the list is parsed once."""

from __future__ import annotations

import os
from typing import Container, Iterator, Sequence

from sweepkit.core.journal import Entry
from sweepkit.errors import SweepkitError
from sweepkit.host import disk, fs, sparse_file, writing
from sweepkit.kinds.notes import fold, reader
from sweepkit.kinds.notes.fold import OpenItem
from sweepkit.kinds.notes.reversing import APPEND, NEW_LIST_TITLE
from sweepkit.kinds.notes.textfile import TextFile

_NEW_LIST = NEW_LIST_TITLE.encode()


class GrowingList:
    """A list's content in memory. Raises ValueError for content that is not text."""

    def __init__(self, content: bytes | None) -> None:
        if content is None:  # the list does not exist yet
            content = _NEW_LIST
        self._parts = [content]
        self._file = TextFile.parse(content)
        self.first_text = self._file.text
        self._tail = self.first_text

    def addition_for(self, block: str) -> bytes:
        return self._file.encode(fold.addition(self._tail, block))

    def append(self, block: str) -> None:
        self._parts.append(self.addition_for(block))
        self._tail = block  # it leaves no fence open, so nothing before it bears on the next

    def content(self) -> bytes:
        return b"".join(self._parts)


class PendingList:
    """What one batch adds to a list on disk. Each block is journalled at once, and `write` writes them all."""

    def __init__(self, root: str, path: str, date: str, failed: Container[Entry]) -> None:
        self.entries: list[Entry] = []  # all count on the list staying as it was read
        self.reliances: list[tuple[Entry, Entry]] = []  # the first left out an item that the second adds
        self._root = root
        self._path = path
        self._file = os.path.join(root, path)
        self._date = date
        self._failed = failed
        self._before = disk.read_bytes(self._file)
        try:
            self._list = GrowingList(self._before)
        except ValueError as error:
            raise SweepkitError(f"the destination {path} cannot be added to: {error}") from None
        self._present = set(_items_in(self._list.first_text))
        self._adding: list[Entry] = []
        self._added_by: dict[OpenItem, Entry] = {}

    def add(self, entry: Entry, source: str, items: Sequence[OpenItem]) -> None:
        """Items that the list has are left out: a twin often holds the very same ones."""
        self.entries.append(entry)
        missing = []
        for item in items:
            if item in self._present:
                continue
            other = self._added_by.get(item)
            if other is None or other in self._failed:
                missing.append(item)
            else:
                self.reliances.append((entry, other))
        if not missing:
            return
        block = fold.block(source, missing, self._date)
        self._journal(entry, block)
        self._list.append(block)
        self._adding.append(entry)
        self._added_by.update(dict.fromkeys(_items_in(block), entry))

    def write(self) -> None:
        """The block of an entry that has failed is written too. Putting the entry back takes it out."""
        if disk.read_bytes(self._file) != self._before:
            raise SweepkitError(f"{self._path} was edited at the last moment")
        if all(entry in self._failed for entry in self._adding):
            return
        fs.make_folders(os.path.dirname(self._file))
        writing.rewrite(self._file, self._list.content())

    def _journal(self, entry: Entry, block: str) -> None:
        """Each record describes the list as it was before the batch, so that they can be reversed in any order."""
        record = entry.record(
            APPEND,
            f"{self._file} without the folded lines, unless you have edited them",
            root=self._root,
            path=self._path,
            block=block,
            size=len(self._before or b""),
            created=self._before is None,
        )
        # Undo reads this copy only from the list's old end. A hole stands for the rest, which may be long.
        old_end = len(_NEW_LIST if self._before is None else self._before)
        fs.make_folders(entry.storage())
        sparse_file.write(entry.storage(f"step-{record.number}"), old_end, self._list.addition_for(block))


def _items_in(text: str) -> Iterator[OpenItem]:
    """Yields each open item under every ending of its headings, since a fold puts its own above a note's."""
    for item in fold.extract(reader.read(text)).items:
        yield item
        for start in range(1, len(item.headings)):
            yield OpenItem(item.headings[start:], item.lines)
