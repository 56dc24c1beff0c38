"""Dropping a slot's caches. Only what a tool accounts for is deleted; the caller saves the rest."""

from __future__ import annotations

import os
from typing import Iterable, Mapping, Sequence

from sweepkit.core.discard import keep_versions
from sweepkit.core.journal import Entry
from sweepkit.host import deleting, disk
from sweepkit.host.build_output import virtualenv
from sweepkit.host.build_output.proof import Proof, delete_accounted
from sweepkit.host.litter import is_only_litter


def unaccounted_in(caches: Sequence[str], proofs: Mapping[str, Proof]) -> list[str]:
    """Paths are relative to the slot. A cache with no proof is saved whole."""
    paths = []
    for cache in caches:
        if cache in proofs:
            litter = _litter_in(proofs[cache])
            paths += [f"{cache}/{path}" for path in proofs[cache].unaccounted if path not in litter]
        else:
            paths.append(cache)
    return paths


def _litter_in(proof: Proof) -> set[str]:
    return {path for path in proof.unaccounted if is_only_litter(os.path.join(proof.folder, path))}


def environments_among(proofs: Mapping[str, Proof]) -> list[str]:
    """The folders that are Python's virtual environments."""
    return [proof.folder for proof in proofs.values() if virtualenv.recognise(proof.folder)]


def list_packages(entry: Entry, environments: Iterable[str]) -> list[str]:
    """Write down what is installed in environments that are about to go. Returns the notices."""
    notices = []
    for folder in environments:
        versions = keep_versions(entry, folder)
        if versions:
            name = os.path.basename(folder)
            notices.append(f"{name} was dropped; its packages are listed in {versions}")
    return notices


def delete_proved(root: str, proofs: Mapping[str, Proof]) -> list[str]:
    """Call it once the unaccounted files are saved. Returns the caches written to meanwhile."""
    for proof in proofs.values():
        for path in _litter_in(proof):
            deleting.remove(os.path.join(proof.folder, path))
        delete_accounted(proof)
    return [cache for cache in proofs if not disk.is_absent(os.path.join(root, cache))]
