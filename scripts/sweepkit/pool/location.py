"""Where a repository's pool is. Clones of one origin share it."""

from __future__ import annotations

import hashlib
import os
import re
from typing import Iterator, NamedTuple

from sweepkit.core.state import pools_dir
from sweepkit.host import disk, fs
from sweepkit.host.paths import is_within, relative_to
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import registered_path
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.slot import SLOT_ID
from sweepkit.text import redact

# What a pool's folder holds.
RECORDS_FILE = "pool.json"
PRIVATE_FOLDER = ".slots"
SLOT_PREFIX = "slot-"
SLOT_FOLDER = re.compile(rf"{SLOT_PREFIX}({SLOT_ID.pattern})")

# Each gives a host and a path.
_URL = re.compile(r"[a-zA-Z][\w+.-]*://(?:.*@)?([^/:@]+)(?::\d*)?/([^?#]*).*")
_SCP = re.compile(r"(?:[^/]*@)?([^/:@]+):(?!//)(.*)")


class SlotPlace(NamedTuple):
    pool_folder: str
    slot_id: str


def pool_folder(repo: Repo, origin: str) -> str:
    """A clone that holds leases stays with their pool, though it be moved or get another origin."""
    return _pool_of_leases(repo) or _pool_of_remote(origin) or _local_pool(repo, origin)


def _pool_of_leases(repo: Repo) -> str | None:
    entries = os.path.join(repo.git_dir, "worktrees")
    for name in disk.names_in(entries):
        if SLOT_FOLDER.match(name):
            place = slot_at(registered_path(os.path.join(entries, name)) or "/")
            if place:
                return place.pool_folder
    return None


def _pool_of_remote(origin: str) -> str | None:
    """None if the origin is on this machine."""
    remote = _URL.fullmatch(origin) or _SCP.fullmatch(origin)
    if not remote or origin.startswith("file:"):
        return None
    host = remote[1].lower()
    path = re.sub(r"\.git$", "", remote[2].strip("/"))
    parts = [host, *filter(None, path.split("/"))]
    if not path or not all(map(_is_plain_name, parts)):
        message = f"the origin URL {shown_url(origin)} cannot name a pool; set a plain one"
        raise Refusal("invalid_remote", message)
    return os.path.join(pools_dir(), *parts)


def _is_plain_name(name: str) -> bool:
    return name not in (".", "..") and name.isprintable() and not SLOT_FOLDER.match(name)


def _local_pool(repo: Repo, origin: str) -> str:
    """It is named after the origin's folder, or with no origin, after the repository's own."""
    source = fs.real_path(os.path.join(repo.root, re.sub(r"^file://", "", origin)))
    name = os.path.basename(re.sub(r"/?\.git$", "", source))
    plain_name = re.sub(r"[^\w.-]", "-", name)[:40].lstrip(".")
    digest = hashlib.sha256(os.fsencode(source)).hexdigest()[:8]
    return os.path.join(pools_dir(), "local", f"{plain_name}-{digest}")


def shown_url(origin: str) -> str:
    """The URL without its credentials."""
    return redact(re.sub(r"(?<=://).*@|^[^/@]*:[^/@]*@", "", origin))


def slot_at(path: str) -> SlotPlace | None:
    """The slot that the path is, or lies in."""
    path, top = fs.real_path(path), pools_dir()
    if not is_within(path, top):
        return None
    parts = relative_to(path, top).split("/")
    for depth, part in enumerate(parts):
        if part == PRIVATE_FOLDER:  # an add's staging folder in there is named like a slot
            return None
        match = SLOT_FOLDER.fullmatch(part)
        if match:
            return SlotPlace(os.path.join(top, *parts[:depth]), match[1])
    return None


def all_pools() -> Iterator[str]:
    return _pools_in(pools_dir())


def _pools_in(folder: str) -> Iterator[str]:
    names = disk.names_in(folder)
    if RECORDS_FILE in names or any(map(SLOT_FOLDER.fullmatch, names)):
        yield folder
    for name in names:
        path = os.path.join(folder, name)
        if name != PRIVATE_FOLDER and not SLOT_FOLDER.match(name) and disk.is_folder(path):
            yield from _pools_in(path)
