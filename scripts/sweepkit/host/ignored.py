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
    """Paths are relative to the checkout."""

    save: list[str]
    rebuildable: list[str]
    foreign: list[str]  # repositories and mounted file systems found inside either kind
    unaccounted: Sequence[str] = ()  # what must be saved from inside the rebuildable folders; see `with_proofs`


def sort_ignored(root: str, paths: Sequence[str], thorough: bool) -> Ignored:
    """Unless `thorough`, only the upper levels of rebuildable folders are searched, since those can be huge."""
    save, rebuildable = [], []
    for path in paths:
        if outputs := outputs_filling(root, path):
            rebuildable += outputs
        else:
            save.append(path)
    foreign = find_foreign(root, save) + find_foreign(root, rebuildable, None if thorough else _QUICK_SEARCH_ENTRIES)
    return Ignored(sorted(save), sorted(rebuildable), sorted(foreign))


def prove_folders(root: str, paths: Sequence[str]) -> dict[str, Proof]:
    """The proofs for those of `paths` in which a tool accounts for anything."""
    proofs = {}
    for path in paths:
        output = recognise(root, path)
        proof = prove(output) if output else None
        if proof and proof.accounted:
            proofs[path] = proof
    return keeping_links(proofs)


def with_proofs(root: str, ignored: Ignored) -> Ignored:
    """This looks at every file in the rebuildable folders, so it is left until a checkout may really go."""
    proofs = prove_folders(root, ignored.rebuildable)
    unproved = [path for path in ignored.rebuildable if path not in proofs]
    unaccounted = [f"{path}/{inner}" for path, proof in proofs.items() for inner in proof.unaccounted]
    return Ignored(sorted(ignored.save + unproved), list(proofs), ignored.foreign, unaccounted)


def find_foreign(root: str, paths: Sequence[str], most_entries: int | None = None) -> list[str]:
    """Repositories and mount points at or below `paths`, searched level by level."""
    device = os.lstat(root).st_dev
    pending = deque(path for path in paths if disk.is_folder(os.path.join(root, path)))
    found = []
    seen = 0
    while pending and (most_entries is None or seen < most_entries):
        relative = pending.popleft()
        folder = os.path.join(root, relative)
        listing = disk.entries(folder)
        seen += len(listing)
        if is_repository({entry.name for entry in listing}) or os.lstat(folder).st_dev != device:
            found.append(relative)
        else:
            pending.extend(f"{relative}/{entry.name}" for entry in listing if entry.is_dir(follow_symlinks=False))
    return found
