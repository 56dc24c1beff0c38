"""Git's blobs: reading them, and working out their ids without git."""

from __future__ import annotations

import hashlib
import io
import os
from functools import partial
from typing import Iterable, Iterator, Sequence

from sweepkit.host.git import Git, GitError, as_lines

_CHUNK_BYTES = 1 << 20
_SHA256_DIGITS = 64


def read_blobs(git: Git, blobs: Sequence[str], at_once: int = 500) -> Iterator[bytes]:
    """The content of each blob in turn. Raises at one that git cannot read."""
    for start in range(0, len(blobs), at_once):
        batch = blobs[start : start + at_once]
        output = io.BytesIO(git.attempt("cat-file", "--batch", stdin=as_lines(batch)).out)
        for blob in batch:
            content = _next_content(output)
            if content is None:
                raise GitError(f"git cannot read the blob {blob}; run git fsck")
            yield content


def _next_content(output: io.BytesIO) -> bytes | None:
    """Git prints the line "ID TYPE SIZE", the content and a newline; or the line "ID missing"."""
    header = output.readline().split()
    if len(header) != 3:
        return None
    content = output.read(int(header[2]))
    if not output.read(1):  # git stopped before the newline
        return None
    return content


def blob_id(content: bytes, like: str) -> str:
    """The id of a blob with this content, in the hash that the id `like` uses."""
    return _hash_blob(len(content), [content], like)


def raw_blob_id(file: str, like: str) -> str:
    """The id that the file's bytes would have with no filter applied."""
    if os.path.islink(file):
        return blob_id(os.fsencode(os.readlink(file)), like)
    with open(file, "rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        chunks = iter(partial(stream.read, _CHUNK_BYTES), b"")
        return _hash_blob(size, chunks, like)


def _hash_blob(size: int, chunks: Iterable[bytes], like: str) -> str:
    algorithm = "sha256" if len(like) == _SHA256_DIGITS else "sha1"
    digest = hashlib.new(algorithm, b"blob %d\0" % size)
    for chunk in chunks:
        digest.update(chunk)
    return digest.hexdigest()
