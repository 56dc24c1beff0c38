"""The branches that work lands on: each remote's default branch, and `sweepkit.target`."""

from __future__ import annotations

from contextlib import suppress
from typing import Mapping, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host import remote
from sweepkit.host.git import GitError
from sweepkit.host.repo import HEADS, REMOTES, Config, Ref, Repo
from sweepkit.kinds.worktrees.landing.proof import Target
from sweepkit.text import shell_command

_USUAL_DEFAULTS = ("main", "master")
_MAIN_REMOTES = ("origin", "upstream")
_NO_DEFAULT = "the default branch is not known; name it with `git config sweepkit.target BRANCH`"


def possible_targets(repo: Repo, config: Config, name: str) -> set[str]:
    """These are the tracking refs of the named remote that `find_targets` might choose."""
    prefix = f"{REMOTES}{name}/"
    refs = {prefix + branch for branch in _USUAL_DEFAULTS}
    for head in repo.refs(prefix + "HEAD").values():
        refs.add(head.alias_of)
    for configured in config.all("sweepkit.target"):
        refs.update((configured, REMOTES + configured, prefix + configured))
    return refs


def find_targets(
    repo: Repo, config: Config, refs: Mapping[str, Ref], reachable: list[str]
) -> tuple[list[Target], list[str]]:
    """This returns the targets, and notices. Only `reachable` remotes are asked for their default."""
    if not refs:
        raise SweepkitError(f"{repo.root} has no commits yet, so nothing in it can be finished")
    targets, notices = [], []
    fetched_remotes = [name for name in config.remotes if _was_ever_fetched(name, refs)]
    for name in fetched_remotes:
        branch = _remote_default(repo, refs, name, may_ask=name in reachable)
        if branch:
            commit = refs[f"{REMOTES}{name}/{branch}"].commit
            is_side = name not in _MAIN_REMOTES and len(fetched_remotes) > 1
            targets.append(Target(f"{name}/{branch}", commit, branch, is_side))
        else:
            notices.append(_unknown_default(name))
    if not fetched_remotes:
        branch = _local_default(repo, config, refs)
        if branch:
            targets.append(Target(branch, refs[HEADS + branch].commit, branch))
    for name in config.all("sweepkit.target"):
        if name:
            targets.append(_configured_target(refs, config, name))
    if not targets:
        raise SweepkitError(notices[0] if notices else _NO_DEFAULT)
    # A configured target replaces a default of the same name, and so is never a side one.
    by_name = {target.name: target for target in targets}
    return list(by_name.values()), notices


def unpushed_branches(repo: Repo, refs: Mapping[str, Ref], targets: Sequence[Target]) -> list[Target]:
    """The local branches of the remote targets, where they have commits that no target has."""
    names = {target.branch for target in targets} - {target.name for target in targets}
    published = [target.commit for target in targets if not target.is_side]
    branches = []
    for name in sorted(names):
        ref = refs.get(HEADS + name)
        if ref and not any(repo.is_ancestor(ref.commit, commit) for commit in published):
            branches.append(Target(name, ref.commit, name, is_unpushed=True))
    return branches


def _was_ever_fetched(remote_name: str, refs: Mapping[str, Ref]) -> bool:
    prefix = f"{REMOTES}{remote_name}/"
    return any(ref.startswith(prefix) for ref in refs)


def _unknown_default(remote_name: str) -> str:
    fix = shell_command("git", "remote", "set-head", remote_name, "--auto")
    return f"the default branch of {remote_name} is not known; run `{fix}`, or set sweepkit.target"


def _remote_default(repo: Repo, refs: Mapping[str, Ref], name: str, may_ask: bool) -> str | None:
    """The remote's HEAD as last fetched comes first, then its own word, then a usual name."""
    prefix = f"{REMOTES}{name}/"
    head = refs.get(prefix + "HEAD")
    if head and head.alias_of.startswith(prefix):
        return head.alias_of[len(prefix) :]
    if may_ask:
        with suppress(GitError):
            answer = remote.default_branch(repo, name)
            if answer and prefix + answer in refs:
                return answer
    return _sole_usual_default(refs, prefix)


def _local_default(repo: Repo, config: Config, refs: Mapping[str, Ref]) -> str | None:
    """A checkout's HEAD says nothing: it may sit on a feature branch. A bare repository's does."""
    if config.get("core.bare") == "true":
        head = repo.head_ref()
        if head in refs:
            return head[len(HEADS) :]
    usual = _sole_usual_default(refs, HEADS)
    if usual:
        return usual
    branches = [ref[len(HEADS) :] for ref in refs if ref.startswith(HEADS)]
    for name in (config.get("init.defaultbranch"), "trunk"):
        if name in branches:
            return name
    if len(branches) == 1:
        return branches[0]
    return None


def _sole_usual_default(refs: Mapping[str, Ref], prefix: str) -> str | None:
    """With both `main` and `master`, there is no telling which is in use."""
    found = [name for name in _USUAL_DEFAULTS if prefix + name in refs]
    if len(found) == 1:
        return found[0]
    return None


def _configured_target(refs: Mapping[str, Ref], config: Config, name: str) -> Target:
    """A short name gives a remote's branch if there is one. `unpushed_branches` has the local one."""
    prefixes = [f"{REMOTES}{remote_name}/" for remote_name in config.remotes] + [HEADS]
    readings = [name, REMOTES + name]
    for prefix in prefixes:
        readings.append(prefix + name)
    for reading in readings:
        if reading in refs:
            ref = refs[reading].alias_of or reading
            short_name = ref.split("/", 2)[2]  # without refs/heads/ or refs/remotes/
            return Target(short_name, refs[ref].commit, _without_prefix(ref, prefixes) or name)
    raise SweepkitError(
        f"sweepkit.target names {name}, which is not a branch; fetch it, or correct that git config key"
    )


def _without_prefix(ref: str, prefixes: list[str]) -> str | None:
    for prefix in prefixes:
        if ref.startswith(prefix):
            return ref[len(prefix) :]
    return None
