"""What a repository's commits say about its files."""

from __future__ import annotations

import re
from typing import Iterable, Iterator, NamedTuple, Sequence

from sweepkit.host.git import Git, GitError, as_lines, rows

_PLAIN_FILE = ("100644", "100755")
_RAW = ("-z", "--raw", "--no-renames", "--no-abbrev")
_LOG = ("log", "--no-show-signature", "--no-color", "--root", "--stdin")


class Version(NamedTuple):
    path: str
    blob: str


def head_commit(git: Git) -> str:
    """Empty before the first commit."""
    return git.attempt("rev-parse", "-q", "--verify", "HEAD^{commit}").text.strip()


def files_at(git: Git, commit: str) -> dict[str, tuple[str, str]]:
    """Path -> (mode, blob)."""
    listing = rows(git("ls-tree", "-r", "-z", "--full-tree", commit), "\0") if commit else []
    return {path: (meta[:6], meta.rpartition(" ")[2]) for meta, _, path in (row.partition("\t") for row in listing)}


def versions_written(git: Git, revisions: Iterable[str], pathspecs: Sequence[str]) -> dict[Version, int]:
    """Every version of the matching files that a commit wrote, with the time when one last did."""
    arguments = ("-c", "log.follow=false", *_LOG, "--full-history", "--format=%ct", *_RAW, "--", *pathspecs)
    times: dict[Version, int] = {}
    for header, version in _raw_records(git(*arguments, stdin=as_lines(revisions))):
        times[version] = max(times.get(version, 0), int(header))
    return times


def paths_deleted(git: Git, commit: str) -> set[str]:
    options = ("--format=", "-z", "--name-only", "--no-renames", "--diff-filter=D")
    return set(rows(git(*_LOG, *options, stdin=as_lines([commit])), "\0"))


def files_added(git: Git, base: str, tips: Iterable[str], pathspecs: Sequence[str]) -> Iterator[tuple[str, Version]]:
    """For each tip, the matching files that it has and `base` lacks."""
    pairs = as_lines(f"{tip} {base}" for tip in tips)
    return _raw_records(git("diff-tree", "--stdin", "-r", *_RAW, "--diff-filter=A", "--", *pathspecs, stdin=pairs))


def _raw_records(listing: str) -> Iterator[tuple[str, Version]]:
    """The plain files that `--raw -z` output writes, each with its commit's header."""
    header, fields = "", iter(listing.split("\0"))
    for field in fields:
        field = field.lstrip("\n")
        if field.startswith(":"):
            _, mode, _, blob, _ = field.split(" ")
            path = next(fields)
            if mode in _PLAIN_FILE:
                yield header, Version(path, blob)
        else:
            header = field


def blob_sizes(git: Git, blobs: Iterable[str]) -> dict[str, int]:
    """Leaves out the blobs that this clone lacks."""
    listing = git.attempt("cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)", stdin=as_lines(blobs))
    return {blob: int(size) for blob, size in (row.split(" ") for row in rows(listing.text)) if size.isdigit()}


def lines_holding(git: Git, words: Iterable[str], pathspecs: Sequence[str]) -> Iterator[tuple[str, str]]:
    """(path, line) from the tracked text files as they are on disk. Fixed strings: a regex is twenty times slower."""
    plain = ("--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules", "--full-name")
    patterns = (part for word in words for part in ("-e", word))
    result = git.attempt("grep", "-I", "-z", "-F", *plain, *patterns, "--", *pathspecs)
    if result.code not in (0, 1):
        raise GitError(f"git grep failed: {result.complaint}")
    return ((match[1], match[2]) for match in re.finditer(r"([^\0]*)\0(.*)\n", result.text))
