"""Cargo's `target`: the files that Cargo's layout names, and that are no newer than the build that made them.

Cargo builds in units. Each has a folder `.fingerprint/PACKAGE-HASH` in its profile's folder, such as `debug`, and
the JSON file there is the last thing that the unit's build writes.
"""

from __future__ import annotations

import json
import os
import re
import stat
from collections import defaultdict

from sweepkit.host import disk
from sweepkit.host.build_output.model import TAG, Files, has_tag, is_plain_tag

_HASH = r"(?P<hash>[0-9a-f]{16})"
_ROLE = r"(?:test-|doc-)?(?:lib|bin|example|bench|integration-test|(?:run-)?build-script)-"
_EXTENSION = r"(?:\.(?:d|rlib|rmeta|so|dylib|dll|a|lib|exe|pdb|wasm|[\w.-]+\.rcgu\.(?:o|dwo)))?"
_FINGERPRINT = re.compile(rf"\.fingerprint/[^/]+-{_HASH}/{_ROLE}(?P<crate>[\w-]+)\.json")
_OF_A_UNIT = (
    re.compile(rf"\.fingerprint/[^/]+-{_HASH}/(?:invoked\.timestamp|(?:dep-|output-)?{_ROLE}[\w-]+(?:\.json)?)"),
    re.compile(rf"(?:deps|examples)/[\w-]+-{_HASH}{_EXTENSION}"),
    re.compile(rf"build/[^/]+-{_HASH}/(?:build_script_\w+-(?P=hash){_EXTENSION}|invoked\.timestamp)"),
    re.compile(rf"build/[^/]+-{_HASH}/(?:output|root-output|stderr)"),
)
_GENERATED = re.compile(rf"(?P<unit>build/[^/]+-{_HASH})/out/.+")
_WITHOUT_A_HASH = re.compile(rf"deps/(?P<crate>\w+){_EXTENSION}")  # a dynamic library, for one
_INCREMENTAL = re.compile(
    r"incremental/\w+-[0-9a-z]+/s-[0-9a-z-]+"
    r"(?:\.lock|/(?:[\w.-]+\.(?:o|dwo|bc)|(?:dep-graph(?:\.part)?|query-cache|work-products|thin-lto-past-keys)\.bin|metadata\.rmeta))"
)
_LOCK = re.compile(r"\.cargo(?:-build|-artifact)?-lock")
_LIST_OF_SOURCES = re.compile(rb"[^\n]+:[^\n]*\n")


class CargoTarget:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def accounted_for(self, files: Files) -> set[str]:
        accounted: set[str] = set()
        profiles = {path.partition(".fingerprint/")[0] for path in files if "/.fingerprint/" in path}
        for profile in profiles:
            inside = {path[len(profile) :]: status for path, status in files.items() if path.startswith(profile)}
            made = _Profile(os.path.join(self.folder, profile), inside).accounted_for()
            accounted.update(profile + path for path in made)
        for path, status in files.items():
            if stat.S_ISREG(status.st_mode) and self._is_bookkeeping(path, status):
                accounted.add(path)
        return accounted

    def _is_bookkeeping(self, path: str, status: os.stat_result) -> bool:
        name = path.rpartition("/")[2]
        if name == TAG:  # a target triple's folder has one too
            is_cargos = path == TAG or (path.count("/") == 1 and path.partition("/")[0].count("-") >= 1)
            return is_cargos and is_plain_tag(os.path.join(self.folder, path))
        if path in (".rustc_info.json", ".future-incompat-report.json"):
            return _is_json(os.path.join(self.folder, path))
        return status.st_size == 0 and bool(_LOCK.fullmatch(name))


def recognise(folder: str) -> CargoTarget | None:
    has_manifest = os.path.isfile(os.path.join(os.path.dirname(folder), "Cargo.toml"))
    return CargoTarget(folder) if has_manifest and has_tag(folder) else None


class _Profile:
    """One profile's folder. Paths are relative to it."""

    def __init__(self, folder: str, files: Files) -> None:
        self._folder = folder
        self._files = files
        self._unit_built: dict[str, float] = {}  # by hash
        self._crate_built: dict[str, float] = defaultdict(float)
        for path, status in files.items():
            unit = _FINGERPRINT.fullmatch(path)
            if unit and stat.S_ISREG(status.st_mode) and _is_json(os.path.join(folder, path)):
                crate = unit["crate"].replace("-", "_")
                self._unit_built[unit["hash"]] = status.st_mtime
                for name in (crate, f"lib{crate}"):
                    self._crate_built[name] = max(self._crate_built[name], status.st_mtime)
        self._last_built = max(self._unit_built.values(), default=0.0)

    def accounted_for(self) -> set[str]:
        built = {path for path, status in self._files.items() if self._was_built(path, status.st_mtime)}
        originals = defaultdict(list)
        for path in built:
            originals[_name_of_copy(path)].append(path)
        copies = set()
        for path in self._files.keys() - built:
            if any(self._is_same(path, original) for original in originals.get(path.replace("-", "_"), ())):
                copies.add(path)
        lists = {os.path.splitext(path)[0] + ".d" for path in copies}
        return built | copies | set(filter(self._is_list_of_sources, lists))

    def _was_built(self, path: str, written: float) -> bool:
        for pattern in _OF_A_UNIT:
            if unit := pattern.fullmatch(path):
                return written <= self._unit_built.get(unit["hash"], 0.0)
        if generated := _GENERATED.fullmatch(path):
            # A build script names its files freely, so only the time of its run tells them from a person's.
            stamp = self._files.get(f"{generated['unit']}/invoked.timestamp")
            return stamp is not None and stamp.st_mtime <= written <= self._unit_built.get(generated["hash"], 0.0)
        if library := _WITHOUT_A_HASH.fullmatch(path):
            return written <= self._crate_built[library["crate"]]
        is_of_failed_build = "-working/" in path
        return bool(_INCREMENTAL.fullmatch(path)) and (written <= self._last_built or is_of_failed_build)

    def _is_same(self, copy: str, original: str) -> bool:
        first, second = self._files[copy], self._files[original]
        if first.st_ino == second.st_ino:
            return True
        if not (stat.S_ISREG(first.st_mode) and stat.S_ISREG(second.st_mode)) or first.st_size != second.st_size:
            return False
        return disk.same_content(os.path.join(self._folder, copy), os.path.join(self._folder, original))

    def _is_list_of_sources(self, path: str) -> bool:
        if path not in self._files or not stat.S_ISREG(self._files[path].st_mode):
            return False
        return bool(_LIST_OF_SOURCES.fullmatch(disk.read_bytes(os.path.join(self._folder, path)) or b""))


def _name_of_copy(path: str) -> str:
    """Cargo links or copies each finished artefact to a name without its hash. Dashes there are underscores here."""
    folder, _, name = path.rpartition("/")
    name = re.sub(r"-[0-9a-f]{16}(?=\.|$)", "", name)
    return (name if folder == "deps" else f"{folder}/{name}").replace("-", "_")


def _is_json(path: str) -> bool:
    try:
        json.loads(disk.read_bytes(path) or b"")
    except (ValueError, RecursionError):
        return False
    return True
