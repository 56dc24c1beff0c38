"""npm's cache, which keeps each package's tarball under the hash in the install's record."""

from __future__ import annotations

import base64
import hashlib
import os
import tarfile
import zlib
from functools import lru_cache
from typing import Mapping

from sweepkit.host.paths import home

ALGORITHM = "sha256"  # most processors have instructions for it
_TARBALLS_KEPT = 4096


def packed_digests(integrity: str) -> Mapping[str, bytes] | None:
    """The hash of each file of a package, by its path in the package.

    None if the cache has no whole tarball.
    """
    try:
        return _digests_in(_tarball_path(integrity))
    except (OSError, ValueError, EOFError, tarfile.TarError, zlib.error):
        return None


@lru_cache(maxsize=_TARBALLS_KEPT)
def _digests_in(file: str) -> Mapping[str, bytes]:
    """Unpacking is slow, and the worktrees of a project have the same packages. The file is named by its content."""
    digests = {}
    with tarfile.open(file) as tarball:
        for member in tarball:
            if not member.isfile():
                continue
            content = tarball.extractfile(member)
            if content:
                path = os.path.normpath(member.name).partition("/")[2]  # after "package/"
                digests[path] = hashlib.new(ALGORITHM, content.read()).digest()
    return digests


def _tarball_path(integrity: str) -> str:
    """`integrity` is one or more of "ALGORITHM-BASE64", with spaces between them."""
    first_hash = integrity.partition(" ")[0]
    algorithm, _, encoded = first_hash.partition("-")
    name = base64.b64decode(encoded).hex()
    cache = os.environ.get("npm_config_cache") or os.path.join(home(), ".npm")  # noqa: SIM112
    return os.path.join(cache, "_cacache/content-v2", algorithm, name[:2], name[2:4], name[4:])
