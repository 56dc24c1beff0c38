"""How much disk some files and folders take, and how much of it removing them gives back."""

from __future__ import annotations

import os
import stat
from collections import Counter
from typing import Iterable, Mapping, NamedTuple, Sequence, Tuple

from sweepkit.host import disk
from sweepkit.host.levels import Level, levels

BLOCK_BYTES = 512

# A file that has several names: its device, its inode, its bytes, and how many names it has in all.
# There can be millions, and a plain tuple is much quicker than a class to make and to send from a fork.
HardLinked = Tuple[int, int, int, int]


class Tally:
    """What has been counted of some files and folders."""

    def __init__(self) -> None:
        self.bytes = 0  # of the folders, and of the files that have one name
        self.hard_linked: list[HardLinked] = []  # the other files, once for each name that was met
        self.is_complete = True  # False if some of it could not be read

    def add_files(self, statuses: Iterable[os.stat_result]) -> None:
        blocks = 0
        for status in statuses:
            if status.st_nlink <= 1:
                blocks += status.st_blocks
            else:
                size = status.st_blocks * BLOCK_BYTES
                self.hard_linked.append((status.st_dev, status.st_ino, size, status.st_nlink))
        self.bytes += blocks * BLOCK_BYTES

    def add_folder(self, status: os.stat_result) -> None:
        """The folder itself, without what it holds."""
        self.bytes += status.st_blocks * BLOCK_BYTES

    def add(self, other: Tally) -> None:
        self.bytes += other.bytes
        self.hard_linked += other.hard_linked
        self.is_complete &= other.is_complete

    def pass_over(self, error: OSError) -> None:
        if not isinstance(error, (FileNotFoundError, NotADirectoryError)):
            self.is_complete = False


class Measured(NamedTuple):
    """A file counts once, however many of its names were met."""

    bytes: int = 0
    frees: int = 0  # of the files that lose every name
    to_trash: int = 0  # of the files that would have no name left but in the trash
    is_complete: bool = True
    named_elsewhere: Mapping[HardLinked, int] = {}  # how many names of each were met; all of those are deleted
    has_hard_links: bool = False


def measure(
    paths: Iterable[str],
    trashed: Iterable[str] = (),
    left_out: Iterable[str] = (),
    counted: Mapping[str, Tally] | None = None,
) -> Measured:
    """What is at or below one of the `trashed` paths goes to the trash, and the rest is deleted.

    The `left_out` paths lie in the rest, and stay. A folder that has been `counted` is not walked again.
    """
    counted = counted or {}
    tops = {top: _tally(top, counted) for top in disk.outermost(paths)}
    whole = _sum(tops.values())
    to_trash = _sum(tops.get(path) or _tally(path, counted) for path in _within(tops, trashed))
    staying = _sum(_tally(path, counted) for path in _within(tops, left_out))

    names_met = Counter(whole.hard_linked)
    if staying.hard_linked:
        names_met -= Counter(staying.hard_linked)
    has_trashed_name = set(to_trash.hard_linked)
    # The parts are read after the whole, and may have grown meanwhile.
    total = max(whole.bytes - staying.bytes, 0)
    trashed_bytes = min(to_trash.bytes, total)
    frees = total - trashed_bytes
    named_elsewhere = {}
    for file, met in names_met.items():
        _, _, size, names = file
        total += size
        if met < names:
            if file not in has_trashed_name:
                named_elsewhere[file] = met
        elif file in has_trashed_name:
            trashed_bytes += size
        else:
            frees += size
    return Measured(total, frees, trashed_bytes, whole.is_complete, named_elsewhere, bool(whole.hard_linked))


def _within(tops: Iterable[str], paths: Iterable[str]) -> Sequence[str]:
    prefixes = tuple(f"{top}/" for top in tops)
    return disk.outermost(path for path in paths if f"{path}/".startswith(prefixes))


def _sum(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.add(tally)
    return total


def _tally(top: str, counted: Mapping[str, Tally]) -> Tally:
    if top in counted:
        return counted[top]
    tally = Tally()
    try:
        status = os.lstat(top)
    except OSError as error:
        tally.pass_over(error)
        return tally
    if not stat.S_ISDIR(status.st_mode):
        tally.add_files([status])
        return tally
    tally.add_folder(status)
    for level in levels(top, tally.pass_over):
        tally.add_files(level.files.values())
        _add_folders(tally, top, status.st_dev, level, counted)
    return tally


def _add_folders(tally: Tally, top: str, device: int, level: Level, counted: Mapping[str, Tally]) -> None:
    for path, status in list(level.folders.items()):
        if status.st_dev != device:  # this stays on one file system, as deleting does
            del level.folders[path]
        elif f"{top}/{path}" in counted:
            tally.add(counted[f"{top}/{path}"])
            del level.folders[path]
        else:
            tally.add_folder(status)
