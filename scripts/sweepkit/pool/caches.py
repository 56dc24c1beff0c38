"""Dropping a slot's caches. Only what a tool accounts for is deleted; the caller saves the rest."""

from __future__ import annotations

import os
from typing import Mapping, Sequence

from sweepkit.host import disk
from sweepkit.host.build_output.proof import Proof, delete_accounted


def unaccounted_in(caches: Sequence[str], proofs: Mapping[str, Proof]) -> list[str]:
    """Paths are relative to the slot. A cache with no proof is saved whole."""
    paths = []
    for cache in caches:
        if cache in proofs:
            paths += [f"{cache}/{path}" for path in proofs[cache].unaccounted]
        else:
            paths.append(cache)
    return paths


def delete_proved(root: str, proofs: Mapping[str, Proof]) -> list[str]:
    """Call it once the unaccounted files are saved. Returns the caches that have been written to meanwhile."""
    for proof in proofs.values():
        delete_accounted(proof)
    return [cache for cache in proofs if not disk.is_absent(os.path.join(root, cache))]
