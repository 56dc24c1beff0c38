"""How worktrees, stray folders and branches look in a report or a reviewer."""

from __future__ import annotations

from sweepkit.core.view import Evidence, View
from sweepkit.host.paths import short_path
from sweepkit.kinds.worktrees.data import MISSING, BranchData, RemoteBranchData, StrayData, TipData, WorktreeData
from sweepkit.kinds.worktrees.wording import work_summary

_COMES_BACK = "It never expires, and undo brings it back by name while this clone exists."


def of_worktree(data: WorktreeData) -> View:
    evidence = [
        _commits(data),
        Evidence("Saved to the trash", data.ignored, "Ignored files"),
        Evidence(
            "Saved to the trash, from among the build output", data.unaccounted, "Other files in its build output"
        ),
        Evidence("Build output that is deleted for good", data.rebuildable, "Build output"),
        Evidence("Submodules that go to the trash", data.submodules or (), "Submodules"),
        Evidence("Dashboards", data.dashboards),
    ]
    tags = [f"branch {data.branch}"] if data.branch else []
    return View(short_path(data.path), "Remove", _effect_on_worktree(data), tags, evidence)


def of_shelvable_worktree(data: WorktreeData) -> View:
    evidence = [
        _commits(data),
        Evidence("Uncommitted work that shelving keeps", data.changed or ()),
        Evidence("Ignored files that shelving keeps", [*data.ignored, *data.unaccounted]),
        Evidence("Build output that shelving deletes for good", data.rebuildable),
        Evidence("Dashboards", data.dashboards),
    ]
    tags = work_summary(data)
    effect = f"Its folder is put away whole. {_COMES_BACK}"
    if data.branch:
        tags.insert(0, f"branch {data.branch}")
        effect += " Its branch has landed, and goes too." if data.branch_landed else " Its branch stays."
    return View(short_path(data.path), "Remove", effect, tags, evidence)


def of_shelvable_branch(data: BranchData) -> View:
    effect = f"The branch is put away, and no remote is touched. {_COMES_BACK}"
    return View(data.branch, "Delete", effect, work_summary(data), [_commits(data)])


def of_stray(data: StrayData) -> View:
    evidence = [Evidence("Dashboards", data.dashboards)]
    return View(short_path(data.path), "Remove", "The folder goes to the trash.", evidence=evidence)


def of_branch(data: BranchData) -> View:
    return View(data.branch, "Delete", "The branch is deleted.", evidence=[_commits(data)])


def of_remote_branch(data: RemoteBranchData) -> View:
    effect = "It is deleted from the remote, which others will see."
    return View(f"{data.remote}/{data.branch}", "Delete", effect, evidence=[_commits(data)])


def _effect_on_worktree(data: WorktreeData) -> str:
    if data.state == MISSING and data.branch:
        return "Git's entry for it is cleared. Its branch stays."
    if data.state == MISSING:
        return "Git's entry for it is cleared."
    if data.branch:
        return "It goes, with its branch."
    return "It goes."


def _commits(data: TipData) -> Evidence:
    lines = []
    if data.commit:
        lines.append(f"tip        {data.commit}")
    if data.landed_as:
        lines.append(f"landed as  {data.landed_as}")
    if data.landed_subject:
        lines.append(data.landed_subject)
    return Evidence("Commits", lines)
