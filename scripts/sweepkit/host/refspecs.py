"""Working out what a fetch's refspecs do with a remote's branches.

A refspec is "[+]SOURCE:DESTINATION". Each side may hold one star, which stands for the same text.
"""

from __future__ import annotations

from typing import Iterator, Mapping, Sequence

from sweepkit.host.repo import HEADS


def tracking_refs(refspecs: Sequence[str], branches: Mapping[str, str]) -> dict[str, str]:
    """The local ref that stands for each branch, with the branch's commit."""
    refs = {}
    for source, destination in _sides(refspecs):
        for branch, commit in branches.items():
            starred = _match(source, HEADS + branch)
            if starred is not None:
                refs[destination.replace("*", starred)] = commit
    return refs


def tracks_a_branch(refspecs: Sequence[str], ref: str) -> bool:
    """Whether the ref can stand only for a branch. origin/pr/1 may stand for refs/pull/1/head."""
    is_tracked = False
    for source, destination in _sides(refspecs):
        if _match(destination, ref) is None:
            continue
        if not source.startswith(HEADS):
            return False
        is_tracked = True
    return is_tracked


def names_all_branches(refspecs: Sequence[str]) -> bool:
    """Whether they fetch branches and nothing else, with none that has to exist."""
    return all(source == HEADS + "*" for source, _ in _sides(refspecs))


def _sides(refspecs: Sequence[str]) -> Iterator[tuple[str, str]]:
    for refspec in refspecs:
        source, _, destination = refspec.lstrip("+").partition(":")
        if destination:
            yield source, destination


def _match(pattern: str, ref: str) -> str | None:
    """What the pattern's star stands for, or None if the ref does not fit."""
    prefix, star, suffix = pattern.partition("*")
    if not star:
        return "" if ref == pattern else None
    rest = ref[len(prefix) :]
    if ref.startswith(prefix) and rest.endswith(suffix):
        return rest[: len(rest) - len(suffix)]
    return None
