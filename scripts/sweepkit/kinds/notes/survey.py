"""One reading of a repository's markdown: which files are notes, and what the rest says about each."""

from __future__ import annotations

import os
import time
from collections import Counter, defaultdict
from functools import partial
from typing import Collection, Sequence

from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import checkout, file_history, fs
from sweepkit.host.file_history import Version
from sweepkit.host.git import Git
from sweepkit.host.repo import Repo, checkout_top
from sweepkit.host.threads import Task
from sweepkit.kinds.notes import destinations, ledger, places, reach, roles, surroundings, twins
from sweepkit.kinds.notes.data import COMMITTED, KEEP, TRACKED, Options
from sweepkit.kinds.notes.facts import NoteFacts
from sweepkit.kinds.notes.gone import FileNames
from sweepkit.kinds.notes.loading import load
from sweepkit.kinds.notes.looseness import Standing
from sweepkit.kinds.notes.mentions import Resolver
from sweepkit.kinds.notes.model import ListedFile, Note
from sweepkit.kinds.notes.shipping import Evidence
from sweepkit.kinds.notes.sources import list_markdown
from sweepkit.kinds.notes.suggest import spare_what_is_named
from sweepkit.kinds.notes.textfile import TextFile, decode
from sweepkit.kinds.notes.timeline import Timeline
from sweepkit.kinds.notes.work_signal import work_signal

_DAY_SECONDS = 86400
_OUTSIDE_MARKDOWN = (".", *(f":(exclude,icase)*{suffix}" for suffix in places.SUFFIXES))


def find_checkout(folder: str) -> tuple[Repo, str]:
    """Returns the repository that holds the folder, and the top of its checkout."""
    repo = Repo.containing(folder)
    top = checkout_top(folder)
    if top is None:
        path = fs.absolute_path(folder)
        raise SweepkitError(f"{path} is not inside a checkout; pass one of its worktrees with --repo")
    return repo, top


class Survey:
    """A survey covers every worktree and branch, as seen from the checkout `here`."""

    def __init__(self, repo: Repo, here: str, options: Options) -> None:
        self.repo = repo
        self.here = here
        self.notes: list[Note] = []
        self.unread: dict[ListedFile, str] = {}  # the files that could be notes, with why each was not read
        self.documents = 0  # how many files are not notes
        self._git = Git(here)
        self._options = options
        self._lists: list[Note] = []
        self._texts = reach.Texts({}, {})  # of the files here that may cite a note

        self._listing = list_markdown(repo, here, options.remotes)
        self._paths = {file.path for file in self._listing.found}
        self._roles = roles.Roles(self._paths.union(self._listing.present))
        self._records = surroundings.records(self._paths, self._listing.written)
        self._with_role = self._files_with_a_role()
        self._file_names = FileNames(self._listing.present, self._listing.deleted)
        self.notices = list(self._listing.notices)
        self._ledger = self._read_ledger()
        # Git searches the other files while we read the markdown.
        with Task(partial(self._lines_that_name_markdown, _OUTSIDE_MARKDOWN)) as other_files:
            self._read_markdown()
            twins.pair_twins([note for note in self.notes if not note.is_blank])
        self._follow_mentions(other_files.result())
        self._set_aside_lists_and_blanks()
        self.destinations = destinations.ranked(self._lists)
        self.uncommitted_markdown = self._uncommitted_here()

    def is_on_head(self, note: Note) -> bool:
        return note.found.checkout == self.here and note.path in self._listing.on_head

    def decision_on(self, note: Note) -> str | None:
        """The ledger's decision holds only while the note stays as it was."""
        entry = self._ledger.get((note.path, note.content_hash))
        if entry is None:
            return None
        return str(entry["verdict"])

    def standing_of(self, note: Note) -> Standing:
        self._file_names.check(note)
        age_days = int((time.time() - note.time) // _DAY_SECONDS)
        return Standing(note, self.here, self.is_on_head(note), max(age_days, 0))

    def gather_evidence(self, rows: Sequence[Sequence[Standing]]) -> None:
        """Tell the listed notes what only a suggestion asks: whether their work shipped, and what names them."""
        evidence = Evidence(Timeline(self._listing.latest), self._file_names, self.notes)
        for row in rows:
            for standing in row:
                if not standing.note.in_scratch:  # there, the suggestion is the same either way
                    standing.note.shipping = evidence.of(standing.note)
        spare_what_is_named(rows, self._prose_that_names)

    def _prose_that_names(self, paths: Collection[str]) -> dict[str, list[str]]:
        resolver = Resolver(self._paths, paths, self.here)
        naming = defaultdict(list)
        for citing, text in sorted({**{note.path: note.text for note in self.notes}, **self._texts.prose}.items()):
            for path in resolver.cited(citing, text):
                naming[path].append(citing)
        return naming

    def facts(self, folder: str, members: Sequence[Standing]) -> NoteFacts:
        return NoteFacts(self.repo.root, self.here, folder, members, self.destinations[0])

    def _read_ledger(self) -> ledger.Entries:
        if not self._options.use_ledger:
            return {}
        try:
            return ledger.read_ledger(self.here)
        except EXPECTED as error:
            consequence = "Until then past verdicts are not known, and none can be applied"
            self.notices.append(f"{explain(error)}. {consequence}")
            return {}

    def _read_markdown(self) -> None:
        self.documents += len(self._with_role)
        without_role = [file for file in self._listing.found if file not in self._with_role]
        candidates = []
        for file, content, modified in load(self._git, without_role, self.unread):
            if file.checkout == self.here or not self._head_once_held(content):
                try:
                    text = TextFile.parse(content).text
                except ValueError as error:
                    self.unread[file] = str(error)
                    continue
                written = self._listing.written.get(Version(file.path, file.blob), modified)
                candidate = Note(file, content, text, written)
                candidate.signal = work_signal(file.path, candidate.document)
                candidates.append(candidate)
        surroundings.add_to_signals(candidates, self._listing.written)
        for candidate in candidates:
            self._classify(candidate)

    def _read_what_else_may_cite(self) -> None:
        """A file with a role is read only for the notes that it names. One that cannot be read is searched."""
        with_role = [file for file in self._listing.found if file in self._with_role and self._is_tracked_here(file)]
        unread = dict(self.unread)
        for file, content, _ in load(self._git, with_role, unread):
            self._add_text(file.path, decode(content), is_living=file.path in self._records)
        pathspecs = [f":(literal){file.path}" for file in unread if self._is_tracked_here(file)]
        if pathspecs:
            for path, lines in self._lines_that_name_markdown(pathspecs):
                self._add_text(path, lines)

    def _files_with_a_role(self) -> set[ListedFile]:
        """Their paths alone show that they are not notes, as a README's does."""
        found = set()
        for file in self._listing.found:
            is_record = file.tracking == COMMITTED and file.path in self._records
            if is_record or (self._roles.has_role(file.path) and not roles.is_only_a_memory(file.path)):
                found.add(file)
        return found

    def _is_tracked_here(self, file: ListedFile) -> bool:
        return file.checkout == self.here and file.tracking in TRACKED

    def _head_once_held(self, content: bytes) -> bool:
        blobs = self._listing.held_by_head
        if not blobs:
            return False
        any_blob = next(iter(blobs))  # its length tells which hash the repository uses
        return checkout.blob_id(content, like=any_blob) in blobs

    def _classify(self, file: Note) -> None:
        """Take the file for a standing list, a note or a document."""
        has_role = roles.has_role_by_content(file)
        if not has_role:
            if file.found.checkout == self.here and destinations.is_standing_list(file):
                self._lists.append(file)
                self._add_text(file.path, file.text, is_living=True)
                return
            if file.signal >= self._options.min_signal:
                self.notes.append(file)
                return
        self.documents += 1
        if self._is_tracked_here(file.found):
            self._add_text(file.path, file.text, is_living=has_role)

    def _add_text(self, path: str, text: str, is_living: bool = False) -> None:
        if is_living or reach.is_living(path, self._roles):
            self._texts.living[path] = text
        else:
            self._texts.prose[path] = text

    def _lines_that_name_markdown(self, pathspecs: Sequence[str]) -> list[tuple[str, str]]:
        return self._lines_holding(sorted({os.path.splitext(path)[1] for path in self._paths}), pathspecs)

    def _lines_holding(self, words: Sequence[str], pathspecs: Sequence[str]) -> list[tuple[str, str]]:
        """Returns each matching file's path, and those of its lines as one text."""
        if not words:
            return []
        lines = defaultdict(list)
        for path, line in file_history.lines_holding(self._git, words, pathspecs):
            lines[path].append(line)
        return [(path, "\n".join(lines[path])) for path in lines]

    def _follow_mentions(self, other_files: list[tuple[str, str]]) -> None:
        if not self.notes:
            return
        self._read_what_else_may_cite()
        for path, text in other_files:
            self._add_text(path, text)
        note_paths = {note.path for note in self.notes}
        resolver = Resolver(self._paths, note_paths, self.here, prose=list(self._texts.prose))
        self._add_mentions_of_plain_texts(resolver)
        for note in self.notes:
            if self.decision_on(note) == KEEP:
                self._texts.living[note.path] = note.text
            elif note.found.checkout == self.here:
                self._texts.prose[note.path] = note.text
        citing = reach.cited_by(resolver, self._texts, note_paths)
        for note in self.notes:
            note.cited_by = citing.get(note.path, [])

    def _add_mentions_of_plain_texts(self, resolver: Resolver) -> None:
        """Code may lead to a note by way of a .txt file. That is rare, and takes a second search."""
        names = set()
        for path, text in self._texts.prose.items():
            if not places.is_markdown(path) and resolver.cited(path, text):
                names.add(os.path.basename(path))
        for path, lines in self._lines_holding(sorted(names), _OUTSIDE_MARKDOWN):
            known = self._texts.living.get(path) or self._texts.prose.get(path, "")
            self._add_text(path, f"{known}\n{lines}")

    def _set_aside_lists_and_blanks(self) -> None:
        """Only the mentions of a note show that it serves as a list, which a blank one may do too."""
        versions = Counter(version.path for version in self._listing.written)
        notes = []
        for note in self.notes:
            if note.found.checkout == self.here and destinations.is_used_as_list(note, versions[note.path]):
                self._lists.append(note)
            elif note.is_blank and self._options.min_signal > 0:  # else no sign of work is asked for
                self.documents += 1
            else:
                notes.append(note)
        self.notes = notes
        self.documents += len(self._lists)

    def _uncommitted_here(self) -> set[str]:
        paths = set()
        for file in self._listing.found:
            if file.checkout == self.here and file.tracking != COMMITTED:
                paths.add(file.path)
        return paths
