"""Sorting a checkout's ignored files into those to save and the folders of build output."""

from __future__ import annotations

import os
from collections import deque
from typing import NamedTuple, Sequence

from sweepkit.host import disk
from sweepkit.host.build_output.folders import outputs_filling, recognise
from sweepkit.host.build_output.links import keeping_links
from sweepkit.host.build_output.proof import Proof, is_repository, prove

_QUICK_SEARCH_ENTRIES = 20_000


class Ignored(NamedTuple):
    """A checkout's ignored files, by what becomes of them. Paths are relative to the checkout."""

    save: list[str]
    rebuildable: list[str]
    foreign: list[str]  # repositories and mounted file systems found inside either kind
    unaccounted: Sequence[str] = ()  # to be saved from the rebuildable folders; see `with_proofs`


def sort_ignored(root: str, paths: Sequence[str], thorough: bool) -> Ignored:
    """Sort the ignored paths of the checkout `root`.

    Rebuildable folders can be huge, so unless `thorough`, only their upper levels are searched.
    """
    save = []
    rebuildable = []
    for path in paths:
        outputs = outputs_filling(root, path)
        if outputs:
            rebuildable += outputs
        else:
            save.append(path)
    most_entries = None if thorough else _QUICK_SEARCH_ENTRIES
    foreign = find_foreign(root, save) + find_foreign(root, rebuildable, most_entries)
    return Ignored(sorted(save), sorted(rebuildable), sorted(foreign))


def prove_folders(root: str, paths: Sequence[str]) -> dict[str, Proof]:
    """The proofs for those of `paths` in which a tool accounts for anything."""
    proofs = {}
    for path in paths:
        output = recognise(root, path)
        if output is None:
            continue
        proof = prove(output)
        if proof.accounted:
            proofs[path] = proof
    return keeping_links(proofs)


def with_proofs(root: str, ignored: Ignored) -> Ignored:
    """Sort again, so that whatever no tool accounts for is saved.

    This looks at every file of the rebuildable folders, so it waits until a checkout may really go.
    """
    proofs = prove_folders(root, ignored.rebuildable)
    unproved = [path for path in ignored.rebuildable if path not in proofs]
    unaccounted = []
    for folder, proof in proofs.items():
        for path in proof.unaccounted:
            unaccounted.append(f"{folder}/{path}")
    return Ignored(sorted(ignored.save + unproved), list(proofs), ignored.foreign, unaccounted)


def find_foreign(root: str, paths: Sequence[str], most_entries: int | None = None) -> list[str]:
    """The repositories and mount points at or below `paths`, searched level by level."""
    device = os.lstat(root).st_dev
    pending = deque(path for path in paths if disk.is_folder(os.path.join(root, path)))
    foreign = []
    entries_seen = 0
    while pending and (most_entries is None or entries_seen < most_entries):
        path = pending.popleft()
        folder = os.path.join(root, path)
        listing = disk.entries(folder)
        entries_seen += len(listing)
        if is_repository({entry.name for entry in listing}) or os.lstat(folder).st_dev != device:
            foreign.append(path)
            continue
        for entry in listing:
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{path}/{entry.name}")
    return foreign
