"""Which repository each checkout in a folder points at.

Many repositories may share one folder. If each read every `.git` file there in its search for strays, the time of a
sweep would grow with the square of their number.
"""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cached_property
from typing import Iterable, Mapping, Sequence

from sweepkit.errors import EXPECTED
from sweepkit.host import disk
from sweepkit.host.agents import places
from sweepkit.host.paths import identity
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import linked_admin_dir
from sweepkit.host.worktree_search import registered_paths

_ByRepository = Mapping[object, Sequence[str]]


class LinkIndex:
    """It serves one scan, and only narrows the search: whatever it lists is still examined."""

    def __init__(self) -> None:
        self._by_container: dict[str, _ByRepository] = {}

    def read_what_is_shared(self, git_dirs: Sequence[str]) -> None:
        """For before the forks, which would otherwise each read it."""
        if len(git_dirs) < 2:
            return
        sharers: Counter[str] = Counter()
        for git_dir in git_dirs:
            with suppress(*EXPECTED):  # that repository's own scan reports it
                checkouts = [Repo(git_dir).root, *filter(None, registered_paths(git_dir).values())]
                sharers.update(set(map(os.path.dirname, checkouts)))
        for container, count in sharers.items():
            if count > 1:
                with suppress(*EXPECTED):
                    self._index_of(container)
        self.in_agents_folders(git_dirs[0])

    def in_container(self, container: str, git_dir: str) -> Sequence[str]:
        """The paths of the folders directly in the container that point at this repository."""
        return self._index_of(container).get(_key_of(os.path.join(git_dir, "worktrees")), ())

    def in_agents_folders(self, git_dir: str) -> Sequence[str]:
        return self._index_of_agents_folders.get(_key_of(os.path.join(git_dir, "worktrees")), ())

    @cached_property
    def _index_of_agents_folders(self) -> _ByRepository:
        return _by_repository(places.all_checkouts())

    def _index_of(self, container: str) -> _ByRepository:
        if container not in self._by_container:
            folders = [os.path.join(container, name) for name in disk.names_in(container)]
            self._by_container[container] = _by_repository(folders)
        return self._by_container[container]


def link_of(folder: str) -> str | None:
    try:
        return linked_admin_dir(folder)
    except EXPECTED:
        return None


def _by_repository(folders: Iterable[str]) -> _ByRepository:
    found = defaultdict(list)
    for folder in folders:
        admin_dir = link_of(folder)
        if admin_dir:
            found[_key_of(os.path.dirname(admin_dir))].append(folder)
    return found


def _key_of(entries_folder: str) -> object:
    """Git removes that folder with its last entry, and then its parent stands for it."""
    return identity(entries_folder) or identity(os.path.dirname(entries_folder))
