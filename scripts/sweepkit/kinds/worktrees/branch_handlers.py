"""Applying the kinds `branch` and `remote-branch`."""

from __future__ import annotations

from collections import defaultdict
from typing import Sequence

from sweepkit.core import pins
from sweepkit.core.handler import Handler
from sweepkit.core.item import Item
from sweepkit.core.journal import Entry
from sweepkit.core.outcome import Action
from sweepkit.core.plan import blocked
from sweepkit.core.verdicts import SAFE
from sweepkit.errors import SweepkitError
from sweepkit.host import remote
from sweepkit.host.repo import HEADS, reflogs
from sweepkit.kinds.worktrees.branch_step import delete_branch
from sweepkit.kinds.worktrees.remote_step import delete_remote_branches
from sweepkit.kinds.worktrees.revisit import Revisit
from sweepkit.kinds.worktrees.survey import Survey


class BranchHandler(Handler):
    identity = ("branch", "commit")

    def __init__(self, revisit: Revisit) -> None:
        self._revisit = revisit

    def label(self, item: Item) -> str:
        item.fields.path("repo")
        return item.fields.text("branch")

    def batches(self, items: Sequence[Item]) -> list[list[Item]]:
        self._revisit.prepare(items)
        return super().batches(items)

    def observe(self, shown: Item) -> Item | None:
        survey, name = self._revisit.survey(shown), shown.fields.text("branch")
        if name not in survey.branches:
            return None
        why = survey.why_kept(branch=name)
        return blocked(shown, "kept", f"it is {why}") if why else survey.branch_item(name)

    def describe(self, item: Item) -> list[Action]:
        return [Action(f"delete branch {item.fields['branch']} at {item.fields['commit'][:10]}")]

    def act(self, batch: Sequence[tuple[Item, Entry]]) -> dict[str, str]:
        for item, entry in batch:
            repo, name, commit = self._revisit.repo(item), item.fields["branch"], item.fields["commit"]
            pins.pin(entry, repo, commit, (past.commit for past in reflogs(repo.git, [HEADS + name])[HEADS + name]))
            delete_branch(entry, repo, name, commit)
        return {}

    def leftovers(self, items: Sequence[Item]) -> dict[str, str]:
        repos = {self._revisit.repo(item) for item in items}
        refs = {repo: repo.refs(HEADS) for repo in repos}
        back = (item for item in items if HEADS + item.fields["branch"] in refs[self._revisit.repo(item)])
        return {item.id: "it was deleted, but exists again" for item in back}


class RemoteBranchHandler(Handler):
    identity = ("remote", "branch", "commit")

    def __init__(self, revisit: Revisit) -> None:
        self._revisit = revisit
        self._live: dict[tuple[str, str], dict[str, str]] = {}
        self._names: dict[tuple[str, str], list[str]] = defaultdict(list)

    def label(self, item: Item) -> str:
        return f"{_place(item)[1]}/{item.fields.text('branch')}"

    def batches(self, items: Sequence[Item]) -> list[list[Item]]:
        self._revisit.prepare(items)
        by_remote = defaultdict(list)
        for item in items:
            by_remote[_place(item)].append(item)
            self._names[_place(item)].append(item.fields.text("branch"))
        return list(by_remote.values())

    def observe(self, shown: Item) -> Item | None:
        survey, remote_name, name = self._revisit.survey(shown), _place(shown)[1], shown.fields.text("branch")
        if remote_name not in survey.config.remotes:
            raise SweepkitError(f"there is no remote named {remote_name}")
        evidence = self._revisit.evidence_for(shown)
        if _place(shown) not in self._live:  # one read serves the batch: the push itself checks each commit again
            evidence.gather_dependents(remote_name, self._names[_place(shown)])
            self._live[_place(shown)] = remote.branches(survey.repo, remote_name)
        commit = self._live[_place(shown)].get(name)
        if commit is None:
            return None
        if commit != survey.tracked_commit(remote_name, name):
            return blocked(shown, "moved", f"it has moved on {remote_name} since the last fetch")
        if why := survey.why_kept(branch=name) or _why_local_stays(survey, name):
            return blocked(shown, "kept", f"it is {why}")
        dependents = evidence.dependents(remote_name, name)
        if dependents.unchecked and not dependents.labels and shown.fields.get("base_checked"):
            # The user approved it on the forge's word, so going without that takes a new approval.
            text = f"pull requests into it cannot be checked again ({dependents.unchecked}); retry, or scan again"
            return blocked(shown, "unreadable", text)
        is_own = bool(survey.repo.authored_by_user([commit], survey.config))
        return survey.remote_branch_item(remote_name, name, commit, is_own)

    def describe(self, item: Item) -> list[Action]:
        return [Action(f"delete branch {item.fields['branch']} from {item.fields['remote']}")]

    def act(self, batch: Sequence[tuple[Item, Entry]]) -> dict[str, str]:
        first = batch[0][0]
        doomed = {item.fields["branch"]: (item.fields["commit"], entry) for item, entry in batch}
        refused = delete_remote_branches(self._revisit.repo(first), first.fields["remote"], doomed)
        return {item.id: refused[item.fields["branch"]] for item, _ in batch if item.fields["branch"] in refused}


def _place(item: Item) -> tuple[str, str]:
    return item.fields.path("repo"), item.fields.text("remote")


def _why_local_stays(survey: Survey, name: str) -> str:
    checkouts = survey.checkouts_of(name)
    if any(survey.why_kept(name, worktree.path) for worktree in checkouts):
        return "checked out in a worktree that is kept"
    items = [survey.worktree_item(worktree) for worktree in checkouts]
    if not checkouts and name in survey.branches:
        items.append(survey.branch_item(name))
    return next((f"still needed here ({item.explanation})" for item in items if item.verdict != SAFE), "")
