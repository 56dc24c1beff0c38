"""Changing single entries of a checkout's index."""

from __future__ import annotations

from typing import Iterable, Mapping

from sweepkit.host.git import Git, GitError, as_lines, rows

_TOO_MANY_ARGUMENTS = 100

_INTENDED = "was added with --intent-to-add; git add or git reset it"
_CONFLICTED = "has a merge conflict; resolve it"
_HIDDEN = "is outside the sparse checkout, or marked skip-worktree or assume-unchanged; undo that"


def entries(git: Git, paths: Iterable[str]) -> dict[str, str]:
    """Path -> "MODE BLOB", or "" where the index has no such path."""
    found = dict.fromkeys(paths, "")
    if not found:
        return {}
    command = ["--literal-pathspecs", "ls-files", "--stage", "-z"]
    if len(found) < _TOO_MANY_ARGUMENTS:  # otherwise git lists them all
        command += ["--", *found]
    # Each row is "MODE BLOB STAGE<tab>PATH".
    for row in rows(git(*command), "\0"):
        details, _, path = row.partition("\t")
        if path in found:
            found[path] = details.rpartition(" ")[0]
    return found


def set_entries(git: Git, changes: Mapping[str, str]) -> None:
    """Put entries in the index, in the form that `entries` gives. "" removes a path."""
    removed = []
    written = []
    for path, entry in changes.items():
        if entry:
            written.append(f"{entry}\t{path}")
        else:
            removed.append(path)
    if removed:
        git("update-index", "--force-remove", "-z", "--stdin", stdin=as_lines(removed, "\0"))
    if written:
        git("update-index", "--add", "-z", "--index-info", stdin=as_lines(written, "\0"))


def special_entries(git: Git) -> dict[str, str]:
    """Path -> the state of its entry that a mode and a blob cannot put back, with the way out."""
    added = git("diff-files", "--name-only", "--diff-filter=A", "--ita-invisible-in-index", "-z")
    states = dict.fromkeys(rows(added, "\0"), _INTENDED)
    # Each row is "TAG PATH". H is an ordinary entry, M an unmerged one, and S one with
    # skip-worktree. The tag is in lower case under assume-unchanged.
    for row in rows(git("ls-files", "-v", "-z"), "\0"):
        tag = row[0]
        if tag in "Mm":
            states[row[2:]] = _CONFLICTED
        elif tag != "H":
            states[row[2:]] = _HIDDEN
    return states


def filtered(git: Git, paths: Iterable[str]) -> set[str]:
    """The paths whose blobs are not their text, as under git-crypt."""
    command = ("check-attr", "-z", "--stdin", "filter", "working-tree-encoding")
    # Git prints "PATH<nul>ATTRIBUTE<nul>VALUE<nul>" for each path and attribute.
    fields = git(*command, stdin=as_lines(paths, "\0")).split("\0")
    found = set()
    for path, value in zip(fields[::3], fields[2::3]):
        if value not in ("unspecified", "unset"):
            found.add(path)
    return found


def smudged(git: Git, blob: str, path: str) -> bytes:
    """The blob's content as a checkout would write it at this path."""
    result = git.attempt("cat-file", "--filters", f"--path={path}", blob)
    if result.code:
        raise GitError(f"the filter of {path} failed: {result.complaint}")
    return result.out


def store(git: Git, content: bytes, filter_as: str = "") -> str:
    """Write a blob exactly as given, or through the filters of a path, and return its id."""
    command = ["hash-object", "-w", "--stdin"]
    if filter_as:
        command.append(f"--path={filter_as}")
    return git(*command, stdin=content).strip()
