"""The steps that remove a worktree, a stray folder, a branch or a remote branch."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Mapping, Sequence

from sweepkit.core import ending, pins, room, trash
from sweepkit.core.discard import discard, proofs_for
from sweepkit.core.halving import attempt_all
from sweepkit.core.journal import Entry
from sweepkit.core.outcome import file_counter
from sweepkit.core.reverser import IRREVERSIBLE
from sweepkit.core.setting import Setting
from sweepkit.core.steps import JointStep, Step, Trash
from sweepkit.errors import SweepkitError
from sweepkit.host import deleting, disk, litter
from sweepkit.host.agents import places
from sweepkit.host.build_output.folders import Recipe, describe
from sweepkit.host.build_output.proof import Proof
from sweepkit.host.paths import is_same
from sweepkit.host.processes import signals
from sweepkit.host.repo import HEADS, Repo, reflogs
from sweepkit.host.worktree_list import Worktree, find_worktree, remembered_commits
from sweepkit.kinds.worktrees.branch_deletion import Tip, delete_branches
from sweepkit.kinds.worktrees.data import (
    MISSING,
    UNLINKED,
    BranchData,
    RemoteBranchData,
    StrayData,
    Viewer,
    WorktreeData,
)
from sweepkit.kinds.worktrees.git_entry import HEAD_OR_LOCK_CHANGED
from sweepkit.kinds.worktrees.remote_step import Deletion, delete_remote_branches
from sweepkit.kinds.worktrees.repositories import Remains, Repositories
from sweepkit.kinds.worktrees.worktree_step import remove_worktree
from sweepkit.text import some_of

_VIEWER_GRACE_SECONDS = 5.0


def for_stray(data: StrayData) -> list[Step]:
    steps = _stop_viewers(data.viewers, _loss([], data.viewers))
    return [*steps, TrashFolder(data.path), RemoveEmptiedParent(data.path)]


def for_worktree(data: WorktreeData, lock_is_stale: bool) -> list[Step]:
    steps = opening(data, lock_is_stale)
    if data.state == MISSING:
        return [*steps, RemoveWorktree(data, "clear git's entry for it")]

    wording = "remove the worktree"
    if data.state == UNLINKED:
        wording = "move the folder to the trash"
        steps.append(Trash.whole(data.path, ""))
    steps += _clear_ignored_files(data)
    if data.branch:
        steps.append(RemoveWorktree(data, f"{wording}, and delete branch {data.branch}"))
        steps.append(DeleteBranch(data.repo, data.branch, data.commit, ""))
    else:
        steps.append(RemoveWorktree(data, wording))
    return [*steps, RemoveEmptiedParent(data.path)]


def opening(data: WorktreeData, lock_is_stale: bool) -> list[Step]:
    """The first steps for a worktree, whichever way it goes."""
    steps = _stop_viewers(data.viewers, _loss(data.rebuildable, data.viewers))
    return [*steps, PinWorktree(data, lock_is_stale)]


def discarding(data: WorktreeData) -> Step:
    return DiscardBuildOutput(data.path, data.rebuildable, _loss(data.rebuildable, data.viewers))


def for_branch(data: BranchData) -> list[Step]:
    wording = f"delete branch {data.branch} at {data.commit[:10]}"
    return [PinBranch(data), DeleteBranch(data.repo, data.branch, data.commit, wording)]


def _stop_viewers(viewers: Sequence[Viewer], loss: str) -> list[Step]:
    """These come first, since a viewer rewrites its page as it exits."""
    return [StopViewer(viewer, loss) for viewer in viewers]


def _loss(rebuildable: Sequence[str], viewers: Sequence[Viewer]) -> str:
    """All of an item's final steps give this one phrase, so that its card has a single list."""
    names = list(rebuildable)
    for viewer in viewers:
        names.append(f"its viewer, pid {viewer.pid}")
    return f"losing {some_of(names)}"


def _clear_ignored_files(data: WorktreeData) -> list[Step]:
    steps: list[Step] = []
    if data.rebuildable:
        steps.append(ProveBuildOutput(data.path, data.rebuildable))
    if data.ignored:
        steps.append(Trash(data.path, data.ignored, f"move to the trash: {some_of(data.ignored, 5)}"))
    if data.unaccounted:
        steps.append(NameUnaccounted(data.unaccounted))
    if data.rebuildable:
        steps.append(discarding(data))
    return steps


@dataclass(frozen=True)
class StopViewer(Step):
    viewer: Viewer
    item_loss: str

    def text(self) -> str:
        return f"stop the dashboard viewer, pid {self.viewer.pid}"

    def loss(self) -> str:
        return self.item_loss

    def perform(self, entry: Entry, setting: Setting) -> None:
        pid = self.viewer.pid
        entry.record(IRREVERSIBLE, f"the dashboard viewer, pid {pid} (start it again)")
        process = ending.Identity(pid, self.viewer.start)
        signal = ending.Signal([process], [ending.TERM], _VIEWER_GRACE_SECONDS)
        if pid not in ending.end_together([signal], setting):
            raise SweepkitError(f"its dashboard viewer, pid {pid}, did not exit when asked")

    def leftovers(self, setting: Setting) -> list[str]:
        if signals.is_running(self.viewer.pid, self.viewer.start):
            return [f"pid {self.viewer.pid}"]
        return []


@dataclass(frozen=True)
class TrashFolder(Step):
    path: str

    def text(self) -> str:
        return "move the folder to the trash"

    def perform(self, entry: Entry, setting: Setting) -> None:
        trash.save(entry, self.path, os.path.basename(self.path))

    def leftovers(self, setting: Setting) -> list[str]:
        return _folder_left(self.path)


@dataclass(frozen=True)
class PinWorktree(Step):
    """Keep the commits that only the worktree and its branch remember."""

    data: WorktreeData
    lock_is_stale: bool

    def text(self) -> str:
        return ""

    def perform(self, entry: Entry, setting: Setting) -> None:
        repo = open_repo(setting, self.data.repo)
        worktree = _as_judged(repo, self.data, self.lock_is_stale)
        pins.pin(entry, repo, worktree.commit, remembered_commits(repo, worktree))
        handover(setting).worktree = worktree


@dataclass(frozen=True)
class ProveBuildOutput(Step):
    """All is proved before anything moves, since one folder may hold the record that covers another."""

    root: str
    folders: Sequence[str]

    def text(self) -> str:
        return ""

    def perform(self, entry: Entry, setting: Setting) -> None:
        proofs = proofs_for(setting, self.root, self.folders)
        handover(setting).proofs = proofs
        handover(setting).recipes = {folder: describe(self.root, folder) for folder in proofs}


@dataclass(frozen=True)
class NameUnaccounted(Step):
    """Tell the user which files are saved from among the build output."""

    paths: Sequence[str]

    def text(self) -> str:
        return f"move to the trash, from among the build output: {some_of(self.paths, 20)}"

    def perform(self, entry: Entry, setting: Setting) -> None:
        """The next step saves them, by the latest proof rather than by this list."""


@dataclass(frozen=True)
class DiscardBuildOutput(Step):
    """Delete what was proved to be build output. The rest goes to the trash."""

    root: str
    folders: Sequence[str]
    item_loss: str

    can_make_room = True

    def text(self) -> str:
        return f"delete {some_of(self.folders, 5)}"

    def loss(self) -> str:
        return self.item_loss

    def make_room(self) -> bool:
        return room.delete_biggest_files(self.root, self.folders)

    def perform(self, entry: Entry, setting: Setting) -> None:
        proofs = handover(setting).proofs
        for folder in self.folders:
            if folder not in proofs:
                trash.save(entry, os.path.join(self.root, folder), folder)
        for folder, proof in proofs.items():
            on_file = file_counter(setting.progress, f"Deleting {folder} in {self.root}")
            recipe = handover(setting).recipes[folder]
            discard(entry, self.root, proof, on_file, recipe.rebuild if recipe else "")


@dataclass(frozen=True)
class RemoveWorktree(Step):
    data: WorktreeData
    wording: str

    def text(self) -> str:
        return self.wording

    def perform(self, entry: Entry, setting: Setting) -> None:
        repo = open_repo(setting, self.data.repo)
        remove_worktree(entry, repo, handover(setting).worktree, setting.locks)

    def leftovers(self, setting: Setting) -> list[str]:
        left = _folder_left(self.data.path)
        if setting.shared(Remains).has_worktree(self.data.repo, self.data.path):
            left.append("git's entry for it")
        return left


@dataclass(frozen=True)
class RemoveEmptiedParent(Step):
    """Codex makes a folder around each of its worktrees. Undo makes it again with the worktree."""

    path: str

    def text(self) -> str:
        return ""

    def perform(self, entry: Entry, setting: Setting) -> None:
        parent = os.path.dirname(self.path)
        root = os.path.dirname(parent)
        if any(is_same(root, own) for own in places.worktree_roots("codex")):
            with suppress(OSError):
                litter.remove_if_alone(parent)
            deleting.remove_emptied_parents(root, os.path.relpath(self.path, root))


@dataclass(frozen=True)
class PinBranch(JointStep):
    """Keep the branch's commits, and those that only its reflog remembers."""

    data: BranchData

    def text(self) -> str:
        return ""

    @classmethod
    def perform_together(cls, steps: Mapping[Entry, PinBranch], setting: Setting) -> dict[Entry, str]:
        """The branches are of one repository."""
        repo = open_repo(setting, next(iter(steps.values())).data.repo)
        histories = {}

        def read_histories(entries: Sequence[Entry]) -> None:
            refs = {entry: HEADS + steps[entry].data.branch for entry in entries}
            pasts = reflogs(repo.git, list(refs.values()))
            for entry, ref in refs.items():
                histories[entry] = pins.History(steps[entry].data.commit, [past.commit for past in pasts[ref]])

        unreadable = attempt_all(list(steps), read_histories)
        return {**unreadable, **pins.pin_all(repo, histories)}


@dataclass(frozen=True)
class DeleteBranch(JointStep):
    repo: str
    name: str
    commit: str
    wording: str

    def text(self) -> str:
        return self.wording

    @classmethod
    def perform_together(cls, steps: Mapping[Entry, DeleteBranch], setting: Setting) -> dict[Entry, str]:
        """The branches are of one repository."""
        repo = open_repo(setting, next(iter(steps.values())).repo)
        return delete_branches(repo, {entry: Tip(step.name, step.commit) for entry, step in steps.items()})

    def leftovers(self, setting: Setting) -> list[str]:
        if setting.shared(Remains).has_branch(self.repo, self.name):
            return ["its branch"]
        return []


@dataclass(frozen=True)
class DeleteFromRemote(Step):
    """The cleaner joins these, so that each remote gets one push."""

    data: RemoteBranchData

    def text(self) -> str:
        return f"delete branch {self.data.branch} from {self.data.remote}"

    def perform(self, entry: Entry, setting: Setting) -> None:
        data = self.data
        deletion = Deletion(data.branch, data.commit, entry)
        refused = delete_remote_branches(open_repo(setting, data.repo), data.remote, [deletion])
        if refused:
            raise SweepkitError(refused[data.branch])


class _Handover:
    """What the earlier steps of a worktree found, for its later ones."""

    worktree: Worktree
    proofs: dict[str, Proof]

    def __init__(self, setting: Setting) -> None:
        self.proofs = {}
        self.recipes: dict[str, Recipe | None] = {}


def handover(setting: Setting) -> _Handover:
    return setting.shared(_Handover)


def open_repo(setting: Setting, root: str) -> Repo:
    return setting.shared(Repositories).open(root)


def _as_judged(repo: Repo, data: WorktreeData, lock_is_stale: bool) -> Worktree:
    worktree = find_worktree(repo, data.path)
    if worktree is None or (worktree.branch, worktree.commit) != (data.branch, data.commit):
        raise SweepkitError(HEAD_OR_LOCK_CHANGED)
    if worktree.lock is not None and not lock_is_stale:
        raise SweepkitError(HEAD_OR_LOCK_CHANGED)
    return worktree


def _folder_left(path: str) -> list[str]:
    if disk.is_absent(path):
        return []
    return ["its folder"]
