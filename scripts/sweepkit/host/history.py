"""Reading and replaying history in bulk, in a scratch repository.

It borrows the real one's objects, and has no config, attributes, grafts or remotes. So no merge
driver runs, nothing is fetched, and the objects that a trial merge writes are thrown away.
"""

from __future__ import annotations

import math
import os
import re
import shutil
import sys
import tempfile
from contextlib import contextmanager
from functools import partial
from typing import (
    Callable,
    Collection,
    Dict,
    Iterable,
    Iterator,
    NamedTuple,
    Sequence,
    Tuple,
    TypeVar,
)

from sweepkit.host import git as git_program
from sweepkit.host import threads
from sweepkit.host.blobs import read_blobs
from sweepkit.host.file_history import blob_sizes
from sweepkit.host.git import Git, GitError, as_lines, rows
from sweepkit.host.repo import Repo

REPLAY_NEEDS = (2, 39)
_SHA1_DIGITS = 40
_LARGEST_BATCH = 4000
# From `git merge-tree --stdin`: 1 if the merge is clean or else 0, the tree, any paths in conflict,
# and an empty field. Each field ends with a NUL.
_MERGE_RECORD = re.compile(r"([01])\0([0-9a-f]+)\0(?:[^\0]+\0)*\0")
In = TypeVar("In")
Out = TypeVar("Out")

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
    """The questions that the scratch repository answers. `open_history` makes one."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._changes: dict[Pair, Change] = {}
        self._sizes: dict[str, int | None] = {}

    def commits(self, tips: Iterable[str], excluding: str = "", most: int = -1) -> dict[str, Commit]:
        """The commits that the tips lead to: newest first, and never a parent before its child."""
        revisions = list(tips)
        if excluding:
            revisions.append(f"^{excluding}")
        return self._log(revisions, "--date-order", f"--max-count={most}")

    def latest_commits(self, tips: Iterable[str], most: int) -> dict[str, Commit]:
        """This goes by dates alone, which spares git from reading all of the history first."""
        return self._log(tips, f"--max-count={most}")

    def _log(self, revisions: Iterable[str], *options: str) -> dict[str, Commit]:
        """Each row is "COMMIT TREE TIME PARENTS<nul>AUTHOR_TIME SUBJECT"."""
        command = ("log", *options, "--format=%H %T %ct %P%x00%at %s", "--stdin")
        commits = {}
        for row in rows(self._git(*command, stdin=as_lines(revisions))):
            details, _, origin = row.partition("\0")
            commit, tree, time, parents = details.split(" ", 3)
            commits[commit] = Commit(tree, int(time or 0), tuple(parents.split()), hash(origin))
        return commits

    def changes(self, pairs: Sequence[Pair]) -> list[Change]:
        """What differs between each (older, newer) pair of commits."""
        unknown = [pair for pair in dict.fromkeys(pairs) if pair not in self._changes]
        self._changes.update(zip(unknown, _in_batches(self._diff, unknown, smallest=200, turns=4)))
        return [self._changes[pair] for pair in pairs]

    def _diff(self, pairs: Sequence[Pair]) -> list[Change]:
        """Git's fields end with NULs. A pair has one for its newer commit, then two for each file.

        Those are ":OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS" and the path.
        """
        command = ["diff-tree", "--stdin", "-r", "-z", "--raw", "--always"]
        command += ["--no-renames", "--no-abbrev", "--ignore-submodules=none"]
        listing = self._git(*command, stdin=as_lines(f"{new} {old}" for old, new in pairs))
        changes: list[Change] = []
        fields = iter(listing.split("\0")[:-1])
        for field in fields:
            if field[0] == ":":
                old_mode, new_mode, old_blob, new_blob, _ = field[1:].split(" ")
                path = sys.intern(next(fields))  # the same few paths come up in many commits
                changes[-1][path] = (f"{old_mode} {old_blob}", f"{new_mode} {new_blob}")
            else:
                changes.append({})
        if len(changes) != len(pairs):
            raise GitError("git diff-tree could not read every commit; run git fsck")
        return changes

    def blob_sizes(self, blobs: Iterable[str]) -> dict[str, int | None]:
        """The sizes of these blobs and all earlier ones. It is None where the clone lacks one."""
        unknown = set(blobs).difference(self._sizes)
        if unknown:
            sizes = blob_sizes(self._git, unknown)
            self._sizes.update(dict.fromkeys(unknown))
            self._sizes.update(sizes)
        return self._sizes

    def contents(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """The clone must hold them all. One that is named twice is read once."""
        distinct = list(dict.fromkeys(blobs))
        return dict(zip(distinct, read_blobs(self._git, distinct)))

    def messages(
        self,
        commits: Collection[str],
        holding: Sequence[str] = (),
    ) -> dict[str, list[str]]:
        """The lines of each message. `holding` keeps those with one of its words, in any case."""
        read = partial(self._messages, holding=holding)
        return dict(_in_batches(read, list(commits), smallest=1000))

    def _messages(self, commits: Sequence[str], holding: Sequence[str]) -> list[tuple[str, list[str]]]:
        command = ["log", "--no-walk=unsorted", "-z", "--format=%H%n%B"]
        command += ["--regexp-ignore-case", "--fixed-strings"]
        for word in holding:
            command.append(f"--grep={word}")
        messages = []
        for record in rows(self._git(*command, "--stdin", stdin=as_lines(commits)), "\0"):
            commit, *lines = record.split("\n")
            messages.append((commit, lines))
        return messages

    def merged_trees(self, pairs: Sequence[Pair], follow_renames: bool = True) -> list[str | None]:
        """The tree that merging each pair gives. None on a conflict, or if git lacks an object."""
        merge = partial(self._merge, follow_renames=follow_renames)
        return _in_batches(merge, pairs, smallest=2, turns=2)

    def _merge(self, pairs: Sequence[Pair], follow_renames: bool) -> list[str | None]:
        """Git gives up at a pair that it cannot read, so it is run again on those after it."""
        command = ["-c", f"merge.renames={follow_renames}"]
        command += ["merge-tree", "--stdin", "--name-only", "--no-messages"]
        trees: list[str | None] = []
        while len(trees) < len(pairs):
            remaining = pairs[len(trees) :]
            result = self._git.attempt(*command, stdin=as_lines(map(" ".join, remaining)))
            if b"No space left" in result.err:
                raise GitError(f"git merge-tree failed: {result.complaint}")
            trees += _parse_merges(result.text)
            if len(trees) < len(pairs):
                trees.append(None)  # git stopped at this pair
        return trees


def _parse_merges(listing: str) -> Iterator[str | None]:
    """The tree of each whole record, or None for a merge with conflicts."""
    record = _MERGE_RECORD.match(listing)
    while record:
        is_clean = record[1] == "1"
        yield record[2] if is_clean else None
        record = _MERGE_RECORD.match(listing, record.end())


def _in_batches(
    function: Callable[[Sequence[In]], list[Out]],
    inputs: Sequence[In],
    smallest: int,
    turns: int = 1,
) -> list[Out]:
    """Share the inputs among the workers, and join their results in order.

    With several turns for each worker, one batch is parsed while git works on the next, and a slow
    batch does not leave the other workers idle.
    """
    even_share = math.ceil(len(inputs) / (threads.WORKERS * turns))
    size = min(max(even_share, smallest), _LARGEST_BATCH)
    batches = [inputs[start : start + size] for start in range(0, len(inputs), size)]
    results = []
    for batch_results in threads.in_parallel(function, batches):
        results += batch_results
    return results


@contextmanager
def open_history(repo: Repo, like: str) -> Iterator[History]:
    """`like` is the id of any of its commits, which shows the hash that it uses."""
    object_format = "sha1" if len(like) == _SHA1_DIGITS else "sha256"
    with tempfile.TemporaryDirectory(prefix="sweepkit-") as scratch:
        _make_scratch_repository(scratch, repo, object_format)
        without_config = {
            "HOME": scratch,
            "XDG_CONFIG_HOME": scratch,
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "GIT_CONFIG_COUNT": "0",
            "GIT_CONFIG_PARAMETERS": "",
            "GIT_FLUSH": "0",
        }
        yield History(Git(scratch, scratch, env=without_config))


def _make_scratch_repository(scratch: str, repo: Repo, object_format: str) -> None:
    """Write the least that git takes for a bare repository, which is quicker than `git init`."""
    os.makedirs(os.path.join(scratch, "objects", "info"))
    os.mkdir(os.path.join(scratch, "refs"))
    config = "[core]\nbare = true\nlooseCompression = 0\nwarnAmbiguousRefs = false\n"
    if object_format != "sha1":
        config += f"repositoryformatversion = 1\n[extensions]\nobjectformat = {object_format}\n"
    files = {
        "HEAD": "ref: refs/heads/none\n",
        "config": config,
        "objects/info/alternates": _c_quoted(os.path.join(repo.git_dir, "objects")) + "\n",
    }
    for name, content in files.items():
        with open(os.path.join(scratch, name), "wb") as file:
            file.write(os.fsencode(content))
    if repo.is_shallow:
        shutil.copyfile(os.path.join(repo.git_dir, "shallow"), os.path.join(scratch, "shallow"))


def _c_quoted(path: str) -> str:
    escaped = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{escaped}"'
