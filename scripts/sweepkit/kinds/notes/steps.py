"""The changes that settling a note makes. `reversing` takes each of them back.

A note's own file is changed at once. A change to a file that many notes share is handed to the `Batch`.
"""

from __future__ import annotations

import hashlib
import os
from dataclasses import dataclass
from typing import NamedTuple, Sequence

from sweepkit.core import trash
from sweepkit.core.journal import Entry
from sweepkit.core.setting import Setting
from sweepkit.core.steps import Step
from sweepkit.errors import SweepkitError
from sweepkit.host import copying, deleting, writing
from sweepkit.kinds.notes import park
from sweepkit.kinds.notes.batch import Batch
from sweepkit.kinds.notes.data import NoteFile
from sweepkit.kinds.notes.fold import OpenItem
from sweepkit.kinds.notes.loading import read_file
from sweepkit.kinds.notes.model import content_hash
from sweepkit.kinds.notes.reversing import BANNER
from sweepkit.kinds.notes.textfile import decode


class NoteOnDisk(NamedTuple):
    """A file, with the hash of the content that the user was shown."""

    checkout: str
    path: str
    sha256: str

    @property
    def file(self) -> str:
        return os.path.join(self.checkout, self.path)

    def content_if_unchanged(self) -> bytes | None:
        found = read_file(self.checkout, self.path)
        if found is None:
            return None
        content, _modified = found
        if hashlib.sha256(content).hexdigest() != self.sha256:
            return None
        return content

    def read_before_changing(self) -> bytes:
        content = self.content_if_unchanged()
        if content is None:
            raise SweepkitError(f"{self.path} was edited at the last moment")
        return content


@dataclass(frozen=True)
class FoldIn(Step):
    """Add the open items of the note `source` to the list `into`."""

    root: str
    into: str
    source: str
    items: Sequence[OpenItem]
    wording: str

    def text(self) -> str:
        return self.wording

    def perform(self, entry: Entry, setting: Setting) -> None:
        setting.shared(Batch).fold_in(entry, self.root, self.into, self.source, self.items)


@dataclass(frozen=True)
class TrashNote(Step):
    note: NoteOnDisk

    def text(self) -> str:
        return ""  # the `Unstage` that follows words the removal of all the item's files

    def perform(self, entry: Entry, setting: Setting) -> None:
        self.note.read_before_changing()
        trash.save(entry, self.note.file, self.note.path)
        deleting.remove_emptied_parents(self.note.checkout, self.note.path)


@dataclass(frozen=True)
class Unstage(Step):
    """End a removal by taking the tracked files, if there are any, out of the index."""

    checkout: str
    paths: Sequence[str]
    wording: str

    def text(self) -> str:
        return self.wording

    def perform(self, entry: Entry, setting: Setting) -> None:
        if self.paths:
            setting.shared(Batch).unstage(entry, self.checkout, self.paths)


@dataclass(frozen=True)
class AddBanners(Step):
    notes: Sequence[NoteOnDisk]
    reason: str
    wording: str

    def text(self) -> str:
        return self.wording

    def perform(self, entry: Entry, setting: Setting) -> None:
        batch = setting.shared(Batch)
        for note in self.notes:
            before = note.read_before_changing()
            after = park.parked(before, batch.date, self.reason)
            if after != before:
                self._rewrite(entry, note, after, batch.date)
            batch.parked_hashes[entry, note.path] = content_hash(decode(after))

    def _rewrite(self, entry: Entry, note: NoteOnDisk, content: bytes, date: str) -> None:
        saved = f"step-{len(entry.records)}"
        copying.copy(note.file, entry.storage(saved))
        entry.record(
            BANNER,
            f"{note.file} as it was before its banner",
            root=note.checkout,
            path=note.path,
            date=date,
            reason=self.reason,
            saved=saved,
            after=hashlib.sha256(content).hexdigest(),
        )
        writing.rewrite(note.file, content)


@dataclass(frozen=True)
class RecordDecision(Step):
    root: str
    files: Sequence[NoteFile]
    decision: str
    reason: str
    into: str | None

    def text(self) -> str:
        return f'record "{self.decision}" in the ledger'

    def perform(self, entry: Entry, setting: Setting) -> None:
        batch = setting.shared(Batch)
        lines = []
        for file in self.files:
            # The ledger holds a parked note with its banner, or the note would come straight back.
            text_hash = batch.parked_hashes.get((entry, file.path)) or content_hash(file.text)
            line = {
                "path": file.path,
                "hash": text_hash,
                "verdict": self.decision,
                "date": batch.date,
                "reason": self.reason,
            }
            if self.into is not None:
                line["into"] = self.into
            lines.append(line)
        batch.add_to_ledger(entry, self.root, lines)
