"""npm's cache, which keeps each package's tarball under the hash in the install's record."""

from __future__ import annotations

import base64
import hashlib
import os
import tarfile
import zlib

from sweepkit.host.paths import home


def packed_digests(integrity: str) -> dict[str, bytes] | None:
    """The SHA-512 of each file of a package, by its path in the package.

    None if the cache has no whole tarball.
    """
    digests = {}
    try:
        with tarfile.open(_tarball_path(integrity)) as tarball:
            for member in tarball:
                if not member.isfile():
                    continue
                content = tarball.extractfile(member)
                if content:
                    path = os.path.normpath(member.name).partition("/")[2]  # after "package/"
                    digests[path] = hashlib.sha512(content.read()).digest()
    except (OSError, ValueError, EOFError, tarfile.TarError, zlib.error):
        return None
    return digests


def _tarball_path(integrity: str) -> str:
    """`integrity` is one or more of "ALGORITHM-BASE64", with spaces between them."""
    first_hash = integrity.partition(" ")[0]
    algorithm, _, encoded = first_hash.partition("-")
    name = base64.b64decode(encoded).hex()
    cache = os.environ.get("npm_config_cache") or os.path.join(home(), ".npm")  # noqa: SIM112
    return os.path.join(cache, "_cacache/content-v2", algorithm, name[:2], name[2:4], name[4:])
