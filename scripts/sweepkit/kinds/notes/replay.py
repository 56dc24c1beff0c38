"""Making journalled changes again on git's copies of the files, which lack the user's uncommitted edits."""

from __future__ import annotations

import os
from collections import defaultdict
from itertools import groupby
from operator import attrgetter
from typing import Iterable, Mapping, Sequence

from sweepkit.core.journal import Record
from sweepkit.errors import SweepkitError
from sweepkit.host import blob_files, checkout, disk, fs, index, staging
from sweepkit.host.git import Git
from sweepkit.kinds.notes import ledger, park
from sweepkit.kinds.notes.index_change import blob_of, blobs_of
from sweepkit.kinds.notes.reversing import APPEND, BANNER, INDEX, LEDGER
from sweepkit.kinds.notes.standing_list import GrowingList

_PLAIN_FILE_MODE = "100644"


class Replay:
    """A path's state is "MODE BLOB", as in the index, or empty where there is no file. Its content is then None."""

    def __init__(self, root: str, records: Sequence[Record]) -> None:
        self._root = root
        self._git = Git(root)
        self._records = _by_path(records)
        # Git calls a path ignored only if it is not tracked. One that is being deleted no longer is.
        on_disk = [path for path in self._records if fs.exists(os.path.join(root, path))]
        for path in staging.ignored_among(self._git, on_disk):
            del self._records[path]
        self.paths = list(self._records)

    def onto(self, states: Mapping[str, str]) -> dict[str, str]:
        """Returns the new state of each path that changes."""
        filtered = index.filtered(self._git, states)
        changed = {}
        to_store = {}
        for path, before in self._contents(states, filtered).items():
            after = self._edited(path, before)
            if after == before:
                continue
            if after is None:
                changed[path] = ""
            elif path in filtered:
                changed[path] = _with_blob(states[path], index.store(self._git, after, path))
            else:
                to_store[path] = after
        for path, blob in zip(to_store, blob_files.store_contents(self._git, to_store.values())):
            changed[path] = _with_blob(states[path], blob)
        return changed

    def _contents(self, states: Mapping[str, str], filtered: set[str]) -> dict[str, bytes | None]:
        blobs = blobs_of(states.values())
        stored = dict(zip(blobs, checkout.read_blobs(self._git, blobs)))
        contents: dict[str, bytes | None] = {}
        for path, state in states.items():
            if not state:
                contents[path] = None
            elif path in filtered:
                contents[path] = index.smudged(self._git, blob_of(state), path)
            else:
                contents[path] = stored[blob_of(state)]
        return contents

    def _edited(self, path: str, content: bytes | None) -> bytes | None:
        try:
            for record_type, records in groupby(self._records[path], key=attrgetter("type")):
                if record_type == INDEX:
                    content = None
                elif record_type == LEDGER:
                    content = disk.read_bytes(os.path.join(self._root, ledger.PATH))
                elif record_type == BANNER:
                    content = _with_banners(content, records)
                else:
                    content = _with_blocks(content, records)
        except ValueError as error:
            raise SweepkitError(f"git's copy of {path} cannot be edited ({error}); commit by hand") from None
        return content


def _by_path(records: Sequence[Record]) -> dict[str, list[Record]]:
    by_path = defaultdict(list)
    for record in records:
        if record.type == INDEX:
            for path in record.data["new"]:
                by_path[path] = [record]  # a removal makes the earlier edits moot
        elif record.type in (APPEND, BANNER, LEDGER):
            by_path[record.data["path"]].append(record)
    return by_path


def _with_banners(content: bytes | None, records: Iterable[Record]) -> bytes | None:
    if content is None:  # a note that the user has never committed stays that way
        return None
    for record in records:
        content = park.parked(content, record.data["date"], record.data["reason"])
    return content


def _with_blocks(content: bytes | None, records: Iterable[Record]) -> bytes | None:
    blocks = []
    exists = content is not None
    for record in records:
        exists = exists or record.data["created"]
        if exists:  # a list that the user has never committed stays that way
            blocks.append(record.data["block"])
    if not blocks:
        return content
    growing = GrowingList(content)
    for block in dict.fromkeys(blocks):
        if block not in growing.first_text:  # else the user has committed it meanwhile
            growing.append(block)
    return growing.content()


def _with_blob(state: str, blob: str) -> str:
    mode = state.partition(" ")[0] or _PLAIN_FILE_MODE
    return f"{mode} {blob}"
