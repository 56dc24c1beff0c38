"""`node_modules`: the files that came with a recorded package, and are no newer than the install.

Each install renews the record, but leaves alone the packages that it need not change. So a file
must also have been written together with the rest of its own package.
"""

from __future__ import annotations

import os
import re
import stat
from collections import defaultdict
from functools import partial
from typing import Mapping, NamedTuple

from sweepkit.host.build_output import npm_cache
from sweepkit.host.build_output.digests import digest_of
from sweepkit.host.build_output.known_files import matches
from sweepkit.host.build_output.model import Files, Place, Recipe, content_of
from sweepkit.host.build_output.node_caches import is_in_a_tools_cache
from sweepkit.host.build_output.node_recipe import recipe_for
from sweepkit.host.build_output.node_records import Record, read_record
from sweepkit.host.build_output.timeline import Timeline

_NAME = r"(?:@[^/]+/)?[^/.@][^/]*"
_PACKAGE_FOLDER = re.compile(rf"(?:.*/node_modules/)?({_NAME})")
_IN_VIRTUAL_STORE = re.compile(rf"\.pnpm/[^/]+/node_modules/{_NAME}")
_COMMAND = re.compile(r"(?:.*/node_modules/)?\.bin/[^/]+")
_PNPM_SHIM = re.compile(  # the script that pnpm writes where the others link to a command
    rb'#!/bin/sh\nbasedir=.*"\$@"\n(?:fi\n|exit \$\?\n)?(?:# cmd-shim-target=[^\n]*\n)?',
    re.DOTALL,
)
_BOOKKEEPING = re.compile(r"\.pnpm/lock\.yaml|\.package-map\.json")
# pnpm writes this after the project's own install scripts, however long they take.
_WORKSPACE_STATE = re.compile(r"\.pnpm-workspace-state(?:-v\d+)?\.json")
_WORKSPACE_STATE_TEXT = re.compile(rb'\{\s*"lastValidatedTimestamp": *\d+,.*\}\n?', re.DOTALL)
# Only for speed: any regular file that is plumbing starts like this, or is a command.
_BETWEEN_PACKAGES = re.compile(r"\.(?!pnpm/[^/]+/)")
_NATIVE_BUILD = re.compile(r"(?P<package>.+?)/build/(?:Release|Debug)/.+\.(?:node|o|a|d)")

# pnpm writes these a little after its record.
_BOOKKEEPING_SECONDS = 0.4
_SHIM_SECONDS = 5

_ONE_WRITE_SECONDS = 0.1  # between the mtime and the ctime of a file that was only written
_RECORD = "/"  # stands for the record on a timeline, where no file has this path


class _Clocks(NamedTuple):
    modified: Timeline  # by mtime, which a program can set
    changed: Timeline  # by ctime, which it cannot


class NodeModules:
    def __init__(self, folder: str, record: Record, is_thorough: bool) -> None:
        self.folder = folder
        self._is_thorough = is_thorough
        self._record = record
        self._installed_at = record.status.st_mtime
        self._has_store = os.path.isdir(record.store)
        # Copying the folder, or changing its owner or times, moves every ctime, the record's too.
        self._has_own_ctimes = abs(record.status.st_ctime - self._installed_at) < _ONE_WRITE_SECONDS

    def accounted_for(self, files: Files) -> set[str]:
        plumbing = set()
        old_enough = {}
        for path, status in files.items():
            is_between = path[0] == "." and _BETWEEN_PACKAGES.match(path)
            may_be_plumbing = is_between or ".bin/" in path or not stat.S_ISREG(status.st_mode)
            if may_be_plumbing and self._is_plumbing(path, status):
                plumbing.add(path)
            elif status.st_mtime <= self._installed_at:
                old_enough[path] = status
        clocks = self._clocks_of(old_enough)
        unpacked = set()
        for package, its_files in self._by_package(old_enough, files).items():
            unpacked |= self._unpacked(package, its_files, clocks)
        return plumbing | unpacked | _from_install_scripts(unpacked, old_enough)

    def recipe(self, root: str) -> Recipe:
        return recipe_for(self._record, root)

    def _clocks_of(self, files: Files) -> _Clocks:
        def size_of(path: str) -> int:
            return 0 if path == _RECORD else files[path].st_size

        modified = {path: status.st_mtime for path, status in files.items()}
        changed = {path: status.st_ctime for path, status in files.items()}
        modified[_RECORD] = self._installed_at
        return _Clocks(Timeline(modified, size_of), Timeline(changed, size_of))

    def _is_plumbing(self, path: str, status: os.stat_result) -> bool:
        """Whether it is one of the caches, links and records that lie between the packages."""
        if is_in_a_tools_cache(self.folder, path):
            return True
        if stat.S_ISLNK(status.st_mode):
            is_in_place = _COMMAND.fullmatch(path) or _PACKAGE_FOLDER.fullmatch(path)
            if not is_in_place or status.st_mtime > self._installed_at:
                return False
            return not os.path.isabs(os.readlink(os.path.join(self.folder, path)))
        if not stat.S_ISREG(status.st_mode):
            return False
        seconds_after_install = status.st_mtime - self._installed_at
        if _COMMAND.fullmatch(path):
            script = content_of(os.path.join(self.folder, path))
            return seconds_after_install <= _SHIM_SECONDS and bool(_PNPM_SHIM.fullmatch(script))
        if _WORKSPACE_STATE.fullmatch(path):
            return bool(_WORKSPACE_STATE_TEXT.fullmatch(content_of(os.path.join(self.folder, path))))
        if _BOOKKEEPING.fullmatch(path):
            return seconds_after_install <= _BOOKKEEPING_SECONDS
        return f"{self.folder}/{path}" == self._record.path

    def _by_package(self, files: Files, all_files: Files) -> dict[str, Files]:
        """A package's folder -> its part of `files`. What is in no recorded package is left out."""
        package_by_folder = {"": ""}

        def package_of(folder: str) -> str:
            if folder not in package_by_folder:
                if f"{folder}/package.json" in all_files and self._is_recorded(folder):
                    package_by_folder[folder] = folder
                else:
                    package_by_folder[folder] = package_of(folder.rpartition("/")[0])
            return package_by_folder[folder]

        packages: dict[str, Files] = defaultdict(dict)
        for path, status in files.items():
            folder = path.rpartition("/")[0]
            package = package_by_folder.get(folder) or package_of(folder)  # the first look is only for speed
            if package:
                packages[package][path] = status
        return packages

    def _is_recorded(self, folder: str) -> bool:
        if self._record.store and _IN_VIRTUAL_STORE.fullmatch(folder):
            return True
        package = _PACKAGE_FOLDER.fullmatch(folder)
        return package is not None and package[1] in self._record.packages

    def _unpacked(self, package: str, files: Files, clocks: _Clocks) -> set[str]:
        """Those of a package's files that are as the installer unpacked them.

        Hashing is slow, so time alone decides for what the last install wrote. For the other files
        content decides, if the installer has kept something to compare it with.
        """
        together = self._written_together(package, files, clocks)
        of_last_install = clocks.modified.written_with(_RECORD, together)
        if self._is_thorough:
            of_last_install = {path for path in of_last_install if self._would_show_an_edit(files[path])}
        if self._has_store:
            return self._unpacked_from_store(files, of_last_install)
        if len(of_last_install) == len(files):
            return of_last_install

        digests = self._digests_in_tarball(package)
        if digests is None:
            return together
        unpacked = set(of_last_install)
        for path in files.keys() - of_last_install:
            digest = digests.get(path[len(package) + 1 :])
            if digest and digest == self._digest(path, files[path], npm_cache.ALGORITHM):
                unpacked.add(path)
        return unpacked

    def _would_show_an_edit(self, status: os.stat_result) -> bool:
        """An edit that keeps the mtime shows only in the ctime, which a copy, a chmod or a new link also moves."""
        return self._has_own_ctimes and status.st_nlink == 1

    def _unpacked_from_store(self, files: Files, of_last_install: set[str]) -> set[str]:
        """Time decides only for what pnpm copied.

        Its hard links keep the time when the store first met them, and have no ctime of their own.
        """
        unpacked = set()
        for path, status in files.items():
            is_fresh_copy = path in of_last_install and status.st_nlink == 1
            if is_fresh_copy or matches(status, self._record.store, partial(self._is_in_store, path, status)):
                unpacked.add(path)
        return unpacked

    def _digests_in_tarball(self, package: str) -> Mapping[str, bytes] | None:
        integrity = self._record.tarballs.get(f"{self.folder}/{package}")
        if not integrity:
            return None
        return npm_cache.packed_digests(integrity)

    def _written_together(self, package: str, files: Files, clocks: _Clocks) -> set[str]:
        """The package's first files by mtime, but for those whose ctime gives away a later edit."""
        together = clocks.modified.first_written(files)
        comparable = set()  # the files whose ctimes should be as close as their mtimes
        touched = set()
        for path in together:
            status = files[path]
            if status.st_nlink != 1:  # a new hard link moves the ctime
                continue
            if not status.st_mode & stat.S_IXUSR:  # each install moves that of a command
                comparable.add(path)
            if self._has_own_ctimes and status.st_ctime > self._record.status.st_ctime:
                touched.add(path)
        touched |= comparable - clocks.changed.first_written(comparable)
        together -= touched
        if f"{package}/package.json" not in together:
            return set()  # without the manifest, there is no telling which files came with it
        return together

    def _digest(self, path: str, status: os.stat_result, algorithm: str) -> bytes:
        if not stat.S_ISREG(status.st_mode):
            return b""
        return digest_of(f"{self.folder}/{path}", algorithm)

    def _is_in_store(self, path: str, status: os.stat_result) -> bool:
        digest = self._digest(path, status, "sha512").hex()
        stored = f"{self._record.store}/files/{digest[:2]}/{digest[2:]}"
        return os.path.isfile(stored) or os.path.isfile(f"{stored}-exec")


def read(place: Place) -> NodeModules | None:
    """A workspace's `node_modules` is covered by the record in one further up the checkout."""
    project = place.project
    while True:
        record = read_record(os.path.join(project, "node_modules"))
        if record:
            return NodeModules(place.folder, record, place.is_thorough)
        if len(project) <= len(place.root):
            return None
        project = os.path.dirname(project)


def _from_install_scripts(unpacked: set[str], files: Files) -> set[str]:
    """What node-gyp compiled, and hard links to unpacked files, such as esbuild makes."""
    linked_inodes = {files[path].st_ino for path in unpacked if files[path].st_nlink > 1}
    made = set()
    for path in files.keys() - unpacked:
        native = _NATIVE_BUILD.fullmatch(path)
        is_compiled = native and f"{native['package']}/binding.gyp" in unpacked
        if is_compiled or files[path].st_ino in linked_inodes:
            made.add(path)
    return made
