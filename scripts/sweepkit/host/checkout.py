"""What a checkout holds that its HEAD commit does not, even where `git status` keeps quiet."""

from __future__ import annotations

import os
import re
import stat
from itertools import filterfalse
from typing import Collection, Iterable, Iterator, Mapping, NamedTuple, Sequence

from sweepkit.host import disk
from sweepkit.host.blobs import blob_id as blob_id
from sweepkit.host.blobs import raw_blob_id as raw_blob_id
from sweepkit.host.blobs import read_blobs as read_blobs
from sweepkit.host.git import Git, rows, version
from sweepkit.host.litter import is_only_litter
from sweepkit.host.worktree_list import Worktree

# The modes that git gives to the entries of an index.
SUBMODULE = "160000"
SYMLINK = "120000"
_EXECUTABLE = "100755"
_FILE = "100644"

# This prints "TAG MODE BLOB STAGE<tab>PATH<nul>" for each entry. The tag is H for an ordinary one,
# M for an unmerged one, and S under skip-worktree. It is in lower case under assume-unchanged.
_LIST_INDEX = ("ls-files", "--stage", "-v", "-z")
_PATH_OF_ROW = re.compile(r"\t([^\0]*)")
_SPECIAL_ROW = re.compile(rf"\0((?:[^H]|H {SUBMODULE})[^\0]*)")

# With other values, `git status` can miss a change.
_TRUST_NO_SHORTCUT = ("core.untrackedCache=false", "core.trustctime=true", "core.checkStat=default")
_PATHSPECS_SPARE_IGNORED_FOLDERS = (2, 39)  # the oldest git that this is tested with


class IndexEntry(NamedTuple):
    mode: str
    blob: str
    assumed_unchanged: bool
    skip_worktree: bool


class Contents(NamedTuple):
    """What a checkout holds beyond its HEAD commit. Paths are relative to the checkout."""

    changed: list[str]
    untracked: list[str]
    hidden_edits: list[str]  # under assume-unchanged or skip-worktree
    unseen: list[str]  # git does not report these: a nested .git, or a file in an empty submodule
    submodules: list[str]  # the populated ones
    ignored: list[str]  # a wholly ignored folder is one entry
    index_locked: bool


def read_contents(worktree: Worktree) -> Contents:
    git = worktree.git
    changed, untracked, ignored = read_status(git)
    plain, special = _split_index(git)
    submodules = _populated_submodules(worktree, special)
    hidden_edits = []
    for path, entry in special.items():
        if _has_hidden_edit(worktree, path, entry):
            hidden_edits.append(path)
    reported = {".git", *changed, *untracked, *ignored, *submodules}
    return Contents(
        changed=changed,
        untracked=untracked,
        hidden_edits=hidden_edits,
        unseen=_unseen(worktree.path, plain, special, reported),
        submodules=submodules,
        ignored=ignored,
        index_locked=os.path.exists(os.path.join(worktree.admin_dir, "index.lock")),
    )


def read_status(
    git: Git, each_file: bool = False, pathspecs: Sequence[str] = ()
) -> tuple[list[str], list[str], list[str]]:
    """The changed, the untracked and the ignored paths. Finder's files count as ignored.

    `each_file` names the files in untracked folders, and stays out of submodules. `pathspecs` are only for speed: git
    may leave out the files that they do not match, but no ignored folder.
    """
    command = []
    for setting in _TRUST_NO_SHORTCUT:
        command += ["-c", setting]
    command += ["status", "--porcelain", "-z"]
    if each_file:
        command += ["--untracked-files=all", "--ignored=matching", "--ignore-submodules=all"]
    else:
        command += ["--untracked-files=normal", "--ignored=traditional", "--ignore-submodules=none"]
    command.append("--no-renames")
    if pathspecs and version() >= _PATHSPECS_SPARE_IGNORED_FOLDERS:
        command += ["--", *pathspecs]

    changed = []
    untracked = []
    ignored = []
    # Each row is a code of two characters, a space and a path. A folder's ends with a slash.
    for row in rows(git(*command), "\0"):
        code, path = row[:2], row[3:].rstrip("/")
        if code == "!!" or (code == "??" and is_only_litter(os.path.join(git.cwd, path))):
            ignored.append(path)
        elif code == "??":
            untracked.append(path)
        else:
            changed.append(path)
    return changed, untracked, ignored


def filtered_paths(worktree: Worktree, has_filters: bool) -> list[str]:
    """The tracked files whose bytes git's objects do not hold: LFS files, say, or those with other line ends."""
    pathspecs = []
    if has_filters:
        pathspecs.append(":(exclude,attr:!filter)")
    attributes = os.path.join(worktree.path, ".gitattributes")
    if os.path.isfile(attributes) and b"crlf" in (disk.read_bytes(attributes) or b""):
        pathspecs.append(":(attr:eol=crlf)")
    paths = []
    for pathspec in pathspecs:
        paths += rows(worktree.git("ls-files", "-z", "--", pathspec), "\0")
    return paths


def staged_paths(worktree: Worktree) -> list[str]:
    """What the index holds beyond HEAD. This works when the worktree's folder is gone."""
    if disk.is_absent(os.path.join(worktree.admin_dir, "index")):
        return []
    git = Git(worktree.admin_dir, worktree.admin_dir)
    if not worktree.commit:
        return rows(git("ls-files", "-z"), "\0")
    options = ("--cached", "--name-only", "--ignore-submodules=none", "-z")
    return rows(git("diff-index", *options, "HEAD", "--"), "\0")


def read_index(git: Git, pathspecs: Sequence[str] = ()) -> dict[str, IndexEntry]:
    return _parse_index(rows(git(*_LIST_INDEX, "--", *pathspecs), "\0"))


def _split_index(git: Git) -> tuple[set[str], dict[str, IndexEntry]]:
    """The paths of the plain files, which `git status` has looked at, and the few other entries.

    An index can be huge, so regular expressions sort its rows, and only the others are parsed.
    """
    listing = git(*_LIST_INDEX)
    special = _parse_index(_SPECIAL_ROW.findall("\0" + listing))
    plain = set(_PATH_OF_ROW.findall(listing))
    plain.difference_update(special)
    return plain, special


def _parse_index(index_rows: Iterable[str]) -> dict[str, IndexEntry]:
    index = {}
    for row in index_rows:
        details, _, path = row.partition("\t")
        tag, mode, blob, _ = details.split(" ")
        assumed_unchanged = tag.islower()
        skip_worktree = tag in "Ss"
        index[path] = IndexEntry(mode, blob, assumed_unchanged, skip_worktree)
    return index


def _populated_submodules(worktree: Worktree, entries: Mapping[str, IndexEntry]) -> list[str]:
    populated = []
    for path, entry in entries.items():
        if entry.mode == SUBMODULE and os.path.lexists(os.path.join(worktree.path, path, ".git")):
            populated.append(path)
    if populated:
        return populated
    # A deinitialised submodule leaves its repository here, and git still refuses to remove it.
    return disk.names_in(os.path.join(worktree.admin_dir, "modules"))


def _has_hidden_edit(worktree: Worktree, path: str, entry: IndexEntry) -> bool:
    """Whether git has been told not to look at this file, and it differs from its entry."""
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
    if mode == SYMLINK:
        return True
    # The bytes differ, but a filter or a change of line ends may account for that.
    return worktree.git("hash-object", "--", path).strip() != entry.blob


def _git_mode(mode: int) -> str | None:
    """None for what git cannot track, such as a socket."""
    if stat.S_ISLNK(mode):
        return SYMLINK
    if not stat.S_ISREG(mode):
        return None
    if mode & stat.S_IXUSR:
        return _EXECUTABLE
    return _FILE


def _unseen(root: str, plain: set[str], special: Collection[str], reported: set[str]) -> list[str]:
    """The files on the disk that git neither tracks nor has reported, alone or with a folder."""
    nested_gits = []
    unknown_files = []
    on_disk = []
    pending = [""]
    while pending:
        prefix = pending.pop()
        # For speed, a comprehension and `filterfalse` deal with the many plain files.
        listing = [prefix + name for name in os.listdir(os.path.join(root, prefix))]
        on_disk += listing
        for path in filterfalse(plain.__contains__, listing):
            if path.endswith("/.git"):
                nested_gits.append(path)
            elif path not in reported:
                mode = os.lstat(os.path.join(root, path)).st_mode
                if stat.S_ISDIR(mode):
                    pending.append(path + "/")
                elif _git_mode(mode) and path not in special:
                    unknown_files.append(path)
    if unknown_files:
        only_in_git = {*plain, *special, *reported}.difference(on_disk)
        unknown_files = _without_respelled(root, unknown_files, only_in_git)
    return sorted(nested_gits + unknown_files)


def _without_respelled(root: str, files: list[str], only_in_git: set[str]) -> list[str]:
    """Leave out the files that git knows under another spelling, of their own name or a folder's.

    That happens on a disk which ignores case or Unicode composition.
    """
    known_inodes = set()
    for path in only_in_git:
        full_path = os.path.join(root, path)
        if os.path.lexists(full_path):
            known_inodes.add(os.lstat(full_path).st_ino)
    return [path for path in files if known_inodes.isdisjoint(_inodes_along(root, path))]


def _inodes_along(root: str, path: str) -> Iterator[int]:
    """The inode of the path, and of each folder between it and the root."""
    while path:
        yield os.lstat(os.path.join(root, path)).st_ino
        path = os.path.dirname(path)
