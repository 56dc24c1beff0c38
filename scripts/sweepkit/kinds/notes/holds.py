"""Which checkouts must wait for a note inside them. A sweep works that out, and apply does so again."""

from __future__ import annotations

import os
from collections import defaultdict
from typing import Iterable, Mapping, Sequence

from sweepkit.core.footprint import Checkout, Hold
from sweepkit.core.item import Item
from sweepkit.core.kind import Kind
from sweepkit.core.plan import Plan
from sweepkit.core.scans import Found
from sweepkit.core.verdicts import Reason
from sweepkit.errors import EXPECTED
from sweepkit.host import fs
from sweepkit.host.lasting_checkout import lasting_checkout
from sweepkit.host.repo import Repo, checkout_top
from sweepkit.kinds.notes.data import NOTE, NoteData, SweepOptions
from sweepkit.kinds.notes.facts import NoteFacts
from sweepkit.kinds.notes.labels import name_of
from sweepkit.kinds.notes.places import is_markdown
from sweepkit.kinds.notes.scan import FoundNotes, scan_for_sweep
from sweepkit.text import some_of


class _Whereabouts:
    """The notes that would be lost with a checkout, by that checkout's path."""

    def __init__(self, scans: Iterable[Found | None]) -> None:
        self.loose: dict[str, list[Item[NoteData]]] = defaultdict(list)
        self.kept: dict[str, list[str]] = defaultdict(list)  # these have no item to wait for
        self._searched_repos: set[str] = set()
        for found in scans:
            if isinstance(found, FoundNotes):
                self._add(found)

    def _add(self, found: FoundNotes) -> None:
        self._searched_repos.add(found.repo)
        for item in found.items:
            if not item.kind.footprint(item.data).goes_with:
                self.loose[item.data.checkout].append(item)
        for checkout, path in found.kept:
            self.kept[checkout].append(path)

    def loose_files(self, checkout: Checkout) -> list[str]:
        files: list[str] = []
        for item in self.loose[checkout.path]:
            files += item.data.paths
        return files

    def may_have_missed_some(self, checkout: Checkout) -> bool:
        return checkout.repo not in self._searched_repos and _could_hide_a_note(checkout)


def holds_in_sweep(checkouts: Sequence[Checkout], found: Sequence[Found]) -> dict[str, Hold]:
    notes = _Whereabouts(found)
    holds = {}
    for checkout in checkouts:
        hold = _explained_hold(checkout, notes)
        if hold.reasons:
            holds[checkout.path] = hold
    return holds


def holds_at_apply(kind: Kind[NoteFacts, NoteData], checkouts: Sequence[Checkout], plan: Plan) -> dict[str, Hold]:
    """The notes are found anew. The plan only tells which of its items decides each file."""
    by_repo = defaultdict(list)
    for checkout in checkouts:
        if fs.is_dir(checkout.path):
            by_repo[checkout.repo].append(checkout)
    item_ids: dict[str, dict[str, str]] = defaultdict(dict)
    for item in kind.among(plan.items):
        item_ids[item.data.checkout].update(dict.fromkeys(item.data.paths, item.id))

    holds = {}
    for root, own_checkouts in by_repo.items():
        notes = _Whereabouts([_scan_again(kind, plan, root)])
        for checkout in own_checkouts:
            holds[checkout.path] = _hold_against_plan(checkout, notes, item_ids[checkout.path])
    return holds


def _explained_hold(checkout: Checkout, notes: _Whereabouts) -> Hold:
    reasons = []
    awaited = []
    names = []
    for item in notes.loose[checkout.path]:
        awaited.append(item.id)
        names.append(name_of(item.data))
    if awaited:
        text = f"it holds a loose note, and waits for the decision on {some_of(names)}"
        reasons.append(Reason("holds-note", text))

    kept = notes.kept[checkout.path]
    is_unread = notes.may_have_missed_some(checkout)
    if kept:
        reasons.append(Reason("holds-kept-note", f"it holds {some_of(kept)}, which you kept or parked"))
    elif is_unread:
        reasons.append(Reason("notes-unread", "its ignored files could not be searched for notes"))
    return Hold(NOTE, reasons, awaited, notes.loose_files(checkout), needs_approval=bool(kept) or is_unread)


def _hold_against_plan(checkout: Checkout, notes: _Whereabouts, item_ids: Mapping[str, str]) -> Hold:
    """`item_ids` maps each file that the plan has an item for to that item."""
    awaited = []
    for file in notes.loose_files(checkout):
        awaited.append(item_ids.get(file, file))  # with no item, it is named itself, and has no decision
    needs_approval = notes.may_have_missed_some(checkout)
    for file in notes.kept[checkout.path]:
        if file in item_ids:
            awaited.append(item_ids[file])
        else:
            needs_approval = True
    return Hold(NOTE, waits_for=awaited, needs_approval=needs_approval)


def _could_hide_a_note(checkout: Checkout) -> bool:
    for ignored in checkout.ignored:
        path = os.path.join(checkout.path, ignored)
        if is_markdown(path) or fs.is_dir(path):
            return True
    return False


def _scan_again(kind: Kind[NoteFacts, NoteData], plan: Plan, root: str) -> FoundNotes | None:
    """Returns None if the repository's notes cannot be read."""
    try:
        repo = Repo.containing(root)
        here = _named_checkout(plan, repo) or lasting_checkout(repo, root)
        if here is None:
            return None
        return scan_for_sweep(kind, repo, here)
    except EXPECTED:
        return None


def _named_checkout(plan: Plan, repo: Repo) -> str | None:
    """A sweep reads the ledger of the checkout that it was pointed at."""
    named = plan.options_as(SweepOptions).current[:-1]  # the last is its working directory
    for folder in named:
        is_checkout = fs.is_dir(folder) and checkout_top(folder) == folder
        if is_checkout and Repo.containing(folder).git_dir == repo.git_dir:
            return folder
    return None
