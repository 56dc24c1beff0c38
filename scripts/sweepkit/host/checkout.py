"""What a checkout holds that its HEAD commit does not, including what `git status` keeps quiet about."""

from __future__ import annotations

import hashlib
import io
import os
import re
import stat
from itertools import filterfalse
from typing import Collection, Iterable, Iterator, NamedTuple, Sequence

from sweepkit.host import disk
from sweepkit.host.git import Git, GitError, as_lines, rows
from sweepkit.host.worktree_list import Worktree

SUBMODULE = "160000"
SYMLINK = "120000"
_LIST_INDEX = ("ls-files", "--stage", "-v", "-z")
_TRUST_NO_SHORTCUT = ("-c", "core.untrackedCache=false", "-c", "core.trustctime=true", "-c", "core.checkStat=default")
_PATH_OF_ROW = re.compile(r"\t([^\0]*)")
_SPECIAL_ROW = re.compile(rf"\0((?:[^H]|H {SUBMODULE})[^\0]*)")


class IndexEntry(NamedTuple):
    mode: str
    blob: str
    assumed_unchanged: bool
    skip_worktree: bool


class Contents(NamedTuple):
    """Paths are relative to the checkout."""

    changed: list[str]
    untracked: list[str]
    hidden_edits: list[str]  # under assume-unchanged or skip-worktree
    unseen: list[str]  # neither tracked, untracked nor ignored: a nested .git, or a file in an empty submodule
    submodules: list[str]  # the populated ones
    ignored: list[str]  # a wholly ignored folder is one entry
    index_locked: bool


def read_index(git: Git) -> dict[str, IndexEntry]:
    return _parse_index(rows(git(*_LIST_INDEX), "\0"))


def _split_index(git: Git) -> tuple[set[str], dict[str, IndexEntry]]:
    """The plain files, which `git status` has looked at, and the few other entries. Only those are worth parsing."""
    listing = git(*_LIST_INDEX)
    special = _parse_index(_SPECIAL_ROW.findall("\0" + listing))
    plain = set(_PATH_OF_ROW.findall(listing))
    plain.difference_update(special)
    return plain, special


def _parse_index(listing: Iterable[str]) -> dict[str, IndexEntry]:
    index = {}
    for row in listing:
        meta, _, path = row.partition("\t")
        tag, mode, blob, _ = meta.split(" ")
        index[path] = IndexEntry(mode, blob, tag.islower(), tag in "Ss")
    return index


def read_blobs(git: Git, blobs: Sequence[str], at_once: int = 500) -> Iterator[bytes]:
    for start in range(0, len(blobs), at_once):
        batch = blobs[start : start + at_once]
        output = io.BytesIO(git.attempt("cat-file", "--batch", stdin=as_lines(batch)).out)
        for blob in batch:
            header = output.readline().split()
            content = output.read(int(header[2]) + 1) if len(header) == 3 else b""
            if not content or len(content) <= int(header[2]):
                raise GitError(f"git cannot read the blob {blob}; run git fsck")
            yield content[:-1]


def read_contents(worktree: Worktree) -> Contents:
    changed, untracked, ignored = read_status(worktree.git)
    plain, special = _split_index(worktree.git)
    gitlinks = [path for path, entry in special.items() if entry.mode == SUBMODULE]
    submodules = [path for path in gitlinks if os.path.lexists(os.path.join(worktree.path, path, ".git"))]
    if not submodules:  # a deinitialised submodule leaves its repository here, and git still refuses to remove it
        submodules = disk.names_in(os.path.join(worktree.admin_dir, "modules"))
    return Contents(
        changed=changed,
        untracked=untracked,
        hidden_edits=[path for path, entry in special.items() if _has_hidden_edit(worktree, path, entry)],
        unseen=_unseen(worktree.path, plain, special, {".git", *changed, *untracked, *ignored, *submodules}),
        submodules=submodules,
        ignored=ignored,
        index_locked=os.path.exists(os.path.join(worktree.admin_dir, "index.lock")),
    )


def staged_paths(worktree: Worktree) -> list[str]:
    """What the index holds beyond HEAD. This works when the worktree's folder is gone."""
    if disk.is_absent(os.path.join(worktree.admin_dir, "index")):
        return []
    git = Git(worktree.admin_dir, worktree.admin_dir)
    differing = ("diff-index", "--cached", "--name-only", "--ignore-submodules=none", "-z", "HEAD", "--")
    return rows(git(*differing) if worktree.commit else git("ls-files", "-z"), "\0")


def read_status(git: Git, each_file: bool = False) -> tuple[list[str], list[str], list[str]]:
    """Changed, untracked and ignored paths. `each_file` opens untracked folders, and stays out of submodules."""
    untracked, ignored, submodules = ("all", "matching", "all") if each_file else ("normal", "traditional", "none")
    options = (
        f"--untracked-files={untracked}",
        f"--ignored={ignored}",
        f"--ignore-submodules={submodules}",
        "--no-renames",
    )
    listing = git(*_TRUST_NO_SHORTCUT, "status", "--porcelain", "-z", *options)
    changed: list[str] = []
    by_code: dict[str, list[str]] = {"??": [], "!!": []}
    for row in rows(listing, "\0"):
        by_code.get(row[:2], changed).append(row[3:].rstrip("/"))
    return changed, by_code["??"], by_code["!!"]


def _has_hidden_edit(worktree: Worktree, path: str, entry: IndexEntry) -> bool:
    if not (entry.assumed_unchanged or entry.skip_worktree):
        return False
    file = os.path.join(worktree.path, path)
    if entry.mode == SUBMODULE:
        return not disk.is_absent(file) and not disk.is_folder(file)
    if disk.is_absent(file):
        return not entry.skip_worktree  # a sparse checkout leaves files out
    mode = _git_mode(os.lstat(file).st_mode)
    if mode != entry.mode:
        return True
    if raw_blob_id(file, like=entry.blob) == entry.blob:
        return False
    return mode == SYMLINK or worktree.git("hash-object", "--", path).strip() != entry.blob


def _git_mode(mode: int) -> str:
    if stat.S_ISREG(mode):
        return "100755" if mode & stat.S_IXUSR else "100644"
    return SYMLINK if stat.S_ISLNK(mode) else ""


def blob_id(content: bytes, like: str) -> str:
    """In the hash that the id `like` uses."""
    return _blob_digest(len(content), like, [content])


def raw_blob_id(file: str, like: str) -> str:
    """The id that the file's bytes would have with no filter applied."""
    if os.path.islink(file):
        return blob_id(os.fsencode(os.readlink(file)), like)
    with open(file, "rb") as stream:
        return _blob_digest(os.fstat(stream.fileno()).st_size, like, iter(lambda: stream.read(1 << 20), b""))


def _blob_digest(size: int, like: str, chunks: Iterable[bytes]) -> str:
    digest = hashlib.new("sha256" if len(like) == 64 else "sha1", b"blob %d\0" % size)
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()


def _unseen(root: str, plain: set[str], special: Collection[str], reported: set[str]) -> list[str]:
    """Check git's account against the disk: every file must be tracked, or lie in something that git reported."""
    unseen: list[str] = []
    strangers: list[str] = []
    met: list[str] = []
    pending = [""]
    while pending:
        prefix = pending.pop()
        listing = [prefix + name for name in os.listdir(os.path.join(root, prefix))]
        met += listing
        for relative in filterfalse(plain.__contains__, listing):
            if relative.endswith("/.git"):
                unseen.append(relative)
            elif relative not in reported:
                mode = os.lstat(os.path.join(root, relative)).st_mode
                if stat.S_ISDIR(mode):
                    pending.append(relative + "/")
                elif _git_mode(mode) and relative not in special:
                    strangers.append(relative)
    if strangers:
        # Where case or Unicode composition is ignored, git may spell a path differently from the disk.
        unmet = (os.path.join(root, path) for path in {*plain, *special, *reported}.difference(met))
        respelled = {os.lstat(path).st_ino for path in unmet if os.path.lexists(path)}
        unseen += [path for path in strangers if respelled.isdisjoint(_inodes_along(root, path))]
    return sorted(unseen)


def _inodes_along(root: str, relative: str) -> Iterator[int]:
    while relative:
        yield os.lstat(os.path.join(root, relative)).st_ino
        relative = os.path.dirname(relative)
