"""Sorting a checkout's ignored files into those to save and the folders of build output."""

from __future__ import annotations

import os
from collections import deque
from functools import partial
from typing import NamedTuple, Sequence

from sweepkit.host import disk, remembered_proofs, summaries
from sweepkit.host.build_output.folders import outputs_filling, recognise
from sweepkit.host.build_output.links import keeping_links
from sweepkit.host.build_output.proof import Proof, prove
from sweepkit.host.levels import Statuses, is_repository
from sweepkit.host.summaries import Summary


class Ignored(NamedTuple):
    """A checkout's ignored files, by what becomes of them. Paths are relative to the checkout."""

    save: list[str]
    rebuildable: list[str]
    foreign: list[str]  # repositories and mounted file systems found inside either kind
    unaccounted: Sequence[str] = ()  # to be saved from the rebuildable folders; see `with_proofs`


class OutputFolders:
    """The folders of output in the checkout `root`. Each is walked once and proved once."""

    def __init__(self, root: str, is_thorough: bool = False) -> None:
        self.root = root
        self._is_thorough = is_thorough
        self.summaries: dict[str, Summary] = {}  # by their full paths
        self._files: dict[str, Statuses] = {}  # of the same folders, by their paths in the checkout
        self._proofs: dict[str, Proof | None] = {}

    def sort(self, ignored_paths: Sequence[str]) -> Ignored:
        save = []
        rebuildable = []
        for path in ignored_paths:
            outputs = outputs_filling(self.root, path)
            if outputs:
                rebuildable += outputs
            else:
                save.append(path)
        not_plain = [path for path in rebuildable if not self._read(path)]
        foreign = find_foreign(self.root, save + not_plain)
        return Ignored(sorted(save), sorted(rebuildable), sorted(foreign))

    def _read(self, path: str) -> bool:
        """Returns whether the folder is plain."""
        folder = os.path.join(self.root, path)
        is_mounted = os.lstat(folder).st_dev != os.lstat(self.root).st_dev
        found = None if is_mounted else summaries.of_output(folder)
        if found:
            self.summaries[folder], self._files[path] = found
        return bool(found)

    def prove(self, paths: Sequence[str]) -> dict[str, Proof]:
        """The proofs for those of `paths` in which a tool accounts for anything."""
        proofs = {}
        for path in paths:
            if path not in self._proofs:
                output = recognise(self.root, path, self._is_thorough)
                self._proofs[path] = prove(output, self._files.get(path)) if output else None
            proof = self._proofs[path]
            if proof and proof.accounted:
                proofs[path] = proof
        return keeping_links(proofs)

    def with_proofs(self, ignored: Ignored, remembers: bool) -> Ignored:
        """Sort again, so that whatever no tool accounts for is saved.

        This may read every file of the rebuildable folders, so it waits until a checkout may really go.
        """
        prove_all = partial(self._proved_and_unaccounted, ignored.rebuildable)
        if remembers and all(path in self._files for path in ignored.rebuildable):
            proved, unaccounted = remembered_proofs.recall_or_prove(self.root, self._files, prove_all)
        else:
            proved, unaccounted = prove_all()
        unproved = set(ignored.rebuildable).difference(proved)
        return Ignored(sorted([*ignored.save, *unproved]), proved, ignored.foreign, unaccounted)

    def _proved_and_unaccounted(self, paths: Sequence[str]) -> tuple[list[str], list[str]]:
        proofs = self.prove(paths)
        unaccounted = []
        for folder, proof in proofs.items():
            for path in proof.unaccounted:
                unaccounted.append(f"{folder}/{path}")
        return list(proofs), unaccounted


def prove_folders(root: str, paths: Sequence[str]) -> dict[str, Proof]:
    """For folders that are about to be deleted."""
    return OutputFolders(root, is_thorough=True).prove(paths)


def find_foreign(root: str, paths: Sequence[str]) -> list[str]:
    """The repositories and mount points at or below `paths`, searched level by level."""
    device = os.lstat(root).st_dev
    pending = deque(path for path in paths if disk.is_folder(os.path.join(root, path)))
    foreign = []
    while pending:
        path = pending.popleft()
        folder = os.path.join(root, path)
        listing = disk.entries(folder)
        if is_repository([entry.name for entry in listing]) or os.lstat(folder).st_dev != device:
            foreign.append(path)
            continue
        for entry in listing:
            if entry.is_dir(follow_symlinks=False):
                pending.append(f"{path}/{entry.name}")
    return foreign
