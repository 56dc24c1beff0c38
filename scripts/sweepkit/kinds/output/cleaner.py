"""Checking a checkout's build output again, just before it is deleted."""

from __future__ import annotations

import os
from typing import Collection

from sweepkit.core.cleaner import Cleaner, NotOffered
from sweepkit.core.item import Item
from sweepkit.core.setting import Setting
from sweepkit.host import disk
from sweepkit.host.checkout_reader import CheckoutReader
from sweepkit.host.inbound_links import Links
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_search import worktrees_around
from sweepkit.kinds.output.data import Options, OutputData
from sweepkit.kinds.output.facts import OutputFacts
from sweepkit.kinds.output.observing import Observer


class OutputCleaner(Cleaner[OutputFacts, OutputData]):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._options = setting.plan.options_as(Options)
        self._repos: dict[str, Repo] = {}
        self._links: Links | None = None
        self._git_dirs = set(self._options.git_dirs)

    def writes_to(self, item: Item[OutputData]) -> list[str]:
        return [item.data.path]

    def observe(self, shown: Item[OutputData]) -> OutputFacts | None:
        data = shown.data
        if _is_gone(data):
            return None
        repo = self._open(data.repo)
        worktrees = worktrees_around(repo, path=data.path)
        for worktree in worktrees:
            if worktree.path == data.path:
                observer = Observer(repo, worktrees, self._options, self.setting.process_table)
                self.setting.reader = CheckoutReader(self._links_of(repo), is_thorough=True)
                return observer.observe(worktree, self.setting.reader)
        raise NotOffered("git does not list it as a checkout of this repository")

    def unshown_losses(self, shown: OutputData, fresh: OutputData) -> list[str]:
        surprises = []
        for folder in sorted(set(fresh.folders) - set(shown.folders)):
            surprises.append(f"that {folder} would be deleted")
        return surprises

    def _open(self, root: str) -> Repo:
        if root not in self._repos:
            self._repos[root] = Repo.containing(root)
        return self._repos[root]

    def _links_of(self, repo: Repo) -> Links:
        """One search serves the whole apply, unless the plan left a repository out."""
        if self._links is None or repo.git_dir not in self._git_dirs:
            self._git_dirs.add(repo.git_dir)
            self._links = Links(self._git_dirs)
        return self._links


def _is_gone(data: OutputData) -> bool:
    """A crash after the last deletion leaves the folder with only the files that were never to be deleted."""
    spared = {os.path.join(data.path, path) for path in [*data.saved, *data.staying]}
    return all(_holds_only(os.path.join(data.path, folder), spared) for folder in data.folders)


def _holds_only(folder: str, spared: Collection[str]) -> bool:
    if not disk.is_folder(folder):
        return disk.is_absent(folder)
    others = disk.walk(folder, skip=lambda path: os.path.join(folder, path) in spared)
    return all(entry.is_dir(follow_symlinks=False) for _, entry in others)
