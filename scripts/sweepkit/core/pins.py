"""Refs under refs/sweepkit/ that keep a run's commits from git's garbage collection."""

from __future__ import annotations

from functools import partial
from typing import Collection, Iterable, Mapping, NamedTuple, Sequence

from sweepkit.core.halving import attempt_all
from sweepkit.core.journal import Change, Entry, Record, Run, record_all
from sweepkit.host import fs
from sweepkit.host.repo import Repo

RECORD_TYPE = "pin"
ROOT = "refs/sweepkit/"
_MOST_NEEDLESS_PINS = 10  # for one entry; these cost less than asking git which of them are needed


def folder(run: Run) -> str:
    return f"{ROOT}{run.id}/"


def _prefix(entry: Entry) -> str:
    return f"{folder(entry.run)}{entry.number}/"


def are_in(entry: Entry) -> bool:
    return entry.first_record(RECORD_TYPE) is not None


class History(NamedTuple):
    """The commits that an entry must keep."""

    tip: str
    others: Collection[str] = ()  # such as those in a reflog


def pin(entry: Entry, repo: Repo, tip: str, others: Iterable[str] = ()) -> None:
    """Keep the tip, and those of the others that it does not lead to."""
    commits = sorted({tip} | repo.unreachable(set(others) - {tip}, tip))
    _make(repo, [entry.record(RECORD_TYPE, "", repo=repo.git_dir, commits=commits)])


def pin_all(repo: Repo, histories: Mapping[Entry, History]) -> dict[Entry, str]:
    """Like `pin` for each entry, though it may pin a few commits needlessly. Returns why each that failed did."""
    if not histories:
        return {}
    parents = repo.parents({commit for tip, others in histories.values() for commit in (tip, *others)})
    changes = []
    for entry, (tip, others) in histories.items():
        in_doubt = _not_just_below(tip, {commit for commit in others if commit in parents}, parents)
        if len(in_doubt) > _MOST_NEEDLESS_PINS:
            in_doubt = repo.unreachable(in_doubt, tip)
        changes.append(Change(entry, RECORD_TYPE, "", {"repo": repo.git_dir, "commits": sorted({tip} | in_doubt)}))
    refused = attempt_all(record_all(changes), partial(_make, repo))
    return {record.entry: why for record, why in refused.items()}


def _not_just_below(tip: str, others: set[str], parents: Mapping[str, Sequence[str]]) -> set[str]:
    """Those of the others that the tip does not lead to by way of the others alone."""
    left = others - {tip}
    reached = [tip]
    while reached:
        found = left.intersection(parents.get(reached.pop(), ()))
        left -= found
        reached += found
    return left


def _make(repo: Repo, records: Sequence[Record]) -> None:
    commands = []
    for record in records:
        commands += [f"update {_prefix(record.entry)}{commit} {commit}" for commit in record.data["commits"]]
    repo.update_refs(commands)


def pin_until_restored(entry: Entry, repo: Repo, commit: str) -> None:
    """This is for a commit of Sweepkit's own making, which nothing else will ever hold."""
    _make(repo, [entry.record(RECORD_TYPE, "", repo=repo.git_dir, commits=[commit], made=True)])


def held_by(repo: Repo, entries: Sequence[Entry]) -> dict[str, str]:
    """The pins that these entries, of one run, have in the repository, each with its commit."""
    prefixes = set(map(_prefix, entries))
    # A rollback asks for one entry at a time, and must not read the pins of all the others.
    searched = _prefix(entries[0]) if len(entries) == 1 else folder(entries[0].run)
    found = {}
    for name, ref in repo.refs(searched).items():
        if name.rpartition("/")[0] + "/" in prefixes:
            found[name] = ref.commit
    return found


def drop(entries: Sequence[Entry]) -> None:
    for repo in _repositories(entries):
        _delete(repo, held_by(repo, entries))


def release(entries: Sequence[Entry]) -> None:
    """Drop the pins whose commits something else holds again."""
    for repo in _repositories(entries):
        pinned = held_by(repo, entries)
        needed = repo.unreachable(pinned.values(), f"--exclude={ROOT}*", "--all", "--reflog")
        needed -= _made_commits(entries)
        _delete(repo, {ref: commit for ref, commit in pinned.items() if commit not in needed})


def count_held_by_nothing_else(entry: Entry) -> int:
    count = 0
    for repo in _repositories([entry]):
        pinned = set(held_by(repo, [entry]).values()) - _made_commits([entry])
        count += repo.count_commits(pinned, f"--exclude={ROOT}*", "--all")
    return count


def _made_commits(entries: Sequence[Entry]) -> set[str]:
    commits = set()
    for entry in entries:
        for record in entry.records:
            if record.type == RECORD_TYPE and record.data.get("made"):
                commits.update(record.commits)
    return commits


def _delete(repo: Repo, pinned: Mapping[str, str]) -> None:
    repo.update_refs(f"delete {ref} {commit}" for ref, commit in pinned.items())


def git_dirs(entries: Sequence[Entry]) -> list[str]:
    """The git folders in which the entries made pins."""
    found = []
    for entry in entries:
        for record in entry.records:
            if record.type == RECORD_TYPE:
                found.append(record.data["repo"])
    return list(dict.fromkeys(found))


def _repositories(entries: Sequence[Entry]) -> list[Repo]:
    return [Repo(git_dir) for git_dir in git_dirs(entries) if fs.is_dir(git_dir)]
