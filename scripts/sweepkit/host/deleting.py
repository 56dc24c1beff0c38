"""Deleting files and folders. Nothing here follows a symlink into a folder."""

from __future__ import annotations

import os
import stat
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Callable, NamedTuple, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host.disk import entries, is_folder
from sweepkit.host.threads import in_parallel

_DELETING_THREADS = 4
_FEWEST_FOLDERS_FOR_THREADS = 16


class _Folder(NamedTuple):
    path: str
    status: os.stat_result  # when it was found


def remove(path: str, on_file: Callable[[], None] = lambda: None) -> None:
    """Delete a file or a whole folder, read-only parts included. Stops at another file system."""
    if not is_folder(path):
        with suppress(FileNotFoundError):
            os.unlink(path)
        return
    top = _Folder(path, os.lstat(path))
    empty = partial(_delete_files_in, device=top.status.st_dev, on_file=on_file)
    depths = [[top]]  # the folders at each depth
    while depths[-1]:
        found = in_parallel(empty, depths[-1], _threads_for(depths[-1]))
        depths.append(list(chain.from_iterable(found)))
    for folders in reversed(depths):
        in_parallel(os.rmdir, [folder.path for folder in folders], _threads_for(folders))


def _threads_for(folders: Sequence[_Folder]) -> int:
    """Deleting mostly waits on the disk, so a few threads help even with one core."""
    return _DELETING_THREADS if len(folders) >= _FEWEST_FOLDERS_FOR_THREADS else 1


def _delete_files_in(found: _Folder, device: int, on_file: Callable[[], None]) -> list[_Folder]:
    """Returns the folders in it."""
    folder = found.path
    status = os.lstat(folder)
    if status.st_dev != device:
        raise SweepkitError(f"another file system is mounted at {folder}; unmount it first")
    # It may have been found seconds ago. If it or a folder above is a symlink by now, its path leads elsewhere.
    if not stat.S_ISDIR(status.st_mode) or status.st_ino != found.status.st_ino:
        raise SweepkitError(f"{folder} was replaced while it was being deleted")
    if status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
        os.chmod(folder, status.st_mode | stat.S_IRWXU)
    folders = []
    for entry in entries(folder):
        if entry.is_dir(follow_symlinks=False):
            folders.append(_Folder(entry.path, entry.stat(follow_symlinks=False)))
        else:
            os.unlink(entry.path)
            on_file()
    return folders


def remove_emptied_parents(root: str, path: str) -> None:
    """Remove the empty folders between `path` and `root`, as `git rm` does.

    The working directory stays, and so does a folder whose mode undo could not give back.
    """
    parent = os.path.dirname(path)
    with suppress(OSError):  # the first folder that is not empty ends it
        while parent:
            folder = os.path.join(root, parent)
            if os.path.samefile(folder, ".") or os.stat(folder).st_mode != os.stat(root).st_mode:
                return
            os.rmdir(folder)
            parent = os.path.dirname(parent)


def remove_empty_folders(root: str) -> None:
    for folder, _, _ in os.walk(root, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)
