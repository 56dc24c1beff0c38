"""The scan's fetch, which loses no commit.

A branch that was deleted on the remote keeps its remote-tracking ref for as long as that ref holds
commits of its own. Where a ref has to move or to go, such commits are first *pinned*: each gets a
ref under refs/sweepkit/fetched/. A pin is dropped once something else holds its commit.
"""

from __future__ import annotations

from functools import partial
from typing import Collection, Iterable, Mapping, NamedTuple, Sequence

from sweepkit.host import refspecs, remote, tracking_refs
from sweepkit.host.git import GitError
from sweepkit.host.network.hosts import Unanswered, note_offline
from sweepkit.host.network.watching import side_by_side
from sweepkit.host.repo import HEADS, REMOTES, Config, Repo, reflogs
from sweepkit.kinds.worktrees.targets import possible_targets
from sweepkit.text import shell_command, some_of

PINS = "refs/sweepkit/fetched/"  # then the commit, then the name that it had


class Fetched(NamedTuple):
    failed: dict[str, str]  # remote -> why
    deleted: set[str]  # the remote-tracking refs whose branches are gone
    notices: list[str]


class _Tip(NamedTuple):
    """A remote-tracking ref, with a commit that it has or had."""

    ref: str
    commit: str


class _Listing(NamedTuple):
    """What a remote holds."""

    specs: list[str]
    expected: dict[str, str]  # the commit that each remote-tracking ref should have


def fetch_all(repo: Repo, config: Config) -> Fetched:
    fetched = Fetched(failed={}, deleted=set(), notices=[])
    earlier_refs = repo.refs(PINS, REMOTES)
    listings = side_by_side(partial(_list, repo, config), config.remotes)
    for name, listing in zip(config.remotes, listings):
        try:
            if isinstance(listing, GitError):
                raise listing
            _fetch(repo, config, name, listing, earlier_refs, fetched.deleted)
        except Unanswered as error:
            fetched.failed[name] = str(error)
            note_offline(repo.root, error)
        except GitError as error:
            fetched.failed[name] = str(error)
            notice = f"{name} could not be fetched ({error}); going by the last fetch"
            fetched.notices.append(notice)
    new_pins = repo.refs(PINS).keys() - earlier_refs.keys()
    if new_pins:
        fetched.notices.append(_notice_of_pins(new_pins))
    return fetched


def _notice_of_pins(pins: Iterable[str]) -> str:
    names = set()
    for pin in pins:
        _commit, _, name = pin[len(PINS) :].partition("/")
        names.add(name)
    return (
        f"the fetch replaced {some_of(sorted(names))}; the commits that nothing else held are kept: "
        f"see `{shell_command('git', 'for-each-ref', PINS)}`"
    )


def _list(repo: Repo, config: Config, name: str) -> _Listing | GitError:
    try:
        specs = _refspecs_of(repo, config, name)
        branches = remote.fetchable_branches(repo, name) if specs else {}
    except GitError as error:
        return error
    return _Listing(specs, refspecs.tracking_refs(specs, branches))


def _fetch(
    repo: Repo, config: Config, name: str, listing: _Listing, earlier_refs: Collection[str], deleted: set[str]
) -> None:
    """The refs whose branches are gone are added to `deleted`, even if the fetch then fails.

    Only `earlier_refs` can be gone: a ref that is newer than the listing may stand for a newer branch.
    """
    specs, expected = listing
    if not specs:
        return
    before = tracking_refs.tracked_commits(repo)
    gone = set()
    about_to_move = []
    for ref, commit in before.items():
        if ref in expected:
            if expected[ref] != commit:
                about_to_move.append(_Tip(ref, commit))
        elif ref in earlier_refs and refspecs.tracks_a_branch(specs, ref):
            gone.add(ref)
    deleted.update(gone)
    targets = possible_targets(repo, config, name)

    _pin(repo, about_to_move)
    try:
        _remove(repo, _in_the_way(gone, expected.keys()), before)
        is_up_to_date = refspecs.names_all_branches(specs) and expected.items() <= before.items()
        if not (is_up_to_date and remote.is_on_a_host(repo, name)):  # that spares the host a second connection
            remote.fetch(repo, name, specs)
        _prune(repo, gone, targets)
    finally:
        # Someone may have pushed since the remote was listed.
        _pin(repo, _moved_since(repo, before))
        _drop_needless_pins(repo)


def _refspecs_of(repo: Repo, config: Config, name: str) -> list[str]:
    configured = remote.tracking_refspecs(config, name)
    if configured:
        return configured
    default = remote.default_branch(repo, name)  # a bare clone tracks nothing
    if not default:
        return []
    return [f"+{HEADS}{default}:{REMOTES}{name}/{default}"]


def _moved_since(repo: Repo, before: Mapping[str, str]) -> list[_Tip]:
    now = tracking_refs.tracked_commits(repo)
    return [_Tip(ref, commit) for ref, commit in before.items() if now.get(ref) != commit]


def _in_the_way(gone: Iterable[str], expected: Collection[str]) -> list[str]:
    """Git cannot hold both origin/a and origin/a/b."""
    expected_folders: set[str] = set()
    for ref in expected:
        expected_folders.update(_folders_of(ref))
    in_the_way = []
    for ref in gone:
        if ref in expected_folders or any(folder in expected for folder in _folders_of(ref)):
            in_the_way.append(ref)
    return in_the_way


def _folders_of(ref: str) -> list[str]:
    parts = ref.split("/")
    return ["/".join(parts[:length]) for length in range(1, len(parts))]


def _prune(repo: Repo, gone: set[str], targets: set[str]) -> None:
    """A ref whose branch is gone is removed if it holds no commit of its own, or is a target."""
    commits = tracking_refs.tracked_commits(repo)
    living_targets = (targets & commits.keys()) - gone
    prunable = gone & commits.keys()
    tips = _present_and_past_tips(repo, sorted(prunable), commits)
    unique = tracking_refs.not_held_locally(repo, _commits_of(tips), nor_by=living_targets)
    for tip in tips:
        if tip.commit in unique:
            prunable.discard(tip.ref)
    # Judging against a target that the remote no longer has would call lost work landed.
    _remove(repo, prunable | (gone & targets), commits)


def _present_and_past_tips(repo: Repo, refs: Sequence[str], commits: Mapping[str, str]) -> list[_Tip]:
    """The past ones are in the ref's reflog, which goes when the ref does."""
    tips = [_Tip(ref, commits[ref]) for ref in refs]
    for ref, reflog in reflogs(repo.git, refs).items():
        for entry in reflog:
            tips.append(_Tip(ref, entry.commit))
    return tips


def _commits_of(tips: Iterable[_Tip]) -> list[str]:
    return [tip.commit for tip in tips]


def _remove(repo: Repo, refs: Iterable[str], commits: Mapping[str, str]) -> None:
    present = {ref: commits[ref] for ref in refs if ref in commits}
    _pin(repo, _present_and_past_tips(repo, list(present), commits))
    tracking_refs.delete_refs(repo, present)


def _pin(repo: Repo, tips: Sequence[_Tip]) -> None:
    at_risk = tracking_refs.not_held_locally(repo, _commits_of(tips))
    pins = {}
    for ref, commit in tips:
        if commit in at_risk:
            pins[f"{PINS}{commit}/{ref[len(REMOTES) :]}"] = commit
    tracking_refs.set_refs(repo, pins)


def _drop_needless_pins(repo: Repo) -> None:
    pins = {name: ref.commit for name, ref in repo.refs(PINS).items()}
    needed = tracking_refs.not_held_anywhere(repo, pins.values())
    needless = {name: commit for name, commit in pins.items() if commit not in needed}
    tracking_refs.delete_refs(repo, needless)
