"""Asking about a few refs, in a repository that may have thousands.

`git for-each-ref` opens every ref beside the one that it is asked for. These functions read only
the names from the disk, and then ask git about the refs that matter. Git has the last word on
anything out of the ordinary.
"""

from __future__ import annotations

import os
import re
import time
from collections import defaultdict
from dataclasses import dataclass
from typing import Iterable, Sequence

from sweepkit.host import disk
from sweepkit.host.git import rows
from sweepkit.host.repo import HEADS, REMOTES, Ref, Repo

_SYMBOLIC = "ref:"
_COARSEST_CLOCK_SECONDS = 2  # a second change within one tick of a disk's clock leaves no new time


@dataclass
class _Folder:
    """The loose refs in one folder."""

    files: dict[str, os.DirEntry[str]]  # by the ref's name
    prefixes: list[str]  # of the folders inside
    entangled: set[str] | None = None  # the names at either end of a symbolic ref, once read


class RefSearch:
    """Looks up branches and remote-tracking refs as they are now.

    Between look-ups it remembers the folders and files that it has read, and reads again only
    those whose stamp has changed.
    """

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._plain_files: dict[str, tuple[int, int, int]] = {}  # the stamps of refs that are not symbolic
        self._settled_folders: dict[tuple[str, int, int], _Folder] = {}

    def around(self, refs: Sequence[str]) -> dict[str, Ref]:
        """Those of the refs that exist, and at least the others that bear on them.

        Another ref bears on one if it is a symbolic ref to it, or spells it in another case.
        """
        try:
            found = self._look_up_if_ordinary(refs)
        except OSError:
            found = None
        if found is None:
            return self._repo.refs(HEADS, REMOTES)
        return found

    def _look_up_if_ordinary(self, refs: Sequence[str]) -> dict[str, Ref] | None:
        repo = self._repo
        if not _can_go_by_names(repo, refs):
            return None
        names, folders = self._read_names([HEADS, REMOTES])
        keys = set(map(repo.name_key, refs))
        for folder in folders:
            if keys.intersection(map(repo.name_key, self._entangled_in(folder))):
                return None
        if repo.ignores_case and keys.intersection(map(repo.name_key, names.difference(refs))):
            return None
        existing = sorted(names.intersection(refs))
        if not existing:
            return {}
        result = repo.git.attempt("show-ref", "--verify", "--hash", *existing)
        if result.code != 0:
            return None
        return {ref: Ref(commit, "") for ref, commit in zip(existing, rows(result.text))}

    def branch_refs(self) -> set[str]:
        """The full names of the branches. No ref's own file is opened."""
        return self._read_names([HEADS])[0]

    def _read_names(self, prefixes: Sequence[str]) -> tuple[set[str], list[_Folder]]:
        """All the names below the prefixes, and the folders that hold the loose ones."""
        names: set[str] = set()
        folders = []
        pending = list(prefixes)
        while pending:
            folder = self._folder(pending.pop())
            folders.append(folder)
            names.update(folder.files)
            pending += folder.prefixes
        # The packed refs come last, since git packs a ref before it deletes the ref's file.
        names.update(_packed_refs(self._repo, prefixes))
        return names, folders

    def _folder(self, prefix: str) -> _Folder:
        """Git changes a ref by renaming a file, so a folder whose time stands still has the same refs."""
        path = os.path.join(self._repo.git_dir, prefix)
        try:
            status = os.stat(path)
            stamp = (prefix, status.st_ino, status.st_ctime_ns)
            if stamp in self._settled_folders:
                return self._settled_folders[stamp]
            is_settled = time.time() - status.st_ctime > _COARSEST_CLOCK_SECONDS
            entries = disk.entries(path)
        except (FileNotFoundError, NotADirectoryError):
            return _Folder({}, [])
        folder = _Folder({}, [])
        for entry in entries:
            if entry.is_dir():
                folder.prefixes.append(f"{prefix}{entry.name}/")
            else:
                folder.files[prefix + entry.name] = entry
        if is_settled:
            self._settled_folders[stamp] = folder
        return folder

    def _entangled_in(self, folder: _Folder) -> set[str]:
        if folder.entangled is None:
            entangled: set[str] = set()
            for name, file in folder.files.items():
                target = self._target_of(name, file)
                if target is not None:
                    entangled.update((name, target))
            folder.entangled = entangled
        return folder.entangled

    def _target_of(self, name: str, file: os.DirEntry[str]) -> str | None:
        """None unless the ref is symbolic."""
        status = file.stat(follow_symlinks=False)
        stamp = (status.st_ino, status.st_size, status.st_mtime_ns)
        if self._plain_files.get(name) == stamp:
            return None
        if file.is_symlink():  # how git once wrote symbolic refs
            return os.readlink(file.path)
        content = disk.read_line(file.path) or ""
        if content.startswith(_SYMBOLIC):
            return content[len(_SYMBOLIC) :].strip()
        self._plain_files[name] = stamp
        return None


def branch_tip(repo: Repo, name: str) -> str | None:
    """The commit of this branch, if there is such a branch."""
    result = repo.git.attempt("show-ref", "--verify", "--hash", HEADS + name)
    if result.code == 0:
        return result.text.strip()
    if "not a valid ref" in result.complaint:
        return None
    return repo.commit_at(HEADS + name)


def clashing_branches(repo: Repo, name: str) -> list[str]:
    """The other branches that git cannot hold beside this one.

    It cannot hold both `fix` and `fix/2`, nor `fix` and `Fix` where case is ignored.
    """
    ref = HEADS + name
    if _can_go_by_names(repo, [ref]) and not _clashing(repo, ref, RefSearch(repo).branch_refs()):
        return []
    return [other[len(HEADS) :] for other in _clashing(repo, ref, repo.refs(HEADS))]


def other_spellings(repo: Repo, names: Sequence[str]) -> dict[str, str]:
    """Where case is ignored: for each of these branches that has one, another that differs only in its spelling."""
    if not repo.ignores_case:
        return {}
    spellings = defaultdict(list)
    for ref in repo.refs(HEADS):
        spellings[repo.name_key(ref)].append(ref[len(HEADS) :])
    found = {}
    for name in names:
        others = [other for other in spellings[repo.name_key(HEADS + name)] if other != name]
        if others:
            found[name] = others[0]
    return found


class TakenNames:
    """The full names of many refs, indexed to tell at once whether git could hold one more."""

    def __init__(self, repo: Repo, refs: Iterable[str]) -> None:
        self._key = repo.name_key
        self._refs: set[str] = set()
        self._folders: set[str] = set()
        for ref in refs:
            self.add(ref)

    def add(self, ref: str) -> None:
        self._refs.add(self._key(ref))
        self._folders.update(_folders_above(self._key(ref)))

    def leave_room_for(self, ref: str) -> bool:
        key = self._key(ref)
        return key not in self._folders and self._refs.isdisjoint([key, *_folders_above(key)])


def _folders_above(ref: str) -> list[str]:
    parts = ref.split("/")
    return ["/".join(parts[:depth]) for depth in range(1, len(parts))]


def _clashing(repo: Repo, ref: str, names: Iterable[str]) -> list[str]:
    own = repo.name_key(ref) + "/"
    clashing = []
    for name in names:
        other = repo.name_key(name) + "/"
        if name != ref and (other.startswith(own) or own.startswith(other)):
            clashing.append(name)
    return clashing


def uses_reftable(repo: Repo) -> bool:
    """Whether its refs, HEADs and reflogs are in a database rather than in files."""
    return os.path.isdir(os.path.join(repo.git_dir, "reftable"))


def _can_go_by_names(repo: Repo, refs: Sequence[str]) -> bool:
    """A disk may compose an accented name differently from git."""
    return not uses_reftable(repo) and all(map(str.isascii, refs))


def _packed_refs(repo: Repo, prefixes: Sequence[str]) -> list[str]:
    """Each line of the file is "COMMIT REF"."""
    packed = disk.read_bytes(os.path.join(repo.git_dir, "packed-refs")) or b""
    any_prefix = "|".join(prefixes)
    return re.findall(f" ((?:{any_prefix}).*)", os.fsdecode(packed))
