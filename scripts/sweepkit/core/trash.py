"""Moving files to a run's trash, and back."""

from __future__ import annotations

import os
from typing import Callable, Iterator

from sweepkit.core.journal import Entry, Step
from sweepkit.errors import SweepkitError
from sweepkit.host import disk
from sweepkit.text import some_of

SAVE = "trash"
DISCARD = "discard"


def save(entry: Entry, path: str, stored_as: str) -> None:
    step = entry.record(SAVE, path, path=path, stored=os.path.join("files", stored_as))
    disk.move(path, _stored(step))


def discard(entry: Entry, folder: str, on_file: Callable[[], None]) -> None:
    """For a folder that a tool can make again. Where it can, it waits in the trash until the entry is done."""
    stored_as = os.path.join("scrap", str(len(entry.steps)))
    step = entry.record(DISCARD, f"{folder} (rebuild it)", path=folder, stored=stored_as)
    os.makedirs(entry.storage("scrap"), exist_ok=True)
    try:
        os.rename(folder, _stored(step))
    except OSError:
        # The files at its top show that it is rebuildable, so they go last.
        for child in disk.entries(folder):
            if child.is_dir(follow_symlinks=False):
                disk.remove(child.path, on_file)
        disk.remove(folder, on_file)


def empty_scrap(entry: Entry, on_file: Callable[[], None]) -> None:
    disk.remove(entry.storage("scrap"), on_file)


def _stored(step: Step) -> str:
    return step.entry.storage(step.data["stored"])


def obstacle(step: Step) -> str:
    stored, path = _stored(step), step.data["path"]
    if disk.is_absent(stored):
        return "" if step.under_way else f"the saved copy of {path} is missing from {stored}"
    if not step.under_way and disk.is_folder(path) and disk.names_in(path):  # a newer folder is not ours to add to
        return f"{path} exists again; move it away, or take the saved copy from {stored}"
    newer = [there for here, there in _pairs(stored, path) if not disk.is_absent(there) and not _is_same(here, there)]
    return f"{some_of(newer)} exists again; move it away, or take the saved copy from {stored}" if newer else ""


def put_back(step: Step) -> None:
    stored = _stored(step)
    if disk.is_absent(stored):
        return
    for here, there in list(_pairs(stored, step.data["path"])):
        if disk.is_absent(there):
            disk.move(here, there)
        elif _is_same(here, there):
            os.unlink(here)
        else:
            raise SweepkitError(f"{there} exists again; the saved copy is {here}")
    disk.remove_empty_folders(stored)


def put_back_scrap(step: Step) -> None:
    if not step.entry.done and disk.is_absent(step.data["path"]) and not disk.is_absent(_stored(step)):
        os.rename(_stored(step), step.data["path"])


def _pairs(stored: str, path: str) -> Iterator[tuple[str, str]]:
    """What to move where. Folders that exist on both sides are merged."""
    if disk.is_folder(stored) and disk.is_folder(path):
        for name in disk.names_in(stored):
            if name != disk.PARTIAL:
                yield from _pairs(os.path.join(stored, name), os.path.join(path, name))
    else:
        yield stored, path


def _is_same(first: str, second: str) -> bool:
    return not disk.is_folder(first) and not disk.is_folder(second) and disk.same_content(first, second)
