"""The kinds of evidence that a row of the catalogue can ask of a file.

Patterns are regular expressions for a whole path below the folder of output.
"""

from __future__ import annotations

import glob
import os
import re
import stat
from collections import defaultdict
from dataclasses import dataclass
from typing import Callable, Sequence, Set

from sweepkit.host import disk
from sweepkit.host.build_output.model import Files, Place, content_of
from sweepkit.host.build_output.timeline import Timeline

# A rule picks the files that it accounts for.
Rule = Callable[[Place, Files], Set[str]]

_MAGIC_NUMBERS = (
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",  # Mach-O
    b"\xca\xfe\xba\xbe",  # Mach-O for several processors, and Java's classes
    b"!<arch>\n",
    b"\0asm",
    b"MZ\x90\0",  # Windows and .NET
    b"BSJB",  # .NET's debugging symbols
)
_SIGNED_BYTES = 300
_WORD = re.compile(r"[\w.@+/-]+")


def matching(pattern: str, files: Files) -> set[str]:
    """The regular files with such a path."""
    paths = filter(re.compile(pattern).fullmatch, files)
    return {path for path in paths if stat.S_ISREG(files[path].st_mode)}


def newest(paths: set[str], files: Files) -> float:
    return max((files[path].st_mtime for path in paths), default=0.0)


def no_newer(paths: set[str], files: Files, moment: float) -> set[str]:
    return {path for path in paths if files[path].st_mtime <= moment}


def start_of(path: str, length: int) -> bytes:
    with open(path, "rb") as file:
        return file.read(length)


def is_compiled(path: str) -> bool:
    """Whether the regular file is a program, a library or an object file."""
    return start_of(path, 8).startswith(_MAGIC_NUMBERS)


def is_copy(path: str, original: str) -> bool:
    return os.path.isfile(original) and disk.same_content(path, os.path.realpath(original))


@dataclass(frozen=True)
class Named:
    """Names that only the tool gives, such as hashes, in a cache that has no last file."""

    pattern: str

    def __call__(self, place: Place, files: Files) -> set[str]:
        return matching(self.pattern, files)


@dataclass(frozen=True)
class Built:
    """Files of the tool's layout that are no newer than what it writes last, and those markers."""

    pattern: str
    marker: str
    programs: str = ""  # where a file counts only if it is compiled, as its name says too little
    seconds_after: float = 0.0  # for a tool that writes a little after its marker

    def __call__(self, place: Place, files: Files) -> set[str]:
        markers = matching(self.marker, files)
        end = newest(markers, files) + self.seconds_after
        built = no_newer(matching(self.pattern, files), files, end)
        for path in no_newer(matching(self.programs, files), files, end) - built:
            if is_compiled(os.path.join(place.folder, path)):
                built.add(path)
        return built | markers


@dataclass(frozen=True)
class Copied:
    """Files that equal an original in the project."""

    pattern: str
    original: str  # its path from the project's folder, made from the pattern's groups

    def __call__(self, place: Place, files: Files) -> set[str]:
        copies = set()
        for path in matching(self.pattern, files):
            original = re.sub(rf"\A(?:{self.pattern})\Z", self.original, path)
            if is_copy(os.path.join(place.folder, path), os.path.join(place.project, original)):
                copies.add(path)
        return copies


@dataclass(frozen=True)
class Installed:
    """Files that equal one of the same name in the tool's cache."""

    pattern: str
    originals: Sequence[str]  # globs for the cache's folders, from the project's folder

    def __call__(self, place: Place, files: Files) -> set[str]:
        folders = []
        for pattern in self.originals:
            folders += glob.glob(f"{glob.escape(place.project)}/{pattern}")
        copies = set()
        for path in matching(self.pattern, files):
            file, name = os.path.join(place.folder, path), os.path.basename(path)
            if any(is_copy(file, os.path.join(folder, name)) for folder in folders):
                copies.add(path)
        return copies


@dataclass(frozen=True)
class Signed:
    """Files that say near their start that the tool wrote them, and are no newer than its marker."""

    pattern: str
    signature: bytes
    marker: str

    def __call__(self, place: Place, files: Files) -> set[str]:
        end = newest(matching(self.marker, files), files)
        signed = set()
        for path in no_newer(matching(self.pattern, files), files, end):
            if self.signature in start_of(os.path.join(place.folder, path), _SIGNED_BYTES):
                signed.add(path)
        return signed


@dataclass(frozen=True)
class Links:
    """Symlinks where the tool makes them."""

    pattern: str

    def __call__(self, place: Place, files: Files) -> set[str]:
        paths = filter(re.compile(self.pattern).fullmatch, files)
        return {path for path in paths if stat.S_ISLNK(files[path].st_mode)}


@dataclass(frozen=True)
class Unpacked:
    """The files of downloaded packages, which may have any name.

    A record must name the package. Each file must be no newer than the install, and must have been
    written together with most of its package, and first, since a later install renews the marker.
    """

    package: str  # a package's folder, with its name as the only group
    record: str  # a path from the folder of output
    marker: str

    def __call__(self, place: Place, files: Files) -> set[str]:
        names = _names_in(os.path.join(place.folder, self.record))
        end = newest(matching(self.marker, files), files)
        in_package = re.compile(f"(?:{self.package})/")
        packages = defaultdict(list)
        modified, changed = {}, {}
        for path, status in files.items():
            package = in_package.match(path)
            if package and package[1] in names and status.st_mtime <= end:
                packages[package[0]].append(path)
                modified[path] = status.st_mtime
                changed[path] = status.st_ctime
        sizes = {path: files[path].st_size for path in modified}
        by_mtime, by_ctime = Timeline(modified, sizes.__getitem__), Timeline(changed, sizes.__getitem__)
        unpacked = set()
        for paths in packages.values():
            together = by_mtime.majority(paths) & by_ctime.majority(paths)
            # A patch may cover most of a small package, but it comes after the rest.
            unpacked |= together & by_mtime.first_written(paths) & by_ctime.first_written(paths)
        return unpacked


def _names_in(record: str) -> set[str]:
    """Its words. CocoaPods lists PACKAGE/PART, so what comes before a slash counts too."""
    if not os.path.isfile(record):
        return set()
    words = set(_WORD.findall(os.fsdecode(content_of(record))))
    return words | {word.partition("/")[0] for word in words}
