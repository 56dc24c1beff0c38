"""The scan: every worktree, branch, remote counterpart and stray folder of one repository, judged."""

from __future__ import annotations

from contextlib import suppress
from typing import Sequence

from sweepkit.core import runs
from sweepkit.core.item import Item
from sweepkit.core.outcome import Progress
from sweepkit.core.plan import Fields, Plan
from sweepkit.core.verdicts import ASK, SAFE
from sweepkit.errors import EXPECTED
from sweepkit.host import git, sizes
from sweepkit.host.forge.client import Forges
from sweepkit.host.history import REPLAY_NEEDS, can_replay
from sweepkit.host.processes.table import ProcessTable
from sweepkit.host.programs import in_parallel
from sweepkit.host.remote import push_urls
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees import strays, targets
from sweepkit.kinds.worktrees.evidence import Evidence
from sweepkit.kinds.worktrees.fetching import Fetched, fetch_all
from sweepkit.kinds.worktrees.options import Options
from sweepkit.kinds.worktrees.survey import Survey
from sweepkit.kinds.worktrees.usage import UsageProbe

TOOL = "worktrees"
_SIZING_SECONDS = 1.0


def open_evidence(repo: Repo, offline: bool, fetch: bool) -> Evidence:
    config = repo.config()
    fetched = fetch_all(repo, config) if fetch and not offline else Fetched({}, set(), [])
    reachable = [] if offline else [name for name in config.remotes if name not in fetched.failed]
    found, notices = targets.find_targets(repo, config, reachable)
    forges = None if offline else Forges(repo, config)
    evidence = Evidence(repo, found, forges, fetched.deleted)
    evidence.notices += fetched.notices + notices
    if forges and forges.unknown_hosts:
        places = ", ".join(f"{name} ({host})" for name, host in forges.unknown_hosts.items())
        evidence.notices.append(
            f"no forge was asked about {places}, so open pull requests may be missed; "
            "for a GitHub or GitLab of your own, set GH_HOST or GITLAB_HOST"
        )
    if not config.remotes:
        evidence.notices.append("there is no remote, so landing is judged against local branches")
    return evidence


def scan(repo: Repo, options: Options, progress: Progress, table: ProcessTable | None = None) -> Plan:
    progress("Reading the repository" if options.offline else "Fetching")
    evidence = open_evidence(repo, options.offline, fetch=True)
    survey = Survey(repo, options, evidence, UsageProbe(table), thorough=False)
    kept: list[dict[str, str]] = []

    def is_offered(**names: str) -> bool:
        if why := survey.why_kept(**names):
            kept.append({**names, "why": why})
        return not why

    checked_out = {worktree.branch for worktree in survey.worktrees}
    worktrees = [each for each in survey.worktrees if is_offered(branch=each.branch, path=each.path)]
    branches = [name for name in survey.branches if name not in checked_out and is_offered(branch=name)]
    folders = [stray for stray in strays.find_strays(repo, survey.worktrees) if is_offered(path=stray.path)]

    names = [*branches, *(worktree.branch for worktree in worktrees if worktree.branch in survey.branches)]
    progress(f"Proving which of {len(names):,} branches have landed")
    tips = [survey.branches[name].commit for name in names] + [worktree.commit for worktree in worktrees]
    tracked = [survey.tracked_commit(remote, name) for remote in survey.config.remotes for name in names]
    evidence.gather(tips + tracked, names)
    with suppress(*EXPECTED):  # each branch then reads its own, and is blocked if it cannot
        survey.read_reflogs(names)

    progress(f"Checking {len(worktrees):,} worktrees")
    if worktrees or folders:
        _ = survey.usage.table  # read once, and before our own git processes stand in the worktrees
    items = in_parallel(survey.worktree_item, worktrees) + [survey.branch_item(name) for name in branches]
    items += [survey.stray_item(stray) for stray in folders]
    items += _counterparts(survey, evidence, [item.fields["branch"] for item in items if item.verdict == SAFE])
    _add_subjects(repo, items)
    fields = Fields(
        repo=repo.root,
        targets=[{"name": target.name, "commit": target.commit} for target in evidence.targets],
        options=options.to_json(),
        notices=evidence.notices + _notices(survey, options),
        kept=kept,
    )
    return Plan(TOOL, with_sizes(items), fields)


def _counterparts(survey: Survey, evidence: Evidence, names: Sequence[str]) -> list[Item]:
    """Only the user's own, and only of branches that are going: a shared remote holds everyone's."""
    items = []
    for remote in survey.config.remotes:
        commits = _deletable_on(survey, evidence, remote, names)
        if commits:
            evidence.gather_dependents(remote, list(commits))
        for name, commit in commits.items():
            item = survey.remote_branch_item(remote, name, commit, is_own=True)
            item.fields["base_checked"] = not evidence.dependents(remote, name).unchecked
            items.append(item)
    return items


def _deletable_on(survey: Survey, evidence: Evidence, remote: str, names: Sequence[str]) -> dict[str, str]:
    """Branch -> its commit there, for those that only a pull request into them could still hold back."""
    if not names or len(push_urls(survey.repo, remote)) != 1:
        return {}
    tracked = {}
    for name in names:
        commit = survey.tracked_commit(remote, name)
        if commit and not evidence.is_deleted(remote, name):
            tracked[name] = commit
    own = survey.repo.authored_by_user(tracked.values(), survey.config)
    deletable = {}
    for name, commit in tracked.items():
        if survey.remote_branch_item(remote, name, commit, commit in own).verdict == ASK:
            deletable[name] = commit
    return deletable


def _add_subjects(repo: Repo, items: Sequence[Item]) -> None:
    landed = [item for item in items if item.fields.get("landed_as")]
    subjects = repo.subjects({item.fields["landed_as"] for item in landed})
    for item in landed:
        item.fields["landed_subject"] = subjects.get(item.fields["landed_as"], "")


def with_sizes(items: Sequence[Item]) -> Sequence[Item]:
    measured = sizes.measure([item.fields["path"] for item in items if "path" in item.fields], _SIZING_SECONDS)
    for item in items:
        if size := measured.get(item.fields.get("path", "")):
            item.fields.update(bytes=size.bytes, bytes_complete=size.complete)
    return items


def _notices(survey: Survey, options: Options) -> list[str]:
    notices = []
    if survey.repo.is_shallow:
        notices.append("this is a shallow clone, so older landings cannot be proved; `git fetch --unshallow` helps")
    if any(key.endswith((".promisor", ".partialclone")) for key, _ in survey.config.pairs):
        notices.append("this is a partial clone, so a squash that needs objects it lacks cannot be proved offline")
    if not can_replay():
        notices.append(
            "git {}.{} cannot replay merges (that needs {}.{}), so a squash or rebase is proved only where nothing "
            "else changed its files first".format(*git.version(), *REPLAY_NEEDS)
        )
    for pattern in options.keep:
        if not survey.keep.has_matched(pattern):
            notices.append(f"--keep {pattern} matches no branch or worktree")
    stored, problems = runs.load_all()
    return notices + survey.usage.notices() + runs.interruptions(stored) + problems
