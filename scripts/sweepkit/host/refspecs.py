"""Working out what a fetch's refspecs do with a remote's branches."""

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
    """False for a ref that may stand for something else, as origin/pr/1 does for refs/pull/1/head."""
    sources = [source for source, destination in _sides(refspecs) if _match(destination, ref) is not None]
    return bool(sources) and all(source.startswith(HEADS) for source in sources)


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
