"""What one sweep proved about a checkout's build output, so that the next need not hash the same files again.

It serves reports only: apply proves everything anew. A result counts while every file in those folders has the same
name, inode, size and times. A proof may also rest on files elsewhere, such as pnpm's store, so a result lasts for a
day, and any apply forgets them all.
"""

from __future__ import annotations

import hashlib
import json
import os
import pickle
import time
from contextlib import suppress
from operator import attrgetter
from typing import Callable, List, Mapping, Tuple

from sweepkit import __version__
from sweepkit.errors import EXPECTED
from sweepkit.host import deleting, disk, environment
from sweepkit.host.levels import Statuses

_LIFE_SECONDS = 86400
_FEWEST_FILES = 200  # with fewer, a proof is too quick to be worth a file
_VERSION_OF_FILE = attrgetter("st_ino", "st_size", "st_mtime_ns", "st_ctime_ns")


# The folders in which a tool accounts for anything, and the paths in them for which it does not.
Result = Tuple[List[str], List[str]]


def recall_or_prove(root: str, folders: Mapping[str, Statuses], prove: Callable[[], Result]) -> Result:
    """`folders` are all the output of the checkout `root`, with their files as they are now."""
    if sum(map(len, folders.values())) < _FEWEST_FILES:
        return prove()
    file = os.path.join(_folder(), hashlib.sha256(os.fsencode(root)).hexdigest())
    fingerprint = _fingerprint(folders)
    result = _recall(file, fingerprint)
    if result is None:
        result = prove()
        _remember(file, fingerprint, result)
    return result


def forget_all() -> None:
    with suppress(*EXPECTED):
        deleting.remove(_folder())


def forget_expired() -> None:
    with suppress(*EXPECTED):
        for name in disk.names_in(_folder()):
            file = os.path.join(_folder(), name)
            if _is_expired(file):
                os.unlink(file)


def _folder() -> str:
    return os.path.join(environment.state_folder(), "remembered-proofs")


def _is_expired(file: str) -> bool:
    return not 0 <= time.time() - os.lstat(file).st_mtime < _LIFE_SECONDS


def _fingerprint(folders: Mapping[str, Statuses]) -> str:
    digest = hashlib.sha256(__version__.encode())
    for path, files in sorted(folders.items()):
        digest.update(os.fsencode("\0".join([path, *files])))
        digest.update(pickle.dumps(list(map(_VERSION_OF_FILE, files.values()))))  # the quickest way to bytes
    return digest.hexdigest()


def _recall(file: str, fingerprint: str) -> Result | None:
    """None unless the file holds a result for this fingerprint, just as it was written."""
    with suppress(*EXPECTED):
        seal, _, text = (disk.read_bytes(file) or b"").partition(b"\n")
        if seal == _seal(fingerprint, text) and not _is_expired(file):
            proved, unaccounted = json.loads(text)
            return proved, unaccounted
    return None


def _remember(file: str, fingerprint: str, result: Result) -> None:
    """A file that is cut short or mixed with another sweep's fails its seal, so it needs no lock or sync."""
    text = json.dumps(result).encode()
    with suppress(*EXPECTED):
        os.makedirs(environment.state_folder(), mode=0o700, exist_ok=True)
        os.makedirs(_folder(), mode=0o700, exist_ok=True)
        deleting.remove(file)
        with open(file, "xb") as stream:
            stream.write(_seal(fingerprint, text) + b"\n" + text)


def _seal(fingerprint: str, text: bytes) -> bytes:
    return hashlib.sha256(fingerprint.encode() + text).hexdigest().encode()
