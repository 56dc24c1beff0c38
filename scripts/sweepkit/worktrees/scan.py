"""The scan: every worktree, branch, remote counterpart and stray folder of one repository, judged."""

from __future__ import annotations

from contextlib import suppress
from typing import Sequence

from sweepkit.core import runs
from sweepkit.core.outcome import Progress
from sweepkit.core.plan import ASK, SAFE, Fields, Item, Plan
from sweepkit.errors import EXPECTED
from sweepkit.host import git, sizes
from sweepkit.host.forge.client import projects_of
from sweepkit.host.history import REPLAY_NEEDS, can_replay
from sweepkit.host.processes.table import ProcessTable
from sweepkit.host.programs import in_parallel
from sweepkit.host.remote import push_urls
from sweepkit.host.repo import Repo
from sweepkit.worktrees import strays, targets
from sweepkit.worktrees.evidence import Evidence
from sweepkit.worktrees.options import Options
from sweepkit.worktrees.survey import Survey
from sweepkit.worktrees.usage import UsageProbe

TOOL = "worktrees"
_SIZING_SECONDS = 1.0


def open_evidence(repo: Repo, offline: bool, fetch: bool) -> Evidence:
    config = repo.config()
    failed = targets.refresh(repo, config) if fetch and not offline else {}
    reachable = [] if offline else [name for name in config.remotes if name not in failed]
    found, notices = targets.find_targets(repo, config, reachable)
    evidence = Evidence(repo, found, [] if offline else projects_of(repo, config))
    evidence.notices += [
        f"{name} could not be fetched ({why}); going by the last fetch" for name, why in failed.items()
    ]
    evidence.notices += notices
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
    items += _counterparts(survey, [item.fields["branch"] for item in items if item.verdict == SAFE])
    _add_subjects(repo, items)
    fields = Fields(
        repo=repo.root,
        targets=[{"name": target.name, "commit": target.commit} for target in evidence.targets],
        options=options.to_json(),
        notices=evidence.notices + _notices(survey, options),
        kept=kept,
    )
    return Plan(TOOL, with_sizes(items), fields)


def _counterparts(survey: Survey, names: Sequence[str]) -> list[Item]:
    """Only the user's own, and only of branches that are going: a shared remote holds everyone's."""
    remotes = [each for each in survey.config.remotes if names and len(push_urls(survey.repo, each)) == 1]
    tracked = [(remote, name, survey.tracked_commit(remote, name)) for remote in remotes for name in names]
    tracked = [(remote, name, commit) for remote, name, commit in tracked if commit]
    own = survey.repo.authored_by_user([commit for _, _, commit in tracked], survey.config)
    items = (survey.remote_branch_item(remote, name, commit, commit in own) for remote, name, commit in tracked)
    return [item for item in items if item.verdict == ASK]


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
    return notices + survey.usage.abandoned_ports() + runs.interruptions(stored) + problems
