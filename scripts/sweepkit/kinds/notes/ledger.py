"""The ledger of the user's decisions, which is committed. It is sorted, an entry a line, so that branches merge."""

from __future__ import annotations

import json
import os
import re
from typing import Any, Dict, Iterable, Tuple

from sweepkit.errors import SweepkitError
from sweepkit.host import deleting, disk, fs, writing
from sweepkit.kinds.notes.textfile import decode

PATH = ".loose-ends/ledger.json"
VERSION = 1
_LARGEST = 50_000_000
_COMMA_MISSING = re.compile(r"\}([ \t]*\n\s*\{)")
_COMMA_AFTER_LAST = re.compile(r"\},(\s*\n\s*\])")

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
        document = json.loads(_with_commas_mended(text))
        if document["version"] > VERSION:
            raise SweepkitError(f"{file} is from a newer Sweepkit; update to use it")
        return _by_key(document["entries"])
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        cause = _cause_of_damage(text, error)
        raise SweepkitError(f"the ledger {file} is damaged ({cause}); mend it, or restore it from git") from None


def write_ledger(root: str, entries: Entries) -> None:
    file = os.path.join(root, PATH)
    folder = os.path.dirname(file)
    if not entries:
        deleting.remove(file)
        if disk.is_folder(folder) and not disk.names_in(folder):
            fs.remove_empty_folder(folder)
        return
    lines = ",\n".join(f"  {json.dumps(entries[key])}" for key in sorted(entries))
    fs.make_folders(folder)
    writing.rewrite(file, f'{{"version": {VERSION}, "entries": [\n{lines}\n]}}\n'.encode())


def _with_commas_mended(text: str) -> str:
    """Keeping both sides of a merge conflict can leave a comma too few or too many between two lines."""
    text = _COMMA_MISSING.sub(r"},\1", text)
    return _COMMA_AFTER_LAST.sub(r"}\1", text)


def _by_key(lines: Iterable[dict[str, Any]]) -> Entries:
    entries = {(line["path"], line["hash"]): line for line in lines}
    for entry in entries.values():
        for name in ("path", "hash", "verdict"):
            if not isinstance(entry[name], str):
                raise ValueError("an entry's path, hash or verdict is not a string")
    return entries


def _cause_of_damage(text: str, error: Exception) -> str:
    if "<<<<<<<" in text:
        return "it has a merge conflict: keep the lines of both sides"
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    return str(error)
