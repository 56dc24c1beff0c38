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
from sweepkit.text import redact

SLOT_PREFIX = "slot-"
SLOT_FOLDER = re.compile(rf"{SLOT_PREFIX}([0-9a-f]{{12}})")
_URL = re.compile(r"[a-zA-Z][\w+.-]*://(?:.*@)?([^/:@]+)(?::\d*)?/([^?#]*).*")
_SCP = re.compile(r"(?:[^/]*@)?([^/:@]+):(?!//)(.*)")


class SlotPlace(NamedTuple):
    pool_folder: str
    slot_id: str


def pool_folder(repo: Repo, origin: str) -> str:
    """A clone that holds leases stays with their pool, though it be moved or get another origin."""
    entries = os.path.join(repo.git_dir, "worktrees")
    for name in filter(SLOT_FOLDER.match, disk.names_in(entries)):
        if place := slot_at(registered_path(os.path.join(entries, name)) or "/"):
            return place[0]
    remote = None if origin.startswith("file:") else _URL.fullmatch(origin) or _SCP.fullmatch(origin)
    if not remote:
        return _local_folder(repo, origin)
    path = re.sub(r"\.git$", "", remote[2].strip("/"))
    parts = [remote[1].lower(), *filter(None, path.split("/"))]
    if not path or any(part in (".", "..") or not part.isprintable() or SLOT_FOLDER.match(part) for part in parts):
        raise Refusal("invalid_remote", f"the origin URL {shown_url(origin)} cannot name a pool; set a plain one")
    return os.path.join(pools_dir(), *parts)


def _local_folder(repo: Repo, origin: str) -> str:
    local = os.path.join(pools_dir(), "local")
    source = fs.real_path(os.path.join(repo.root, re.sub(r"^file://", "", origin)))
    name = re.sub(r"[^\w.-]", "-", re.sub(r"/?\.git$", "", source).rpartition("/")[2])[:40]
    return os.path.join(local, f"{name.lstrip('.')}-{hashlib.sha256(os.fsencode(source)).hexdigest()[:8]}")


def shown_url(origin: str) -> str:
    return redact(re.sub(r"(?<=://).*@|^[^/@]*:[^/@]*@", "", origin))


def slot_at(path: str) -> SlotPlace | None:
    """The pool's folder and the slot's id, for a path at or below a slot."""
    path = fs.real_path(path)
    parts = relative_to(path, pools_dir()).split("/") if is_within(path, pools_dir()) else []
    for depth, part in enumerate(parts):
        if part == ".slots":  # an add's staging folder
            return None
        if match := SLOT_FOLDER.fullmatch(part):
            return SlotPlace(os.path.join(pools_dir(), *parts[:depth]), match[1])
    return None


def all_pools(folder: str = "") -> Iterator[str]:
    folder = folder or pools_dir()
    names = disk.names_in(folder)
    if "pool.json" in names or any(map(SLOT_FOLDER.fullmatch, names)):
        yield folder
    for name in names:
        if not SLOT_FOLDER.match(name) and name != ".slots" and disk.is_folder(os.path.join(folder, name)):
            yield from all_pools(os.path.join(folder, name))
