"""Reading and changing refs around a fetch, and asking which commits would be lost with them."""

from __future__ import annotations

from typing import Collection, Iterable, Mapping

from sweepkit.host.repo import REMOTES, Repo


def tracked_commits(repo: Repo) -> dict[str, str]:
    """This maps each remote-tracking ref to its commit. Aliases such as origin/HEAD are left out."""
    return {name: ref.commit for name, ref in repo.refs(REMOTES).items() if not ref.alias_of}


def not_held_locally(repo: Repo, commits: Iterable[str], nor_by: Collection[str] = ()) -> set[str]:
    """No local branch or tag leads to these commits, and no ref of `nor_by` does."""
    return repo.unreachable(commits, "--branches", "--tags", *nor_by)


def not_held_anywhere(repo: Repo, commits: Iterable[str]) -> set[str]:
    """No branch, tag or remote-tracking ref leads to these commits."""
    return repo.unreachable(commits, "--branches", "--tags", "--remotes")


def set_refs(repo: Repo, commits_by_ref: Mapping[str, str]) -> None:
    """All of the refs are set, or none is."""
    if commits_by_ref:
        repo.update_refs(f"update {ref} {commit}" for ref, commit in sorted(commits_by_ref.items()))


def delete_refs(repo: Repo, commits_by_ref: Mapping[str, str]) -> None:
    """All of the refs are deleted. If one is no longer at its commit, none is."""
    if commits_by_ref:
        repo.update_refs(f"delete {ref} {commit}" for ref, commit in commits_by_ref.items())
