"""The branches that work lands on: each remote's default branch, and `sweepkit.target`."""

from __future__ import annotations

from typing import Mapping

from sweepkit.errors import SweepkitError
from sweepkit.host import remote
from sweepkit.host.git import GitError
from sweepkit.host.repo import HEADS, REMOTES, Config, Ref, Repo
from sweepkit.kinds.worktrees.landing.proof import Target
from sweepkit.text import shell_command

_USUAL = ("main", "master")
_MAIN_REMOTES = ("origin", "upstream")


def possible_targets(repo: Repo, config: Config, name: str) -> set[str]:
    """The remote-tracking refs of this remote that `find_targets` might choose."""
    prefix = f"{REMOTES}{name}/"
    refs = {prefix + branch for branch in _USUAL}
    for head in repo.refs(prefix + "HEAD").values():
        refs.add(head.alias_of)
    for configured in config.all("sweepkit.target"):
        refs.update((configured, REMOTES + configured, prefix + configured))
    return refs


def find_targets(repo: Repo, config: Config, reachable: list[str]) -> tuple[list[Target], list[str]]:
    """The targets, and notices. Only the remotes in `reachable` may be asked for their default branch."""
    refs = repo.refs(HEADS, REMOTES)
    if not refs:
        raise SweepkitError(f"{repo.root} has no commits yet, so nothing in it can be finished")
    targets, unknown = [], []
    fetched = [name for name in config.remotes if any(ref.startswith(f"{REMOTES}{name}/") for ref in refs)]
    for name in fetched:
        is_side = name not in _MAIN_REMOTES and len(fetched) > 1
        if branch := _default_of(repo, refs, name, name in reachable):
            targets.append(Target(f"{name}/{branch}", refs[f"{REMOTES}{name}/{branch}"].commit, branch, is_side))
        else:
            fix = shell_command("git", "remote", "set-head", name, "--auto")
            unknown.append(f"the default branch of {name} is not known; run `{fix}`, or set sweepkit.target")
    if not fetched and (branch := _local_default(repo, config, refs)):
        targets.append(Target(branch, refs[HEADS + branch].commit, branch))
    targets += [_configured(refs, config, name) for name in config.all("sweepkit.target") if name]
    if not targets:
        local = "the default branch is not known; name it with `git config sweepkit.target BRANCH`"
        raise SweepkitError(unknown[0] if unknown else local)
    return list({target.name: target for target in targets}.values()), unknown


def _default_of(repo: Repo, refs: Mapping[str, Ref], name: str, may_ask: bool) -> str | None:
    prefix = f"{REMOTES}{name}/"
    head = refs.get(prefix + "HEAD")
    if head and head.alias_of.startswith(prefix):
        return head.alias_of[len(prefix) :]
    try:
        asked = remote.default_branch(repo, name) if may_ask else None
    except GitError:
        asked = None
    return asked if asked and prefix + asked in refs else _sole_usual(refs, prefix)


def _local_default(repo: Repo, config: Config, refs: Mapping[str, Ref]) -> str | None:
    """A checkout's HEAD says nothing: it may sit on a feature branch. A bare repository's does."""
    if config.get("core.bare") == "true" and repo.head_ref() in refs:
        return repo.head_ref()[len(HEADS) :]
    local = [ref[len(HEADS) :] for ref in refs if ref.startswith(HEADS)]
    fallbacks = (config.get("init.defaultbranch"), "trunk", local[0] if len(local) == 1 else "")
    return _sole_usual(refs, HEADS) or next((name for name in fallbacks if name in local), None)


def _sole_usual(refs: Mapping[str, Ref], prefix: str) -> str | None:
    found = [name for name in _USUAL if prefix + name in refs]
    return found[0] if len(found) == 1 else None


def _configured(refs: Mapping[str, Ref], config: Config, name: str) -> Target:
    """A short name means the remote's branch where there is one: what is only merged locally has not landed yet."""
    prefixes = [f"{REMOTES}{each}/" for each in config.remotes] + [HEADS]
    for ref in (name, REMOTES + name, *(prefix + name for prefix in prefixes)):
        if ref in refs:
            ref = refs[ref].alias_of or ref
            branch = next((ref[len(prefix) :] for prefix in prefixes if ref.startswith(prefix)), name)
            return Target(ref.split("/", 2)[2], refs[ref].commit, branch)
    raise SweepkitError(
        f"sweepkit.target names {name}, which is not a branch; fetch it, or correct that git config key"
    )
