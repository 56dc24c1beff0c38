"""Turning what a free slot holds into a checkout of another commit.

Files that do not change are not touched, so that a build finds them up to date.
"""

from __future__ import annotations

import os
from functools import cached_property
from typing import TYPE_CHECKING, Mapping, Sequence

from sweepkit.host import copying, deleting, disk, fs, git_crypt, pool_git
from sweepkit.host.git import Git
from sweepkit.host.paths import is_within
from sweepkit.pool.clone import Clone
from sweepkit.pool.contents import hooks_folder, read_extras_of_free_slot
from sweepkit.pool.lockfiles import is_lockfile
from sweepkit.pool.slot import Slot

# Most adds need neither the journal nor the proofs, which are slow to import.
if TYPE_CHECKING:
    from sweepkit.host.build_output.model import Output
    from sweepkit.pool.salvage import Salvage


class Checkout:
    """The caller holds the slot's lock, and calls `clear` and then `switch`."""

    def __init__(self, clone: Clone, slot: Slot, slot_lock: int) -> None:
        self._clone = clone
        self._slot = slot
        self._slot_lock = slot_lock
        self._path = clone.registry.path(slot)
        self._index = clone.registry.private(slot, "index")
        self.caches: list[str] = []  # those that are kept
        self.changed_lockfiles: list[str] = []
        self.notices: list[str] = []

    def clear(self) -> None:
        """Save whatever was written since the release."""
        if disk.is_absent(self._path):
            deleting.remove(self._index)
            fs.make_folder(self._path)
        self._clone.registry.mark_released(self._slot)
        extras = read_extras_of_free_slot(self._clone.registry, self._slot)
        if extras.files:
            self.notices += self._salvage.save(extras.files)
        for path in extras.scrap:
            deleting.remove(os.path.join(self._path, path))
            deleting.remove_emptied_parents(self._path, path)
        self.caches = extras.caches

    def switch(self, admin_dir: str) -> None:
        """Check out the HEAD of git's new entry for the slot."""
        git = Git(self._path, admin_dir, self._path, held=[self._slot_lock])
        has_index = fs.exists(self._index)
        if has_index:
            copying.link_or_copy(self._index, os.path.join(admin_dir, "index"))
        changed = []
        if has_index or self.caches:
            changed = pool_git.index_differs_in(git, "HEAD")
        self.changed_lockfiles = list(filter(is_lockfile, changed))
        # Now, since a cache is recognised by files of the commit that made it, such as Cargo.toml.
        outputs = self._recognise_caches()
        self._drop(self._caches_overlapping(changed), outputs)
        if has_index and self._needs_every_file(git, changed):
            pool_git.remove_tracked_files(git)
        pool_git.check_out(git, "HEAD")
        if self.caches:
            no_longer_ignored = pool_git.untracked_in(git, self.caches)
            self._drop(self._caches_overlapping(no_longer_ignored), outputs)

    def run_hook(self, commit: str) -> None:
        """The hook gets no lock, since it may start a daemon."""
        usual_hook = os.path.join(self._slot.owner, "hooks/post-checkout")
        if self._clone.config.get("core.hookspath") or fs.exists(usual_hook):
            complaint = pool_git.run_post_checkout_hook(self._path, commit)
            if complaint is not None:
                self.notices.append(f"the post-checkout hook failed: {complaint}")

    def check_hooks(self) -> None:
        """Git says nothing when its hooks are missing."""
        folder = hooks_folder(self._clone.config)
        if folder and self.caches and disk.is_absent(os.path.join(self._path, folder)):
            way_out = "install dependencies again to get them back"
            self.notices.append(f"git's hooks are missing from {folder}; {way_out}")

    @cached_property
    def _salvage(self) -> Salvage:
        from sweepkit.pool.salvage import Salvage

        return Salvage(self._slot, self._path)

    def _recognise_caches(self) -> dict[str, Output]:
        if not self.caches:
            return {}
        from sweepkit.host.build_output.folders import recognise

        outputs = {}
        for cache in self.caches:
            output = recognise(self._path, cache, is_thorough=True)
            if output:
                outputs[cache] = output
        return outputs

    def _caches_overlapping(self, paths: Sequence[str]) -> list[str]:
        overlapping = []
        for cache in self.caches:
            if any(is_within(path, cache) or is_within(cache, path) for path in paths):
                overlapping.append(cache)
        return overlapping

    def _drop(self, caches: Sequence[str], outputs: Mapping[str, Output]) -> None:
        if caches:
            self.notices += self._salvage.drop(caches, outputs)
            self.caches = [cache for cache in self.caches if cache not in caches]

    def _needs_every_file(self, git: Git, changed: Sequence[str]) -> bool:
        """Files are not reused where submodules, filters or a sparse checkout may have shaped them."""
        for path in changed:
            # Attributes change how a blob is written.
            if os.path.basename(path) in (".gitattributes", ".gitmodules"):
                return True
        if git_crypt.is_set_up(self._clone.repo.git_dir):  # it may have been locked or unlocked since
            return True
        attributes = disk.read_bytes(os.path.join(self._path, ".gitattributes")) or b""
        has_submodules = fs.is_present(os.path.join(self._path, ".gitmodules"))
        return b"filter=" in attributes or has_submodules or pool_git.is_sparse(git)
