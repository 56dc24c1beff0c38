"""Deleting branches from a remote in one push, and pushing them back."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from sweepkit.core import pins
from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import remote
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees.branch_step import repo_of

STEP = "remote-branch"
_NO_BRANCH = ""  # in a push, in place of a commit


class Deletion(NamedTuple):
    branch: str
    commit: str  # the branch goes only if it is still at this one
    entry: Entry


def delete_remote_branches(repo: Repo, remote_name: str, deletions: Sequence[Deletion]) -> dict[str, str]:
    """This returns the branches that the remote refused to delete, each with why."""
    records, changes = {}, {}
    for name, commit, entry in deletions:
        pins.pin(entry, repo, commit)
        text = f"branch {name} on {remote_name} at {commit[:10]}"
        records[name] = entry.record(STEP, text, repo=repo.git_dir, remote=remote_name, name=name, commit=commit)
        changes[name] = (commit, _NO_BRANCH)
    refusals = {}
    for name, why in remote.push(repo, remote_name, changes).items():
        records[name].mark("restored")
        refusals[name] = f"{remote_name} refused: {why}"
    return refusals


def _live_commit(record: Record) -> str | None:
    return remote.branches(repo_of(record), record.data["remote"]).get(record.data["name"])


def _obstacle(record: Record) -> str:
    if record.under_way or _live_commit(record) in (None, record.data["commit"]):
        return ""
    return "{remote} has a newer branch named {name}; the old one was at {commit}".format(**record.data)


def _restore(record: Record) -> None:
    if _live_commit(record) is not None:
        return
    remote_name, name = record.data["remote"], record.data["name"]
    refused = remote.push(repo_of(record), remote_name, {name: (_NO_BRANCH, record.data["commit"])})
    if refused:
        raise SweepkitError(f"{remote_name} refused: {refused[name]}")


REVERSER = Reverser(_restore, _obstacle)
