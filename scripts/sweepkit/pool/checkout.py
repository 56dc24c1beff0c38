"""Turning what a free slot holds into a checkout of another commit. Files that do not change are not touched."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Sequence

from sweepkit.core.journal import Entry
from sweepkit.host import bazel, disk
from sweepkit.host import git as git_program
from sweepkit.host.git import Git, as_lines, rows
from sweepkit.host.paths import is_within
from sweepkit.pool import saving
from sweepkit.pool.clone import Clone
from sweepkit.pool.contents import LOCKFILES, exactly, read_extras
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
            os.mkdir(self._path)
        registry.mark_released(slot)
        git = Git(self._path, slot.owner, self._path, env={"GIT_INDEX_FILE": self._index})
        extras = read_extras(git, exactly(slot.caches), bazel.output_base(self._path))
        if extras.files:
            branch = "" if slot.last_branch.startswith("(") else slot.last_branch
            saving.save_files(self._entry, slot, self._path, extras.files, branch, slot.last_commit)
            self.notices.append(f"{some_of(extras.files)}, found in the free slot, went to the trash (run {self.run})")
        self._remove(extras.scrap)
        self.caches = extras.caches

    def switch(self, admin_dir: str, commit: str) -> None:
        git = Git(self._path, admin_dir, self._path, held=[self._held])
        if os.path.exists(self._index):
            disk.link_or_copy(self._index, os.path.join(admin_dir, "index"))
        differing = ("diff-index", "--cached", "--name-only", "--no-renames", "--ignore-submodules=none", "-z", commit)
        changed = rows(git(*differing), "\0") if self.caches or os.path.exists(self._index) else []
        self.changed_lockfiles = [path for path in changed if os.path.basename(path) in LOCKFILES]
        in_the_way = [each for each in self.caches if any(is_within(p, each) or is_within(each, p) for p in changed)]
        self._remove(in_the_way)
        if os.path.exists(self._index) and self._needs_every_file(git, changed):
            self._read_tree(git, git("mktree").strip())
        self._read_tree(git, commit)
        if self.caches:  # the new commit may not ignore them
            git("--literal-pathspecs", "clean", "-q", "-f", "-f", "-d", "--", *self.caches)
        self.caches = [path for path in self.caches if os.path.lexists(os.path.join(self._path, path))]

    def _needs_every_file(self, git: Git, changed: Sequence[str]) -> bool:
        """Attributes change how a blob is written. Submodules, filters and sparse checkouts are not reused."""
        if any(os.path.basename(path) in (".gitattributes", ".gitmodules") for path in changed):
            return True
        attributes = disk.read_bytes(os.path.join(self._path, ".gitattributes")) or b""
        is_sparse = git.attempt("config", "--bool", "core.sparseCheckout").text.strip() == "true"
        return is_sparse or b"filter=" in attributes or os.path.lexists(os.path.join(self._path, ".gitmodules"))

    def _read_tree(self, git: Git, tree: str) -> None:
        # A partial clone, or LFS, may have to fetch.
        git("read-tree", "--reset", "-u", "--no-recurse-submodules", tree, network=True, timeout=None)

    def _remove(self, paths: Sequence[str]) -> None:
        for path in paths:
            disk.remove(os.path.join(self._path, path))
            disk.remove_emptied_parents(self._path, path)

    def copy_included(self) -> None:
        """The ignored files that the main checkout's .worktreeinclude names."""
        main = next(iter(self._clone.worktrees))
        if not os.path.isfile(os.path.join(main, ".worktreeinclude")):
            return
        named = rows(Git(main)("ls-files", "-z", "--others", "--ignored", "--exclude-from=.worktreeinclude"), "\0")
        asked = as_lines((f"./{path}" for path in named if not path.endswith("/")), "\0")
        for path in rows(Git(self._path).attempt("check-ignore", "-z", "--stdin", stdin=asked).text, "\0"):
            copy = os.path.normpath(os.path.join(self._path, path))
            if disk.is_absent(copy) and is_within(os.path.realpath(copy), self._path):
                disk.copy(os.path.join(main, path), copy)

    def run_hook(self, commit: str) -> None:
        """As `git worktree add` would. It gets no lock, since it may start a daemon."""
        has_hook = self._clone.config.get("core.hookspath") or os.path.exists(f"{self._slot.owner}/hooks/post-checkout")
        if has_hook and git_program.version() >= (2, 36):
            arguments = ("hook", "run", "--ignore-missing", "post-checkout", "--", "0" * len(commit), commit, "1")
            result = Git(self._path).attempt(*arguments, network=True, timeout=None)
            self.notices += [f"the post-checkout hook failed: {result.complaint}"] if result.code else []
