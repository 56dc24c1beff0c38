"""Reading and replaying history in bulk, inside a scratch repository that borrows the real one's objects.

The scratch repository has no config, attributes, grafts or remotes. So no merge driver runs, nothing is fetched,
and the objects that a trial merge writes are thrown away.
"""

from __future__ import annotations

import os
import re
import shutil
import sys
import tempfile
from contextlib import contextmanager
from typing import Callable, Collection, Dict, Iterable, Iterator, NamedTuple, Sequence, Tuple, TypeVar

from sweepkit.host import git as git_program
from sweepkit.host import programs
from sweepkit.host.checkout import read_blobs
from sweepkit.host.file_history import blob_sizes
from sweepkit.host.git import Git, GitError, as_lines, rows
from sweepkit.host.repo import Repo

REPLAY_NEEDS = (2, 39)
_LARGEST_BATCH = 4000
_MERGE_RECORD = re.compile(r"([01])\0([0-9a-f]+)\0(?:[^\0]+\0)*\0")
T = TypeVar("T")

Pair = Tuple[str, str]
# path -> (before, after). Each side is "MODE BLOB", all zeros where the file does not exist.
Change = Dict[str, Pair]


class Commit(NamedTuple):
    tree: str
    time: int
    parents: tuple[str, ...]
    origin: int  # the same for a commit and its rebased copy


def can_replay() -> bool:
    return git_program.version() >= REPLAY_NEEDS


class History:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._changes: dict[Pair, Change] = {}
        self._sizes: dict[str, int | None] = {}

    def commits(self, tips: Iterable[str], excluding: str = "", most: int = -1) -> dict[str, Commit]:
        """Newest first, and never a parent before its child."""
        revisions = [*tips, f"^{excluding}"] if excluding else tips
        options = ("--date-order", "--format=%H %T %ct %P%x00%at %s", f"--max-count={most}", "--stdin")
        found = {}
        for row in rows(self._git("log", *options, stdin=as_lines(revisions))):
            ids, _, origin = row.partition("\0")
            commit, tree, time, parents = ids.split(" ", 3)
            found[commit] = Commit(tree, int(time or 0), tuple(parents.split()), hash(origin))
        return found

    def changes(self, pairs: Sequence[Pair]) -> list[Change]:
        """What differs between each (older, newer) pair of commits."""
        missing = [pair for pair in dict.fromkeys(pairs) if pair not in self._changes]
        self._changes.update(zip(missing, _in_batches(self._diff, missing, smallest=200, turns=4)))
        return [self._changes[pair] for pair in pairs]

    def _diff(self, pairs: Sequence[Pair]) -> list[Change]:
        options = ("-r", "-z", "--raw", "--always", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
        listing = self._git("diff-tree", "--stdin", *options, stdin=as_lines(f"{new} {old}" for old, new in pairs))
        changes: list[Change] = []
        fields = iter(listing.split("\0")[:-1])
        for field in fields:
            if field[0] == ":":
                old_mode, new_mode, old_blob, new_blob, _ = field[1:].split(" ")
                changes[-1][sys.intern(next(fields))] = (f"{old_mode} {old_blob}", f"{new_mode} {new_blob}")
            else:
                changes.append({})
        if len(changes) != len(pairs):
            raise GitError("git diff-tree could not read every commit; run git fsck")
        return changes

    def blob_sizes(self, blobs: Iterable[str]) -> dict[str, int | None]:
        """None for a blob that this clone does not hold."""
        missing = [blob for blob in set(blobs) if blob not in self._sizes]
        if missing:
            self._sizes.update(dict.fromkeys(missing), **blob_sizes(self._git, missing))
        return self._sizes

    def lines_of(self, blobs: Sequence[str]) -> Iterator[set[bytes]]:
        """The clone must hold them."""
        return (set(content.split(b"\n")) for content in read_blobs(self._git, blobs, at_once=90))

    def messages(self, commits: Collection[str], holding: Sequence[str] = ()) -> dict[str, list[str]]:
        """As lines. With `holding`, only those that hold one of its words, in any case."""
        if not commits:
            return {}
        search = ["--regexp-ignore-case", "--fixed-strings", *(f"--grep={word}" for word in holding)]
        listing = self._git("log", "--no-walk", "-z", "--format=%H%n%B", *search, "--stdin", stdin=as_lines(commits))
        return {commit: lines for commit, *lines in (record.split("\n") for record in rows(listing, "\0"))}

    def merged_trees(self, pairs: Sequence[Pair], follow_renames: bool = True) -> list[str | None]:
        """The tree that merging each pair gives; None on a conflict, or where git lacks an object."""
        return _in_batches(lambda batch: self._merge(batch, follow_renames), pairs, smallest=2)

    def _merge(self, pairs: Sequence[Pair], follow_renames: bool) -> list[str | None]:
        command = ("-c", f"merge.renames={follow_renames}", "merge-tree", "--stdin", "--name-only", "--no-messages")
        trees: list[str | None] = []
        while len(trees) < len(pairs):
            result = self._git.attempt(*command, stdin=as_lines(" ".join(pair) for pair in pairs[len(trees) :]))
            if b"No space left" in result.err:
                raise GitError(f"git merge-tree failed: {result.complaint}")
            position, listing = 0, result.text
            while record := _MERGE_RECORD.match(listing, position):
                trees.append(record[2] if record[1] == "1" else None)
                position = record.end()
            if len(trees) < len(pairs):
                trees.append(None)  # git stopped at this pair
        return trees


def _in_batches(
    function: Callable[[Sequence[Pair]], list[T]], pairs: Sequence[Pair], smallest: int, turns: int = 1
) -> list[T]:
    """With several turns for each worker, one batch is parsed while git works on the next."""
    size = min(max(-(-len(pairs) // (programs.WORKERS * turns)), smallest), _LARGEST_BATCH)
    batches = [pairs[start : start + size] for start in range(0, len(pairs), size)]
    return [result for results in programs.in_parallel(function, batches) for result in results]


@contextmanager
def open_history(repo: Repo, object_format: str) -> Iterator[History]:
    with tempfile.TemporaryDirectory(prefix="sweepkit-") as scratch:
        os.makedirs(os.path.join(scratch, "objects", "info"))
        os.mkdir(os.path.join(scratch, "refs"))
        objects = os.path.join(repo.git_dir, "objects").replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
        config = "[core]\nbare = true\nlooseCompression = 0\nwarnAmbiguousRefs = false\n"
        if object_format != "sha1":
            config += f"repositoryformatversion = 1\n[extensions]\nobjectformat = {object_format}\n"
        files = {"HEAD": "ref: refs/heads/none\n", "config": config, "objects/info/alternates": f'"{objects}"\n'}
        for name, content in files.items():
            with open(os.path.join(scratch, name), "wb") as file:
                file.write(os.fsencode(content))
        if repo.is_shallow:
            shutil.copyfile(os.path.join(repo.git_dir, "shallow"), os.path.join(scratch, "shallow"))
        sealed = {
            "HOME": scratch,
            "XDG_CONFIG_HOME": scratch,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
            "GIT_FLUSH": "0",
        }
        yield History(Git(scratch, scratch, env=sealed))
