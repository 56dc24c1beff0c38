"""npm's cache, which keeps each package's tarball under the hash that the install's record gives."""

from __future__ import annotations

import base64
import hashlib
import os
import tarfile
import zlib

from sweepkit.host.paths import home


def packed_digests(integrity: str) -> dict[str, bytes] | None:
    """The SHA-512 of each file of a package, by its path in the package. None if the cache has no whole tarball."""
    algorithm, _, encoded = integrity.partition(" ")[0].partition("-")
    cache = os.environ.get("npm_config_cache") or os.path.join(home(), ".npm")  # noqa: SIM112
    digests = {}
    try:
        name = base64.b64decode(encoded).hex()
        with tarfile.open(
            os.path.join(cache, "_cacache/content-v2", algorithm, name[:2], name[2:4], name[4:])
        ) as packed:
            for member in packed:
                content = packed.extractfile(member) if member.isfile() else None
                if content:
                    digests[os.path.normpath(member.name).partition("/")[2]] = hashlib.sha512(content.read()).digest()
    except (OSError, ValueError, EOFError, tarfile.TarError, zlib.error):
        return None
    return digests
