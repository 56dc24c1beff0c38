"""A branch's reflog as a file. A reftable repository has none."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from sweepkit.host import deleting, disk, writing
from sweepkit.host.repo import HEADS, Repo


class ReflogFile(NamedTuple):
    content: bytes
    mode: int


def path_of(repo: Repo, branch: str) -> str:
    return f"{repo.git_dir}/logs/{HEADS}{branch}"


def read(path: str) -> ReflogFile | None:
    content = disk.read_bytes(path) if os.path.isfile(path) else None
    if content is None:
        return None
    return ReflogFile(content, os.stat(path).st_mode & 0o777)


def put_back(path: str, saved: ReflogFile) -> None:
    """A live reflog is replaced only if Sweepkit wrote all of it. Like git, this does not wait for the drive."""
    if disk.is_folder(path):  # git too clears empty folders out of a reflog's way
        deleting.remove_empty_folders(path)
    live = disk.read_bytes(path)
    folder = os.path.dirname(path)
    if live is None:
        os.makedirs(folder, exist_ok=True)
    elif not all(line.endswith(b"\tsweepkit") for line in live.splitlines()):
        return
    staged = os.path.join(folder, writing.PARTIAL)  # git passes over a name that starts with a dot
    try:
        with open(staged, "wb") as file:
            os.fchmod(file.fileno(), saved.mode)
            file.write(saved.content)
        os.replace(staged, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(staged)
        raise
