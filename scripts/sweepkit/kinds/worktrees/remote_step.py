"""Deleting branches from a remote in one push, and pushing them back."""

from __future__ import annotations

from typing import Mapping

from sweepkit.core import pins
from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import remote
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees.branch_step import repo_of

STEP = "remote-branch"


def delete_remote_branches(repo: Repo, remote_name: str, doomed: Mapping[str, tuple[str, Entry]]) -> dict[str, str]:
    """`doomed` maps each name to the commit that it must still have. Returns the names refused, with why."""
    steps = {}
    for name, (commit, entry) in doomed.items():
        pins.pin(entry, repo, commit)
        text = f"branch {name} on {remote_name} at {commit[:10]}"
        steps[name] = entry.record(STEP, text, repo=repo.git_dir, remote=remote_name, name=name, commit=commit)
    refused = remote.push(repo, remote_name, {name: (commit, "") for name, (commit, _) in doomed.items()})
    for name in refused:
        steps[name].mark("restored")
    return {name: f"{remote_name} refused: {why}" for name, why in refused.items()}


def _live_commit(step: Record) -> str | None:
    return remote.branches(repo_of(step), step.data["remote"]).get(step.data["name"])


def _obstacle(step: Record) -> str:
    if step.under_way or _live_commit(step) in (None, step.data["commit"]):
        return ""
    return "{remote} has a newer branch named {name}; the old one was at {commit}".format(**step.data)


def _restore(step: Record) -> None:
    remote_name, name = step.data["remote"], step.data["name"]
    if _live_commit(step) is None and (
        refused := remote.push(repo_of(step), remote_name, {name: ("", step.data["commit"])})
    ):
        raise SweepkitError(f"{remote_name} refused: {refused[name]}")


REVERSER = Reverser(_restore, _obstacle)
