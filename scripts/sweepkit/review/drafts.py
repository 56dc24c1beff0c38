"""Decisions that outlive a review: drafts beside the verdicts file, and taking both up again for the next review.

A drafts file has the format of a verdicts file. Where the two differ on an item, the draft is the newer.
"""

from __future__ import annotations

import json
from contextlib import suppress
from dataclasses import replace
from typing import Mapping, NamedTuple, Sequence

from sweepkit.core import codec
from sweepkit.core.item import KEEP, LATER, AnyItem, Decision
from sweepkit.core.plan_file import to_document, write_plan
from sweepkit.errors import SweepkitError, explain
from sweepkit.host import disk, fs, writing
from sweepkit.host.paths import short_path
from sweepkit.review.cards import Card, warning_of
from sweepkit.review.decks import Deck
from sweepkit.review.draft_files import decided_items, drafts_path, stamp_of
from sweepkit.review.ending import Remark
from sweepkit.text import counted

_MOST_DROPPED = 20  # in a report; the copy of the file has them all


class TakenUp(NamedTuple):
    """What an earlier review left, as far as it holds for this deck. Any of it may be changed."""

    written: dict[str, Decision]  # from the verdicts file
    drafts: dict[str, Decision]
    dropped: Sequence[Remark]  # each decision that does not hold, with why
    notices: Sequence[str]  # on a file that cannot be read, and on where a copy was put

    @property
    def decisions(self) -> dict[str, Decision]:
        return {**self.written, **self.drafts}

    def report(self) -> list[str]:
        """Lines that tell the user what was not taken up. They hold names, so they need escaping."""
        lines = []
        if self.dropped:
            lines.append(f"Not taken up: {counted(len(self.dropped), 'earlier verdict')}.")
        lines += [f"  {remark.title}: {remark.text}" for remark in self.dropped[:_MOST_DROPPED]]
        if len(self.dropped) > _MOST_DROPPED:
            lines.append(f"  and {len(self.dropped) - _MOST_DROPPED:,} more")
        return [*lines, *self.notices]


def exist(verdicts_path: str) -> bool:
    """Whether an earlier review left anything to take up."""
    return fs.is_file(verdicts_path) or fs.is_file(drafts_path(verdicts_path))


def discard(verdicts_path: str) -> None:
    for path in (verdicts_path, drafts_path(verdicts_path)):
        with suppress(FileNotFoundError):
            fs.unlink(path)


def save_drafts(deck: Deck, verdicts_path: str, drafts: Mapping[str, Decision]) -> None:
    """Replaces the drafts, in a file that only the user can read. With none, there is no file."""
    path = drafts_path(verdicts_path)
    if fs.exists(verdicts_path) and not fs.is_file(verdicts_path):  # nothing belongs beside a pipe or a device
        return
    try:
        if drafts:
            writing.write_atomically(path, json.dumps(to_document(deck.decided_plan(drafts))).encode())
        elif fs.is_file(path):
            with suppress(FileNotFoundError):
                fs.unlink(path)
    except OSError as error:
        error.filename = None  # it names the temporary file
        raise SweepkitError(f"cannot save the drafts to {path}: {explain(error)}") from None


def take_up(deck: Deck, verdicts_path: str) -> TakenUp:
    """A file that is not taken up whole is copied aside first, since the review will write over it."""
    cards = {card.item.id: card for card in deck.cards}
    written: dict[str, Decision] = {}
    drafts: dict[str, Decision] = {}
    dropped: dict[str, Remark] = {}
    notices = []
    for path, kept in ((verdicts_path, written), (drafts_path(verdicts_path), drafts)):
        try:
            earlier_items = decided_items(path)
        except SweepkitError:
            notices.append(f"{short_path(path)} holds no verdicts that can be read. {_copy_aside(path)}")
            continue
        for earlier in earlier_items:
            card = cards.get(earlier.id)
            why = _why_it_does_not_hold(earlier, card)
            if why:
                title = card.title if card else short_path(earlier.kind.label(earlier.data))
                dropped[earlier.id] = Remark(earlier.id, title, f"You chose {earlier.decision.name}, but {why}.")
            else:
                kept[earlier.id] = earlier.decision
                dropped.pop(earlier.id, None)  # it has been decided again since
        if len(kept) < len(earlier_items):
            notices.append(_copy_aside(path))
    return TakenUp(written, drafts, list(dropped.values()), notices)


def left_in(paths: Sequence[str]) -> set[str]:
    """The ids of the items whose last decision in these files is later or keep, whatever has changed since."""
    names = {}
    for path in paths:
        with suppress(SweepkitError):  # the review that takes it up says that it cannot be read
            names.update({item.id: item.decision.name for item in decided_items(path)})
    return {item_id for item_id, name in names.items() if name in (LATER, KEEP)}


def _copy_aside(path: str) -> str:
    """Returns a sentence that says where the copy is. No earlier copy is written over."""
    content = disk.read_bytes(path) or b""
    copy = f"{path}.earlier"
    number = 1
    while disk.read_bytes(copy) not in (None, content):
        number += 1
        copy = f"{path}.earlier-{number}"
    writing.write_atomically(copy, content)
    return f"The file is kept as {short_path(copy)}."


def _why_it_does_not_hold(earlier: AnyItem, card: Card | None) -> str | None:
    if card is None:
        return "it is not in this scan"
    if card.refusal_of(earlier.decision):
        return "that is not a choice for it in this scan"
    if card.is_removed_by(earlier.decision.name) and card.item.is_restored and not earlier.is_restored:
        return "you have restored it since"
    if earlier.decision.name != LATER and _has_changed(earlier, card):
        return "it has changed since"
    return None


def _has_changed(earlier: AnyItem, card: Card) -> bool:
    """By the fields that apply compares, and by what would be lost. Its age and its size do not count."""
    item = card.item
    if earlier.kind.name != item.kind.name or codec.changed_field(earlier.data, item.data):
        return True
    if list(earlier.doubts) != list(item.doubts):
        return True
    before, now = item.kind.footprint(earlier.data), item.kind.footprint(item.data)
    if not (set(now.pids) <= set(before.pids) and set(now.folders) <= set(before.folders)):
        return True
    warning = card.warning_for(earlier.decision.name)
    return bool(warning) and warning != warning_of(replace(earlier, decision=Decision()))


class Keeper:
    """Keeps one review's decisions on disk, and notices when another review writes to the same files."""

    def __init__(self, deck: Deck, verdicts_path: str) -> None:
        self._deck = deck
        self._path = verdicts_path
        self._stamp = stamp_of(self._path)
        self.taken_up = take_up(deck, verdicts_path)
        self._written = self.taken_up.written
        self.drafts = self.taken_up.drafts  # as they are on disk

    def save(self, decisions: Mapping[str, Decision]) -> None:
        """Whatever the verdicts file does not say already becomes a draft."""
        drafts = {item_id: made for item_id, made in decisions.items() if self._written.get(item_id) != made}
        if drafts != self.drafts:
            save_drafts(self._deck, self._path, drafts)
            self.drafts, self._stamp = drafts, stamp_of(self._path)

    def write(self, decisions: Mapping[str, Decision]) -> None:
        """The drafts go only once the verdicts file holds them."""
        write_plan(self._deck.decided_plan(decisions), self._path)
        save_drafts(self._deck, self._path, {})

    def decided_elsewhere(self) -> dict[str, Decision]:
        """Returns what another review has decided since this one last looked."""
        stamp = stamp_of(self._path)
        if stamp == self._stamp:
            return {}
        known = {**self._written, **self.drafts}
        found = take_up(self._deck, self._path)
        self._written, self.drafts, self._stamp = found.written, found.drafts, stamp
        return {item_id: made for item_id, made in found.decisions.items() if known.get(item_id) != made}
