"""Copying and moving files and folders. Nothing here follows a symlink into a folder."""

from __future__ import annotations

import errno
import os
import shutil
import stat
from contextlib import suppress
from typing import Callable

from sweepkit.host.deleting import remove
from sweepkit.host.disk import is_absent, is_folder, names_in, walk
from sweepkit.host.writing import PARTIAL, sync


def copy(
    source: str, destination: str, staging_folder: str = "", may_link: Callable[[str], bool] = lambda _: False
) -> None:
    """Copy a file, link or folder with its modes and times. It appears whole, or not at all.

    `may_link` picks the files of a folder, by their relative paths, for which a hard link will do.
    """
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    staged = os.path.join(staging_folder or os.path.dirname(destination), PARTIAL)
    remove(staged)
    try:
        if is_folder(source):
            _copy_folder(source, staged, may_link)
        elif not _copy_file(source, staged):
            return
        os.rename(staged, destination)
        sync(os.path.dirname(destination))
    except BaseException:
        with suppress(OSError):
            remove(staged)
        raise


def link_or_copy(source: str, destination: str) -> None:
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    try:
        os.link(source, destination, follow_symlinks=False)
    except OSError:
        copy(source, destination)


def _copy_folder(source: str, destination: str, may_link: Callable[[str], bool]) -> None:
    os.mkdir(destination, 0o700)
    folders = [(source, destination)]
    for relative, entry in walk(source):
        target = os.path.join(destination, relative)
        if entry.is_dir(follow_symlinks=False):
            os.mkdir(target, 0o700)
            folders.append((entry.path, target))
        elif may_link(relative):
            link_or_copy(entry.path, target)
        else:
            _copy_file(entry.path, target)
    for original, made in reversed(folders):
        shutil.copystat(original, made)


def _copy_file(source: str, destination: str) -> bool:
    """Return whether a copy was made. A socket or a device holds no data, and gets none."""
    mode = os.lstat(source).st_mode
    if stat.S_ISLNK(mode):
        os.symlink(os.readlink(source), destination)
    elif stat.S_ISFIFO(mode):
        os.mkfifo(destination)
    elif stat.S_ISREG(mode):
        shutil.copyfile(source, destination)
        sync(destination)
    else:
        return False
    shutil.copystat(source, destination, follow_symlinks=False)
    return True


def move(source: str, destination: str) -> None:
    """Move without overwriting. Across file systems, the source goes once its copy is whole."""
    if not is_absent(destination):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), destination)
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    try:
        os.rename(source, destination)
    except OSError as error:
        if not _can_be_copied_instead(source, error):
            raise
        copy(source, destination)
        remove(source)


def _can_be_copied_instead(source: str, rename_error: OSError) -> bool:
    if rename_error.errno == errno.EACCES:
        # Renaming a read-only folder is refused, though its owner may copy and delete it.
        return is_folder(source) and os.access(os.path.dirname(source), os.W_OK)
    return rename_error.errno == errno.EXDEV


def fill_in(source: str, destination: str) -> None:
    """Copy from the folder `source` whatever `destination` lacks."""
    for name in names_in(source):
        original = os.path.join(source, name)
        counterpart = os.path.join(destination, name)
        if is_absent(counterpart):
            copy(original, counterpart)
        elif is_folder(original) and is_folder(counterpart):
            fill_in(original, counterpart)
