"""Refs under refs/sweepkit/ that keep a run's commits from git's garbage collection."""

from __future__ import annotations

from typing import Iterable, Iterator, Sequence

from sweepkit.core.journal import Entry, Run
from sweepkit.host import fs
from sweepkit.host.repo import Repo

STEP = "pin"
_ROOT = "refs/sweepkit/"


def folder(run: Run) -> str:
    return f"{_ROOT}{run.id}/"


def _prefix(entry: Entry) -> str:
    return f"{folder(entry.run)}{entry.number}/"


def are_in(entry: Entry) -> bool:
    return any(step.type == STEP for step in entry.steps)


def held_by(repo: Repo, entries: Sequence[Entry]) -> dict[str, str]:
    """The entries' pins in this repository, each with its commit."""
    prefixes = {_prefix(entry) for entry in entries}
    return {name: ref.commit for name, ref in repo.refs(_ROOT).items() if name.rpartition("/")[0] + "/" in prefixes}


def pin(entry: Entry, repo: Repo, tip: str, others: Iterable[str] = ()) -> None:
    commits = sorted({tip} | repo.unreachable(set(others) - {tip}, tip))
    entry.record(STEP, "", repo=repo.git_dir, commits=commits)
    repo.update_refs(f"update {_prefix(entry)}{commit} {commit}" for commit in commits)


def drop(entries: Sequence[Entry]) -> None:
    for repo, pinned in _pins_by_repo(entries):
        repo.update_refs(f"delete {ref} {commit}" for ref, commit in pinned.items())


def release(entries: Sequence[Entry]) -> None:
    """Drop the pins whose commits something else holds again."""
    for repo, pinned in _pins_by_repo(entries):
        needed = repo.unreachable(pinned.values(), f"--exclude={_ROOT}*", "--all", "--reflog")
        repo.update_refs(f"delete {ref} {commit}" for ref, commit in pinned.items() if commit not in needed)


def _pins_by_repo(entries: Sequence[Entry]) -> Iterator[tuple[Repo, dict[str, str]]]:
    for git_dir in {step.data["repo"] for entry in entries for step in entry.steps if step.type == STEP}:
        if fs.is_dir(git_dir):
            repo = Repo(git_dir)
            yield repo, held_by(repo, entries)
