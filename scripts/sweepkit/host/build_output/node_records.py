"""The record that npm, pnpm or Yarn leaves in `node_modules` at the end of an install."""

from __future__ import annotations

import json
import os
import re
from typing import Callable, NamedTuple

from sweepkit.host.build_output.model import content_of

_NPM_RECORD = ".package-lock.json"

# These read single lines of YAML or JSON: one that ends in node_modules/NAME, and storeDir: PATH.
_LOCATION = re.compile(r"""node_modules/((?:@[^/\s"']+/)?[^/\s"']+)["']?,?$""", re.MULTILINE)
_STORE = re.compile(r"""^\s*"?storeDir"?: ["']?(/.*?)["']?,?$""", re.MULTILINE)


class Record(NamedTuple):
    path: str
    status: os.stat_result
    packages: set[str]  # their names
    store: str  # where pnpm keeps each file under its hash; empty for the other installers
    tarballs: dict[str, str]  # npm's hash of each package, by its folder's full path


def _npm_packages(text: str) -> set[str]:
    """npm writes {"packages": {"node_modules/NAME": {"integrity": HASH, ...}, ...}}."""
    locations = json.loads(text)["packages"]
    return {location.rpartition("node_modules/")[2] for location in locations}


def _npm_tarballs(text: str, project: str) -> dict[str, str]:
    tarballs = {}
    for location, package in json.loads(text)["packages"].items():
        tarballs[f"{project}/{location}"] = str(package.get("integrity", ""))
    return tarballs


def _classic_yarn_packages(text: str) -> set[str]:
    """Yarn 1 writes {"lockfileEntries": {"NAME@RANGE": URL, ...}}. A name may start with @."""
    names = set()
    for entry in json.loads(text)["lockfileEntries"]:
        names.add(entry[0] + entry[1:].partition("@")[0])
    return names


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
    _NPM_RECORD: _npm_packages,
    ".yarn-integrity": _classic_yarn_packages,
    ".yarn-state.yml": _yarn_packages,
    ".modules.yaml": _pnpm_packages,
}


def read_record(modules: str) -> Record | None:
    """The newest whole record in a `node_modules`. People change installers, so it may hold two."""
    newest = None
    for name in _READERS:
        record = _read_record_named(modules, name)
        if record is None:
            continue
        if newest is None or record.status.st_mtime > newest.status.st_mtime:
            newest = record
    return newest


def _read_record_named(modules: str, name: str) -> Record | None:
    """None if it is missing or damaged."""
    path = os.path.join(modules, name)
    if not os.path.isfile(path):
        return None
    text = os.fsdecode(content_of(path))
    tarballs = {}
    try:
        packages = _READERS[name](text)
        if name == _NPM_RECORD:
            tarballs = _npm_tarballs(text, os.path.dirname(modules))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    store_line = _STORE.search(text)
    store = store_line[1] if store_line else ""
    return Record(path, os.stat(path), packages, store, tarballs)
