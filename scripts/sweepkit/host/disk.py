"""Reading, writing, moving and deleting files. Nothing here follows a symlink into a folder."""

from __future__ import annotations

import errno
import fcntl
import filecmp
import os
import shutil
import stat
import tempfile
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain
from typing import Callable, Iterable, Iterator, NamedTuple, Sequence

from sweepkit.errors import SweepkitError, is_disk_full
from sweepkit.host.threads import in_parallel

PARTIAL = ".sweepkit-partial"
_SMALL_FILE_BYTES = 4096
_DELETING_THREADS = 4
_FEWEST_FOLDERS_FOR_THREADS = 16


def read_bytes(path: str, limit: int | None = None) -> bytes | None:
    """A regular file's content, or None if there is no such file. This never waits on a pipe."""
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
    """The text of one of git's small files, without its last line end. None if it is missing."""
    data = read_bytes(path)
    if data is None:
        return None
    return os.fsdecode(data).rstrip("\r\n")


def write_atomically(path: str, data: bytes, mode: int = 0o600) -> None:
    """Write one of our own files, so that a reader sees all of the old one or all of the new."""
    if os.path.exists(path) and not os.path.isfile(path):
        # /dev/stdout or a pipe is written to, and never replaced.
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
    """Replace one of the user's files whole, and keep its owner and mode.

    The staging file has a fixed name, so that crashes leave at most one.
    """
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
    """Have the system write out a file, or a folder's list of names."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def sync_to_drive(descriptor: int) -> None:
    """Write a file out past the drive's own cache.

    On macOS that takes F_FULLFSYNC, which some file systems refuse.
    """
    full_sync = getattr(fcntl, "F_FULLFSYNC", None)
    if full_sync is not None:
        with suppress(OSError):
            fcntl.fcntl(descriptor, full_sync)
            return
    os.fsync(descriptor)


def is_read_only(folder: str) -> bool:
    """Whether the folder's file system is mounted read-only."""
    return bool(os.statvfs(folder).f_flag & os.ST_RDONLY)


def free_bytes(folder: str) -> int:
    status = os.statvfs(folder)
    return status.f_bfree * status.f_frsize


def available_bytes(path: str) -> int:
    """What this user may still write on the disk that holds the path, or would hold it."""
    status = os.statvfs(_nearest_folder(path))
    blocks = status.f_bfree if os.geteuid() == 0 else status.f_bavail
    return blocks * status.f_frsize


def takes_a_file(path: str) -> bool:
    """False if a small file there is refused for lack of room."""
    try:
        with tempfile.TemporaryFile(dir=_nearest_folder(path), buffering=0) as file:
            file.write(bytes(_SMALL_FILE_BYTES))
    except OSError as error:
        return not is_disk_full(error)
    return True


def _nearest_folder(path: str) -> str:
    while not os.path.isdir(path):
        path = os.path.dirname(path)
    return path


@contextmanager
def keeping_times(folders: Iterable[str]) -> Iterator[None]:
    """The folders get back the times that they had before."""
    before = {folder: os.stat(folder) for folder in folders}
    try:
        yield
    finally:
        for folder, status in before.items():
            with suppress(OSError):
                os.utime(folder, ns=(status.st_atime_ns, status.st_mtime_ns))


def is_folder(path: str) -> bool:
    """Whether it is a folder itself, and not a symlink to one."""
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
    """The names in a folder, sorted. There are none if there is no such folder."""
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def walk(
    root: str,
    skip: Callable[[str], bool] = lambda _: False,
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything below `root` with its relative path, each folder before its contents."""
    pending = [""]
    while pending:
        prefix = pending.pop()
        for entry in entries(os.path.join(root, prefix)):
            relative = prefix + entry.name
            if skip(relative):
                continue
            yield relative, entry
            if entry.is_dir(follow_symlinks=False):
                pending.append(relative + "/")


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


def holds_no_file(path: str) -> bool:
    """Whether it is a folder with nothing but folders below it."""
    if not is_folder(path):
        return False
    return all(entry.is_dir(follow_symlinks=False) for _, entry in walk(path))


def is_directly_in(root: str, path: str) -> bool:
    """Whether `path` exists below `root`, with no symlink on the way. `root` must be real."""
    full_path = os.path.join(root, path)
    parent = os.path.dirname(full_path)
    return os.path.lexists(full_path) and os.path.realpath(parent) == parent


def outermost(paths: Iterable[str]) -> list[str]:
    """The paths that do not lie in another of them."""
    kept: list[str] = []
    # In this order, what a folder holds comes straight after it.
    for path in sorted(set(paths), key=lambda path: path.split("/")):
        if not kept or not path.startswith(kept[-1] + "/"):
            kept.append(path)
    return kept


def newest_change(paths: Iterable[str]) -> float:
    """The latest time at which one of the paths was modified, or 0 if none of them exists."""
    newest = 0.0
    for path in paths:
        with suppress(OSError):
            newest = max(newest, os.lstat(path).st_mtime)
    return newest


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


def same_content(first: str, second: str) -> bool:
    """Whether two files hold the same bytes, or two symlinks the same target."""
    if os.path.islink(first) and os.path.islink(second):
        return os.readlink(first) == os.readlink(second)
    if os.path.islink(first) or os.path.islink(second):
        return False
    filecmp.clear_cache()  # it would trust an earlier answer while sizes and times are the same
    return filecmp.cmp(first, second, shallow=False)


def fill_in(source: str, destination: str) -> None:
    """Copy from the folder `source` whatever `destination` lacks."""
    for name in names_in(source):
        original = os.path.join(source, name)
        counterpart = os.path.join(destination, name)
        if is_absent(counterpart):
            copy(original, counterpart)
        elif is_folder(original) and is_folder(counterpart):
            fill_in(original, counterpart)
