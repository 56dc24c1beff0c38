"""Applying the kind `note`: delete, fold, park or keep."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from dataclasses import replace
from typing import Sequence

from sweepkit.core.cleaner import Cleaner, NotOffered
from sweepkit.core.item import Item
from sweepkit.core.journal import Entry
from sweepkit.core.setting import Setting
from sweepkit.errors import SweepkitError, UsageError
from sweepkit.host import disk, fs, index
from sweepkit.host.git import Git
from sweepkit.kinds.notes import labels, ledger, places
from sweepkit.kinds.notes.batch import Batch
from sweepkit.kinds.notes.commit import Backlog
from sweepkit.kinds.notes.data import COMMITTED, DELETE, FOLD, KEEP, PARK, TRACKED, FoldTarget, NoteData, Options
from sweepkit.kinds.notes.facts import NoteFacts
from sweepkit.kinds.notes.model import Note
from sweepkit.kinds.notes.settling import paths_with_tracking
from sweepkit.kinds.notes.steps import NoteOnDisk
from sweepkit.kinds.notes.survey import Survey, find_checkout
from sweepkit.kinds.notes.textfile import TextFile
from sweepkit.text import shell_command, some_of

# Each batch rewrites the ledger and the index, so their number is bounded. An interrupt takes back one batch.
_MOST_BATCHES = 10
_SMALLEST_BATCH = 100


class NoteCleaner(Cleaner[NoteFacts, NoteData]):
    """A repository is surveyed once, before any change. Each file is read again just before its own."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._options = replace(setting.plan.options_as(Options), use_ledger=True)
        self._surveys: dict[str, Survey] = {}
        self._notes: dict[str, dict[tuple[str, str], Note]] = {}  # of each survey, by checkout and path
        self._special_entries: dict[str, dict[str, str]] = {}
        self._files_to_remove: set[str] = set()
        self._lists_known_as_text: set[str] = set()

    def check(self, items: Sequence[Item[NoteData]]) -> None:
        roots = set()
        for item in items:
            labels.check_has_paths(item)
            if not item.decision.name:
                raise UsageError(f"note {item.id} needs a verdict, as in --decide {item.id}=park")
            self._files_to_remove.update(_files_removed_by(item))
            roots.add(item.data.scanned_from)
        for root in roots:
            ledger.read_ledger(root)
            state = self._special_state(root, ledger.PATH)
            if state:
                raise SweepkitError(f"the ledger {ledger.PATH} {state}")

    def batches(self, items: Sequence[Item[NoteData]]) -> list[list[Item[NoteData]]]:
        """Folds go last, since one may add to a note that has a decision of its own."""
        folds = []
        others = []
        for item in items:
            if item.decision.name == FOLD:
                folds.append(item)
            else:
                others.append(item)
        size = max(math.ceil(len(items) / _MOST_BATCHES), _SMALLEST_BATCH)
        batches = []
        for group in (others, folds):
            for start in range(0, len(group), size):
                batches.append(group[start : start + size])
        return batches

    def observe(self, shown: Item[NoteData]) -> NoteFacts | None:
        data = shown.data
        decision = shown.decision.name
        survey = self._survey(data.scanned_from)
        _check_inside(data.paths)
        removed = _files_removed_by(shown)
        if removed and all(map(disk.is_absent, removed)):
            return None
        notes = self._notes_named_by(data)
        if not removed and all(survey.decision_on(note) == decision for note in notes):
            return None
        _check_unedited(notes, data)
        if decision != KEEP:
            self._check_index_entries(notes)

        facts = survey.facts(data.folder, list(map(survey.standing_of, notes)))
        if decision == FOLD:
            into = shown.decision.into or data.suggested_into
            _check_has_open_box(notes)
            self._check_destination(survey.here, into)
            facts = facts._replace(fold_target=FoldTarget(into, into in survey.uncommitted_markdown))
        self.setting.shared(Backlog).changed_checkouts.add(survey.here)
        return facts

    def act(self, batch: Sequence[tuple[Item[NoteData], Entry]]) -> dict[str, str]:
        self._lists_known_as_text.clear()
        writes = self.setting.shared(Batch)
        writes.start()
        for item, entry in batch:
            with writes.failing_only([entry]):
                for step in item.kind.steps(item):
                    step.perform(entry, self.setting)
        return writes.finish()

    def left_to_user(self, item: Item[NoteData]) -> list[str]:
        """Sweepkit commits only in the scanned checkout, and never rewrites a branch."""
        data = item.data
        paths = paths_with_tracking(data, [COMMITTED])
        if item.decision.name == KEEP or not paths or data.checkout == data.scanned_from:
            return []
        label = labels.label_of(data)
        if data.checkout:
            commit = ["-C", data.checkout, "commit", "-m", "Settle notes"]
            command = shell_command("git", "--literal-pathspecs", *commit, "--", *paths)
            return [f"{label} is committed in another worktree. Commit the change there: `{command}`"]
        branches = some_of(data.branches)
        if item.decision.name == PARK:
            return [f"{label} is only on {branches}, so it gets no banner. Add one there if you want it"]
        command = shell_command("git", "--literal-pathspecs", "rm", "--", *paths)
        return [f"{label} stays on {branches}. To remove it, run there: `{command}`"]

    def advice(self, items: Sequence[Item[NoteData]]) -> list[str]:
        staged: dict[str, list[str]] = defaultdict(list)
        for item in items:
            root = item.data.scanned_from
            is_here = item.data.checkout == root
            if is_here and _files_removed_by(item) and root not in self.setting.shared(Backlog).to_commit:
                staged[root] += paths_with_tracking(item.data, [COMMITTED])
        way_out = "Commit it yourself, or run the same apply again with --commit"
        lines = []
        for root, paths in staged.items():
            if paths:
                lines.append(f"The deletion of {some_of(paths)} in {root} is staged, and not committed. {way_out}")
        return lines

    def _survey(self, root: str) -> Survey:
        if root not in self._surveys:
            repo, top = find_checkout(root)
            if top != root:
                raise SweepkitError(f"{root} is no longer the top of a checkout")
            survey = Survey(repo, root, self._options)
            self._surveys[root] = survey
            self._notes[root] = {note.key: note for note in survey.notes}
        return self._surveys[root]

    def _notes_named_by(self, data: NoteData) -> list[Note]:
        notes = []
        strangers = []
        for path in data.paths:
            note = self._notes[data.scanned_from].get((data.checkout, path))
            if note:
                notes.append(note)
            else:
                strangers.append(path)
        if strangers:
            raise NotOffered(f"{some_of(strangers)} is no longer a note of this repository")
        return notes

    def _special_state(self, checkout: str, path: str) -> str | None:
        """Returns the state of the path's index entry, if it is one that undo could not put back."""
        if checkout not in self._special_entries:
            if checkout and fs.is_present(os.path.join(checkout, ".git")):
                self._special_entries[checkout] = index.special_entries(Git(checkout))
            else:
                self._special_entries[checkout] = {}
        return self._special_entries[checkout].get(path)

    def _check_index_entries(self, notes: Sequence[Note]) -> None:
        for note in notes:
            if note.found.tracking in TRACKED:
                state = self._special_state(note.found.checkout, note.path)
                if state:
                    raise NotOffered(f"{note.path} {state}")

    def _check_destination(self, root: str, into: str) -> None:
        file = os.path.join(root, into)
        destination = f"the destination {into}"
        # No shell expands a ~ after `fold:`, and whoever clears up a folder named ~ may type `rm -r ~`.
        if into.startswith(("~", "/", "./")):
            raise NotOffered(f"{destination} must be a path from the top of the checkout, such as docs/TODO.md")
        if not _stays_inside(into) or fs.real_path(file) != file or _is_in_nested_checkout(root, into):
            raise NotOffered(f"{destination} is outside this checkout, or is reached through a symlink")
        state = self._special_state(root, into)
        if state:
            raise NotOffered(f"{destination} {state}")
        if file in self._files_to_remove:
            raise NotOffered(f"{destination} is itself deleted or folded by these verdicts")
        if file not in self._lists_known_as_text:  # a list may be long, so it is read once for a batch
            try:
                TextFile.parse(disk.read_bytes(file) or b"")
            except ValueError as error:
                raise NotOffered(f"{destination} cannot be added to: {error}") from None
            self._lists_known_as_text.add(file)
        if not places.is_markdown(into):
            raise NotOffered(f"{destination} is not a markdown file")


def _files_removed_by(item: Item[NoteData]) -> list[str]:
    checkout = item.data.checkout
    if not checkout or item.decision.name not in (DELETE, FOLD):
        return []
    return [os.path.join(checkout, path) for path in item.data.paths]


def _check_inside(paths: Sequence[str]) -> None:
    outside = [path for path in paths if not _stays_inside(path)]
    if outside:
        raise NotOffered(f"{some_of(outside)} is outside the repository")


def _check_unedited(notes: Sequence[Note], shown: NoteData) -> None:
    edited = NotOffered("it has been edited since the scan")
    if len(notes) != len(shown.hashes):
        raise edited
    for note, sha256 in zip(notes, shown.hashes):
        if note.sha256 != sha256:
            raise edited
        if shown.checkout and NoteOnDisk(shown.checkout, note.path, sha256).content_if_unchanged() is None:
            raise edited


def _check_has_open_box(notes: Sequence[Note]) -> None:
    if not any(note.document.open_boxes for note in notes):
        raise NotOffered("it has no open box, so there is nothing to fold; delete or park it")


def _stays_inside(path: str) -> bool:
    return {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/"))


def _is_in_nested_checkout(root: str, path: str) -> bool:
    folder = os.path.dirname(path)
    while folder:
        if fs.is_present(os.path.join(root, folder, ".git")):
            return True
        folder = os.path.dirname(folder)
    return False
