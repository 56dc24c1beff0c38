"""What `add` was asked to check out."""

from __future__ import annotations

from typing import NamedTuple

from sweepkit.host.git import Git
from sweepkit.host.repo import HEADS, REMOTES
from sweepkit.pool.clone import Clone
from sweepkit.pool.refusal import Refusal


class Wanted(NamedTuple):
    name: str  # of the lease
    commit: str
    branch: str = ""
    detached: str = ""
    base: str = ""  # where a new branch starts, as it was given
    upstream: str = ""  # for a branch that is only on a remote

    @property
    def is_new(self) -> bool:
        return bool(self.base or self.upstream)


def resolve(clone: Clone, name: str, create: str | None, detach: bool) -> Wanted:
    if detach:
        return Wanted(f"(detached at {name})", _commit(clone, name), detached=name)
    repo = clone.repo
    if name.startswith("-") or name in ("HEAD", "@") or repo.git.attempt("check-ref-format", HEADS + name).code:
        raise Refusal("invalid_branch", f"{name} is not a valid branch name")
    refs = repo.refs(HEADS + name, *(f"{REMOTES}{remote}/{name}" for remote in clone.config.remotes))
    local = refs.get(HEADS + name)
    if create is not None and local:
        raise Refusal("branch_exists", f"branch {name} exists; leave out --create to lease it")
    if create is not None:
        return Wanted(name, _commit(clone, create), name, base=create)
    if local:
        return Wanted(name, local.commit, name)
    remotes = [remote for remote in clone.config.remotes if f"{REMOTES}{remote}/{name}" in refs]
    if not remotes or (remotes[0] != "origin" and remotes[1:]):
        where = "is on several remotes" if remotes else "is not here, nor among those fetched"
        raise Refusal("unknown_branch", f"branch {name} {where}; to start it, add --create or --create=REF")
    upstream = f"{REMOTES}{remotes[0]}/{name}"
    return Wanted(name, refs[upstream].commit, name, upstream=upstream)


def _commit(clone: Clone, revision: str) -> str:
    """HEAD is that of the checkout in which the command runs."""
    found = "" if revision.startswith("-") else Git(clone.start).attempt("rev-parse", "-q", "--verify", revision).text
    commit = found and clone.repo.git.attempt("rev-parse", "-q", "--verify", f"{found.strip()}^{{commit}}").text.strip()
    if not commit or commit.startswith("^"):
        raise Refusal("unknown_ref", f"{revision} names no commit of this repository")
    return commit
