"""Changing a checkout's index so that undo can put it back."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Iterable, Mapping

from sweepkit.core.journal import Entry
from sweepkit.host import checkout, fs, index, writing
from sweepkit.host.git import Git, GitError
from sweepkit.kinds.notes.reversing import INDEX


class IndexChange:
    """The changes of several journal entries share one reading and one writing of the index.

    A path's state is "MODE BLOB", or empty where the index lacks the path.
    """

    def __init__(self, root: str, paths: Iterable[str]) -> None:
        self._root = root
        self._git = Git(root)
        self._before = index.entries(self._git, paths)
        self._after: dict[str, str] = {}
        self._contents: dict[str, bytes] = {}
        with suppress(GitError):  # a blob that cannot be read fails only the entry that needs it
            self._read_blobs(blobs_of(self._before.values()))

    def add(self, entry: Entry, states: Mapping[str, str]) -> None:
        """The old content is saved too: what was only staged is in no commit, and git may collect it."""
        old = {}
        new = {}
        for path, state in states.items():
            if state != self._before[path]:
                old[path] = self._before[path]
                new[path] = state
        if not new:
            return
        blobs = blobs_of(old.values())
        self._read_blobs(blobs)
        for blob in blobs:
            saved = entry.storage("blobs", blob)
            fs.make_folders(os.path.dirname(saved))
            writing.write_atomically(saved, self._contents[blob])
        entry.record(INDEX, "", root=self._root, old=old, new=new)
        self._after.update(new)

    def write(self) -> None:
        index.set_entries(self._git, self._after)

    def _read_blobs(self, blobs: Iterable[str]) -> None:
        unread = [blob for blob in blobs if blob not in self._contents]
        self._contents.update(zip(unread, checkout.read_blobs(self._git, unread)))


def change_index(entry: Entry, root: str, states: Mapping[str, str]) -> None:
    change = IndexChange(root, states)
    change.add(entry, states)
    change.write()


def blobs_of(states: Iterable[str]) -> list[str]:
    return [blob_of(state) for state in states if state]


def blob_of(state: str) -> str:
    return state.partition(" ")[2]
