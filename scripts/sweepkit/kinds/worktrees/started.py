"""Did a branch ever have work of its own? A fresh one has "landed" too, but an agent may be about to use it."""

from __future__ import annotations

import re
from typing import Sequence

from sweepkit.host.repo import ReflogEntry

_OWN_COMMIT = re.compile(r"(commit|cherry-pick|revert|am)\b(?!.*: fast-forward$)")
_FRESH_START = re.compile(r"reset: |branch: Reset to ")
_CREATED = "branch: Created from "
_BORROWING = re.compile(r"(merge|pull)\b.*: Fast-forward|(pull.*|rebase.*)\(finish\)|[Bb]ranch: (renamed|copied) ")


def has_started(name: str, reflog: Sequence[ReflogEntry], on_mainline: bool, was_shared: bool) -> bool:
    """`reflog` is newest first. With no commit in it, the place of the tip is the only evidence."""
    for entry in reflog:
        if _OWN_COMMIT.match(entry.message):
            return True
        if _FRESH_START.match(entry.message):
            break
    if on_mainline:
        return False
    return was_shared or not _only_borrowed(name, reflog)


def _only_borrowed(name: str, reflog: Sequence[ReflogEntry]) -> bool:
    """Whether it was made from another branch, and has at most followed others since."""
    origin = next((entry.message for entry in reflog if not _BORROWING.match(entry.message)), "")
    if not origin.startswith(_CREATED):
        return False
    source = origin[len(_CREATED) :]
    return not (source.endswith(f"/{name}") or re.fullmatch(r"[0-9a-f]{7,}|FETCH_HEAD", source))
