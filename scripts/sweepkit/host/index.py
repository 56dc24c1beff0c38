"""Changing single entries of a checkout's index."""

from __future__ import annotations

from typing import Iterable, Mapping

from sweepkit.host.git import Git, GitError, as_lines, rows


def entries(git: Git, paths: Iterable[str]) -> dict[str, str]:
    """Path -> "MODE BLOB", or "" where the index has no such path."""
    found = dict.fromkeys(paths, "")
    selection = ["--", *found] if len(found) < 100 else []  # a command line has its limits
    for row in rows(git("--literal-pathspecs", "ls-files", "--stage", "-z", *selection), "\0") if found else []:
        meta, _, path = row.partition("\t")
        if path in found:
            found[path] = meta.rpartition(" ")[0]
    return found


def set_entries(git: Git, changes: Mapping[str, str]) -> None:
    """Takes what `entries` gives."""
    removed = [path for path, entry in changes.items() if not entry]
    written = [f"{entry}\t{path}" for path, entry in changes.items() if entry]
    if removed:
        git("update-index", "--force-remove", "-z", "--stdin", stdin=as_lines(removed, "\0"))
    if written:
        git("update-index", "--add", "-z", "--index-info", stdin=as_lines(written, "\0"))


def special_entries(git: Git) -> dict[str, str]:
    """Path -> the state of its entry that a mode and a blob cannot put back, with the way out."""
    found = dict.fromkeys(
        rows(git("diff-files", "--name-only", "--diff-filter=A", "--ita-invisible-in-index", "-z"), "\0"),
        "was added with --intent-to-add; git add or git reset it",
    )
    for row in rows(git("ls-files", "-v", "-z"), "\0"):
        if row[0] in "Mm":
            found[row[2:]] = "has a merge conflict; resolve it"
        elif row[0] != "H":
            found[row[2:]] = "is outside the sparse checkout, or marked skip-worktree or assume-unchanged; undo that"
    return found


def filtered(git: Git, paths: Iterable[str]) -> set[str]:
    """Those whose blobs are not their text, as under git-crypt."""
    fields = git("check-attr", "-z", "--stdin", "filter", "working-tree-encoding", stdin=as_lines(paths, "\0")).split(
        "\0"
    )
    return {path for path, value in zip(fields[::3], fields[2::3]) if value not in ("unspecified", "unset")}


def smudged(git: Git, blob: str, path: str) -> bytes:
    result = git.attempt("cat-file", "--filters", f"--path={path}", blob)
    if result.code:
        raise GitError(f"the filter of {path} failed: {result.complaint}")
    return result.out


def store(git: Git, content: bytes, filter_as: str = "") -> str:
    """Write a blob exactly as given, or through the filters of a path."""
    return git("hash-object", "-w", "--stdin", *([f"--path={filter_as}"] if filter_as else []), stdin=content).strip()
