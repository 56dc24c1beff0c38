"""The scan's fetch, which loses no commit.

A branch that was deleted on the remote keeps its remote-tracking ref for as long as that ref holds commits of its own.
Where a ref has to move or to go, such commits are pinned first.
"""

from __future__ import annotations

from typing import Collection, Iterable, Mapping, NamedTuple, Sequence

from sweepkit.host import refspecs, remote
from sweepkit.host.git import GitError
from sweepkit.host.repo import HEADS, REMOTES, Config, Repo, reflogs
from sweepkit.kinds.worktrees.targets import possible_targets
from sweepkit.text import shell_command, some_of

PINS = "refs/sweepkit/fetched/"  # then the commit, then the name that it had


class Fetched(NamedTuple):
    failed: dict[str, str]  # remote -> why
    deleted: set[str]  # the remote-tracking refs whose branches are gone
    notices: list[str]


def fetch_all(repo: Repo, config: Config) -> Fetched:
    fetched = Fetched({}, set(), [])
    earlier_pins = repo.refs(PINS)
    for name in config.remotes:
        try:
            _fetch(repo, config, name, fetched.deleted)
        except GitError as error:
            fetched.failed[name] = str(error)
            fetched.notices.append(f"{name} could not be fetched ({error}); going by the last fetch")
    new_pins = repo.refs(PINS).keys() - earlier_pins.keys()
    if new_pins:
        names = sorted({pin[len(PINS) :].partition("/")[2] for pin in new_pins})
        fetched.notices.append(
            f"the fetch replaced {some_of(names)}; the commits that nothing else held are kept: "
            f"see `{shell_command('git', 'for-each-ref', PINS)}`"
        )
    return fetched


def _fetch(repo: Repo, config: Config, name: str, deleted: set[str]) -> None:
    specs = _refspecs_of(repo, config, name)
    if not specs:
        return
    before = _tracked_commits(repo)
    expected = refspecs.tracking_refs(specs, remote.fetchable_branches(repo, name))
    gone = {ref for ref in before if ref not in expected and refspecs.tracks_a_branch(specs, ref)}
    deleted.update(gone)
    targets = possible_targets(repo, config, name)
    _pin(repo, [(ref, commit) for ref, commit in before.items() if expected.get(ref, commit) != commit])
    try:
        _remove(repo, _in_the_way(gone, expected.keys()), before)
        remote.fetch(repo, name, specs)
        now = _tracked_commits(repo)
        prunable = _held_elsewhere(repo, gone & now.keys(), now, (targets & now.keys()) - gone)
        # Judging against a target that the remote no longer has would call lost work landed.
        _remove(repo, prunable | (gone & targets), now)
    finally:
        # Someone may have pushed since the remote was listed.
        after = _tracked_commits(repo)
        _pin(repo, [(ref, commit) for ref, commit in before.items() if after.get(ref) != commit])
        _drop_needless_pins(repo)


def _refspecs_of(repo: Repo, config: Config, name: str) -> list[str]:
    configured = remote.tracking_refspecs(config, name)
    if configured:
        return configured
    default = remote.default_branch(repo, name)  # a bare clone tracks nothing
    return [f"+{HEADS}{default}:{REMOTES}{name}/{default}"] if default else []


def _tracked_commits(repo: Repo) -> dict[str, str]:
    return {name: ref.commit for name, ref in repo.refs(REMOTES).items() if not ref.alias_of}


def _in_the_way(gone: Iterable[str], expected: Collection[str]) -> list[str]:
    """Git cannot hold both origin/a and origin/a/b."""
    folders: set[str] = set()
    for ref in expected:
        folders.update(_folders_of(ref))
    return [ref for ref in gone if ref in folders or any(folder in expected for folder in _folders_of(ref))]


def _folders_of(ref: str) -> list[str]:
    parts = ref.split("/")
    return ["/".join(parts[:length]) for length in range(1, len(parts))]


def _held_elsewhere(repo: Repo, refs: set[str], commits: Mapping[str, str], targets: Collection[str]) -> set[str]:
    """Those with no commit that a local branch, a tag or one of the targets does not hold too."""
    remembered = _remembered(repo, sorted(refs), commits)
    unique = repo.unreachable([commit for _, commit in remembered], "--branches", "--tags", *targets)
    return refs - {ref for ref, commit in remembered if commit in unique}


def _remembered(repo: Repo, refs: Sequence[str], commits: Mapping[str, str]) -> list[tuple[str, str]]:
    """Each ref with its commit, and with each commit in its reflog, which goes when the ref does."""
    remembered = [(ref, commits[ref]) for ref in refs]
    for ref, reflog in reflogs(repo.git, refs).items():
        remembered += [(ref, entry.commit) for entry in reflog]
    return remembered


def _remove(repo: Repo, refs: Iterable[str], commits: Mapping[str, str]) -> None:
    present = [ref for ref in refs if ref in commits]
    if present:
        _pin(repo, _remembered(repo, present, commits))
        repo.update_refs(f"delete {ref} {commits[ref]}" for ref in present)


def _pin(repo: Repo, tips: Sequence[tuple[str, str]]) -> None:
    """Each tip is a remote-tracking ref, with a commit that it has or had."""
    at_risk = repo.unreachable([commit for _, commit in tips], "--branches", "--tags")
    commands = {f"update {PINS}{commit}/{ref[len(REMOTES) :]} {commit}" for ref, commit in tips if commit in at_risk}
    if commands:
        repo.update_refs(sorted(commands))


def _drop_needless_pins(repo: Repo) -> None:
    pins = repo.refs(PINS)
    needed = repo.unreachable([pin.commit for pin in pins.values()], "--branches", "--tags", "--remotes")
    commands = [f"delete {name} {pin.commit}" for name, pin in pins.items() if pin.commit not in needed]
    if commands:
        repo.update_refs(commands)
