"""The file that remembers which items the user keeps, and which undo has restored.

docs/reference/formats.md has the format.
"""

import json
import os
from dataclasses import dataclass
from typing import List, Sequence

from sweepkit.core import codec
from sweepkit.core.item import RESTORED
from sweepkit.core.state import state_dir
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import disk, fs, writing

MEMORY_VERSION = 1
KEPT = "kept"


@dataclass(frozen=True)
class Memo:
    """One item, as it was when the user kept it or got it back."""

    id: str
    kind: str
    label: str
    why: str  # KEPT or RESTORED
    run: str
    at: int
    stamp: str  # its kind's; empty if that could not be read, and then no change ends the memo
    data: str  # its kind's data as JSON, from which the stamp is taken again
    reason: str = codec.prose()
    names: Sequence[str] = ()
    # The rest is from its footprint.
    repo: str = ""
    folders: Sequence[str] = ()
    pids: Sequence[int] = ()
    tip: Sequence[str] = ()


@dataclass(frozen=True)
class _Document:
    memory_version: int
    items: Sequence[Memo]


def _path() -> str:
    return os.path.join(state_dir(), "memory.json")


def read_memos() -> List[Memo]:
    """Raises if the file is there and cannot be used, since anything might be kept."""
    try:
        content = disk.read_bytes(_path())
        if content is None:
            if fs.is_link(_path()):
                raise ValueError("it is a symlink that leads nowhere")
            return []
        return _decoded(json.loads(content))
    except (*EXPECTED, ValueError, RecursionError) as error:
        raise SweepkitError(
            f"cannot tell what you chose to keep, so nothing will be removed: {_path()} is unusable "
            f"({explain(error)}); mend it, or delete it to forget every keep"
        ) from None


def _decoded(document: object) -> List[Memo]:
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    if document.get("memory_version", MEMORY_VERSION) != MEMORY_VERSION:
        raise ValueError("another version of Sweepkit wrote it; update this one")
    memos = list(codec.decode(_Document, document).items)
    if any(memo.why not in (KEPT, RESTORED) for memo in memos):
        raise ValueError(f'"why" should be {KEPT} or {RESTORED}')
    return memos


def write_memos(memos: Sequence[Memo]) -> None:
    """The caller holds the state lock."""
    document = codec.encode(_Document(MEMORY_VERSION, memos), omit_defaults=True)
    writing.write_atomically(_path(), json.dumps(document, indent=1).encode() + b"\n")


def remember(memos: Sequence[Memo]) -> None:
    """Each takes the place of any earlier one for its item."""
    ids = {memo.id for memo in memos}
    write_memos([*(memo for memo in read_memos() if memo.id not in ids), *memos])
