"""Did a branch ever have work of its own?

A fresh branch has "landed" too, since the target holds its tip. But an agent may be about to use it.
"""

from __future__ import annotations

import re
from typing import Sequence

from sweepkit.host.repo import ReflogEntry

# These match the messages that git writes in a reflog.
_MADE_A_COMMIT = re.compile(r"(commit|cherry-pick|revert|am)\b(?!.*: fast-forward$)")
_STARTED_AFRESH = re.compile(r"reset: |branch: Reset to ")
_ADDED_NO_WORK = re.compile(
    r"(merge|pull)\b.*: Fast-forward"
    r"|(pull.*|rebase.*)\(finish\)"  # the end of a rebase
    r"|[Bb]ranch: (renamed|copied) "
)
_CREATED_FROM = "branch: Created from "
_BARE_COMMIT = re.compile(r"[0-9a-f]{7,}|FETCH_HEAD")


def has_own_work(name: str, reflog: Sequence[ReflogEntry], on_mainline: bool, was_shared: bool) -> bool:
    """`reflog` is newest first. With no commit in it, the place of the tip is the only evidence."""
    for entry in reflog:
        if _MADE_A_COMMIT.match(entry.message):
            return True
        if _STARTED_AFRESH.match(entry.message):
            break
    if on_mainline:
        return False
    return was_shared or not _only_followed_others(name, reflog)


def _only_followed_others(name: str, reflog: Sequence[ReflogEntry]) -> bool:
    """This holds if it was made from another branch, and has at most caught up with others since."""
    for entry in reflog:
        if not _ADDED_NO_WORK.match(entry.message):
            return _says_created_from_another_branch(entry.message, name)
    return False


def _says_created_from_another_branch(message: str, name: str) -> bool:
    if not message.startswith(_CREATED_FROM):
        return False
    source = message[len(_CREATED_FROM) :]
    is_own_remote_copy = source.endswith(f"/{name}")
    return not is_own_remote_copy and not _BARE_COMMIT.fullmatch(source)
