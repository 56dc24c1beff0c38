"""The record that npm, pnpm or Yarn leaves in `node_modules` at the end of an install."""

from __future__ import annotations

import json
import os
import re
from typing import Callable, NamedTuple

from sweepkit.host import disk

_LOCATION = re.compile(r"""node_modules/((?:@[^/\s"']+/)?[^/\s"']+)["']?,?$""", re.MULTILINE)
_STORE = re.compile(r"""^\s*"?storeDir"?: ["']?(/.*?)["']?,?$""", re.MULTILINE)


class Record(NamedTuple):
    path: str
    status: os.stat_result
    packages: set[str]  # their names
    store: str  # where pnpm keeps each file under its hash; empty for the other installers
    tarballs: dict[str, str]  # npm's hash of each package, by its folder's full path


def _npm_packages(text: str) -> set[str]:
    return {location.rpartition("node_modules/")[2] for location in json.loads(text)["packages"]}


def _npm_tarballs(text: str, project: str) -> dict[str, str]:
    packages = json.loads(text)["packages"]
    return {f"{project}/{location}": str(package.get("integrity", "")) for location, package in packages.items()}


def _classic_yarn_packages(text: str) -> set[str]:
    return {pattern[0] + pattern[1:].partition("@")[0] for pattern in json.loads(text)["lockfileEntries"]}


def _yarn_packages(text: str) -> set[str]:
    if "__metadata:" not in text:
        raise ValueError("it is not Yarn's")
    return set(_LOCATION.findall(text))


def _pnpm_packages(text: str) -> set[str]:
    """Only a hoisted install lists them. Otherwise they are the folders of `.pnpm`."""
    if "layoutVersion" not in text:
        raise ValueError("it is not pnpm's")
    if text.startswith("{"):  # newer versions write JSON, which can be checked
        json.loads(text)
    return set(_LOCATION.findall(text))


_READERS: dict[str, Callable[[str], set[str]]] = {
    ".package-lock.json": _npm_packages,
    ".yarn-integrity": _classic_yarn_packages,
    ".yarn-state.yml": _yarn_packages,
    ".modules.yaml": _pnpm_packages,
}


def read_record(modules: str) -> Record | None:
    """The newest in that folder, since people change installers. A damaged record is none."""
    records = []
    for name, read_packages in _READERS.items():
        path = os.path.join(modules, name)
        if not os.path.isfile(path):
            continue
        text = os.fsdecode(disk.read_bytes(path) or b"")
        try:
            packages = read_packages(text)
            tarballs = _npm_tarballs(text, os.path.dirname(modules)) if read_packages is _npm_packages else {}
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            continue
        store = _STORE.search(text)
        records.append(Record(path, os.stat(path), packages, store[1] if store else "", tarballs))
    return max(records, key=lambda record: record.status.st_mtime, default=None)
