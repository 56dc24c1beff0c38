"""Turning what a free slot holds into a checkout of another commit. Files that do not change are not touched."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Mapping, Sequence

from sweepkit.core.discard import keep_versions
from sweepkit.core.journal import Entry
from sweepkit.host import bazel, disk, fs
from sweepkit.host import git as git_program
from sweepkit.host.build_output import virtualenv
from sweepkit.host.build_output.folders import recognise
from sweepkit.host.build_output.model import Output
from sweepkit.host.build_output.proof import prove
from sweepkit.host.git import Git, rows
from sweepkit.host.paths import is_within
from sweepkit.pool import saving
from sweepkit.pool.caches import delete_proved, unaccounted_in
from sweepkit.pool.clone import Clone
from sweepkit.pool.contents import LOCKFILES, exactly, hooks_folder, read_extras
from sweepkit.pool.slot import Slot
from sweepkit.text import some_of


class Checkout:
    def __init__(self, clone: Clone, slot: Slot, held: int) -> None:
        self._clone, self._slot, self._held = clone, slot, held
        self._path, self._index = clone.registry.path(slot), clone.registry.private(slot, "index")
        self.caches: list[str] = []
        self.changed_lockfiles: list[str] = []
        self.notices: list[str] = []
        self.run = ""

    @cached_property
    def _entry(self) -> Entry:
        entry = saving.open_entry(self._slot, self._slot.last_branch)
        self.run = entry.run.id
        return entry

    def clear(self) -> None:
        """Save whatever was written since the release. With no index, that is everything but the caches."""
        slot, registry = self._slot, self._clone.registry
        if disk.is_absent(self._path):
            disk.remove(self._index)
            fs.make_folder(self._path)
        registry.mark_released(slot)
        git = Git(self._path, slot.owner, self._path, env={"GIT_INDEX_FILE": self._index})
        extras = read_extras(git, exactly(slot.caches), bazel.output_base(self._path))
        self._save(extras.files)
        self._remove(extras.scrap)
        self.caches = extras.caches

    def _save(self, paths: Sequence[str]) -> None:
        if paths:
            slot = self._slot
            branch = "" if slot.last_branch.startswith("(") else slot.last_branch
            saving.save_files(self._entry, slot, self._path, paths, branch, slot.last_commit)
            self.notices.append(f"{some_of(paths)}, found in the free slot, went to the trash (run {self.run})")

    def switch(self, admin_dir: str, commit: str) -> None:
        git = Git(self._path, admin_dir, self._path, held=[self._held])
        if fs.exists(self._index):
            disk.link_or_copy(self._index, os.path.join(admin_dir, "index"))
        differing = ("diff-index", "--cached", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", commit)
        changed = rows(git(*differing), "\0") if self.caches or fs.exists(self._index) else []
        self.changed_lockfiles = [path for path in changed if os.path.basename(path) in LOCKFILES]
        in_the_way = [each for each in self.caches if any(is_within(p, each) or is_within(each, p) for p in changed)]
        # A cache is recognised by files of the commit that made it, such as Cargo.toml.
        outputs = {cache: output for cache in self.caches if (output := recognise(self._path, cache))}
        self._drop(in_the_way, outputs)
        if fs.exists(self._index) and self._needs_every_file(git, changed):
            self._read_tree(git, git("mktree").strip())
        self._read_tree(git, commit)
        self._drop(self._no_longer_ignored(git), outputs)

    def _no_longer_ignored(self, git: Git) -> list[str]:
        if not self.caches:
            return []
        options = ("-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory")
        listing = git("--literal-pathspecs", "ls-files", *options, "--", *self.caches)
        untracked = [path.rstrip("/") for path in rows(listing, "\0")]
        return [cache for cache in self.caches if any(is_within(p, cache) or is_within(cache, p) for p in untracked)]

    def _drop(self, caches: Sequence[str], outputs: Mapping[str, Output]) -> None:
        proofs = {}
        for cache in caches:
            proof = prove(outputs[cache]) if cache in outputs else None
            if proof and proof.accounted:
                proofs[cache] = proof
                self._keep_versions(proof.folder)
        self._save(unaccounted_in(caches, proofs))
        self._save(delete_proved(self._path, proofs))
        for cache in caches:
            disk.remove_emptied_parents(self._path, cache)
        self.caches = [cache for cache in self.caches if cache not in caches]

    def _keep_versions(self, folder: str) -> None:
        if virtualenv.recognise(folder) and (versions := keep_versions(self._entry, folder)):
            self.notices.append(f"{os.path.basename(folder)} was dropped; its packages are listed in {versions}")

    def _needs_every_file(self, git: Git, changed: Sequence[str]) -> bool:
        """Attributes change how a blob is written. Submodules, filters and sparse checkouts are not reused."""
        if any(os.path.basename(path) in (".gitattributes", ".gitmodules") for path in changed):
            return True
        attributes = disk.read_bytes(os.path.join(self._path, ".gitattributes")) or b""
        is_sparse = git.attempt("config", "--bool", "core.sparseCheckout").text.strip() == "true"
        return is_sparse or b"filter=" in attributes or fs.is_present(os.path.join(self._path, ".gitmodules"))

    def _read_tree(self, git: Git, tree: str) -> None:
        # A partial clone, or LFS, may have to fetch.
        git("read-tree", "--reset", "-u", "--no-recurse-submodules", tree, network=True, timeout=None)

    def _remove(self, paths: Sequence[str]) -> None:
        for path in paths:
            disk.remove(os.path.join(self._path, path))
            disk.remove_emptied_parents(self._path, path)

    def check_hooks(self) -> None:
        """Git says nothing when its hooks are missing."""
        folder = hooks_folder(self._clone.config)
        if folder and self.caches and disk.is_absent(os.path.join(self._path, folder)):
            self.notices.append(f"git's hooks are missing from {folder}; install dependencies again to get them back")

    def run_hook(self, commit: str) -> None:
        """As `git worktree add` would. It gets no lock, since it may start a daemon."""
        has_hook = self._clone.config.get("core.hookspath") or fs.exists(f"{self._slot.owner}/hooks/post-checkout")
        if has_hook and git_program.version() >= (2, 36):
            arguments = ("hook", "run", "--ignore-missing", "post-checkout", "--", "0" * len(commit), commit, "1")
            result = Git(self._path).attempt(*arguments, network=True, timeout=None)
            self.notices += [f"the post-checkout hook failed: {result.complaint}"] if result.code else []
