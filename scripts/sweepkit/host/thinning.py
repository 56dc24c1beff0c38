"""Dropping from a stored checkout the files that git's objects hold, and putting them back exactly."""

from __future__ import annotations

import json
import os
import stat
from contextlib import suppress
from typing import Mapping

from sweepkit.host import disk, worktree_files, writing
from sweepkit.host.blobs import raw_blob_id, read_blobs
from sweepkit.host.checkout import IndexEntry
from sweepkit.host.file_history import blob_sizes
from sweepkit.host.git import Git


def thin(folder: str, index: Mapping[str, IndexEntry], git: Git, manifest_file: str) -> None:
    """The manifest is written first.

    It is {"files": {PATH: [BLOB, MODE, MTIME]}, "folders": {PATH: MODE}, "folder_times": {PATH: MTIME}}.
    """
    files, folders = {}, {}
    folder_times = {"": os.lstat(folder).st_mtime_ns}
    held = blob_sizes(git, {entry.blob for entry in index.values()})
    for path, entry in disk.walk(folder):
        status = entry.stat(follow_symlinks=False)
        if stat.S_ISDIR(status.st_mode):
            folders[path] = stat.S_IMODE(status.st_mode)
            folder_times[path] = status.st_mtime_ns
        elif path in index and _is_blob(entry.path, status, index[path].blob, held):
            files[path] = (index[path].blob, stat.S_IMODE(status.st_mode), status.st_mtime_ns)
    manifest = {"files": files, "folders": folders, "folder_times": folder_times}
    writing.write_atomically(manifest_file, json.dumps(manifest).encode())
    for path in files:
        os.unlink(os.path.join(folder, path))
    for path in reversed(list(folders)):
        with suppress(OSError):  # it is not empty
            os.rmdir(os.path.join(folder, path))


def _is_blob(file: str, status: os.stat_result, blob: str, held: Mapping[str, int]) -> bool:
    """Whether the blob can stand in for the file. A filter or a change of line ends makes them differ."""
    if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1 or held.get(blob) != status.st_size:
        return False
    can_be_dropped = os.access(file, os.R_OK) and os.access(os.path.dirname(file), os.W_OK)
    return can_be_dropped and raw_blob_id(file, like=blob) == blob


def fill(folder: str, git: Git, manifest_file: str) -> None:
    """Nothing that exists is touched, so this can be repeated after a crash."""
    content = disk.read_bytes(manifest_file)
    if content is None:  # nothing was dropped
        return
    manifest = json.loads(content)
    for path, mode in manifest["folders"].items():
        if disk.is_absent(os.path.join(folder, path)):
            os.mkdir(os.path.join(folder, path))
            os.chmod(os.path.join(folder, path), mode | stat.S_IRWXU)
    missing = [path for path in manifest["files"] if disk.is_absent(os.path.join(folder, path))]
    blobs = [manifest["files"][path][0] for path in missing]
    staging_path = os.path.join(os.path.dirname(manifest_file), writing.PARTIAL)
    for path, data in zip(missing, read_blobs(git, blobs)):
        _, mode, mtime_ns = manifest["files"][path]
        file = os.path.join(folder, path)
        worktree_files.write_by_way_of(staging_path, file, data, mode)
        os.utime(file, ns=(mtime_ns, mtime_ns))
    for path, mtime_ns in manifest["folder_times"].items():  # or the worktree would seem to have been used today
        os.utime(os.path.join(folder, path), ns=(mtime_ns, mtime_ns))
    for path, mode in manifest["folders"].items():
        if mode & stat.S_IRWXU != stat.S_IRWXU:
            os.chmod(os.path.join(folder, path), mode)
