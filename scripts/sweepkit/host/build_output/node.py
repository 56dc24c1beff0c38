"""`node_modules`: the files that came with a recorded package, and are no newer than the install.

Each install renews the record, but leaves alone the packages that it need not change. So a file must also have been
written together with the rest of its own package.
"""

from __future__ import annotations

import os
import re
import stat
from collections import defaultdict
from typing import NamedTuple

from sweepkit.host import disk
from sweepkit.host.build_output.digests import digest_of
from sweepkit.host.build_output.model import Files
from sweepkit.host.build_output.node_records import Record, read_record
from sweepkit.host.build_output.npm_cache import packed_digests
from sweepkit.host.build_output.timeline import Timeline, Write

_NAME = r"(?:@[^/]+/)?[^/.@][^/]*"
_PACKAGE_FOLDER = re.compile(rf"(?:.*/node_modules/)?({_NAME})")
_IN_VIRTUAL_STORE = re.compile(rf"\.pnpm/[^/]+/node_modules/{_NAME}")
_COMMAND = re.compile(r"(?:.*/node_modules/)?\.bin/[^/]+")
_PNPM_SHIM = re.compile(rb'#!/bin/sh\nbasedir=.*"\$@"\n(?:fi\n|exit \$\?\n)?(?:# cmd-shim-target=[^\n]*\n)?', re.DOTALL)
_TOOL_CACHE = re.compile(r"\.(?:cache|vite)/[^/]+/.+")  # a tool keeps to a folder of its own there
_BOOKKEEPING = re.compile(r"\.pnpm/lock\.yaml|\.pnpm-workspace-state(?:-v\d+)?\.json|\.package-map\.json")
_NATIVE_BUILD = re.compile(r"(?P<package>.+?)/build/(?:Release|Debug)/.+\.(?:node|o|a|d)")
# pnpm writes these a little after its record.
_BOOKKEEPING_SECONDS = 0.4
_SHIM_SECONDS = 5
_RECORD = "/"  # stands for the record on a timeline, where no file has this path


class _Clocks(NamedTuple):
    modified: Timeline
    changed: Timeline


class NodeModules:
    def __init__(self, folder: str, record: Record) -> None:
        self.folder = folder
        self._record = record
        self._installed = record.status.st_mtime
        self._has_store = os.path.isdir(record.store)
        # Copying the folder, or changing its owner or times, moves every ctime. The record's shows when that is so.
        self._has_own_ctimes = abs(record.status.st_ctime - self._installed) < 0.1

    def accounted_for(self, files: Files) -> set[str]:
        accounted = set()
        of_packages = {}
        for path, status in files.items():
            if self._is_plumbing(path, status):
                accounted.add(path)
            elif status.st_mtime <= self._installed:
                of_packages[path] = status
        modified = {path: Write(status.st_mtime, status.st_size) for path, status in of_packages.items()}
        changed = {path: Write(status.st_ctime, status.st_size) for path, status in of_packages.items()}
        clocks = _Clocks(Timeline({**modified, _RECORD: Write(self._installed, 0)}), Timeline(changed))
        unpacked = set()
        for package, paths in self._by_package(of_packages, files).items():
            unpacked |= self._unpacked(package, {path: files[path] for path in paths}, clocks)
        return accounted | unpacked | _from_install_scripts(unpacked, of_packages)

    def _is_plumbing(self, path: str, status: os.stat_result) -> bool:
        """Whether it is one of the caches, links and records that lie between the packages."""
        if _TOOL_CACHE.fullmatch(path):
            return True
        if stat.S_ISLNK(status.st_mode):
            is_in_place = _COMMAND.fullmatch(path) or _PACKAGE_FOLDER.fullmatch(path)
            if not is_in_place or status.st_mtime > self._installed:
                return False
            return not os.path.isabs(os.readlink(os.path.join(self.folder, path)))
        if not stat.S_ISREG(status.st_mode):
            return False
        delay = status.st_mtime - self._installed
        if ".bin/" in path and _COMMAND.fullmatch(path):
            script = disk.read_bytes(os.path.join(self.folder, path)) or b""
            return delay <= _SHIM_SECONDS and bool(_PNPM_SHIM.fullmatch(script))
        if _BOOKKEEPING.fullmatch(path):
            return delay <= _BOOKKEEPING_SECONDS
        return f"{self.folder}/{path}" == self._record.path

    def _by_package(self, paths: Files, files: Files) -> dict[str, list[str]]:
        """A package's folder -> its files. Whatever lies in no recorded package is left out."""
        owners = {"": ""}

        def owner_of(folder: str) -> str:
            if folder not in owners:
                is_package = f"{folder}/package.json" in files and self._is_recorded(folder)
                owners[folder] = folder if is_package else owner_of(folder.rpartition("/")[0])
            return owners[folder]

        packages = defaultdict(list)
        for path in paths:
            packages[owner_of(path.rpartition("/")[0])].append(path)
        packages.pop("", None)
        return packages

    def _is_recorded(self, folder: str) -> bool:
        if self._record.store and _IN_VIRTUAL_STORE.fullmatch(folder):
            return True
        package = _PACKAGE_FOLDER.fullmatch(folder)
        return package is not None and package[1] in self._record.packages

    def _unpacked(self, package: str, files: Files, clocks: _Clocks) -> set[str]:
        """Hashing is slow, so time alone decides for what the last install wrote. Otherwise content does, if it can.

        pnpm's files often keep the time when its store first met them, and its hard links have no ctime of their own.
        """
        by_time = self._written_together(package, files, clocks)
        fresh = {path for path in by_time if clocks.modified.are_together(path, _RECORD)}
        if self._has_store:
            copied = {path for path in fresh if files[path].st_nlink == 1}
            return copied | {path for path in files.keys() - copied if self._is_in_store(path, files[path])}
        integrity = self._record.tarballs.get(f"{self.folder}/{package}")
        packed = packed_digests(integrity) if integrity and len(fresh) < len(files) else None
        if packed is None:
            return by_time
        for path in files.keys() - fresh:
            digest = packed.get(path[len(package) + 1 :])
            if digest and digest == self._digest(path, files[path]):
                fresh.add(path)
        return fresh

    def _written_together(self, package: str, files: Files, clocks: _Clocks) -> set[str]:
        """The ctime gives away an edit that kept its old mtime."""
        together = clocks.modified.first_written(files)
        unlinked = {path for path in together if files[path].st_nlink == 1}  # a new hard link moves the ctime
        commands = {path for path in unlinked if files[path].st_mode & stat.S_IXUSR}  # so does each install, for these
        touched = unlinked - commands - clocks.changed.first_written(unlinked - commands)
        if self._has_own_ctimes:
            touched.update(path for path in unlinked if files[path].st_ctime > self._record.status.st_ctime)
        together -= touched
        # Without its own manifest among them, there is no telling which files came with the package.
        return together if f"{package}/package.json" in together else set()

    def _digest(self, path: str, status: os.stat_result) -> bytes:
        return digest_of(os.path.join(self.folder, path), "sha512") if stat.S_ISREG(status.st_mode) else b""

    def _is_in_store(self, path: str, status: os.stat_result) -> bool:
        digest = self._digest(path, status).hex()
        stored = os.path.join(self._record.store, "files", digest[:2], digest[2:])
        return os.path.isfile(stored) or os.path.isfile(f"{stored}-exec")


def recognise(folder: str, root: str) -> NodeModules | None:
    """A workspace's own `node_modules` is covered by the record in one further up the checkout `root`."""
    project, name = os.path.split(folder)
    if name != "node_modules" or not os.path.isfile(os.path.join(project, "package.json")):
        return None
    while True:
        if record := read_record(os.path.join(project, name)):
            return NodeModules(folder, record)
        if len(project) <= len(root):
            return None
        project = os.path.dirname(project)


def _from_install_scripts(unpacked: set[str], files: Files) -> set[str]:
    """What node-gyp compiled, and second names for unpacked files, such as esbuild gives its program."""
    linked = {files[path].st_ino for path in unpacked if files[path].st_nlink > 1}
    made = set()
    for path in files.keys() - unpacked:
        native = _NATIVE_BUILD.fullmatch(path)
        if files[path].st_ino in linked or (native and f"{native['package']}/binding.gyp" in unpacked):
            made.add(path)
    return made
