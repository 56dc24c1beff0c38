"""The files that pin a project's dependencies. When one changes, a kept cache may be out of date."""

from __future__ import annotations

import hashlib
import os

from sweepkit.host import pool_git
from sweepkit.host.repo import Repo

_NAMES = {
    "Cargo.lock",
    "Gemfile.lock",
    "MODULE.bazel.lock",
    "Package.resolved",
    "Pipfile.lock",
    "bun.lock",
    "bun.lockb",
    "composer.lock",
    "deno.lock",
    "go.sum",
    "gradle.lockfile",
    "mix.lock",
    "npm-shrinkwrap.json",
    "package-lock.json",
    "pdm.lock",
    "pnpm-lock.yaml",
    "poetry.lock",
    "pubspec.lock",
    "requirements.txt",
    "uv.lock",
    "yarn.lock",
}


def is_lockfile(path: str) -> bool:
    return os.path.basename(path) in _NAMES


def lockfile_digest(repo: Repo, commit: str) -> str:
    """A digest of the lockfiles at the top of the commit. It is empty if there is none."""
    listing = ""
    for entry in pool_git.top_entries(repo, commit):
        if is_lockfile(entry.partition("\t")[2]):
            listing += entry
    if not listing:
        return ""
    return hashlib.sha256(os.fsencode(listing)).hexdigest()[:16]
