"""Looking at the checkouts of one repository, for a scan and for apply alike."""

from __future__ import annotations

import os
import time
from typing import Callable, Sequence

from sweepkit.core.cleaner import NotOffered
from sweepkit.core.keep import KeepList, has_keep_file
from sweepkit.core.occupancy import IDLE_SHELL, any_use, occupancy
from sweepkit.core.state import pools_dir, state_dir
from sweepkit.core.verdicts import Finding
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import activity, disk, fs
from sweepkit.host.build_output.folders import describe, why_unproved
from sweepkit.host.checkout_reader import CheckoutReader
from sweepkit.host.ignored import Ignored
from sweepkit.host.launchers import own_folder
from sweepkit.host.paths import current_directory, is_same, is_within
from sweepkit.host.processes.table import ProcessTable
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree, linked_admin_dir
from sweepkit.kinds.output.data import Options
from sweepkit.kinds.output.facts import Folder, OutputFacts, Unproved


class UsedLately(NotOffered):
    """Only its recent use keeps a checkout's output from being looked at."""


class Observer:
    def __init__(
        self,
        repo: Repo,
        worktrees: Sequence[Worktree],
        options: Options,
        table: Callable[[], ProcessTable],
    ) -> None:
        self._repo = repo
        self._paths = [worktree.path for worktree in worktrees]
        self._options = options
        self._table = table
        patterns = [*options.keep, *repo.config().all("sweepkit.keep")]
        self.keep = KeepList(patterns, [repo.root, *options.current], repo.ignores_case)

    def observe(self, worktree: Worktree, reader: CheckoutReader) -> OutputFacts | None:
        """None if it has no output. Raises NotOffered for a checkout whose output is left alone."""
        why = self._why_left_alone(worktree)
        if why:
            raise NotOffered(f"it is {why}")
        facts = OutputFacts(self._repo.root, worktree.path, worktree.branch, worktree.is_main, lock=worktree.lock)
        recent = time.time() - self._options.idle_days * activity.DAY_SECONDS
        try:
            last_used = reader.last_used(worktree, recent)
            if last_used < recent:
                return self._with_output(facts._replace(idle_days=activity.days_since(last_used)), worktree, reader)
        except EXPECTED as error:
            return facts._replace(problem=explain(error))
        raise UsedLately("it is no longer idle: something was committed, edited, installed or built in it")

    def _why_left_alone(self, worktree: Worktree) -> str | None:
        pattern = self.keep.match(worktree.branch, worktree.path)
        if pattern:
            return f"on the keep list ({pattern})"
        if not _is_checked_out(worktree):
            return "not a checkout of this repository"
        if has_keep_file(worktree.path):
            return "kept by its .worktree-keep file"
        if is_within(worktree.path, pools_dir()):
            return "a slot of the pool"
        for folder in (self._options.working_directory, current_directory()):
            if folder and self._innermost_checkout(folder) == worktree.path:
                return "the checkout that you are in"
        return None

    def _innermost_checkout(self, folder: str) -> str:
        around = [path for path in self._paths if is_within(folder, path)]
        return max(around, key=len, default="")

    def _with_output(self, facts: OutputFacts, worktree: Worktree, reader: CheckoutReader) -> OutputFacts | None:
        ignored = reader.proved(worktree)
        folders, unproved = [], _look_alikes(worktree.path, ignored, reader.ignored(worktree).rebuildable)
        for path in ignored.rebuildable:
            full_path = os.path.join(worktree.path, path)
            if self.keep.match(path=full_path) or self.keep.match_inside(full_path):
                continue
            if self._holds_a_checkout(full_path):
                unproved.append(Unproved(path, "it holds a worktree or Sweepkit's state; move that out"))
                continue
            if is_within(own_folder(), full_path):
                unproved.append(Unproved(path, "Sweepkit runs from it; use a copy that is installed elsewhere"))
                continue
            folder = _folder(worktree.path, path, ignored)
            if folder:
                folders.append(folder)
        if not folders and not unproved:
            return None
        paths = [folder.path for folder in folders]
        return facts._replace(
            folders=folders,
            unproved=unproved,
            occupancy=users_of(self._table(), worktree.path, paths),
            links=reader.links.needing(worktree.path, paths),
        )

    def _holds_a_checkout(self, folder: str) -> bool:
        return any(is_within(path, folder) for path in (*self._paths, state_dir()))


def users_of(table: ProcessTable, checkout: str, folders: Sequence[str]) -> list[Finding]:
    """A forgotten terminal in the checkout loses nothing, unless it stands in the output itself."""
    findings = [finding for finding in occupancy(table, checkout) if finding.code != IDLE_SHELL]
    if findings or not table.using(checkout):
        return findings
    for folder in folders:
        findings += any_use(table, os.path.join(checkout, folder))
    return findings


def _is_checked_out(worktree: Worktree) -> bool:
    """A bare repository is not, nor is a worktree whose folder is missing or is another's by now."""
    if not worktree.admin_dir:
        return False
    if worktree.is_main:
        return fs.exists(os.path.join(worktree.path, ".git"))
    return is_same(linked_admin_dir(worktree.path) or "", fs.real_path(worktree.admin_dir))


def _look_alikes(root: str, ignored: Ignored, recognised: Sequence[str]) -> list[Unproved]:
    unproved = []
    for path in ignored.save:
        why = why_unproved(root, path)
        if path in recognised and not disk.holds_no_file(os.path.join(root, path)):
            why = "its tool accounts for none of its files; look through it, and delete it yourself"
        if why:
            unproved.append(Unproved(path, why))
    return unproved


def _folder(root: str, path: str, ignored: Ignored) -> Folder | None:
    """None if all that is left in it is to stay."""
    recipe = describe(root, path)
    if recipe is None:
        return None
    own_files = [file for file in ignored.unaccounted if file.startswith(f"{path}/")]
    if recipe.leftovers_break_install or not own_files:
        return Folder(path, recipe.rebuild, saved=own_files)
    staying = {*own_files, *(f"{path}/{marker}" for marker in recipe.markers)}
    if not _holds_more_than(root, path, staying):
        return None
    return Folder(path, recipe.rebuild, staying=own_files)


def _holds_more_than(root: str, folder: str, paths: set[str]) -> bool:
    def is_listed(relative: str) -> bool:
        return f"{folder}/{relative}" in paths

    others = disk.walk(os.path.join(root, folder), skip=is_listed)
    return any(not entry.is_dir(follow_symlinks=False) for _, entry in others)
