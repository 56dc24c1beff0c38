"""How long worktrees and branches have been idle, and how far ahead they are. No verdict rests on this."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property
from typing import Collection

from sweepkit.errors import EXPECTED
from sweepkit.host import activity
from sweepkit.host.agents.tracking import apps_tracking
from sweepkit.kinds.worktrees.data import PRESENT
from sweepkit.kinds.worktrees.facts import Ahead, BranchFacts, Standing, WorktreeFacts
from sweepkit.kinds.worktrees.survey import Survey


class Standings:
    def __init__(self, survey: Survey, tips: Collection[str]) -> None:
        """The `tips` of all the worktrees and branches that will be asked about are read at once."""
        self._survey = survey
        self._commit_times = activity.commit_times(survey.repo, tips)
        self._ahead: dict[str, Ahead] = {}
        with suppress(*EXPECTED):  # the rows then leave the counts out
            targets = [target.commit for target in survey.evidence.targets]
            self._ahead = survey.evidence.unmerged.count_ahead(targets, self._commit_times)

    @cached_property
    def _checkout_times(self) -> dict[str, int]:
        return activity.checkout_times(self._survey.repo)

    def of_worktree(self, facts: WorktreeFacts) -> WorktreeFacts:
        if facts.state != PRESENT or facts.problem:
            return facts
        worktree = facts.worktree
        standing = Standing(ahead=self._ahead.get(worktree.commit))
        with suppress(*EXPECTED):
            standing = _used_at(self._survey.reader.last_used(worktree), standing)
        tracked_by = apps_tracking(worktree.path, worktree.admin_dir)
        return facts._replace(standing=standing._replace(tracked_by=tracked_by))

    def of_branch(self, facts: BranchFacts) -> BranchFacts:
        commit = facts.tip.commit
        standing = Standing(ahead=self._ahead.get(commit))
        if commit in self._commit_times:
            moments = [self._commit_times[commit]]
            with suppress(*EXPECTED):
                moments += [entry.time for entry in self._survey.reflog_of(facts.name)[:1]]
                moments.append(self._checkout_times.get(facts.name, 0))
            standing = _used_at(max(moments), standing)
        return facts._replace(standing=standing)


def _used_at(moment: float, standing: Standing) -> Standing:
    return standing._replace(last_used=int(moment), idle_days=int(activity.days_since(moment)))
