"""What the HEAD of a new lease is to be."""

from __future__ import annotations

from typing import NamedTuple

from sweepkit.host import pool_git
from sweepkit.host.repo import HEADS, REMOTES
from sweepkit.pool.clone import Clone
from sweepkit.pool.refusal import Refusal


class Head(NamedTuple):
    lease_name: str
    commit: str
    branch: str = ""
    detached: str = ""  # the revision, as it was given
    base: str = ""  # where a new branch starts, as it was given
    upstream: str = ""  # for a branch that is only on a remote

    @property
    def needs_new_branch(self) -> bool:
        return bool(self.base or self.upstream)


def detached_name(revision: str) -> str:
    """The name of a lease that is on no branch."""
    return f"(detached at {revision})"


def detached_head(clone: Clone, revision: str) -> Head:
    return Head(detached_name(revision), _commit(clone, revision), detached=revision)


def branch_head(clone: Clone, name: str, create_at: str | None) -> Head:
    if not pool_git.is_valid_branch_name(clone.repo, name):
        raise Refusal("invalid_branch", f"{name} is not a valid branch name")
    on_remotes = [f"{REMOTES}{remote}/{name}" for remote in clone.config.remotes]
    refs = clone.repo.refs(HEADS + name, *on_remotes)
    local = refs.get(HEADS + name)
    if create_at is not None:
        if local:
            raise Refusal("branch_exists", f"branch {name} exists; leave out --create to lease it")
        return Head(name, _commit(clone, create_at), branch=name, base=create_at)
    if local:
        return Head(name, local.commit, branch=name)
    upstream = _choose_upstream(name, [ref for ref in on_remotes if ref in refs])
    return Head(name, refs[upstream].commit, branch=name, upstream=upstream)


def _choose_upstream(name: str, candidates: list[str]) -> str:
    """Origin's branch, or else the only one."""
    on_origin = f"{REMOTES}origin/{name}"
    if on_origin in candidates:
        return on_origin
    if len(candidates) == 1:
        return candidates[0]
    problem = "is on several remotes" if candidates else "is not here, nor among those fetched"
    way_out = "to start it, add --create or --create=REF"
    raise Refusal("unknown_branch", f"branch {name} {problem}; {way_out}")


def _commit(clone: Clone, revision: str) -> str:
    commit = pool_git.commit_named(clone.repo, revision, clone.opened_from)
    if commit is None:
        raise Refusal("unknown_ref", f"{revision} names no commit of this repository")
    return commit
