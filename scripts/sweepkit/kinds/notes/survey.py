"""One reading of a repository's markdown: which files are notes, and what the rest says about each."""

from __future__ import annotations

import os
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import Iterator

from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import checkout, file_history, fs
from sweepkit.host.file_history import Version
from sweepkit.host.git import Git
from sweepkit.host.repo import Repo, checkout_top
from sweepkit.kinds.notes import destinations, ledger, places, reach, roles, twins
from sweepkit.kinds.notes.gone import FileNames
from sweepkit.kinds.notes.loading import load
from sweepkit.kinds.notes.mentions import Resolver
from sweepkit.kinds.notes.model import COMMITTED, STAGED, Found, Note, Options
from sweepkit.kinds.notes.sources import list_markdown
from sweepkit.kinds.notes.textfile import TextFile, decode
from sweepkit.kinds.notes.work_signal import work_signal


def find_checkout(folder: str) -> tuple[Repo, str]:
    repo, here = Repo.containing(folder), checkout_top(folder)
    if here is None:
        raise SweepkitError(
            f"{fs.absolute_path(folder)} is not inside a checkout; pass one of its worktrees with --repo"
        )
    return repo, here


class Survey:
    def __init__(self, repo: Repo, here: str, options: Options) -> None:
        self.repo, self.here = repo, here
        self.notes: list[Note] = []
        self.unread: dict[Found, str] = {}
        self.documents = 0
        self._git = Git(here)
        self._options = options
        self._lists: list[Note] = []
        self._texts: dict[str, str] = {}  # of the tracked markdown here that is not a note
        self._listing = list_markdown(repo, here, options.remotes)
        self.notices = list(self._listing.notices)
        self._ledger = self._read_ledger()
        with ThreadPoolExecutor(1) as pool:
            other_files = pool.submit(self._lines_of_other_files)
            self._read_markdown()
            twins.pair_twins(self.notes)
        self._follow_mentions(other_files.result())
        self._lists += [
            note for note in self.notes if note.found.checkout == here and destinations.is_used_as_list(note)
        ]
        self.notes = [note for note in self.notes if note not in self._lists]
        self.documents += len(self._lists)
        self.destinations = destinations.ranked(self._lists)
        self.file_names = FileNames(self._listing.present, self._listing.deleted)

    @cached_property
    def uncommitted_markdown(self) -> set[str]:
        return {each.path for each in self._listing.found if each.checkout == self.here and each.tracking != COMMITTED}

    def is_on_head(self, note: Note) -> bool:
        return note.found.checkout == self.here and note.path in self._listing.on_head

    def verdict_on(self, note: Note) -> str:
        """What the ledger says about the note as it is now, else ""."""
        return str(self._ledger.get((note.path, note.content_hash), {}).get("verdict", ""))

    def _read_ledger(self) -> ledger.Entries:
        try:
            return ledger.read_ledger(self.here) if self._options.use_ledger else {}
        except EXPECTED as error:
            self.notices.append(f"{explain(error)}. Until then past verdicts are not known, and none can be applied")
            return {}

    def _read_markdown(self) -> None:
        listing = self._listing
        by_role = roles.Roles({*listing.present, *(found.path for found in listing.found)})
        with_role = {found for found in listing.found if by_role.has_role(found.path)}
        self.documents += len(with_role)
        wanted = [found for found in listing.found if found not in with_role or self._is_tracked_here(found)]
        for found, data, modified in load(self._git, wanted, self.unread):
            if found in with_role:
                self._texts[found.path] = decode(data)
            elif found.checkout == self.here or not self._head_once_held(data):
                self._sort_one(found, data, modified)
        self._unread_here = [found.path for found in self.unread if self._is_tracked_here(found)]
        self.unread = {found: why for found, why in self.unread.items() if found not in with_role}

    def _is_tracked_here(self, found: Found) -> bool:
        return found.checkout == self.here and found.tracking in (COMMITTED, STAGED)

    def _head_once_held(self, data: bytes) -> bool:
        held = self._listing.held_by_head
        return bool(held) and checkout.blob_id(data, like=next(iter(held))) in held

    def _sort_one(self, found: Found, data: bytes, modified: float) -> None:
        try:
            text = TextFile.parse(data).text
        except ValueError as error:
            self.unread[found] = str(error)
            return
        note = Note(found, data, text, self._listing.written.get(Version(found.path, found.blob), modified))
        has_role = roles.declares_role(found.path, note.document)
        if not has_role and found.checkout == self.here and destinations.is_standing_list(note):
            self._lists.append(note)
        elif not has_role and work_signal(found.path, note.document) >= self._options.min_signal:
            self.notes.append(note)
            return
        else:
            self.documents += 1
        if self._is_tracked_here(found) or note in self._lists[-1:]:
            self._texts[found.path] = text

    def _lines_of_other_files(self) -> list[tuple[str, str]]:
        return self._grep([".", *(f":(exclude,icase)*{suffix}" for suffix in places.SUFFIXES)])

    def _grep(self, pathspecs: list[str]) -> list[tuple[str, str]]:
        suffixes = sorted({os.path.splitext(found.path)[1] for found in self._listing.found})
        lines = defaultdict(list)
        for path, line in file_history.lines_holding(self._git, suffixes, pathspecs) if suffixes else []:
            lines[path].append(line)
        return [(path, "\n".join(found)) for path, found in lines.items()]

    def _follow_mentions(self, other_files: list[tuple[str, str]]) -> None:
        resolver = Resolver(
            {found.path for found in self._listing.found}, {note.path for note in self.notes}, self.here
        )
        here = {note.path: note.text for note in self.notes if note.found.checkout == self.here}
        vouchers = reach.cited_by(resolver, [*other_files, *self._other_markdown()], here)
        for note in self.notes:
            note.cited_by = vouchers.get(note.path, [])

    def _other_markdown(self) -> Iterator[tuple[str, str]]:
        yield from self._texts.items()
        yield from ((note.path, note.text) for note in self.notes if self.verdict_on(note) == "keep")
        if self._unread_here:
            yield from self._grep([f":(literal){path}" for path in self._unread_here])
