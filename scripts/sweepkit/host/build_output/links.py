"""Saving the links by which a person reaches a saved file.

With pnpm, `node_modules/react` is a link into `node_modules/.pnpm`. A file that was put there is back in its place
only if that link is too.
"""

from __future__ import annotations

import os
import stat
from typing import Mapping

from sweepkit.host.build_output.proof import Proof
from sweepkit.host.paths import is_within


def keeping_links(proofs: Mapping[str, Proof]) -> dict[str, Proof]:
    """The proofs are those of one checkout, since a workspace's links lead into the folder at its top."""
    folders, saved = [], []
    for proof in proofs.values():
        folders.append(proof.folder)
        for path in proof.unaccounted:
            saved.append(os.path.join(proof.folder, path))
    if not saved:
        return dict(proofs)
    widened = {}
    for name, proof in proofs.items():
        links = _links_to(saved, proof, folders)
        accounted = dict(proof.accounted)
        for link in links:
            del accounted[link]
        widened[name] = Proof(proof.folder, accounted, sorted([*proof.unaccounted, *links]))
    return widened


def _links_to(saved: list[str], proof: Proof, folders: list[str]) -> set[str]:
    links = set()
    for path, status in proof.accounted.items():
        is_installers_own = path.startswith(".") or "/.bin/" in path
        if not stat.S_ISLNK(status.st_mode) or is_installers_own:
            continue
        target = os.path.realpath(os.path.join(proof.folder, path))
        is_output = any(is_within(target, folder) for folder in folders)
        if is_output and any(is_within(file, target) for file in saved):
            links.add(path)
    return links
