"""A note is filed if something that is not a loose note leads to it."""

from __future__ import annotations

import os
from collections import defaultdict
from typing import Collection, Iterable, Mapping

from sweepkit.kinds.notes import ledger
from sweepkit.kinds.notes.mentions import Resolver


def cited_by(resolver: Resolver, texts: Iterable[tuple[str, str]], notes: Mapping[str, str]) -> dict[str, list[str]]:
    """Filed path -> the files that vouch for it. `texts` are the other files, and `notes` maps path to text."""
    vouchers: dict[str, set[str]] = defaultdict(set)
    pending = [(path, text) for path, text in texts if _can_vouch(path)]
    while pending:
        citing, text = pending.pop()
        for path in resolver.cited(citing, text):
            if path in notes and path not in vouchers:
                pending.append((path, notes[path]))
            vouchers[path].add(citing)
    return {path: _sorted(citing, notes) for path, citing in vouchers.items()}


def _can_vouch(path: str) -> bool:
    name = os.path.basename(path)
    return path != ledger.PATH and not (name.startswith(".") and name.endswith("ignore"))


def _sorted(citing: set[str], notes: Collection[str]) -> list[str]:
    return sorted(citing, key=lambda path: (path in notes, path.count("/"), path))
