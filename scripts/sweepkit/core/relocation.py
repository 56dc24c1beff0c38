"""Following a repository that was renamed or moved after a run, and noticing one that was replaced."""

from __future__ import annotations

import os
from collections import defaultdict
from contextlib import suppress
from typing import Any, NamedTuple, Sequence

from sweepkit.core import pins
from sweepkit.core.journal import Entry, Run, moved
from sweepkit.core.reverser import Reversers
from sweepkit.errors import EXPECTED, SweepkitError, UsageError, explain
from sweepkit.host import disk, file_history, fs
from sweepkit.host.paths import current_directory, is_within
from sweepkit.host.repo import Repo

# How much shows that a repository is the one that a run changed.
_UNRELATED, _NOTHING_KNOWN, _SAME_HISTORY, _ITSELF = range(4)
_AGENT_WORKTREES = "/.claude/worktrees/"


class Located(NamedTuple):
    moves: dict[str, str]  # old folder -> new folder
    unfound: dict[Entry, str]  # with what became of each one's repository


def origin_of(root: str) -> dict[str, Any]:
    """What lets undo know the repository later, wherever it is. A rename keeps the inode."""
    try:
        repo = Repo.containing(root)
        commit = file_history.head_commit(repo.git)
        return {"git_dir": repo.git_dir, "inode": fs.target_status(repo.git_dir).st_ino, "commit": commit}
    except EXPECTED:
        return {}


def locate(run: Run, reversers: Reversers, named: Sequence[str] = ()) -> Located:
    """Look for the run's repositories where they were, at the `named` folders, and in the working directory."""
    offered = [Repo.containing(folder) for folder in named]
    located = Located({}, {})
    by_repository = _by_repository(run)
    found: dict[str, str] = {}
    causes: dict[str, str] = {}
    for root in [*by_repository, *by_repository]:  # twice: finding one may show where those beside it went
        if root in found:
            continue
        try:
            found[root] = _find(root, by_repository[root], reversers, offered, moved(root, located.moves))
        except EXPECTED as error:
            causes[root] = explain(error)
            continue
        if found[root] != root:
            located.moves.update(_moves(root, found[root]))
    for root in by_repository.keys() - found.keys():
        for entry in by_repository[root]:
            if _needs_repository(entry, root):
                located.unfound[entry] = causes[root]
    unused = [repo for repo in offered if repo.root not in found.values()]
    if unused and any(entry.is_held for entry in run.entries):
        raise UsageError(
            f"nothing shows that {unused[0].root} is a repository that run {run.id} changed; check the run and --repo"
        )
    return located


def _by_repository(run: Run) -> dict[str, list[Entry]]:
    found = defaultdict(list)
    for entry in run.entries:
        if "purged" not in entry.marks and (root := _root_of(entry)):
            found[root].append(entry)
    return found


def _root_of(entry: Entry) -> str | None:
    for git_dir in (entry.origin.get("git_dir"), *(step.data.get("repo") for step in entry.steps)):
        if git_dir:
            return Repo(git_dir).root
    # An entry of the first release has no origin. A note's last step is in the checkout that it was settled from.
    for step in reversed(entry.steps):
        if "root" in step.data:
            return str(step.data["root"])
    if os.path.isabs(entry.label) and _AGENT_WORKTREES in entry.label:
        return entry.label.partition(_AGENT_WORKTREES)[0]
    return None


def _needs_repository(entry: Entry, root: str) -> bool:
    """A stray folder beside a repository can come back without it."""
    return any("repo" in step.data or "root" in step.data or is_within(step.place, root) for step in entry.steps)


def _find(root: str, entries: Sequence[Entry], reversers: Reversers, offered: Sequence[Repo], guess: str) -> str:
    """Another clone has the same commits, so they are proof only for a repository that the user named."""
    old = _repository_at(root)
    in_place = _evidence(old, root, entries, reversers) if old else _UNRELATED
    if in_place == _ITSELF:
        return root
    has_own_marks = any(entry.origin or pins.are_in(entry) for entry in entries)
    candidates = [(repo, _SAME_HISTORY) for repo in offered]
    for folder in (current_directory(), guess):
        with suppress(*EXPECTED):
            if folder != root:
                candidates.append((Repo.containing(folder), _ITSELF if has_own_marks else _SAME_HISTORY))
    best, strongest = root, in_place
    for repo, needed in candidates:
        evidence = _evidence(repo, repo.root, entries, reversers)
        if evidence >= needed and evidence > strongest:
            best, strongest = repo.root, evidence
    if strongest != _UNRELATED:
        return best
    raise SweepkitError(f"{root} is now another repository" if old else f"the repository {root} is gone")


def _repository_at(root: str) -> Repo | None:
    if disk.is_absent(os.path.join(root, ".git")) and disk.is_absent(os.path.join(root, "HEAD")):
        return None
    if fs.is_dir(os.path.join(root, "objects")) and disk.is_absent(os.path.join(root, ".git")):
        return Repo(root)
    return Repo.containing(root)


def _evidence(repo: Repo, checkout: str, entries: Sequence[Entry], reversers: Reversers) -> int:
    if any(pins.are_in(entry) for entry in entries) and pins.held_by(repo, entries):
        return _ITSELF
    commits = _commits(entries)
    shares_history = bool(commits and repo.existing(commits))
    inode = fs.target_status(repo.git_dir).st_ino
    is_same_folder = any(entry.origin.get("inode") == inode for entry in entries)  # a new folder may reuse it
    if is_same_folder and shares_history:
        return _ITSELF
    for entry in entries:
        for step in entry.steps:
            if step.type in reversers and reversers[step.type].shows_in(step, checkout):
                return _ITSELF
    if shares_history or (is_same_folder and not commits):
        return _SAME_HISTORY
    return _UNRELATED if commits else _NOTHING_KNOWN


def _commits(entries: Sequence[Entry]) -> set[str]:
    commits = set()
    for entry in entries:
        commits.add(entry.origin.get("commit", ""))
        for step in entry.steps:
            commits.update((step.data.get("commit", ""), step.data.get("parent", ""), *step.data.get("commits", ())))
    return commits - {""}


def _moves(old: str, new: str) -> dict[str, str]:
    """If a folder above the repository is what moved, the worktrees beside the repository went along."""
    while os.path.basename(old) == os.path.basename(new) and disk.is_absent(os.path.dirname(old)):
        if os.path.dirname(new) == "/":
            break
        old, new = os.path.dirname(old), os.path.dirname(new)
    return {old: new}
