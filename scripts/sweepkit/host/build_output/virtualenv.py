"""A Python virtual environment.

It accounts for what each package's RECORD lists, and for what venv, virtualenv or uv made.
"""

from __future__ import annotations

import base64
import csv
import glob
import os
import re
import stat
from functools import partial

from sweepkit.host.build_output.digests import digest_of
from sweepkit.host.build_output.known_files import matches
from sweepkit.host.build_output.model import Files, Place, Recipe, content_of
from sweepkit.host.build_output.python_recipe import recipe_for

_BYTECODE = re.compile(r"(?:.*/)?__pycache__/[^/]+\.pyc")
_SITE_PACKAGES = r"lib(?:64)?/[^/]+/site-packages"
_RECORD = re.compile(rf"({_SITE_PACKAGES})/[^/]+\.dist-info/RECORD")
_ALGORITHMS = ("sha256", "sha384", "sha512")
_INTERPRETER = re.compile(r"lib64|bin/(?:python|pypy|graalpy|\U0001d70bthon)[\d.]*t?")
_ACTIVATOR = re.compile(
    r"bin/(?:de)?[aA]ctivate(?:\.(?:bat|csh|fish|nu|ps1|xsh)|_this\.py)?"  # for each shell
    r"|bin/pydoc\.bat"
)
_SETTING = re.compile(
    r"pyvenv\.cfg|\.gitignore|CACHEDIR\.TAG"
    rf"|{_SITE_PACKAGES}/_virtualenv\.(?:py|pth)"  # from virtualenv and uv
)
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
        accounted = _made_at_creation(files)
        if _ACTIVATE in accounted and not _ends_as_made(os.path.join(self.folder, _ACTIVATE)):
            accounted.remove(_ACTIVATE)
        created_at = max((files[path].st_mtime for path in accounted), default=0.0)
        return accounted | self.of_packages(files, created_at)

    def of_packages(self, files: Files, created_at: float = 0.0) -> set[str]:
        """What the packages' records list, and what Python compiled from it."""
        accounted = set()
        for path, status in files.items():
            if not stat.S_ISREG(status.st_mode):
                continue
            if _BYTECODE.fullmatch(path) or (status.st_size == 0 and _EMPTY_MARKER.fullmatch(path)):
                accounted.add(path)
                continue
            record = _RECORD.fullmatch(path)
            if record:
                # virtualenv writes pip's commands after the RECORD, which gives them no hash.
                installed_at = max(status.st_mtime, created_at)
                accounted.update(self._as_recorded(path, record[1], files, installed_at))
        return accounted

    def recipe(self, root: str) -> Recipe:
        return recipe_for(self.folder, root)

    def _as_recorded(
        self,
        record: str,
        site_packages: str,
        files: Files,
        installed_at: float,
    ) -> list[str]:
        """The files of one package that are still what its RECORD says."""
        unchanged = []
        for name, recorded_hash, _size in _read_record(os.path.join(self.folder, record)):
            path = os.path.normpath(os.path.join(site_packages, name))
            status = files.get(path)
            if status is None or not stat.S_ISREG(status.st_mode):
                continue
            if recorded_hash:
                is_unchanged = matches(
                    status, recorded_hash, partial(_has_hash, f"{self.folder}/{path}", recorded_hash)
                )
            else:
                is_unchanged = status.st_mtime <= installed_at
            if is_unchanged:
                unchanged.append(path)
        return unchanged

    def installed_versions(self) -> list[str]:
        """The packages, as lines of a requirements file. Some may have been installed by hand."""
        pattern = os.path.join(glob.escape(self.folder), "lib*/*/site-packages/*-*.dist-info")
        versions = set()
        for found in glob.glob(pattern):
            name, _, version = os.path.basename(found)[: -len(".dist-info")].rpartition("-")
            versions.add(f"{name}=={version}")
        return sorted(versions, key=str.lower)


def read(place: Place) -> VirtualEnvironment | None:
    return recognise(place.folder)


def recognise(folder: str) -> VirtualEnvironment | None:
    if os.path.isfile(os.path.join(folder, "pyvenv.cfg")):
        return VirtualEnvironment(folder)
    return None


def _read_record(path: str) -> list[list[str]]:
    """A RECORD is CSV, with rows of PATH,HASH,SIZE. A damaged one gives no rows."""
    lines = os.fsdecode(content_of(path)).splitlines()
    try:
        rows = list(filter(None, csv.reader(lines)))
    except csv.Error:
        return []
    if any(len(row) != 3 for row in rows):
        return []
    return rows


def _has_hash(path: str, recorded: str) -> bool:
    """`recorded` is "ALGORITHM=BASE64"."""
    algorithm, _, expected = recorded.partition("=")
    if algorithm not in _ALGORITHMS:
        return False
    actual = base64.urlsafe_b64encode(digest_of(path, algorithm)).decode()
    return actual.rstrip("=") == expected.rstrip("=")


def _ends_as_made(activate: str) -> bool:
    """A setup script can add a line to it sooner than the clock would show."""
    return bool(_END_OF_ACTIVATE.search(content_of(activate)))


def _made_at_creation(files: Files) -> set[str]:
    """The interpreters, scripts and settings that are still as the environment was made.

    No record lists these, and people do edit them: `activate` is a favourite place for secrets.
    """
    interpreters = list(filter(_INTERPRETER.fullmatch, files))
    if not interpreters:
        return set()
    start = min(files[path].st_mtime for path in interpreters)
    times = {}
    for path, status in files.items():
        is_known = path in interpreters or _ACTIVATOR.fullmatch(path) or _SETTING.fullmatch(path)
        if is_known and abs(status.st_mtime - start) <= _CREATION_SECONDS:
            times[path] = status.st_mtime
    end = _end_of_creation(times, start)
    made = {path for path in times if times[path] <= end}
    if _COPIED_TEMPLATE in files and files[_COPIED_TEMPLATE].st_mtime <= start:
        made.add(_COPIED_TEMPLATE)
    return made


def _end_of_creation(times: dict[str, float], start: float) -> float:
    """The scripts are written in one go as the last step, so anything later is an edit."""
    script_times = [times[path] for path in times if _ACTIVATOR.fullmatch(path)]
    end = min(script_times, default=start)
    for written in sorted(times.values()):
        if end < written <= end + _ONE_WRITE_SECONDS:
            end = written
    return end
