"""The ledger of verdicts, which is committed. It is sorted, an entry a line, so that branches merge."""

from __future__ import annotations

import json
import os
import re
from typing import Any, Dict, Tuple

from sweepkit.errors import SweepkitError
from sweepkit.host import disk, fs
from sweepkit.kinds.notes.textfile import decode

PATH = ".loose-ends/ledger.json"
VERSION = 1
_LARGEST = 50_000_000

# (path, content hash) -> the entry, with any fields that a later release added.
Entries = Dict[Tuple[str, str], Dict[str, Any]]


def read_ledger(root: str) -> Entries:
    file = os.path.join(root, PATH)
    if fs.real_path(file) != file:
        raise SweepkitError(f"{file} is reached through a symlink; make it a plain file")
    data = disk.read_bytes(file, _LARGEST)
    if data is None:
        return {}
    text = decode(data)
    try:
        # Keeping both sides of a merge conflict can leave a comma too few or too many between two lines.
        document = json.loads(re.sub(r"\},(\s*\n\s*\])", r"}\1", re.sub(r"\}([ \t]*\n\s*\{)", r"},\1", text)))
        if document["version"] > VERSION:
            raise SweepkitError(f"{file} is from a newer Sweepkit; update to use it")
        entries = {(entry["path"], entry["hash"]): entry for entry in document["entries"]}
        if not all(isinstance(entry[name], str) for entry in entries.values() for name in ("path", "hash", "verdict")):
            raise ValueError("an entry's path, hash or verdict is not a string")
        return entries
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        if "<<<<<<<" in text:
            cause = "it has a merge conflict: keep the lines of both sides"
        raise SweepkitError(f"the ledger {file} is damaged ({cause}); mend it, or restore it from git") from None


def write_ledger(root: str, entries: Entries) -> None:
    file = os.path.join(root, PATH)
    folder = os.path.dirname(file)
    if not entries:
        disk.remove(file)
        if disk.is_folder(folder) and not disk.names_in(folder):
            fs.remove_empty_folder(folder)
        return
    lines = ",\n".join(f"  {json.dumps(entries[key])}" for key in sorted(entries))
    fs.make_folders(folder)
    disk.rewrite(file, f'{{"version": {VERSION}, "entries": [\n{lines}\n]}}\n'.encode())
