"""Where `tidy` looks: in the folders that are named, or else in those that were named last time."""

from __future__ import annotations

import json
import os
from typing import NamedTuple, Sequence

from sweepkit.core.state import state_dir
from sweepkit.errors import SweepkitError, UsageError
from sweepkit.host import disk, fs, writing
from sweepkit.host.paths import distinct, short_path
from sweepkit.host.repo import checkout_top
from sweepkit.sweep.discovery import holds_a_repository

_VERSION = 1
_NO_REPOSITORY = (
    "This is not a repository, so only the machine is swept. For your projects, name the folder that holds them."
)


class Places(NamedTuple):
    repos: list[str]
    under: list[str]
    remarks: list[str]  # for the user


def choose(named: Sequence[str]) -> Places:
    for folder in named:
        if not fs.is_dir(folder):
            raise UsageError(f"{folder} is not a folder; name a repository, or a folder that holds some")
    if named:
        folders = distinct(map(fs.real_path, named))
        return places_in(folders, _remember(folders))

    usual = recall()
    if not usual:
        return Places([], [], [] if checkout_top(".") else [_NO_REPOSITORY])
    folders = list(filter(fs.is_dir, usual))
    missing = ", ".join(short_path(folder) for folder in usual if folder not in folders)
    if not folders:
        raise SweepkitError(f"what you named last time is not there ({missing}); name a folder")
    remarks = [f"Looking in {', '.join(map(short_path, folders))}, as last time. To look elsewhere, name a folder."]
    if missing:
        remarks.append(f"Passed over, since it is not there: {missing}")
    return places_in(folders, remarks)


def places_in(folders: Sequence[str], remarks: list[str]) -> Places:
    """A folder inside a checkout means that checkout, unless it holds repositories: a home may be a checkout too."""
    places = Places([], [], remarks)
    for folder in folders:
        top = checkout_top(folder)
        if top and top != folder and not holds_a_repository(folder):
            places.repos.append(folder)
        else:
            places.under.append(folder)
    return places


def _remember(folders: Sequence[str]) -> list[str]:
    """Returns a remark if that fails, which must not stop the clean-up of a full disk."""
    document = {"version": _VERSION, "folders": folders}
    try:
        fs.make_folders(state_dir(), mode=0o700)
        writing.write_atomically(_path(), json.dumps(document, indent=1).encode())
    except OSError as error:
        return [f"The folders cannot be remembered in {short_path(_path())}: {error.strerror}."]
    return []


def recall() -> list[str]:
    content = disk.read_bytes(_path())
    if content is None:
        return []
    try:
        document = json.loads(content)
        folders = document["folders"]
        if document["version"] == _VERSION and isinstance(folders, list) and all(map(os.path.isabs, folders)):
            return folders
    except (ValueError, LookupError, TypeError):
        pass
    raise SweepkitError(f"{short_path(_path())} is damaged, or from a newer Sweepkit; name your folders again")


def _path() -> str:
    return os.path.join(state_dir(), "folders.json")
