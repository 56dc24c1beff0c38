"""Finding the folder of a worktree that git lists at a path where there is none.

Git's entry is what `git worktree repair` needs, so it must not be cleared while the folder still exists.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import PurePath
from typing import Iterator, Sequence

from sweepkit.errors import EXPECTED
from sweepkit.host.git_links import registered_path
from sweepkit.host.paths import is_same
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree
from sweepkit.kinds.worktrees.link_index import LinkIndex, link_of
from sweepkit.kinds.worktrees.strays import containers


def new_place(repo: Repo, worktrees: Sequence[Worktree], missing: Worktree, index: LinkIndex) -> str:
    """Empty if the folder is nowhere to be seen."""
    for folder in _places_if_carried_along(repo.root, missing.path):
        if _has_lost_its_entry(folder, os.path.basename(missing.admin_dir)):
            return folder
    for container in containers(repo, worktrees):
        with suppress(*EXPECTED):  # most of them do not exist
            for folder in index.in_container(container, repo.git_dir):
                if is_same(link_of(folder) or "", missing.admin_dir):
                    return folder
    return ""


def _places_if_carried_along(root: str, old_path: str) -> Iterator[str]:
    """Where it would be if the repository, or a folder around both, had been moved. Nothing records the old root."""
    names = PurePath(old_path).parts[1:]
    for moved_folder in (PurePath(root), *PurePath(root).parents):
        for start in range(len(names)):
            yield os.path.join(moved_folder, *names[start:])


def _has_lost_its_entry(folder: str, entry_name: str) -> bool:
    """Its link still leads to where the repository was, so only the entry's name can be compared."""
    admin_dir = link_of(folder)
    if not admin_dir or os.path.basename(admin_dir) != entry_name:
        return False
    return not is_same(registered_path(admin_dir) or "", folder)
