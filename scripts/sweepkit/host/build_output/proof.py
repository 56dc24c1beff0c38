"""Sorting the files in a folder of output, and deleting those that are accounted for."""

from __future__ import annotations

import os
from typing import Callable, Collection, Iterable, NamedTuple

from sweepkit.errors import SweepkitError
from sweepkit.host import disk
from sweepkit.host.build_output.model import Files, Output

_BARE_REPOSITORY = {"HEAD", "objects", "refs"}


class Proof(NamedTuple):
    """Paths are relative to the folder. With nothing accounted for, the whole folder must be saved."""

    folder: str
    accounted: Files
    unaccounted: list[str]  # a folder that holds nothing accounted for is one entry


def prove(output: Output) -> Proof:
    files, repositories = list_files(output.folder)
    accounted = {path: files[path] for path in output.accounted_for(files)}
    others = [path for path in files if path not in accounted]
    return Proof(output.folder, accounted, _widened([*others, *repositories], accounted))


def is_repository(names: Collection[str]) -> bool:
    """Going by the names in a folder."""
    return ".git" in names or _BARE_REPOSITORY.issubset(names)


def list_files(folder: str) -> tuple[Files, list[str]]:
    """The files below a folder, and the repositories. No tool accounts for those, so they are not entered."""
    device = os.lstat(folder).st_dev
    files: Files = {}
    repositories = []
    pending = [""]
    while pending:
        prefix = pending.pop()
        listing = disk.entries(os.path.join(folder, prefix))
        if is_repository({entry.name for entry in listing}):
            repositories.append(prefix.rstrip("/"))
            continue
        for entry in listing:
            status = entry.stat(follow_symlinks=False)
            if not entry.is_dir(follow_symlinks=False):
                files[prefix + entry.name] = status
            elif status.st_dev == device:
                pending.append(f"{prefix}{entry.name}/")
            else:
                raise SweepkitError(f"another file system is mounted at {entry.path}; unmount it first")
    return files, repositories


def _widened(paths: list[str], accounted: Iterable[str]) -> list[str]:
    """Each path, or else the highest folder above it that holds nothing accounted for."""
    if not paths:
        return []
    shared_folders = {""}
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
    """What `folder` holds besides the proved files. It is the proof's folder, under the name that it has now."""
    files, repositories = list_files(folder)
    changed = [path for path, status in files.items() if not _is_unchanged(status, proof.accounted.get(path))]
    return sorted(changed + repositories)


def delete_accounted(proof: Proof, on_file: Callable[[], None] = lambda: None) -> None:
    """Delete the proved files where they are. Whatever has been added or changed since stays."""
    # The tools' records lie near the top. They go last, so that the rest can still be proved after a crash.
    for path in sorted(proof.accounted, key=lambda path: -path.count("/")):
        file = os.path.join(proof.folder, path)
        if disk.is_absent(file) or not _is_unchanged(os.lstat(file), proof.accounted[path]):
            continue
        _make_writable(os.path.dirname(file))
        os.unlink(file)
        on_file()
    _remove_emptied_folders(proof.folder)


def _remove_emptied_folders(top: str) -> None:
    """A repository keeps its empty folders: git needs `refs` to know it for one."""
    folders = [top]
    for folder in folders:
        listing = disk.entries(folder)
        if not is_repository({entry.name for entry in listing}):
            folders += [entry.path for entry in listing if entry.is_dir(follow_symlinks=False)]
    for folder in reversed(folders):
        if not disk.names_in(folder):
            if folder != top:
                _make_writable(os.path.dirname(folder))
            os.rmdir(folder)


def _make_writable(folder: str) -> None:
    if not os.access(folder, os.W_OK):
        os.chmod(folder, os.lstat(folder).st_mode | 0o700)


def _is_unchanged(now: os.stat_result, proved: os.stat_result | None) -> bool:
    if proved is None:
        return False
    return (now.st_ino, now.st_size, now.st_mtime_ns) == (proved.st_ino, proved.st_size, proved.st_mtime_ns)
