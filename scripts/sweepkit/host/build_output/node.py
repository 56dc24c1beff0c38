"""`node_modules`: the files that came with a recorded package, and are no newer than the install.

Each install renews the record, but leaves alone the packages that it need not change. So a file must also have been
written together with the rest of its own package.
"""

from __future__ import annotations

import os
import re
import stat
from collections import defaultdict
from typing import Mapping

from sweepkit.host import disk
from sweepkit.host.build_output.digests import digest_of
from sweepkit.host.build_output.model import Files
from sweepkit.host.build_output.node_records import Record, read_record
from sweepkit.host.build_output.timeline import Timeline, Write

_NAME = r"(?:@[^/]+/)?[^/.@][^/]*"
_PACKAGE_FOLDER = re.compile(rf"(?:.*/node_modules/)?({_NAME})")
_IN_VIRTUAL_STORE = re.compile(rf"\.pnpm/[^/]+/node_modules/{_NAME}")
_COMMAND = re.compile(r"(?:.*/node_modules/)?\.bin/[^/]+")
_PNPM_SHIM = re.compile(rb'#!/bin/sh\nbasedir=.*"\$@"\n(?:fi\n|exit \$\?\n)?(?:# cmd-shim-target=[^\n]*\n)?', re.DOTALL)
_TOOL_CACHES = (".cache/", ".vite/", ".vite-temp/")
_BOOKKEEPING = re.compile(r"\.pnpm/lock\.yaml|\.pnpm-workspace-state(?:-v\d+)?\.json|\.package-map\.json")
_NATIVE_BUILD = re.compile(r"(?P<package>.+?)/build/(?:Release|Debug)/.+\.(?:node|o|a|d)")
# pnpm writes these a little after its record.
_BOOKKEEPING_SECONDS = 0.4
_SHIM_SECONDS = 5


class NodeModules:
    def __init__(self, folder: str, record: Record) -> None:
        self.folder = folder
        self._record = record
        self._installed = record.status.st_mtime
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
        packages = self._by_package(of_packages, files)
        unpacked = self._unpacked(packages, of_packages)
        if os.path.isdir(self._record.store):
            unpacked = self._checked_against_store(unpacked, packages, files)
        return accounted | unpacked | _from_install_scripts(unpacked, of_packages)

    def _is_plumbing(self, path: str, status: os.stat_result) -> bool:
        """Whether it is one of the caches, links and records that lie between the packages."""
        if path.startswith(_TOOL_CACHES):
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

    def _unpacked(self, packages: Mapping[str, list[str]], files: Files) -> set[str]:
        """The files that were written with their package. The ctime gives away an edit that kept its old mtime."""
        modified = Timeline({path: Write(status.st_mtime, status.st_size) for path, status in files.items()})
        changed = Timeline({path: Write(status.st_ctime, status.st_size) for path, status in files.items()})
        unpacked = set()
        for folder, paths in packages.items():
            together = modified.first_written(paths)
            if f"{folder}/package.json" not in together:  # there is no telling which files came with the package
                continue
            telling = {path for path in together if _has_telling_ctime(files[path])}
            untouched = changed.first_written(telling)
            if self._has_own_ctimes:
                untouched = {path for path in untouched if files[path].st_ctime <= self._record.status.st_ctime}
            unpacked |= (together - telling) | untouched
        return unpacked

    def _checked_against_store(self, unpacked: set[str], packages: Mapping[str, list[str]], files: Files) -> set[str]:
        """pnpm's files keep the time when its store first met them, so there the content decides."""
        accounted = set()
        for paths in packages.values():
            for path in paths:
                is_proved_by_time = path in unpacked and files[path].st_nlink == 1
                if is_proved_by_time or self._is_in_store(path, files[path]):
                    accounted.add(path)
        return accounted

    def _is_in_store(self, path: str, status: os.stat_result) -> bool:
        if not stat.S_ISREG(status.st_mode):
            return False
        digest = digest_of(os.path.join(self.folder, path), "sha512").hex()
        stored = os.path.join(self._record.store, "files", digest[:2], digest[2:])
        return os.path.exists(stored) or os.path.exists(f"{stored}-exec")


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


def _has_telling_ctime(status: os.stat_result) -> bool:
    """A new hard link moves the ctime, and so does each install that makes a command executable again."""
    return status.st_nlink == 1 and not status.st_mode & stat.S_IXUSR


def _from_install_scripts(unpacked: set[str], files: Files) -> set[str]:
    """What node-gyp compiled, and second names for unpacked files, such as esbuild gives its program."""
    linked = {files[path].st_ino for path in unpacked if files[path].st_nlink > 1}
    made = set()
    for path in files.keys() - unpacked:
        native = _NATIVE_BUILD.fullmatch(path)
        if files[path].st_ino in linked or (native and f"{native['package']}/binding.gyp" in unpacked):
            made.add(path)
    return made
