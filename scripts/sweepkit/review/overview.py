"""The data of the page's opening picture."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from dataclasses import asdict
from typing import Any, Mapping, NamedTuple, Sequence

from sweepkit.core.item import AnyItem
from sweepkit.host.paths import short_path
from sweepkit.review.cards import Card
from sweepkit.review.data import Origin
from sweepkit.review.decks import Deck
from sweepkit.sweep.totals import totals_by_verdict, weight
from sweepkit.text import printable


class Groups(NamedTuple):
    """The bar that a card counts in, in each of the three charts."""

    kind: str
    repo: str
    category: str


class Overview:
    def __init__(self, deck: Deck) -> None:
        self._deck = deck
        self._repo_names = _repo_names(deck.plan.items)

    def groups_of(self, card: Card) -> Groups:
        repo_name = self._repo_names.get(_repo_of(card.item), "no repository")
        return Groups(printable(card.item.kind.plural), printable(repo_name), printable(card.category))

    def data(self) -> dict[str, Any] | None:
        """Returns None if nothing has a size, since there is then nothing to draw."""
        if not any(map(weight, self._deck.plan.items)):
            return None
        by_kind = defaultdict(list)
        by_repo = defaultdict(list)
        by_category = defaultdict(list)
        for card in self._deck.cards:
            groups = self.groups_of(card)
            by_kind[groups.kind].append(card.item)
            by_repo[groups.repo].append(card.item)
            by_category[groups.category].append(card.item)
        return {
            "kinds": _bars(by_kind),
            "repos": _bars(by_repo),
            "categories": _bars(by_category),
            "remarks": self._remarks(),
        }

    def _remarks(self) -> list[str]:
        plan = self._deck.plan
        remarks = []
        for failure in plan.details_as(Origin).failures:
            remarks.append(f"{short_path(failure.path)} could not be scanned: {failure.error}")
        remarks += plan.notices
        return [printable(remark) for remark in dict.fromkeys(remarks)]


def _repo_of(item: AnyItem) -> str:
    return item.kind.footprint(item.data).repo


def _repo_names(items: Sequence[AnyItem]) -> dict[str, str]:
    """A repository goes by its folder's name, or by its path if another has that name too."""
    repos = set(map(_repo_of, items)) - {""}
    uses = Counter(map(os.path.basename, repos))
    names = {}
    for repo in repos:
        name = os.path.basename(repo)
        if uses[name] > 1:
            name = short_path(repo)
        names[repo] = name
    return names


def _bars(groups: Mapping[str, Sequence[AnyItem]]) -> list[dict[str, Any]]:
    bars = []
    for name, items in groups.items():
        shares = {}
        for verdict, total in totals_by_verdict(items).items():
            if total.items:
                shares[verdict] = asdict(total)
        bars.append({"name": name, "shares": shares})
    return bars
