"""Hashing a file, to compare it with what an installer recorded."""

from __future__ import annotations

import hashlib

_CHUNK_BYTES = 1 << 16  # most files are small, and a bigger buffer is slower to get


def digest_of(path: str, algorithm: str) -> bytes:
    digest = hashlib.new(algorithm)
    with open(path, "rb", buffering=0) as file:
        while chunk := file.read(_CHUNK_BYTES):
            digest.update(chunk)
    return digest.digest()
