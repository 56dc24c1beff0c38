"""Applying the kinds `worktree` and `stray-dir`."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import Collection, Sequence, TypeVar

from sweepkit.core import codec
from sweepkit.core.cleaner import Cleaner, Facts, NotOffered
from sweepkit.core.item import Item
from sweepkit.core.journal import Entry
from sweepkit.core.setting import Setting
from sweepkit.errors import SweepkitError
from sweepkit.host import disk, fs
from sweepkit.host.litter import is_only_litter
from sweepkit.host.paths import is_within
from sweepkit.host.worktree_search import with_commit
from sweepkit.kinds.worktrees import abandoned
from sweepkit.kinds.worktrees.branch_cleaners import git_folders
from sweepkit.kinds.worktrees.conductor import archive_advice
from sweepkit.kinds.worktrees.data import MISSING, StrayData, WorktreeData
from sweepkit.kinds.worktrees.facts import StrayFacts, WorktreeFacts
from sweepkit.kinds.worktrees.repositories import Repositories
from sweepkit.kinds.worktrees.standing import Standings
from sweepkit.kinds.worktrees.steps import StopViewer
from sweepkit.kinds.worktrees.strays import Stray, find_stray
from sweepkit.kinds.worktrees.survey import Survey

Folder = TypeVar("Folder", WorktreeData, StrayData)

_CHANGED = "it changed once its viewer had stopped"


class _FolderCleaner(Cleaner[Facts, Folder]):
    """What the two kinds share: a folder may have viewers, and a session to archive."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._repositories = setting.shared(Repositories)

    def unshown_losses(self, shown: Folder, fresh: Folder) -> list[str]:
        return [f"pid {viewer.pid}" for viewer in fresh.viewers if viewer not in shown.viewers]

    def act(self, batch: Sequence[tuple[Item[Folder], Entry]]) -> dict[str, str]:
        for item, entry in batch:
            if item.data.viewers:
                self._stop_viewers(item, entry)
                item = self._judge_without_viewers(item)
            for step in item.kind.steps(item):
                step.perform(entry, self.setting)
        return {}

    def notices(self) -> list[str]:
        return self._repositories.notices

    def advice(self, items: Sequence[Item[Folder]]) -> list[str]:
        lines = []
        for item in items:
            branch = item.data.branch if isinstance(item.data, WorktreeData) else None
            lines.append(archive_advice(item.data.path, branch))
        return lines

    def _stop_viewers(self, item: Item[Folder], entry: Entry) -> None:
        for step in item.kind.steps(item):
            if isinstance(step, StopViewer):
                step.perform(entry, self.setting)

    def _judge_without_viewers(self, item: Item[Folder]) -> Item[Folder]:
        """A viewer rewrites its page as it exits. Anything else that changed stops the removal."""
        try:
            facts = self._observe_again(item)
        except NotOffered as refusal:
            raise SweepkitError(f"{_CHANGED}: {refusal}") from None
        if facts is None:
            raise SweepkitError(f"{_CHANGED}: it is gone")
        fresh = item.kind.item(facts)
        expected = replace(item.data, fingerprint=fresh.data.fingerprint)
        is_judged_alike = fresh.verdict == item.verdict and fresh.doubts == item.doubts
        if not is_judged_alike or codec.changed_field(expected, fresh.data):
            raise SweepkitError(f"{_CHANGED}: {fresh.explanation}")
        if fresh.data.viewers or self._deletes_more(item.data, fresh.data):
            raise SweepkitError(_CHANGED)
        return replace(fresh, decision=item.decision)

    def _observe_again(self, item: Item[Folder]) -> Facts | None:
        return self.observe(item)

    def _deletes_more(self, before: Folder, after: Folder) -> bool:
        return False


class StrayCleaner(_FolderCleaner[StrayFacts, StrayData]):
    def observe(self, shown: Item[StrayData]) -> StrayFacts | None:
        data = shown.data
        if disk.is_absent(data.path):
            return None
        if data.abandoned:
            return self._observe_abandoned(data)
        survey = self._repositories.survey(data.repo, path=data.path)
        stray = _stray_at(survey, data.path)
        if stray is None:
            raise NotOffered("nothing shows that it is a stray folder of this repository")
        why = survey.why_kept(path=data.path)
        if why:
            raise NotOffered(f"it is {why}")
        # This run may just have settled the notes, so the fingerprint leaves them out.
        return survey.stray_facts(stray, data.note_files or ())

    def _observe_abandoned(self, data: StrayData) -> StrayFacts:
        git_dir = abandoned.find_one(data.path)
        if git_dir is None:
            raise NotOffered("nothing shows that its repository was deleted")
        return abandoned.observe(data.path, git_dir, self._repositories.usage())


class WorktreeCleaner(_FolderCleaner[WorktreeFacts, WorktreeData]):
    def writes_to(self, item: Item[WorktreeData]) -> list[str]:
        folders = git_folders(item.data.repo, has_worktree=True)
        if fs.is_dir(item.data.path):
            folders.append(os.path.dirname(item.data.path))
        return folders

    def batches(self, items: Sequence[Item[WorktreeData]]) -> list[list[Item[WorktreeData]]]:
        self._repositories.prove_in_bulk(item.data for item in items)
        return super().batches(items)

    def observe(self, shown: Item[WorktreeData]) -> WorktreeFacts | None:
        data = shown.data
        survey = self._repositories.survey(data.repo, data.branch, data.path)
        worktree = survey.worktree_at(data.path)
        if worktree is None:
            if not disk.is_absent(data.path):
                raise NotOffered("git does not list it as a worktree of this repository")
            branch_stays = data.state == MISSING or (shown.takes_an_offer and not data.branch_landed)
            if not branch_stays and data.branch in survey.branches:
                raise NotOffered("the worktree is gone, but its branch is not")
            return None
        why = survey.why_kept(worktree.branch, data.path)
        if why:
            raise NotOffered(f"it is {why}")
        facts = survey.worktree_facts(worktree)
        if not shown.takes_an_offer:
            return facts
        facts = Standings(survey, [worktree.commit]).of_worktree(facts)
        if data.last_used and (facts.standing.last_used or 0) > data.last_used:
            raise NotOffered("it has been used since the scan")
        return facts

    def unshown_losses(self, shown: WorktreeData, fresh: WorktreeData) -> list[str]:
        shown_as_deleted = set(shown.rebuildable)
        shown_at_all = shown_as_deleted.union(shown.ignored)
        surprises = []
        for path in fresh.ignored:
            if not _is_under(path, shown_at_all) and not is_only_litter(os.path.join(fresh.path, path)):
                surprises.append(path)
        if fresh.branch_landed and not shown.branch_landed:
            surprises.append(f"that branch {fresh.branch} would be deleted")
        for path in fresh.rebuildable:
            if not _is_under(path, shown_as_deleted):
                surprises.append(f"that {path} would be deleted")
        return surprises + super().unshown_losses(shown, fresh)

    def _observe_again(self, item: Item[WorktreeData]) -> WorktreeFacts | None:
        """The page that its viewer wrote is no sign of use."""
        return self.observe(replace(item, data=replace(item.data, last_used=None)))

    def _deletes_more(self, before: WorktreeData, after: WorktreeData) -> bool:
        return not set(after.rebuildable).issubset(before.rebuildable)


def _stray_at(survey: Survey, path: str) -> Stray | None:
    worktrees = []
    for worktree in survey.worktrees:
        if is_within(path, worktree.path):  # it may track the folder
            worktree = with_commit(survey.repo, worktree)
        worktrees.append(worktree)
    return find_stray(survey.repo, worktrees, path)


def _is_under(path: str, folders: Collection[str]) -> bool:
    """Whether a relative path is one of the folders, or lies in one."""
    while path:
        if path in folders:
            return True
        path = os.path.dirname(path)
    return False
