"""Ruling out a trial merge by reading a few files, which costs far less than a distant merge.

A clean merge invents no line: each line of its result comes from one side or the other. So a guess
about a merge makes claims about files, and one line from nowhere shows that the guess is wrong.
A guess that survives is not proved by that. It still has to be replayed.
"""

from __future__ import annotations

from typing import NamedTuple, Sequence

from sweepkit.host.history import History
from sweepkit.kinds.worktrees.landing.changes import blob_of, is_regular_file

_FILES_A_GUESS = 5
_LARGEST_TO_READ = 1_000_000  # bytes, for the three versions together


class Claim(NamedTuple):
    """Each line of one version of a file is claimed to be in one of two other versions."""

    whole: str
    first_source: str
    second_source: str


def refuted(history: History, guesses: Sequence[Sequence[Claim]]) -> set[int]:
    """The result has the positions of the guesses that make a false claim."""
    chosen = _cheapest_to_check(history, guesses)
    blobs: list[str] = []
    for _, claim in chosen:
        blobs += map(blob_of, claim)
    contents = history.lines_of(blobs)
    wrong = set()
    for position, _ in chosen:
        whole, first_source, second_source = next(contents), next(contents), next(contents)
        if whole - first_source - second_source:
            wrong.add(position)
    return wrong


def _cheapest_to_check(history: History, guesses: Sequence[Sequence[Claim]]) -> list[tuple[int, Claim]]:
    """Each guess gives its claims about the smallest files, paired with the guess's position."""
    readable = [list(filter(_is_about_regular_files, claims)) for claims in guesses]
    blobs: list[str] = []
    for claims in readable:
        for claim in claims:
            blobs += map(blob_of, claim)
    sizes = history.blob_sizes(blobs)

    def bytes_to_read(claim: Claim) -> int:
        total = 0
        for version in claim:
            total += sizes[blob_of(version)] or _LARGEST_TO_READ  # the clone may lack the blob
        return total

    chosen = []
    for position, claims in enumerate(readable):
        for claim in sorted(claims, key=bytes_to_read)[:_FILES_A_GUESS]:
            if bytes_to_read(claim) < _LARGEST_TO_READ:
                chosen.append((position, claim))
    return chosen


def _is_about_regular_files(claim: Claim) -> bool:
    return all(map(is_regular_file, claim))
