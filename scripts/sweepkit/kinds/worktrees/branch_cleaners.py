"""Applying the kinds `branch` and `remote-branch`."""

from __future__ import annotations

import os
from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple, Sequence

from sweepkit.core import access
from sweepkit.core.cleaner import Cleaner, NotOffered
from sweepkit.core.item import AnyItem, Item
from sweepkit.core.journal import Entry
from sweepkit.core.setting import Setting
from sweepkit.core.steps import perform_side_by_side
from sweepkit.core.verdicts import SAFE
from sweepkit.errors import EXPECTED, SweepkitError
from sweepkit.host import fs, ref_locks, remote
from sweepkit.kinds.worktrees.data import BranchData, RemoteBranchData
from sweepkit.kinds.worktrees.facts import BranchFacts, RemoteBranchFacts
from sweepkit.kinds.worktrees.kinds import BRANCH, WORKTREE
from sweepkit.kinds.worktrees.remote_step import Deletion, delete_remote_branches
from sweepkit.kinds.worktrees.repositories import Repositories
from sweepkit.kinds.worktrees.standing import Standings
from sweepkit.kinds.worktrees.survey import Survey

BATCH_SIZE = 250  # this bounds how old a look can be when git acts on it, and what Ctrl-C must put back
_LOCKED = "a lock file of git's is in the way"


def git_folders(root: str, has_worktree: bool = False) -> list[str]:
    """The folders of a repository that git writes to when a branch or a worktree goes."""
    git_dir = os.path.join(root, ".git")
    if not fs.is_dir(git_dir):
        git_dir = root  # it is bare
    return access.git_folders(git_dir, has_worktree)


class BranchCleaner(Cleaner[BranchFacts, BranchData]):
    """A batch is some branches of one repository. One fresh look serves them all, and git deletes them together."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._repositories = setting.shared(Repositories)
        self._unobserved: set[str] = set()  # the names of the branches that the look has yet to serve
        self._survey: Survey | None = None
        self._standings: Standings | None = None

    def writes_to(self, item: Item[BranchData]) -> list[str]:
        return git_folders(item.data.repo)

    def batches(self, items: Sequence[Item[BranchData]]) -> list[list[Item[BranchData]]]:
        self._repositories.prove_in_bulk(item.data for item in items)
        alike = defaultdict(list)
        for item in items:
            alike[item.data.repo, item.takes_an_offer].append(item)
        batches = []
        for group in alike.values():
            batches += [group[start : start + BATCH_SIZE] for start in range(0, len(group), BATCH_SIZE)]
        return batches

    def begin_batch(self, items: Sequence[Item[BranchData]]) -> None:
        self._unobserved = {item.data.branch for item in items}
        self._survey = self._standings = None

    def observe(self, shown: Item[BranchData]) -> BranchFacts | None:
        name = shown.data.branch
        if name not in self._unobserved:
            self.begin_batch([shown])
        if self._survey is None:
            self._survey = self._look_at_batch(shown.data.repo)
        survey = self._survey
        if shown.takes_an_offer and self._standings is None:
            self._standings = Standings(survey, list(self._tips_in(survey).values()))
        self._unobserved.remove(name)
        if name not in survey.branches:
            return None
        why = survey.why_kept(name)
        if why:
            raise NotOffered(f"it is {why}")
        facts = survey.branch_facts(name)
        return self._standings.of_branch(facts) if self._standings else facts

    def act(self, batch: Sequence[tuple[Item[BranchData], Entry]]) -> dict[str, str]:
        """Git is not asked about a locked branch, since it would wait for the lock again at each one."""
        locks = ref_locks.lingering(self._repositories.open(batch[0][0].data.repo))
        locked = {item.id: _LOCKED for item, _ in batch if ref_locks.bar_deleting(locks, item.data.branch)}
        steps = {entry: item.kind.steps(item) for item, entry in batch if item.id not in locked}
        failures = perform_side_by_side(steps, self.setting) if steps else {}
        return {**locked, **{entry.item_id: why for entry, why in failures.items()}}

    def notices(self) -> list[str]:
        return self._repositories.notices

    def _look_at_batch(self, root: str) -> Survey:
        survey = self._repositories.whole_survey(root)
        tips = self._tips_in(survey)
        with suppress(*EXPECTED):  # the branch that is the cause meets the same error again, and reports it
            survey.evidence.gather(tips.values(), tips)
            survey.read_reflogs(tips)
        return survey

    def _tips_in(self, survey: Survey) -> dict[str, str]:
        """The commit of each of the batch's branches that exists."""
        return {name: survey.branches[name].commit for name in sorted(self._unobserved) if name in survey.branches}


class _Remote(NamedTuple):
    repo: str
    name: str


class RemoteBranchCleaner(Cleaner[RemoteBranchFacts, RemoteBranchData]):
    """The branches of one remote are a batch, and go in one push."""

    def __init__(self, setting: Setting) -> None:
        super().__init__(setting)
        self._repositories = setting.shared(Repositories)
        self._selected: dict[_Remote, list[Item[RemoteBranchData]]] = defaultdict(list)
        self._live_commits: dict[_Remote, dict[str, str]] = {}

    def writes_to(self, item: Item[RemoteBranchData]) -> list[str]:
        return git_folders(item.data.repo)

    def batches(self, items: Sequence[Item[RemoteBranchData]]) -> list[list[Item[RemoteBranchData]]]:
        self._repositories.prove_in_bulk(item.data for item in items)
        for item in items:
            self._selected[_Remote(item.data.repo, item.data.remote)].append(item)
        with suppress(*EXPECTED):  # each item meets the same error again, and reports it
            remote.try_hosts([(self._repositories.open(place.repo), place.name) for place in self._selected])
        return list(self._selected.values())

    def observe(self, shown: Item[RemoteBranchData]) -> RemoteBranchFacts | None:
        data = shown.data
        survey = self._repositories.survey(data.repo, data.branch)
        if data.remote not in survey.remotes:
            raise SweepkitError(f"there is no remote named {data.remote}")
        commit = self._live_commit(survey, data)
        if commit is None:
            return None
        if commit != survey.tracked_commit(data.remote, data.branch):
            raise NotOffered(f"it has moved on {data.remote} since the last fetch")
        why = survey.why_kept(data.branch) or _why_local_branch_stays(survey, data.branch)
        if why:
            raise NotOffered(f"it is {why}")
        dependents = survey.evidence.dependents(data.remote, data.branch)
        if data.base_checked and dependents.unchecked and not dependents.labels:
            # The user approved it on the forge's word, so going without that takes a new approval.
            raise NotOffered(
                f"pull requests into it cannot be checked again ({dependents.unchecked}); retry, or scan again"
            )
        is_own = bool(survey.repo.authored_by_user([commit], survey.config))
        return survey.remote_branch_facts(data.remote, data.branch, commit, is_own)

    def act(self, batch: Sequence[tuple[Item[RemoteBranchData], Entry]]) -> dict[str, str]:
        deletions, ids = [], {}
        for item, entry in batch:
            deletions.append(Deletion(item.data.branch, item.data.commit, entry))
            ids[item.data.branch] = item.id
        first = batch[0][0].data
        refused = delete_remote_branches(self._repositories.open(first.repo), first.remote, deletions)
        return {ids[name]: why for name, why in refused.items()}

    def notices(self) -> list[str]:
        return self._repositories.notices

    def _live_commit(self, survey: Survey, data: RemoteBranchData) -> str | None:
        """One reading of the remote serves its batch, since the push checks each commit again."""
        place = _Remote(data.repo, data.remote)
        if place not in self._live_commits:
            names = [item.data.branch for item in self._selected[place]]
            commits = remote.branches(survey.repo, data.remote)  # first, so that a dead host spares the forge
            survey.evidence.gather_dependents(data.remote, names)
            self._live_commits[place] = commits
        return self._live_commits[place].get(data.branch)


def _why_local_branch_stays(survey: Survey, name: str) -> str | None:
    """A remote branch goes only if its local branch is gone, or is safe to go too."""
    checkouts = survey.checkouts_of(name)
    for worktree in checkouts:
        if survey.why_kept(name, worktree.path):
            return "checked out in a worktree that is kept"
    local: list[AnyItem] = []
    for worktree in checkouts:
        local.append(WORKTREE.item(survey.worktree_facts(worktree)))
    if not checkouts and name in survey.branches:
        local.append(BRANCH.item(survey.branch_facts(name)))
    for item in local:
        if item.verdict != SAFE:
            return f"still needed here ({item.explanation})"
    return None
