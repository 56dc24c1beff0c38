"""Finding the items of a plan that a selector means."""

from __future__ import annotations

import os
from typing import NamedTuple, Sequence

from sweepkit.core.item import SHELVE, AnyItem
from sweepkit.core.kind import AnyKind
from sweepkit.core.memory import how_to_see_keeps
from sweepkit.core.selectors import IDLE, KIND, MOST_LISTED, REPO, Index, Traits
from sweepkit.core.verdicts import VERDICTS
from sweepkit.errors import UsageError
from sweepkit.host.paths import short_path
from sweepkit.text import shell_command, some_of

_VERDICT = "verdict"
_REASON = "reason"
_OFFERS = "offers"


class Meant(NamedTuple):
    """What one selector means."""

    selector: str
    items: Sequence[AnyItem]  # exactly one, if the selector has a name
    companions: Sequence[AnyItem]  # what belongs to that one, and goes by the same name
    name: str  # empty if the selector is broad
    has_kind: bool

    def may_approve(self, item: AnyItem) -> bool:
        return not item.kind.needs_naming or self.has_kind or self.name in (item.id, item.kind.label(item.data))


class ItemFinder:
    def __init__(self, items: Sequence[AnyItem], kinds: Sequence[AnyKind], leaves_out_keeps: bool = False) -> None:
        self._leaves_out_keeps = leaves_out_keeps
        keys: dict[str, Sequence[str]] = {
            KIND: [kind.name for kind in kinds],
            _VERDICT: VERDICTS,
            _REASON: (),
            REPO: (),
            _OFFERS: (),
            IDLE: (),
        }
        self._index = Index([(item, _traits_of(item)) for item in items], keys)

    def fits_anything(self, selector: str) -> bool:
        try:
            return bool(self._index.match(selector).positions)
        except UsageError:
            return False

    def find(self, selector: str) -> Meant:
        """Raises if the selector matches nothing, or has a name that is ambiguous."""
        match = self._index.match(selector)
        items = self._index.things(match)
        if not items:
            raise UsageError(f"the plan has no item {selector}; {self._advice(selector, match.keys)}")
        if not match.name:
            return Meant(selector, items, [], "", KIND in match.keys)
        owners, companions = _owners_and_companions(items)
        if len(owners) > 1:
            candidates = [self._candidate(match.name, item) for item in owners[:MOST_LISTED]]
            more = f", and {len(owners) - MOST_LISTED:,} more" if len(owners) > MOST_LISTED else ""
            raise UsageError(f"{selector} is ambiguous; use {', or '.join(candidates)}{more}")
        return Meant(selector, owners, companions, match.name, KIND in match.keys)

    def _advice(self, selector: str, keys: frozenset[str]) -> str:
        codes = self._index.values_of(_REASON)
        if _REASON in keys and codes:
            return f"its reasons are {some_of(codes, 20)}"
        if _OFFERS in keys and SHELVE not in self._index.values_of(_OFFERS):
            return "nothing in it can be shelved"
        if "," in selector:
            return 'a comma means "and", so give each selector by itself to add them up'
        if self._leaves_out_keeps:
            return f"it leaves out what you chose to keep. `show` lists its items, and {how_to_see_keeps()}"
        return "ids are in the first column of the report, and `show` lists every id and name"

    def _candidate(self, name: str, item: AnyItem) -> str:
        """A selector for this item alone, and what the item is."""
        repo = item.kind.footprint(item.data).repo
        label = item.kind.label(item.data)
        what = f"{item.kind.noun} {short_path(label) if os.path.isabs(label) else label}"
        if repo:
            what += f" in {short_path(repo)}"
        for selector in (f"{name},{REPO}:{os.path.basename(repo)}", f"{name},{KIND}:{item.kind.name}"):
            if self._means_only(selector, item):
                return f"{shell_command(selector)} for the {what} ({item.id})"
        return f"{item.id} for the {what}"

    def _means_only(self, selector: str, item: AnyItem) -> bool:
        if not self.fits_anything(selector):
            return False
        owners, _ = _owners_and_companions(self._index.things(self._index.match(selector)))
        return [owner.id for owner in owners] == [item.id]


def _traits_of(item: AnyItem) -> Traits:
    kind, data = item.kind, item.data
    values = {
        KIND: [kind.name],
        _VERDICT: [item.counted_as],
        _REASON: [reason.code for reason in item.reasons],
        _OFFERS: item.offers,
    }
    names = [kind.label(data), *kind.names(data)]
    return Traits(item.id, names, kind.footprint(data).repo, values, kind.idle_days(data))


def _owners_and_companions(namesakes: Sequence[AnyItem]) -> tuple[list[AnyItem], list[AnyItem]]:
    """A companion lies in the folder of another of these, or is the copy of one that lives elsewhere."""
    folders: set[str] = set()
    repos = set()
    for item in namesakes:
        footprint = item.kind.footprint(item.data)
        if not footprint.goes_with_safe:
            folders.update(footprint.folders)
        if not item.kind.needs_naming:
            repos.add(footprint.repo)

    owners, companions = [], []
    for item in namesakes:
        footprint = item.kind.footprint(item.data)
        if footprint.goes_with_safe in folders or (item.kind.needs_naming and footprint.repo in repos):
            companions.append(item)
        else:
            owners.append(item)
    return owners, companions
