"""Applying the kind `note`: delete, fold, park or keep."""

from __future__ import annotations

import hashlib
import os
import time
from typing import Any, Sequence

from sweepkit.core import trash
from sweepkit.core.handler import Handler, Setting
from sweepkit.core.item import Item
from sweepkit.core.journal import Entry
from sweepkit.core.outcome import Action
from sweepkit.core.plan import blocked
from sweepkit.errors import SweepkitError, UsageError
from sweepkit.host import disk, fs, index
from sweepkit.host.git import Git
from sweepkit.kinds.notes import fold, ledger, places, steps
from sweepkit.kinds.notes.labels import label_of
from sweepkit.kinds.notes.loading import read_file
from sweepkit.kinds.notes.model import COMMITTED, IGNORED, STAGED, Note, Options, content_hash
from sweepkit.kinds.notes.scan import note_item, standing_of
from sweepkit.kinds.notes.suggest import DELETE, FOLD, KEEP, PARK
from sweepkit.kinds.notes.survey import Survey, find_checkout
from sweepkit.kinds.notes.textfile import TextFile, decode
from sweepkit.text import counted, shell_command, some_of


class NoteHandler(Handler):
    """The repository is surveyed once, before any change. Each file is read again just before its own."""

    decisions = (DELETE, FOLD, PARK, KEEP)
    identity = ("paths", "checkout", "hashes")

    def __init__(self, setting: Setting) -> None:
        self._options = Options.of(setting.plan.options)._replace(use_ledger=True)
        self._surveys: dict[str, tuple[Survey, dict[tuple[str, str], Note]]] = {}
        self._doomed: set[str] = set()
        self._special_entries: dict[str, dict[str, str]] = {}
        self._date = time.strftime("%Y-%m-%d")
        self.settled_in: set[str] = set()  # the checkouts that have something to commit

    def label(self, item: Item) -> str:
        return label_of(item)

    def check(self, items: Sequence[Item]) -> None:
        for item in items:
            if not item.decision:
                raise UsageError(f"note {item.id} needs a verdict, as in --decide {item.id}=park")
            if item.decision in (DELETE, FOLD) and (checkout := item.fields.text("checkout")):
                self._doomed.update(os.path.join(checkout, path) for path in item.fields.texts("paths"))
        for here in {item.fields.path("scanned_from") for item in items}:
            ledger.read_ledger(here)
            if fs.is_dir(here) and (state := self._special(here).get(ledger.PATH)):
                raise SweepkitError(f"the ledger {ledger.PATH} {state}")

    def _special(self, checkout: str) -> dict[str, str]:
        if checkout not in self._special_entries:
            is_checkout = checkout and fs.is_present(os.path.join(checkout, ".git"))
            self._special_entries[checkout] = index.special_entries(Git(checkout)) if is_checkout else {}
        return self._special_entries[checkout]

    def batches(self, items: Sequence[Item]) -> list[list[Item]]:
        """Folds go last, since one may add to a note that has a verdict of its own."""
        return super().batches(sorted(items, key=lambda item: item.decision == FOLD))

    def _survey(self, item: Item) -> tuple[Survey, dict[tuple[str, str], Note]]:
        here = item.fields.path("scanned_from")
        if here not in self._surveys:
            survey = Survey(*find_checkout(here), self._options)
            if survey.here != here:
                raise SweepkitError(f"{here} is no longer the top of a checkout")
            self._surveys[here] = survey, {note.key: note for note in survey.notes}
        return self._surveys[here]

    def _notes(self, item: Item) -> list[Note]:
        return [self._survey(item)[1][item.fields["checkout"], path] for path in item.fields["paths"]]

    def observe(self, shown: Item) -> Item | None:
        survey, notes = self._survey(shown)
        checkout, paths = shown.fields.text("checkout"), shown.fields.texts("paths")
        if outside := [path for path in paths if not _stays_inside(path)]:
            return blocked(shown, "outside", f"{some_of(outside)} is outside the repository")
        if (
            checkout
            and shown.decision in (DELETE, FOLD)
            and all(disk.is_absent(os.path.join(checkout, p)) for p in paths)
        ):
            return None
        if strangers := [path for path in paths if (checkout, path) not in notes]:
            return blocked(shown, "not-a-note", f"{some_of(strangers)} is no longer a note of this repository")
        row = self._notes(shown)
        stays = not checkout or shown.decision in (PARK, KEEP)
        if stays and all(survey.verdict_on(note) == shown.decision for note in row):
            return None
        if [note.sha256 for note in row] != shown.fields.get("hashes") or (
            checkout and not all(map(_is_unchanged, row))
        ):
            return blocked(shown, "edited", "it has been edited since the scan")
        tracked = [note.path for note in row if note.found.tracking in (COMMITTED, STAGED) and shown.decision != KEEP]
        if special := next((path for path in tracked if path in self._special(checkout)), ""):
            return blocked(shown, "special-entry", f"{special} {self._special(checkout)[special]}")
        fresh = note_item(survey, shown.fields.text("folder"), [standing_of(survey, note) for note in row])
        fresh.fields["reason"] = shown.fields.text("reason") if shown.fields.get("reason") else ""
        if shown.decision == FOLD:
            fresh.fields["into"] = shown.fields.text("into" if shown.fields.get("into") else "suggested_into")
            if refusal := self._fold_refusal(fresh):
                return blocked(shown, "cannot-fold", refusal)
        self.settled_in.add(survey.here)
        return fresh

    def _fold_refusal(self, item: Item) -> str:
        here, into = item.fields["scanned_from"], item.fields["into"]
        file = os.path.join(here, into)
        if not any(note.document.open_boxes for note in self._notes(item)):
            return "it has no open box, so there is nothing to fold; delete or park it"
        if not _stays_inside(into) or fs.real_path(file) != file or _is_in_nested_checkout(here, into):
            return f"the destination {into} is outside this checkout, or is reached through a symlink"
        if state := self._special(here).get(into):
            return f"the destination {into} {state}"
        if file in self._doomed:
            return f"the destination {into} is itself deleted or folded by these verdicts"
        try:
            TextFile.parse(disk.read_bytes(file) or b"")
        except ValueError as error:
            return f"the destination {into} cannot be added to: {error}"
        return "" if places.is_markdown(into) else f"the destination {into} is not a markdown file"

    def describe(self, item: Item) -> list[Action]:
        notes, texts = self._notes(item), []
        if item.decision == FOLD:
            texts += [_fold_text(note, item.fields["into"]) for note in notes if note.document.open_boxes]
            texts[-1] += self._fold_warning(item)
        if item.fields["checkout"] and item.decision in (DELETE, FOLD):
            tracked = sum(note.found.tracking in (COMMITTED, STAGED) for note in notes)
            staging = f", and git rm {'it' if len(notes) == 1 else tracked}" if tracked else ""
            texts.append(f"move {'it' if len(notes) == 1 else counted(len(notes), 'file')} to the trash{staging}")
        if item.fields["checkout"] and item.decision == PARK:
            bare = sum(note.document.banner is None or bool(item.fields["reason"]) for note in notes)
            texts += (
                [f"write a Parked banner{'' if len(notes) == 1 else ' in ' + counted(bare, 'file')}"] if bare else []
            )
        return [Action(text) for text in (*texts, f"record {item.decision} in the ledger")]

    def _fold_warning(self, item: Item) -> str:
        if item.fields["into"] in self._survey(item)[0].uncommitted_markdown:
            return f"; {item.fields['into']} has never been committed, so --commit leaves it out"
        is_private = any(note.found.tracking == IGNORED for note in self._notes(item))
        return "; git ignores the note, but would not ignore those lines" if is_private else ""

    def needs_user(self, item: Item) -> list[str]:
        checkout, branches = item.fields["checkout"], item.fields["branches"]
        paths = [note.path for note in self._notes(item) if note.found.tracking == COMMITTED]
        if item.decision == KEEP or not paths or checkout == item.fields["scanned_from"]:
            return []
        if checkout:
            command = shell_command(
                "git", "--literal-pathspecs", "-C", checkout, "commit", "-m", "Settle notes", "--", *paths
            )
            return [f"{label_of(item)} is committed in another worktree. Commit the change there: {command}"]
        if item.decision == PARK:
            return [
                f"{label_of(item)} is only on {some_of(branches)}, so it gets no banner. Add one there if you want it"
            ]
        command = shell_command("git", "--literal-pathspecs", "rm", "--", *paths)
        return [f"{label_of(item)} stays on {some_of(branches)}. To remove it, run there: {command}"]

    def act(self, batch: Sequence[tuple[Item, Entry]]) -> dict[str, str]:
        for item, entry in batch:
            verdicts = [self._settle(item, note, entry) for note in self._notes(item)]
            tracked = [note.path for note in self._notes(item) if note.found.tracking in (COMMITTED, STAGED)]
            if item.fields["checkout"] and item.decision in (DELETE, FOLD):
                steps.change_index(entry, item.fields["checkout"], dict.fromkeys(tracked, ""))
            steps.record_verdicts(entry, item.fields["scanned_from"], verdicts)
        return {}

    def _settle(self, item: Item, note: Note, entry: Entry) -> dict[str, Any]:
        """Returns its entry for the ledger."""
        checkout, fields, text = note.found.checkout, item.fields, note.text
        if item.decision == FOLD:
            destination = decode(disk.read_bytes(os.path.join(fields["scanned_from"], fields["into"])) or b"")
            if items := fold.not_yet_in(destination, fold.extract(note.document).items):
                steps.append(entry, fields["scanned_from"], fields["into"], fold.block(note.path, items, self._date))
        if checkout and item.decision != KEEP:
            data = _unchanged_bytes(note)
            if data is None:
                raise SweepkitError(f"{note.path} was edited at the last moment")
            if item.decision == PARK:  # the ledger holds it as it will be, or it would come straight back
                text = decode(steps.add_banner(entry, checkout, note.path, data, self._date, fields["reason"]))
            else:
                trash.save(entry, os.path.join(checkout, note.path), note.path)
                disk.remove_emptied_parents(checkout, note.path)
        verdict = {"path": note.path, "hash": content_hash(text), "verdict": item.decision, "date": self._date}
        reason = fields["reason"] or (fields["why"] if item.decision == fields["suggestion"] else "")
        return {**verdict, "reason": reason, **({"into": fields["into"]} if item.decision == FOLD else {})}


def _stays_inside(path: str) -> bool:
    return all(part not in ("", ".", "..") and part.lower() != ".git" for part in path.split("/"))


def _is_in_nested_checkout(here: str, path: str) -> bool:
    return any(fs.is_present(os.path.join(here, path[:end], ".git")) for end, char in enumerate(path) if char == "/")


def _unchanged_bytes(note: Note) -> bytes | None:
    content = read_file(note.found.checkout, note.path)
    return content[0] if content and hashlib.sha256(content[0]).hexdigest() == note.sha256 else None


def _is_unchanged(note: Note) -> bool:
    return _unchanged_bytes(note) is not None


def _fold_text(note: Note, into: str) -> str:
    extract = fold.extract(note.document)
    amount = f"{counted(len(extract.items), 'open item')} ({counted(extract.length, 'line')})"
    text = f"add {amount} of {os.path.basename(note.path)} to {into}"
    behind = counted(extract.left_behind, "line")
    return f"{text}; {behind} of unindented text below them would stay behind" if extract.left_behind else text
