"""Deleting branches from a remote in one push, and pushing them back."""

from __future__ import annotations

from collections import defaultdict
from functools import lru_cache
from typing import Mapping, NamedTuple, Sequence

from sweepkit.core import pins
from sweepkit.core.journal import Entry, Record, Run
from sweepkit.core.reverser import Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import remote
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees.branch_step import repo_of

RECORD_TYPE = "remote-branch"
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
        records[name] = entry.record(RECORD_TYPE, text, repo=repo.git_dir, remote=remote_name, name=name, commit=commit)
        changes[name] = (commit, _NO_BRANCH)
    try:
        refused = remote.push(repo, remote_name, changes)
    except (remote.PushBrokeOff, KeyboardInterrupt):
        # A rollback would find the branches there and close their entries, and then a slow host would delete them.
        for _, _, entry in deletions:
            entry.conclude(f"{remote_name} may have deleted it, or may yet; to keep it, undo run {entry.run.id} later")
        raise
    refusals = {}
    for name, why in refused.items():
        records[name].mark("restored")
        refusals[name] = f"{remote_name} refused: {why}"
    return refusals


@lru_cache(maxsize=None)
def _branches_before_undoing(run: Run, git_dir: str, remote_name: str) -> dict[str, str]:
    """One listing serves for all of a run's obstacles, since `_push_back` looks again."""
    return remote.branches(Repo(git_dir), remote_name)


def _obstacle(record: Record) -> str:
    if not record.entry.done:
        return ""
    repo = repo_of(record)
    live = _branches_before_undoing(record.entry.run, repo.git_dir, record.data["remote"])
    return _newer_branch(record, live)


def _newer_branch(record: Record, live: Mapping[str, str]) -> str:
    """Of a deletion that never finished, a branch at another commit is the one that was spared."""
    is_finished = record.entry.done and not record.entry.unfinished
    if not is_finished or live.get(record.data["name"]) in (None, record.data["commit"]):
        return ""
    return "{remote} has a newer branch named {name}; the old one was at {commit}".format(**record.data)


def _restore(record: Record) -> None:
    _push_back([record])


def _restore_together(records: Sequence[Record]) -> None:
    by_remote = defaultdict(list)
    for record in records:
        by_remote[record.data["repo"], record.data["remote"]].append(record)
    for records_of_remote in by_remote.values():
        _push_back(records_of_remote)


def _push_back(records: Sequence[Record]) -> None:
    """The records are of one remote, and go back in one push."""
    repo, remote_name = repo_of(records[0]), records[0].data["remote"]
    live = remote.branches(repo, remote_name)
    changes = {}
    for record in records:
        newer = _newer_branch(record, live)
        if newer:
            raise SweepkitError(newer)
        name, commit = record.data["name"], record.data["commit"]
        if name not in live:
            changes[name] = (_NO_BRANCH, commit)
            live[name] = commit
    if not changes:
        return
    refused = remote.push(repo, remote_name, changes)
    if refused:
        raise SweepkitError(f"{remote_name} refused: {'; '.join(refused.values())}")


REVERSER = Reverser(_restore, _obstacle, reverse_together=_restore_together)
