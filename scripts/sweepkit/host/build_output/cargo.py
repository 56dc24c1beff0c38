"""Cargo's `target`: the files that Cargo's layout names, and that are no newer than their build.

Cargo builds in units. Each has a folder `.fingerprint/PACKAGE-HASH` in its profile's folder, such
as `debug`, and the JSON file there is the last thing that the unit's build writes.
"""

from __future__ import annotations

import json
import os
import re
import stat
from collections import defaultdict

from sweepkit.host import disk
from sweepkit.host.build_output.model import (
    TAG,
    Files,
    Place,
    Recipe,
    as_argument,
    content_of,
    files_below,
    has_tag,
    is_plain_tag,
    run_in,
)
from sweepkit.host.build_output.rules import is_compiled
from sweepkit.host.build_output.rustdoc import documentation

_HASH = r"(?P<hash>[0-9a-f]{16})"
_ROLE = r"(?:test-|doc-)?(?:lib|bin|example|bench|integration-test|(?:run-)?build-script)-"
_EXTENSION = r"(?:\.(?:d|rlib|rmeta|so|dylib|dll|a|lib|exe|pdb|wasm|[\w.-]+\.rcgu\.(?:o|dwo)))?"
_FINGERPRINT_FOLDER = rf"\.fingerprint/[^/]+-{_HASH}"
_SCRIPT_FOLDER = rf"build/[^/]+-{_HASH}"  # of a build script

# These match paths below a profile's folder.
_FINGERPRINT = re.compile(rf"{_FINGERPRINT_FOLDER}/{_ROLE}(?P<crate>[\w-]+)\.json")
_IN_FINGERPRINT_FOLDER = rf"invoked\.timestamp|(?:dep-|output-)?{_ROLE}[\w-]+(?:\.json)?"
_OF_A_UNIT = (
    re.compile(rf"{_FINGERPRINT_FOLDER}/(?:{_IN_FINGERPRINT_FOLDER})"),
    re.compile(rf"(?:deps|examples)/[\w-]+-{_HASH}{_EXTENSION}"),
    re.compile(rf"{_SCRIPT_FOLDER}/(?:build_script_\w+-(?P=hash){_EXTENSION}|invoked\.timestamp)"),
    re.compile(rf"{_SCRIPT_FOLDER}/(?:output|root-output|stderr)"),
)
_GENERATED = re.compile(rf"(?P<unit>{_SCRIPT_FOLDER})/out/.+")
_WITHOUT_A_HASH = re.compile(rf"deps/(?P<crate>\w+){_EXTENSION}")  # a dynamic library, for one
_IN_INCREMENTAL_SESSION = (
    r"[\w.-]+\.(?:o|dwo|bc)"
    r"|(?:dep-graph(?:\.part)?|query-cache|work-products|thin-lto-past-keys)\.bin"
    r"|metadata\.rmeta"
)
_INCREMENTAL_SESSION = r"incremental/\w+-[0-9a-z]+/s-[0-9a-z-]+"
_INCREMENTAL = re.compile(rf"{_INCREMENTAL_SESSION}(?:\.lock|/(?:{_IN_INCREMENTAL_SESSION}))")

# A build that failed, or was half cleaned, leaves units with no fingerprint to date them.
_IN_USUAL_PROFILE = re.compile(r"((?:[^/]+-[^/]+/)?(?:debug|release)/)(?:deps|incremental)/")
_ONLY_FROM_RUSTC = re.compile(
    rf"deps/(?:lib\w+-{_HASH}\.(?:rlib|rmeta)|\w+-[0-9a-f]{{16}}\.(?:d|[\w.-]+\.rcgu\.(?:o|dwo)))"
    rf"|\.fingerprint/[^/]+/(?:invoked\.timestamp|output-{_ROLE}[\w-]+)"
)
_RUST_LIBRARY = re.compile(r"deps/lib\w+\.(?:rlib|rmeta)")

_SIGNS_OF_A_BUILD = frozenset({".rustc_info.json", "debug", "release"})
_REPORTS = (".rustc_info.json", ".rustdoc_fingerprint.json", ".future-incompat-report.json")
_HASH_IN_NAME = re.compile(r"-[0-9a-f]{16}(?=\.|$)")
_LOCK = re.compile(r"\.cargo(?:-build|-artifact)?-lock")
_LIST_OF_SOURCES = re.compile(rb"[^\n]+:[^\n]*\n")  # a .d file: "ARTEFACT: SOURCE SOURCE ..."


class CargoTarget:
    def __init__(self, folder: str) -> None:
        self.folder = folder

    def accounted_for(self, files: Files) -> set[str]:
        accounted = documentation(self.folder, files)
        for prefix in _profile_prefixes(files):
            profile = _Profile(os.path.join(self.folder, prefix), files_below(prefix, files))
            for path in profile.accounted_for():
                accounted.add(prefix + path)
        for path, status in files.items():
            if stat.S_ISREG(status.st_mode) and self._is_bookkeeping(path, status):
                accounted.add(path)
        return accounted

    def recipe(self, root: str) -> Recipe:
        project, name = os.path.split(self.folder)
        command = "cargo build"
        profiles = disk.names_in(self.folder)
        if "release" in profiles and "debug" not in profiles:
            command += " --release"
        if name != "target":
            command += f" --target-dir {as_argument(name)}"
        # Cargo tags the folder only when it creates it.
        return Recipe("Cargo", run_in(project, root, command), markers=(TAG,))

    def _is_bookkeeping(self, path: str, status: os.stat_result) -> bool:
        folder, _, name = path.rpartition("/")
        if name == TAG:
            is_of_target_triple = "-" in folder and "/" not in folder  # as in wasm32-wasip1
            is_in_place = path == TAG or is_of_target_triple
            return is_in_place and is_plain_tag(os.path.join(self.folder, path))
        if path in _REPORTS:
            return _is_json(os.path.join(self.folder, path))
        return status.st_size == 0 and bool(_LOCK.fullmatch(name))


def read(place: Place) -> CargoTarget | None:
    """People tag their data too, so under another name the folder must show a build."""
    is_usual = os.path.basename(place.folder) == "target"
    shows_a_build = not _SIGNS_OF_A_BUILD.isdisjoint(disk.names_in(place.folder))
    if has_tag(place.folder) and (is_usual or shows_a_build):
        return CargoTarget(place.folder)
    return None


def _profile_prefixes(files: Files) -> set[str]:
    """The folders of the profiles, as "debug/" or "wasm32-wasip1/release/"."""
    prefixes = set()
    for path in files:
        if "/.fingerprint/" in path:
            prefixes.add(path.partition(".fingerprint/")[0])
        elif profile := _IN_USUAL_PROFILE.match(path):
            prefixes.add(profile[1])
    return prefixes


class _Profile:
    """One profile's folder. Paths are relative to it."""

    def __init__(self, folder: str, files: Files) -> None:
        self._folder = folder
        self._files = files
        self._unit_built_at: dict[str, float] = {}  # by hash
        self._crate_built_at: dict[str, float] = defaultdict(float)  # by its name in files
        self._fingerprints: dict[str, str] = {}  # by hash, even if the file is damaged
        for path, status in files.items():
            unit = _FINGERPRINT.fullmatch(path)
            if unit:
                self._fingerprints[unit["hash"]] = path
            if unit and stat.S_ISREG(status.st_mode) and _is_json(os.path.join(folder, path)):
                crate = unit["crate"].replace("-", "_")
                self._unit_built_at[unit["hash"]] = status.st_mtime
                for name in (crate, f"lib{crate}"):
                    self._crate_built_at[name] = max(self._crate_built_at[name], status.st_mtime)
        self._last_built_at = max(self._unit_built_at.values(), default=0.0)

    def accounted_for(self) -> set[str]:
        """What was built, Cargo's copies of that, and the list of sources beside each copy."""
        built = set()
        for path, status in self._files.items():
            if self._was_built(path, status.st_mtime):
                built.add(path)
        copies = self._copies_of(built)
        lists_of_sources = set()
        for copy in copies:
            path = os.path.splitext(copy)[0] + ".d"
            if self._is_list_of_sources(path):
                lists_of_sources.add(path)
        accounted = built | copies | lists_of_sources
        return accounted - self._fingerprints_against(self._files.keys() - accounted)

    def _fingerprints_against(self, others: set[str]) -> set[str]:
        """These must stay with the files that they show to be too new, or those would pass for a failed build's."""
        needed = set()
        for path in others:
            unit = _unit_of(path)
            if unit in self._fingerprints and self._is_from_rustc(path):
                needed.add(self._fingerprints[unit])
            elif self._fingerprints and (_INCREMENTAL.fullmatch(path) or _RUST_LIBRARY.fullmatch(path)):
                needed.add(min(self._fingerprints.values()))  # any one shows that the profile was built
        return needed

    def _was_built(self, path: str, written: float) -> bool:
        unit = _unit_of(path)
        if unit and unit not in self._fingerprints:
            return self._is_from_rustc(path)
        if unit:
            return written <= self._unit_built_at.get(unit, 0.0)

        generated = _GENERATED.fullmatch(path)
        if generated:
            # A build script names its files freely, so only their times tell them from a person's.
            script_start = self._files.get(f"{generated['unit']}/invoked.timestamp")
            script_end = self._unit_built_at.get(generated["hash"], 0.0)
            return script_start is not None and script_start.st_mtime <= written <= script_end

        library = _WITHOUT_A_HASH.fullmatch(path)
        if library and not self._fingerprints:
            return bool(_RUST_LIBRARY.fullmatch(path))
        if library:
            return written <= self._crate_built_at[library["crate"]]

        if _INCREMENTAL.fullmatch(path):
            is_of_failed_build = "-working/" in path or not self._fingerprints
            return written <= self._last_built_at or is_of_failed_build
        return False

    def _is_from_rustc(self, path: str) -> bool:
        """For a file that has a unit's hash in its name, but nothing to date it by."""
        if not stat.S_ISREG(self._files[path].st_mode):
            return False
        return bool(_ONLY_FROM_RUSTC.fullmatch(path)) or is_compiled(self._full_path(path))

    def _copies_of(self, built: set[str]) -> set[str]:
        originals = defaultdict(list)
        for path in built:
            originals[_name_of_copy(path)].append(path)
        copies = set()
        for path in self._files.keys() - built:
            for original in originals.get(path.replace("-", "_"), ()):
                if self._is_same(path, original):
                    copies.add(path)
                    break
        return copies

    def _is_same(self, copy: str, original: str) -> bool:
        first, second = self._files[copy], self._files[original]
        if first.st_ino == second.st_ino:
            return True
        are_regular = stat.S_ISREG(first.st_mode) and stat.S_ISREG(second.st_mode)
        if not are_regular or first.st_size != second.st_size:
            return False
        return disk.same_content(self._full_path(copy), self._full_path(original))

    def _is_list_of_sources(self, path: str) -> bool:
        if path not in self._files or not stat.S_ISREG(self._files[path].st_mode):
            return False
        return bool(_LIST_OF_SOURCES.fullmatch(content_of(self._full_path(path))))

    def _full_path(self, path: str) -> str:
        return os.path.join(self._folder, path)


def _unit_of(path: str) -> str:
    """The hash of the unit that a file of this name belongs to, or "" if it has no such name."""
    for pattern in _OF_A_UNIT:
        unit = pattern.fullmatch(path)
        if unit:
            return unit["hash"]
    return ""


def _name_of_copy(path: str) -> str:
    """Where Cargo links or copies a finished artefact to, with underscores for any dashes.

    The copy has no hash in its name, and one from `deps` goes to the profile's own folder.
    """
    folder, _, name = path.rpartition("/")
    copy = _HASH_IN_NAME.sub("", name)
    if folder != "deps":
        copy = f"{folder}/{copy}"
    return copy.replace("-", "_")


def _is_json(path: str) -> bool:
    try:
        json.loads(content_of(path))
    except (ValueError, RecursionError):
        return False
    return True
