"""Reading, writing, moving and deleting files. Nothing here follows a symlink into a folder."""

from __future__ import annotations

import errno
import fcntl
import filecmp
import os
import shutil
import stat
import tempfile
from contextlib import suppress
from typing import Callable, Iterable, Iterator

from sweepkit.errors import SweepkitError

PARTIAL = ".sweepkit-partial"


def read_bytes(path: str, limit: int | None = None) -> bytes | None:
    """None if there is no such file. Never waits on a pipe."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
    except (FileNotFoundError, NotADirectoryError):
        return None
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        os.close(descriptor)
        raise SweepkitError(f"{path} is not a regular file")
    with open(descriptor, "rb") as file:
        if limit is not None and status.st_size > limit:
            raise SweepkitError(f"{path} is larger than the limit of {limit:,} bytes")
        return file.read()


def read_line(path: str) -> str | None:
    """One of git's one-line files."""
    data = read_bytes(path)
    return None if data is None else os.fsdecode(data).rstrip("\r\n")


def write_atomically(path: str, data: bytes, mode: int = 0o600) -> None:
    if os.path.exists(path) and not os.path.isfile(path):  # /dev/stdout, a pipe: write to it, never replace it
        with open(path, "wb") as stream:
            stream.write(data)
        return
    path = os.path.realpath(path)
    descriptor, temporary = tempfile.mkstemp(dir=os.path.dirname(path), suffix=PARTIAL)
    try:
        with open(descriptor, "wb") as file:
            os.fchmod(descriptor, mode)
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        os.replace(temporary, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def rewrite(path: str, data: bytes) -> None:
    """Replace one of the user's files whole, keeping its mode. A crash leaves at most the one staging file."""
    staged = os.path.join(os.path.dirname(path), PARTIAL)
    try:
        remove(staged)
        with open(staged, "xb") as file:
            if os.path.exists(path):
                status = os.stat(path)
                with suppress(PermissionError):
                    os.fchown(file.fileno(), status.st_uid, status.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(status.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(staged, path)
    except BaseException:
        remove(staged)
        raise


def sync(path: str) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_to_drive(descriptor: int) -> None:
    """On macOS, fsync leaves the data in the drive's cache. Some file systems there refuse the call that does not."""
    full_sync = getattr(fcntl, "F_FULLFSYNC", None)
    if full_sync is not None:
        with suppress(OSError):
            fcntl.fcntl(descriptor, full_sync)
            return
    os.fsync(descriptor)


def is_read_only(folder: str) -> bool:
    """Whether it is mounted that way."""
    return bool(os.statvfs(folder).f_flag & os.ST_RDONLY)


def free_bytes(folder: str) -> int:
    status = os.statvfs(folder)
    return status.f_bfree * status.f_frsize


def is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def is_absent(path: str) -> bool:
    """Unlike `not os.path.lexists`, this raises when the answer cannot be read."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return True
    return False


def entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listing:
        return list(listing)


def names_in(folder: str) -> list[str]:
    """Sorted; empty if there is no such folder."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def walk(root: str, skip: Callable[[str], bool] = lambda _: False) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything below `root` with its relative path, each folder before its contents."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        for entry in entries(os.path.join(root, prefix)):
            relative = prefix + entry.name
            if not skip(relative):
                yield relative, entry
                if entry.is_dir(follow_symlinks=False):
                    pending.append(relative + "/")


def remove(path: str, on_file: Callable[[], None] = lambda: None) -> None:
    """Delete a file or a whole folder, read-only parts included. Stops at another file system."""
    if not is_folder(path):
        with suppress(FileNotFoundError):
            os.unlink(path)
        return
    device = os.lstat(path).st_dev
    folders = [path]
    for folder in folders:
        status = os.lstat(folder)
        if status.st_dev != device:
            raise SweepkitError(f"another file system is mounted at {folder}; unmount it first")
        if status.st_mode & 0o700 != 0o700:
            os.chmod(folder, status.st_mode | 0o700)
        for entry in entries(folder):
            if entry.is_dir(follow_symlinks=False):
                folders.append(entry.path)
            else:
                os.unlink(entry.path)
                on_file()
    for folder in reversed(folders):
        os.rmdir(folder)


def holds_no_file(path: str) -> bool:
    return is_folder(path) and all(entry.is_dir(follow_symlinks=False) for _, entry in walk(path))


def is_directly_in(root: str, path: str) -> bool:
    """Whether it exists, and no symlink leads to it. `root` must be a real path."""
    full = os.path.join(root, path)
    return os.path.lexists(full) and os.path.realpath(os.path.dirname(full)) == os.path.dirname(full)


def outermost(paths: Iterable[str]) -> list[str]:
    """Without those that lie in another."""
    kept: list[str] = []
    for path in sorted(set(paths), key=lambda path: path.split("/")):
        if not kept or not path.startswith(kept[-1] + "/"):
            kept.append(path)
    return kept


def newest_change(paths: Iterable[str]) -> float:
    """0 if none of them exists."""
    newest = 0.0
    for path in paths:
        with suppress(OSError):
            newest = max(newest, os.lstat(path).st_mtime)
    return newest


def remove_emptied_parents(root: str, path: str) -> None:
    """As `git rm` does. The working directory stays, and so does a folder whose mode could not be given back."""
    with suppress(OSError):
        while path := os.path.dirname(path):
            folder = os.path.join(root, path)
            if os.path.samefile(folder, ".") or os.stat(folder).st_mode != os.stat(root).st_mode:
                return
            os.rmdir(folder)


def remove_empty_folders(root: str) -> None:
    for folder, _, _ in os.walk(root, topdown=False):
        with suppress(OSError):
            os.rmdir(folder)


def copy(source: str, destination: str, staging_folder: str = "") -> None:
    """Copy a file, link or folder with its modes and times. It appears at `destination` whole, or not at all."""
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    partial = os.path.join(staging_folder or os.path.dirname(destination), PARTIAL)
    remove(partial)
    try:
        if is_folder(source):
            _copy_folder(source, partial)
        elif not _copy_file(source, partial):
            return
        os.rename(partial, destination)
        sync(os.path.dirname(destination))
    except BaseException:
        with suppress(OSError):
            remove(partial)
        raise


def link_or_copy(source: str, destination: str) -> None:
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    try:
        os.link(source, destination, follow_symlinks=False)
    except OSError:
        copy(source, destination)


def _copy_folder(source: str, destination: str) -> None:
    os.mkdir(destination, 0o700)
    folders = [(source, destination)]
    for relative, entry in walk(source):
        target = os.path.join(destination, relative)
        if entry.is_dir(follow_symlinks=False):
            os.mkdir(target, 0o700)
            folders.append((entry.path, target))
        else:
            _copy_file(entry.path, target)
    for original, made in reversed(folders):
        shutil.copystat(original, made)


def _copy_file(source: str, destination: str) -> bool:
    """False for a socket or device, which holds no data."""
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
    """Never overwrites. Across file systems the source goes only once its copy is whole."""
    if not is_absent(destination):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), destination)
    os.makedirs(os.path.dirname(destination), exist_ok=True)
    try:
        os.rename(source, destination)
    except OSError as error:
        # Renaming a read-only folder is refused, though its owner may copy and delete it.
        read_only = error.errno == errno.EACCES and is_folder(source) and os.access(os.path.dirname(source), os.W_OK)
        if error.errno != errno.EXDEV and not read_only:
            raise
        copy(source, destination)
        remove(source)


def same_content(first: str, second: str) -> bool:
    if os.path.islink(first) or os.path.islink(second):
        return os.path.islink(first) and os.path.islink(second) and os.readlink(first) == os.readlink(second)
    filecmp.clear_cache()
    return filecmp.cmp(first, second, shallow=False)


def fill_in(source: str, destination: str) -> None:
    """Copy from the folder `source` whatever `destination` lacks."""
    for name in names_in(source):
        here, there = os.path.join(source, name), os.path.join(destination, name)
        if is_absent(there):
            copy(here, there)
        elif is_folder(here) and is_folder(there):
            fill_in(here, there)
