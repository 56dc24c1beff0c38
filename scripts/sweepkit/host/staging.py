"""Preparing a commit of chosen files, apart from whatever the user has staged."""

from __future__ import annotations

import os
import tempfile
from contextlib import contextmanager
from typing import Collection, Iterable, Iterator, Mapping, NamedTuple

from sweepkit.host import file_history, index
from sweepkit.host.git import Git, as_lines, rows


class SeparateIndex(NamedTuple):
    file: str
    tree: str


def entries_at(git: Git, commit: str, paths: Iterable[str]) -> dict[str, str]:
    """Returns what `index.entries` would if the commit were checked out."""
    files = file_history.files_at(git, commit)
    return {path: " ".join(files.get(path, ())) for path in paths}


@contextmanager
def separate_index(root: str, parent: str, changes: Mapping[str, str]) -> Iterator[SeparateIndex]:
    """A temporary index holds the parent's files with these changes. The first commit has an empty parent."""
    with tempfile.TemporaryDirectory(prefix="sweepkit-") as scratch:
        file = os.path.join(scratch, "index")
        git = Git(root, env={"GIT_INDEX_FILE": file})
        git("read-tree", parent or "--empty")
        index.set_entries(git, changes)
        refresh_index(git)
        yield SeparateIndex(file, git("write-tree").strip())


def refresh_index(git: Git) -> None:
    """Let git note which files match their entries. Some may not, and that is no error."""
    git.attempt("update-index", "-q", "--refresh")


def paths_that_differ(git: Git, tree: str, commit: str) -> list[str]:
    return rows(git("diff-tree", "-r", "-z", "--name-only", tree, commit), "\0")


def ignored_among(git: Git, paths: Collection[str]) -> set[str]:
    """A tracked file is never ignored. Git is slow to check that, so only the paths that match a rule are checked."""
    return _ignored(git, _ignored(git, paths, "--no-index"))


def _ignored(git: Git, paths: Collection[str], *options: str) -> set[str]:
    if not paths:
        return set()
    spelled = {f"./{path}": path for path in paths}  # or a leading colon would be read as magic
    result = git.attempt("check-ignore", *options, "-z", "--stdin", stdin=as_lines(spelled, "\0"))
    return {spelled[row] for row in rows(result.text, "\0") if row in spelled}
