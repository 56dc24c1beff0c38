"""Sorting the files in a folder of output, and deleting those that are accounted for."""

from __future__ import annotations

import os
import stat
from typing import Callable, Iterable, NamedTuple

from sweepkit.errors import SweepkitError
from sweepkit.host import disk
from sweepkit.host.build_output.known_files import was_proved
from sweepkit.host.build_output.model import Files, Output
from sweepkit.host.levels import is_repository, levels
from sweepkit.host.litter import is_litter, is_only_litter, litter_among


class Proof(NamedTuple):
    """Which files of a folder its tool accounts for. Paths are relative to the folder.

    With nothing accounted for, the whole folder must be saved.
    """

    folder: str
    accounted: Files
    unaccounted: list[str]  # a folder that holds nothing accounted for is one entry


def prove(output: Output, files: Files | None = None) -> Proof:
    """`files` are all those in the folder, if the caller has just listed them and has met no repository."""
    repositories: list[str] = []
    if files is None:
        files, repositories = list_files(output.folder)
    litter = {path for path in litter_among(files) if stat.S_ISREG(files[path].st_mode)}
    paths = output.accounted_for(_without(litter, files))
    paths |= {path for path in files.keys() - paths if was_proved(files[path])}
    if paths:
        paths |= litter
    others = files.keys() - paths
    accounted = _without(others, files)
    return Proof(output.folder, accounted, _widened([*others, *repositories], accounted))


def _without(paths: Iterable[str], files: Files) -> Files:
    rest = dict(files)
    for path in paths:
        del rest[path]
    return rest


def _is_litter(path: str, status: os.stat_result) -> bool:
    return is_litter(path) and stat.S_ISREG(status.st_mode)


def list_files(folder: str) -> tuple[Files, list[str]]:
    """The files below a folder, and the repositories.

    No tool accounts for what is in a repository, so those are not entered.
    """
    device = os.lstat(folder).st_dev
    files: Files = {}
    repositories = []
    for level in levels(folder):
        if is_repository(level.names):
            repositories.append(level.prefix.rstrip("/"))
            level.folders.clear()
            continue
        files.update(level.files)
        for path, status in level.folders.items():
            if status.st_dev != device:
                raise SweepkitError(f"another file system is mounted at {folder}/{path}; unmount it first")
    return files, repositories


def _widened(paths: list[str], accounted: Iterable[str]) -> list[str]:
    """Each path, or else the highest folder above it that holds nothing accounted for."""
    if not paths:
        return []
    shared_folders = {""}  # those that hold something accounted for, at any depth
    for path in accounted:
        folder = path.rpartition("/")[0]
        while folder not in shared_folders:
            shared_folders.add(folder)
            folder = folder.rpartition("/")[0]
    widened = set()
    for path in paths:
        while os.path.dirname(path) not in shared_folders:
            path = os.path.dirname(path)
        widened.add(path)
    return sorted(widened)


def changed_since(proof: Proof, folder: str) -> list[str]:
    """What the proof's folder, which is now at `folder`, holds besides the proved files."""
    files, repositories = list_files(folder)
    changed = []
    for path, status in files.items():
        if not _is_unchanged(status, proof.accounted.get(path)) and not _is_litter(path, status):
            changed.append(path)
    return sorted(changed + repositories)


def delete_accounted(proof: Proof, on_file: Callable[[], None] = lambda: None) -> None:
    """Delete the proved files where they are. Whatever has been added or changed since stays."""
    # The tools' records lie near the top. They go last, so that after a crash the rest can still
    # be proved.
    for path in sorted(proof.accounted, key=_depth, reverse=True):
        file = os.path.join(proof.folder, path)
        if disk.is_absent(file) or not _is_unchanged(os.lstat(file), proof.accounted[path]):
            continue
        _make_writable(os.path.dirname(file))
        os.unlink(file)
        on_file()
    _remove_emptied_folders(proof.folder)


def _depth(path: str) -> int:
    return path.count("/")


def _remove_emptied_folders(top: str) -> None:
    """A repository keeps its empty folders: git needs `refs` to know it for one."""
    folders = [top]
    for folder in folders:  # the list grows as folders are found
        listing = disk.entries(folder)
        if is_repository([entry.name for entry in listing]):
            continue
        for entry in listing:
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
    for folder in reversed(folders):
        paths = [os.path.join(folder, name) for name in disk.names_in(folder)]
        if all(is_only_litter(path) and os.path.isfile(path) for path in paths):
            for path in paths:
                _make_writable(folder)
                os.unlink(path)
            if folder != top:
                _make_writable(os.path.dirname(folder))
            os.rmdir(folder)


def _make_writable(folder: str) -> None:
    if not os.access(folder, os.W_OK):
        os.chmod(folder, os.lstat(folder).st_mode | stat.S_IRWXU)


def _is_unchanged(now: os.stat_result, proved: os.stat_result | None) -> bool:
    if proved is None:
        return False
    if proved.st_nlink == 1 and now.st_ctime_ns != proved.st_ctime_ns:  # deleting another name moves it too
        return False
    is_same_file = now.st_ino == proved.st_ino
    return is_same_file and now.st_size == proved.st_size and now.st_mtime_ns == proved.st_mtime_ns
