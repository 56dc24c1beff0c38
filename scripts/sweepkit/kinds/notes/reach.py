"""A note is *filed* if something that is not a loose note leads to it, even by way of other notes."""

from __future__ import annotations

import os
from collections import defaultdict
from typing import Iterable, Mapping

from sweepkit.kinds.notes import ledger
from sweepkit.kinds.notes.mentions import Resolver


def cited_by(resolver: Resolver, texts: Iterable[tuple[str, str]], notes: Mapping[str, str]) -> dict[str, list[str]]:
    """This maps each filed path to the files that vouch for it, the most prominent first.

    `texts` has the path and the text of each other file, and `notes` has each note's text by path.
    """
    vouchers: dict[str, set[str]] = defaultdict(set)
    pending = [(path, text) for path, text in texts if _can_vouch(path)]
    while pending:
        citing, text = pending.pop()
        for path in resolver.cited(citing, text):
            if path in notes and path not in vouchers:  # now that it is filed, it can vouch too
                pending.append((path, notes[path]))
            vouchers[path].add(citing)

    def obscurity(path: str) -> tuple[bool, int, str]:
        return path in notes, path.count("/"), path

    return {path: sorted(citing, key=obscurity) for path, citing in vouchers.items()}


def _can_vouch(path: str) -> bool:
    """The ledger and files such as .gitignore name a note without leading anyone to it."""
    name = os.path.basename(path)
    is_ignore_file = name.startswith(".") and name.endswith("ignore")
    return path != ledger.PATH and not is_ignore_file
