"""The data of the page's opening picture."""

from __future__ import annotations

import os
from collections import Counter
from typing import Any, Callable, Sequence

from sweepkit.core.item import Item
from sweepkit.core.plan import Plan
from sweepkit.host.paths import short_path
from sweepkit.sweep.totals import KIND_NAMES, totals
from sweepkit.text import printable


class Overview:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        repos = {str(item.fields["repo"]) for item in plan.items if "repo" in item.fields}
        names = Counter(map(os.path.basename, repos))
        self._repos = {r: os.path.basename(r) if names[os.path.basename(r)] == 1 else short_path(r) for r in repos}

    def groups_of(self, item: Item) -> list[str]:
        """Its kind, its repository and, for a process, its category."""
        repo = self._repos.get(str(item.fields.get("repo")), "no repository")
        return list(map(printable, (KIND_NAMES[item.kind], repo, str(item.fields.get("category", "")))))

    def data(self) -> dict[str, Any] | None:
        """None where nothing has a size, as in a plan of notes."""
        items, fields = self._plan.items, self._plan.fields
        if not any(item.fields.get("bytes") or item.fields.get("memory") for item in items):
            return None
        charts = {
            name: _bars(items, lambda item, place=place: self.groups_of(item)[place])  # type: ignore[misc]
            for place, name in enumerate(("kinds", "repos", "categories"))
        }
        failures = [
            f"{short_path(each['path'])} could not be scanned: {each['error']}" for each in fields.get("failures", [])
        ]
        return {**charts, "remarks": list(map(printable, dict.fromkeys([*failures, *fields.texts("notices")])))}


def _bars(items: Sequence[Item], group: Callable[[Item], str]) -> list[dict[str, Any]]:
    return [
        {"name": name, "shares": {verdict: total._asdict() for verdict, total in verdicts.items()}}
        for name, verdicts in totals(items, group).items()
    ]
