"""Git LFS commits a small *pointer* in place of a large file, and keeps the file itself in a store of its own."""

from __future__ import annotations

import os
import re
from typing import Collection

from sweepkit.host.blobs import read_blobs
from sweepkit.host.git import as_lines, rows
from sweepkit.host.repo import Repo

_POINTER = re.compile(rb"version https://.*\n(?:.*\n)*?oid sha256:([0-9a-f]{64})\n")
_POINTER_BYTES = 1024  # every pointer is smaller


def store_of(repo: Repo) -> str:
    """It exists only where LFS has been used."""
    return os.path.join(repo.git_dir, repo.config().get("lfs.storage") or "lfs", "objects")


def unpushed_files(repo: Repo, commits: Collection[str]) -> list[str]:
    """Paths in the store, for the pointers in what these commits add to the remotes and to the main checkout."""
    options = ("--objects", "--no-object-names", f"--filter=blob:limit={_POINTER_BYTES}", "--missing=allow-any")
    elsewhere = ("--ignore-missing", "--not", "--remotes", "HEAD", "--")  # HEAD may have no commit
    objects = rows(repo.git("rev-list", *options, *commits, *elsewhere))
    blobs = []
    for row in rows(repo.git("cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=as_lines(objects))):
        name, _, object_type = row.partition(" ")
        if object_type == "blob":
            blobs.append(name)
    paths = set()
    for pointer in filter(None, map(_POINTER.match, read_blobs(repo.git, blobs))):
        digest = pointer[1].decode()
        paths.add(os.path.join(digest[:2], digest[2:4], digest))
    return sorted(paths)
