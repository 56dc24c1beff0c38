"""The lock files that git leaves on refs when it is killed. They are never ours to delete: a live git may hold them."""

from __future__ import annotations

import os
import time

from sweepkit.host.repo import HEADS, Repo
from sweepkit.text import counted, shell_command

_PACKED_REFS = "packed-refs.lock"  # git needs it to delete any ref
_PATIENCE_SECONDS = 1.0  # as long as git itself waits for that lock
_SECONDS_BETWEEN_LOOKS = 0.05


def lingering(repo: Repo) -> set[str]:
    """The locks that have outlasted git's own patience, by their paths in the git folder."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    locks = _ages(repo, _candidates(repo))
    while locks and min(locks.values()) < _PATIENCE_SECONDS and time.monotonic() < deadline:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
        locks = _ages(repo, list(locks))
    return set(locks)


def bar_deleting(locks: set[str], branch: str) -> bool:
    return _PACKED_REFS in locks or f"{HEADS}{branch}.lock" in locks


def how_to_clear(repo: Repo, locks: set[str]) -> str:
    places = sorted({os.path.join(repo.git_dir, lock.partition("/")[0]) for lock in locks})
    command = shell_command("find", *places, "-type", "f", "-name", "*.lock", "-delete")
    return (
        f"git's refs have {counted(len(locks), 'lock file')}, as when git is killed halfway through an apply. "
        f"If no git is running in that repository, run `{command}`, and repeat the apply"
    )


def _candidates(repo: Repo) -> list[str]:
    """No ref's name may end in `.lock`."""
    paths = [_PACKED_REFS]
    for folder, _, names in os.walk(os.path.join(repo.git_dir, "refs")):
        paths += [os.path.relpath(os.path.join(folder, name), repo.git_dir) for name in names if name.endswith(".lock")]
    return paths


def _ages(repo: Repo, paths: list[str]) -> dict[str, float]:
    """In seconds, for those that exist."""
    ages = {}
    for path in paths:
        try:
            ages[path] = time.time() - os.lstat(os.path.join(repo.git_dir, path)).st_mtime
        except FileNotFoundError:
            continue
    return ages
