"""The steps of the decision `shelve`, and of removing a worktree that has submodules."""

from __future__ import annotations

from sweepkit.core.journal import Entry
from sweepkit.core.setting import Setting
from sweepkit.core.steps import KeepForGood, Step
from sweepkit.kinds.worktrees import shelf_step, steps
from sweepkit.kinds.worktrees.data import BranchData, WorktreeData
from sweepkit.kinds.worktrees.lfs_step import SaveLfsFiles
from sweepkit.text import counted, some_of


def shelve_worktree(data: WorktreeData) -> list[Step]:
    wording = "shelve the worktree, with all its files"
    if data.branch_landed:
        wording += f", and delete branch {data.branch}, which has landed"
    elif data.branch:
        wording += f"; branch {data.branch} stays"
    keeping = KeepForGood(_worktree_contents(data), is_shelved=True)
    return [keeping, *_put_away(data, wording, bool(data.branch_landed), lock_is_stale=False)]


def remove_with_submodules(data: WorktreeData, lock_is_stale: bool) -> list[Step]:
    wording = f"move the worktree to the trash, with its submodules ({some_of(data.submodules or ())})"
    if data.branch:
        wording += f", and delete branch {data.branch}"
    return _put_away(data, wording, bool(data.branch), lock_is_stale)


def shelve_branch(data: BranchData) -> list[Step]:
    holds = f"branch {data.branch} at {data.commit[:10]}"
    wording = f"shelve {holds}"
    if data.commits_ahead:
        holds += f", with {_commits(data.commits_ahead, data.unpushed)}"
    deleting = steps.DeleteBranch(data.repo, data.branch, data.commit, wording)
    return [KeepForGood(holds, is_shelved=True), steps.PinBranch(data), SaveLfsFiles(data.repo), deleting]


def _put_away(data: WorktreeData, wording: str, branch_goes: bool, lock_is_stale: bool) -> list[Step]:
    found = steps.opening(data, lock_is_stale)
    if data.rebuildable:
        found += [steps.ProveBuildOutput(data.path, data.rebuildable), steps.discarding(data)]
    found += [PutAway(data, wording), SaveLfsFiles(data.repo)]
    if branch_goes:
        found.append(steps.DeleteBranch(data.repo, data.branch, data.commit, ""))
    return [*found, steps.RemoveEmptiedParent(data.path)]


def _worktree_contents(data: WorktreeData) -> str:
    """What exists nowhere else once the worktree is shelved."""
    parts = []
    if data.commits_ahead and not data.branch and not data.landed_as:
        parts.append(_commits(data.commits_ahead, data.unpushed))
    if data.changed:
        parts.append(f"uncommitted work in {some_of(data.changed, 5)}")
    if data.ignored or data.unaccounted:
        parts.append(f"the ignored {some_of([*data.ignored, *data.unaccounted], 5)}")
    if data.branch and not data.branch_landed:
        parts.append(f"a checkout of branch {data.branch} at {data.commit[:10]}")
    return "; ".join(parts) or f"a checkout of {data.commit[:10]}"


def _commits(ahead: int, unpushed: int | None) -> str:
    text = f"{counted(ahead, 'commit')} that never landed"
    if unpushed:
        text += f" ({unpushed:,} on no remote)"
    return text


class PutAway(steps.RemoveWorktree):
    def perform(self, entry: Entry, setting: Setting) -> None:
        repo = steps.open_repo(setting, self.data.repo)
        shelf_step.put_away(entry, repo, steps.handover(setting).worktree, setting.locks)
