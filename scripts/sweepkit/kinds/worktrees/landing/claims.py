"""Ruling out a trial merge by reading a few files, which costs far less than the merge.

A clean merge invents no line, and it keeps every line that either side added. So a guess about a
merge makes claims about files, and one line out of place shows that the guess is wrong.
A guess that survives is not proved by that. It still has to be replayed.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Callable, Iterator, Mapping, NamedTuple, Sequence

from sweepkit.host.history import Change, History
from sweepkit.kinds.worktrees.landing.changes import blob_of, is_missing, is_regular_file

_CLAIMS_A_GUESS = 12
_LARGEST_TO_READ = 8_000_000  # bytes, for all the versions of one claim
_BYTES_AT_ONCE = 16_000_000
_MOST_TO_SEARCH_FOR = 8  # lines
_RECENT_FILES = 8  # whose lines are kept, since one guess's files come up again in the next


class Claim(NamedTuple):
    """Each line that a version of a file adds to an older one is claimed to be in some other version."""

    newer: str
    older: str
    found_in: tuple[str, ...]


def invents_nothing(ours: Change, merge: Change) -> list[Claim]:
    """What the merge adds to a file of ours is in our version of it."""
    claims = []
    for path, (before, after) in merge.items():
        if path in ours:
            _, our_after = ours[path]
            claims.append(Claim(after, before, (our_after,)))
    return claims


def keeps_our_lines(ours: Change, merge: Change, version_after: Callable[[str], str | None]) -> list[Claim]:
    """What we added to a file is there after the merge, even where that leaves the file alone."""
    claims = []
    for path, (our_before, our_after) in ours.items():
        merged = merge[path][1] if path in merge else version_after(path)
        if merged:
            claims.append(Claim(our_after, our_before, (merged,)))
    return claims


def follows_renames(ours: Change, merge: Change) -> list[Claim]:
    """What the merge adds to any other file is in a file of ours that the target may have moved."""
    moved = tuple(after for path, (_, after) in ours.items() if path not in merge and not is_missing(after))
    return [Claim(after, before, moved) for path, (before, after) in merge.items() if path not in ours]


class _Check(NamedTuple):
    position: int  # of the guess
    blobs: list[str]  # of its claim's versions, in their order


def refuted(history: History, guesses: Sequence[Sequence[Claim]]) -> set[int]:
    """The result has the positions of the guesses that make a false claim."""
    all_checks = [_checks_of(position, claims) for position, claims in enumerate(guesses)]
    blobs: set[str] = set()
    for checks in all_checks:
        for check in checks:
            blobs.update(check.blobs)
    known_sizes = history.blob_sizes(blobs)
    sizes = {blob: _size_to_read(known_sizes[blob]) for blob in blobs}

    def bytes_to_read(check: _Check) -> int:
        return sum(sizes[blob] for blob in check.blobs)

    # The smallest file refutes most wrong guesses, so the others are read only for what is left.
    first, later = [], []
    for checks in all_checks:
        readable = [check for check in checks if bytes_to_read(check) < _LARGEST_TO_READ]
        cheapest = sorted(readable, key=bytes_to_read)[:_CLAIMS_A_GUESS]
        first += cheapest[:1]
        later += cheapest[1:]
    wrong: set[int] = set()
    for checks in (first, later):
        open_checks = [check for check in checks if check.position not in wrong]
        for batch in _batches(open_checks, sizes):
            wrong.update(_failing(history, batch))
    return wrong


def _checks_of(position: int, claims: Sequence[Claim]) -> list[_Check]:
    checks = []
    for claim in claims:
        versions = (claim.newer, claim.older, *claim.found_in)
        is_plainly_true = claim.newer in versions[1:]
        if not is_plainly_true and all(map(is_regular_file, versions)):
            checks.append(_Check(position, list(map(blob_of, versions))))
    return checks


def _size_to_read(size: int | None) -> int:
    """A blob that the clone lacks counts as too large."""
    return _LARGEST_TO_READ if size is None else size


def _batches(checks: Sequence[_Check], sizes: Mapping[str, int]) -> Iterator[list[_Check]]:
    """The files of one batch fit in memory together."""
    batch: list[_Check] = []
    blobs: set[str] = set()
    total = 0
    for check in checks:
        batch.append(check)
        total += sum(sizes[blob] for blob in check.blobs if blob not in blobs)
        blobs.update(check.blobs)
        if total >= _BYTES_AT_ONCE:
            yield batch
            batch, blobs, total = [], set(), 0
    if batch:
        yield batch


def _failing(history: History, checks: Sequence[_Check]) -> set[int]:
    blobs = []
    for check in checks:
        blobs += check.blobs
    contents = history.contents(blobs)

    @lru_cache(maxsize=_RECENT_FILES)
    def lines_of(blob: str) -> set[bytes]:
        return set(contents[blob].split(b"\n"))

    @lru_cache(maxsize=_RECENT_FILES)
    def added_lines(newer: str, older: str) -> set[bytes]:
        return lines_of(newer) - lines_of(older)

    wrong = set()
    for position, (newer, older, *found_in) in checks:
        if position in wrong:
            continue
        if not _has_lines([contents[blob] for blob in found_in], added_lines(newer, older)):
            wrong.add(position)
    return wrong


def _has_lines(files: Sequence[bytes], lines: set[bytes]) -> bool:
    """Searching for a few lines is quicker than splitting the files."""
    text = b"\n".join([b"", *files, b""])
    if len(lines) > _MOST_TO_SEARCH_FOR:
        return lines.issubset(text.split(b"\n"))
    return all(b"\n" + line + b"\n" in text for line in lines)
