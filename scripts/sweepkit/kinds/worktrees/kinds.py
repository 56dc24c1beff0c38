"""The kinds `stray-dir`, `worktree`, `branch` and `remote-branch`.

Scans, steps and cleaners are imported where they are needed, so that the registry loads fast.
"""

from __future__ import annotations

import os
from dataclasses import replace
from functools import partial
from typing import Sequence

from sweepkit.core.cleaner import Cleaner
from sweepkit.core.footprint import Checkout, Footprint
from sweepkit.core.item import Item
from sweepkit.core.kind import AnyKind, Kind
from sweepkit.core.plan import Plan
from sweepkit.core.reverser import Reversers
from sweepkit.core.scans import MACHINE, Scan, Scope
from sweepkit.core.setting import Setting
from sweepkit.core.steps import Step
from sweepkit.core.verdicts import Judged
from sweepkit.core.view import View
from sweepkit.errors import EXPECTED
from sweepkit.kinds.worktrees import judge_branches, judge_folders, view
from sweepkit.kinds.worktrees.data import (
    DETACHED,
    PRESENT,
    TOOL,
    UNLINKED,
    BranchData,
    FolderData,
    Options,
    RemoteBranchData,
    StrayData,
    WorktreeData,
)
from sweepkit.kinds.worktrees.facts import BranchFacts, RemoteBranchFacts, StrayFacts, WorktreeFacts
from sweepkit.kinds.worktrees.obstacles import OBSTACLES

_ONLY_BRANCHES = "Only branches went, so there is no session to archive."


class StrayKind(Kind[StrayFacts, StrayData]):
    name = "stray-dir"
    noun = "stray folder"
    plural = "stray folders"
    data_type = StrayData
    tool = TOOL
    report_rank = 40
    obstacles = OBSTACLES
    needs_scans_of = ("worktree", "note")

    def scans(self, scope: Scope) -> list[Scan]:
        """The scan of a project's worktrees finds its strays. This one finds those with no project."""
        from sweepkit.kinds.worktrees.scan import sweep_abandoned

        return [Scan(MACHINE, "abandoned worktrees", sweep_abandoned)]

    def judge(self, facts: StrayFacts) -> Judged[StrayData]:
        return judge_folders.judge_stray(facts)

    def label(self, data: StrayData) -> str:
        return data.path

    def footprint(self, data: StrayData) -> Footprint:
        checkout = Checkout(data.path, data.repo, is_listed=False)
        return Footprint(
            data.repo,
            bool(data.abandoned),
            folders=[data.path],
            trashed=[data.path],
            checkout=checkout,
            helper_pids=_viewer_pids(data),
        )

    def stamp(self, data: StrayData) -> str | None:
        from sweepkit.host import stamps

        return stamps.of_folder(data.path)

    def steps(self, item: Item[StrayData]) -> list[Step]:
        from sweepkit.kinds.worktrees import steps

        return steps.for_stray(item.data)

    def view(self, item: Item[StrayData], plan: Plan) -> View:
        return view.of_stray(item.data)

    def cleaner(self, setting: Setting) -> Cleaner[StrayFacts, StrayData]:
        from sweepkit.kinds.worktrees.folder_cleaners import StrayCleaner

        return StrayCleaner(setting)

    def around(self, data: StrayData, files: Sequence[str]) -> StrayData:
        from sweepkit.host.stamps import fingerprint

        try:
            return replace(data, note_files=files, fingerprint=fingerprint(data.path, files))
        except EXPECTED:
            return data  # apply then finds it changed, and leaves it


class WorktreeKind(Kind[WorktreeFacts, WorktreeData]):
    name = "worktree"
    noun = "worktree"
    plural = "worktrees"
    data_type = WorktreeData
    tool = TOOL
    report_rank = 10
    obstacles = OBSTACLES
    needs_scans_of = ("note",)

    def scans(self, scope: Scope) -> list[Scan]:
        """Each of these finds the items of all four kinds in one project."""
        from sweepkit.kinds.worktrees.link_index import LinkIndex
        from sweepkit.kinds.worktrees.scan import sweep_project

        index = LinkIndex()
        index.read_what_is_shared([project.git_dir for project in scope.projects])
        scans = []
        for project in scope.projects:
            run = partial(sweep_project, project, self.sweep_options(scope), scope.readers[project], index)
            scans.append(Scan(project.checkout, "worktrees", run, shares_reader=True))
        return scans

    def sweep_options(self, scope: Scope) -> Options:
        return Options(scope.offline, scope.keep, [DETACHED], scope.current)

    def judge(self, facts: WorktreeFacts) -> Judged[WorktreeData]:
        return judge_folders.judge_worktree(facts)

    def label(self, data: WorktreeData) -> str:
        return data.path

    def names(self, data: WorktreeData) -> list[str]:
        return [data.branch]

    def footprint(self, data: WorktreeData) -> Footprint:
        # In a worktree that git can check, the judge refuses any uncommitted file that is not ignored.
        may_hold_unsaved = data.state != PRESENT or bool(data.ignored or data.rebuildable)
        checkout = Checkout(
            data.path, data.repo, is_listed=True, ignored=data.ignored, may_hold_unsaved=may_hold_unsaved
        )
        trashed = [data.path]
        if data.state != UNLINKED:
            saved = [*data.ignored, *data.unaccounted]
            for paths in (data.changed, data.submodules, data.filtered):
                saved += paths or ()
            trashed = [os.path.join(data.path, path) for path in saved]
        return Footprint(
            data.repo,
            folders=[data.path],
            trashed=trashed,
            checkout=checkout,
            helper_pids=_viewer_pids(data),
            tip=(data.branch, data.commit) if data.branch else (),
        )

    def idle_days(self, data: WorktreeData) -> int | None:
        return data.idle_days

    def stamp(self, data: WorktreeData) -> str | None:
        from sweepkit.host import stamps

        return stamps.of_checkout(data.path)

    def steps(self, item: Item[WorktreeData]) -> list[Step]:
        from sweepkit.kinds.worktrees import shelving, steps

        if item.takes_an_offer:
            return shelving.shelve_worktree(item.data)
        lock_is_stale = judge_folders.STALE_LOCK in item.doubts
        if item.data.submodules:
            return shelving.remove_with_submodules(item.data, lock_is_stale)
        return steps.for_worktree(item.data, lock_is_stale)

    def view(self, item: Item[WorktreeData], plan: Plan) -> View:
        return view.of_shelvable_worktree(item.data) if item.offers else view.of_worktree(item.data)

    def cleaner(self, setting: Setting) -> Cleaner[WorktreeFacts, WorktreeData]:
        from sweepkit.kinds.worktrees.folder_cleaners import WorktreeCleaner

        return WorktreeCleaner(setting)

    def reversers(self) -> Reversers:
        from sweepkit.kinds.worktrees import lfs_step, shelf_step, worktree_step

        return {step.RECORD_TYPE: step.REVERSER for step in (worktree_step, shelf_step, lfs_step)}


class BranchKind(Kind[BranchFacts, BranchData]):
    name = "branch"
    noun = "branch"
    plural = "branches"
    data_type = BranchData
    tool = TOOL
    report_rank = 20
    obstacles = OBSTACLES
    needs_scans_of = ("worktree",)
    remark_if_alone = _ONLY_BRANCHES

    def scans(self, scope: Scope) -> list[Scan]:
        return []  # the scans of worktrees find these

    def judge(self, facts: BranchFacts) -> Judged[BranchData]:
        return judge_branches.judge_branch(facts)

    def label(self, data: BranchData) -> str:
        return data.branch

    def idle_days(self, data: BranchData) -> int | None:
        return data.idle_days

    def footprint(self, data: BranchData) -> Footprint:
        return Footprint(data.repo, tip=(data.branch, data.commit))

    def stamp(self, data: BranchData) -> str | None:
        from sweepkit.host import stamps

        return stamps.of_branch(data.repo, data.branch)

    def stamps(self, things: Sequence[BranchData]) -> list[str | None]:
        from sweepkit.host import stamps

        return stamps.of_branches([(data.repo, data.branch) for data in things])

    def steps(self, item: Item[BranchData]) -> list[Step]:
        from sweepkit.kinds.worktrees import shelving, steps

        if item.takes_an_offer:
            return shelving.shelve_branch(item.data)
        return steps.for_branch(item.data)

    def view(self, item: Item[BranchData], plan: Plan) -> View:
        return view.of_shelvable_branch(item.data) if item.offers else view.of_branch(item.data)

    def cleaner(self, setting: Setting) -> Cleaner[BranchFacts, BranchData]:
        from sweepkit.kinds.worktrees.branch_cleaners import BranchCleaner

        return BranchCleaner(setting)

    def reversers(self) -> Reversers:
        from sweepkit.kinds.worktrees import branch_step, lfs_step

        return {step.RECORD_TYPE: step.REVERSER for step in (branch_step, lfs_step)}


class RemoteBranchKind(Kind[RemoteBranchFacts, RemoteBranchData]):
    name = "remote-branch"
    noun = "remote branch"
    plural = "remote branches"
    data_type = RemoteBranchData
    tool = TOOL
    report_rank = 30
    obstacles = OBSTACLES
    needs_scans_of = ("worktree",)
    needs_naming = True
    remark_if_alone = _ONLY_BRANCHES

    def scans(self, scope: Scope) -> list[Scan]:
        return []  # the scans of worktrees find these

    def judge(self, facts: RemoteBranchFacts) -> Judged[RemoteBranchData]:
        return judge_branches.judge_remote_branch(facts)

    def label(self, data: RemoteBranchData) -> str:
        return f"{data.remote}/{data.branch}"

    def names(self, data: RemoteBranchData) -> list[str]:
        return [data.branch]

    def footprint(self, data: RemoteBranchData) -> Footprint:
        return Footprint(data.repo, tip=(data.branch, data.commit))

    def steps(self, item: Item[RemoteBranchData]) -> list[Step]:
        from sweepkit.kinds.worktrees import steps

        return [steps.DeleteFromRemote(item.data)]

    def view(self, item: Item[RemoteBranchData], plan: Plan) -> View:
        return view.of_remote_branch(item.data)

    def cleaner(self, setting: Setting) -> Cleaner[RemoteBranchFacts, RemoteBranchData]:
        from sweepkit.kinds.worktrees.branch_cleaners import RemoteBranchCleaner

        return RemoteBranchCleaner(setting)

    def reversers(self) -> Reversers:
        from sweepkit.kinds.worktrees import remote_step

        return {remote_step.RECORD_TYPE: remote_step.REVERSER}


def _viewer_pids(data: FolderData) -> list[int]:
    return [viewer.pid for viewer in data.viewers]


STRAY = StrayKind()
WORKTREE = WorktreeKind()
BRANCH = BranchKind()
REMOTE_BRANCH = RemoteBranchKind()

# Strays go first, while the worktrees around them still vouch for them.
KINDS: list[AnyKind] = [STRAY, WORKTREE, BRANCH, REMOTE_BRANCH]
