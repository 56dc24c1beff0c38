"""A Python virtual environment: what each package's RECORD lists, and what venv, virtualenv or uv made."""

from __future__ import annotations

import base64
import csv
import glob
import os
import re
import stat

from sweepkit.host import disk
from sweepkit.host.build_output.digests import digest_of
from sweepkit.host.build_output.model import Files
from sweepkit.host.build_output.tool_caches import BYTECODE

_SITE_PACKAGES = r"lib(?:64)?/[^/]+/site-packages"
_RECORD = re.compile(rf"({_SITE_PACKAGES})/[^/]+\.dist-info/RECORD")
_ALGORITHMS = ("sha256", "sha384", "sha512")
_INTERPRETER = re.compile(r"lib64|bin/(?:python|pypy|graalpy|\U0001d70bthon)[\d.]*t?")
_ACTIVATOR = re.compile(r"bin/(?:(?:de)?[aA]ctivate(?:\.(?:bat|csh|fish|nu|ps1|xsh)|_this\.py)?|pydoc\.bat)")
_SETTING = re.compile(rf"pyvenv\.cfg|\.gitignore|CACHEDIR\.TAG|{_SITE_PACKAGES}/_virtualenv\.(?:py|pth)")
_EMPTY_MARKER = re.compile(rf"\.lock|{_SITE_PACKAGES}/[^/]+\.virtualenv")
_COPIED_TEMPLATE = "bin/Activate.ps1"  # newer Pythons copy it with the time of their own install
_ACTIVATE = "bin/activate"
_END_OF_ACTIVATE = re.compile(rb"hash -r(?: 2> ?/dev/null)?(?: \|\| true)?\s*(?:fi\s*)?\Z")
_ONE_WRITE_SECONDS = 0.01
_CREATION_SECONDS = 60  # it may install pip on the way


class VirtualEnvironment:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def accounted_for(self, files: Files) -> set[str]:
        accounted = _made_with_it(files)
        if _ACTIVATE in accounted and not _ends_as_made(os.path.join(self.folder, _ACTIVATE)):
            accounted.remove(_ACTIVATE)
        for path, status in files.items():
            if not stat.S_ISREG(status.st_mode):
                continue
            if BYTECODE.fullmatch(path) or (status.st_size == 0 and _EMPTY_MARKER.fullmatch(path)):
                accounted.add(path)
            elif record := _RECORD.fullmatch(path):
                accounted.update(self._as_recorded(path, record[1], files))
        return accounted

    def _as_recorded(self, record: str, site_packages: str, files: Files) -> list[str]:
        """The files of one package that are still what its RECORD says. A damaged RECORD accounts for none."""
        text = os.fsdecode(disk.read_bytes(os.path.join(self.folder, record)) or b"")
        try:
            rows = [row for row in csv.reader(text.splitlines()) if row]
        except csv.Error:
            return []
        if any(len(row) != 3 for row in rows):
            return []
        unchanged = []
        for name, recorded_hash, _ in rows:
            path = os.path.normpath(os.path.join(site_packages, name))
            status = files.get(path)
            if status is None or not stat.S_ISREG(status.st_mode):
                continue
            if recorded_hash:
                is_unchanged = _has_hash(os.path.join(self.folder, path), recorded_hash)
            else:
                is_unchanged = status.st_mtime <= files[record].st_mtime
            if is_unchanged:
                unchanged.append(path)
        return unchanged

    def installed_versions(self) -> list[str]:
        """As lines of a requirements file. They may be all that says what was installed by hand."""
        pattern = os.path.join(glob.escape(self.folder), "lib*", "*", "site-packages", "*-*.dist-info")
        versions = set()
        for found in glob.glob(pattern):
            name, _, version = os.path.basename(found)[: -len(".dist-info")].rpartition("-")
            versions.add(f"{name}=={version}")
        return sorted(versions, key=str.lower)


def recognise(folder: str) -> VirtualEnvironment | None:
    return VirtualEnvironment(folder) if os.path.isfile(os.path.join(folder, "pyvenv.cfg")) else None


def _has_hash(path: str, recorded: str) -> bool:
    algorithm, _, expected = recorded.partition("=")
    if algorithm not in _ALGORITHMS:
        return False
    return base64.urlsafe_b64encode(digest_of(path, algorithm)).decode().rstrip("=") == expected.rstrip("=")


def _ends_as_made(activate: str) -> bool:
    """A setup script can add a line to it sooner than the clock would show."""
    return bool(_END_OF_ACTIVATE.search(disk.read_bytes(activate) or b""))


def _made_with_it(files: Files) -> set[str]:
    """No record lists these, and people do edit them: `activate` is a favourite place for secrets.

    The scripts are written in one go as the last step of creation, so anything later is an edit.
    """
    interpreters = [path for path in files if _INTERPRETER.fullmatch(path)]
    if not interpreters:
        return set()
    started = min(files[path].st_mtime for path in interpreters)
    times = {}
    for path, status in files.items():
        is_candidate = path in interpreters or _ACTIVATOR.fullmatch(path) or _SETTING.fullmatch(path)
        if is_candidate and abs(status.st_mtime - started) <= _CREATION_SECONDS:
            times[path] = status.st_mtime
    finished = min((times[path] for path in times if _ACTIVATOR.fullmatch(path)), default=started)
    for written in sorted(times.values()):
        if finished < written <= finished + _ONE_WRITE_SECONDS:
            finished = written
    made = {path for path in times if times[path] <= finished}
    if _COPIED_TEMPLATE in files and files[_COPIED_TEMPLATE].st_mtime <= started:
        made.add(_COPIED_TEMPLATE)
    return made
