"""The scans: all that is finished in one repository, and the machine's abandoned worktrees."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import Sequence

from sweepkit.core import codec
from sweepkit.core.item import AnyItem, Item
from sweepkit.core.outcome import Progress
from sweepkit.core.plan import Plan
from sweepkit.core.scans import Found, Project, Tables
from sweepkit.core.sizing import with_sizes
from sweepkit.core.verdicts import ASK, SAFE
from sweepkit.errors import EXPECTED
from sweepkit.host import git
from sweepkit.host.checkout_reader import CheckoutReader
from sweepkit.host.history import REPLAY_NEEDS, can_replay
from sweepkit.host.inbound_links import Links
from sweepkit.host.network import hosts
from sweepkit.host.remote import push_urls
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree, list_worktrees
from sweepkit.kinds.worktrees import abandoned
from sweepkit.kinds.worktrees.data import TOOL, Details, Kept, Options, RemoteBranchData, TargetTip
from sweepkit.kinds.worktrees.facts import WorktreeFacts
from sweepkit.kinds.worktrees.judge_folders import POOL_SLOT
from sweepkit.kinds.worktrees.kinds import BRANCH, REMOTE_BRANCH, STRAY, WORKTREE
from sweepkit.kinds.worktrees.link_index import LinkIndex
from sweepkit.kinds.worktrees.repositories import open_evidence
from sweepkit.kinds.worktrees.standing import Standings
from sweepkit.kinds.worktrees.strays import Stray, find_strays
from sweepkit.kinds.worktrees.survey import Listing, Survey
from sweepkit.kinds.worktrees.usage import UsageProbe


def scan(repo: Repo, options: Options, progress: Progress, usage: UsageProbe) -> Plan:
    progress("Reading the repository" if options.offline else "Fetching")
    survey = _survey(repo, options, usage, CheckoutReader(Links([repo.git_dir])))
    candidates = _Candidates(survey, LinkIndex())
    items = _find_items(survey, candidates, progress)
    progress("Measuring")
    items = with_sizes(items, survey.reader.tallies())
    notices = hosts.take_notices() + _notices(survey)
    for pattern in options.keep:
        if pattern not in survey.keep.used_patterns:
            notices.append(f"--keep {pattern} matches no branch or worktree")
    targets = [TargetTip(target.name, target.commit) for target in survey.evidence.targets]
    details = Details(repo.root, targets, candidates.kept)
    return Plan(TOOL, items, notices, codec.encode(options), codec.encode(details))


def sweep_project(
    project: Project, options: Options, reader: CheckoutReader, index: LinkIndex, tables: Tables
) -> Found:
    """The pool's slots are worktrees too, but in a sweep the pool reports on them."""
    survey = _survey(project.open(), options, _usage_later(tables), reader)
    found = _find_items(survey, _Candidates(survey, index), lambda _: None)
    items = [item for item in found if not _is_pool_slot(item)]
    return Found(items, _notices(survey), keep_patterns_used=survey.keep.used_patterns, counted=reader.tallies())


def _survey(repo: Repo, options: Options, usage: UsageProbe, reader: CheckoutReader) -> Survey:
    evidence, config, refs = open_evidence(repo, options.offline, fetch=True)
    return Survey(repo, Listing(config, list_worktrees(repo), refs), options, evidence, usage, reader)


def _find_items(survey: Survey, candidates: _Candidates, progress: Progress) -> list[AnyItem]:
    _gather_in_bulk(survey, candidates, progress)
    progress(f"Checking {len(candidates.worktrees):,} worktrees")
    return _with_subjects(survey.repo, _judge_all(survey, candidates))


def sweep_abandoned(tables: Tables) -> Found:
    usage = _usage_later(tables)
    items = []
    for folder, git_dir in abandoned.find().items():
        items.append(STRAY.item(abandoned.observe(folder, git_dir, usage)))
    return Found(items)


def _usage_later(tables: Tables) -> UsageProbe:
    """Folders are judged as they will be once the sweep's leaked processes have been ended."""
    usage = UsageProbe(lambda: tables.later)
    usage.table()  # so that a blind table gets its note even where there is no folder
    return usage


def _is_pool_slot(item: AnyItem) -> bool:
    return any(reason.code == POOL_SLOT for reason in item.reasons)


class _Candidates:
    """What a repository holds, sorted into what is judged and what is never offered."""

    def __init__(self, survey: Survey, index: LinkIndex) -> None:
        self._survey = survey
        self.worktrees: list[Worktree] = []
        self.branches: list[str] = []  # those with no worktree
        self.strays: list[Stray] = []
        self.kept: list[Kept] = []

        checked_out = set()
        for worktree in survey.worktrees:
            checked_out.add(worktree.branch)
            if not self._set_aside(worktree.branch, worktree.path):
                self.worktrees.append(worktree)
        for name in survey.branches:
            if name not in checked_out and not self._set_aside(branch=name):
                self.branches.append(name)
        for stray in find_strays(survey.repo, survey.worktrees, index):
            if not self._set_aside(path=stray.path):
                self.strays.append(stray)

    def _set_aside(self, branch: str | None = None, path: str | None = None) -> bool:
        why = self._survey.why_kept(branch or "", path or "")
        if why:
            self.kept.append(Kept(branch, path, why))
        return bool(why)


def _gather_in_bulk(survey: Survey, candidates: _Candidates, progress: Progress) -> None:
    """Proofs, pull requests and reflogs cost far less all at once than one by one."""
    names = list(candidates.branches)
    tips = []
    for worktree in candidates.worktrees:
        tips.append(worktree.commit)
        if worktree.branch in survey.branches:
            names.append(worktree.branch)
    for name in names:
        tips.append(survey.branches[name].commit)
        for remote in survey.remotes:
            tips.append(survey.tracked_commit(remote, name))
    progress(f"Proving which of {len(names):,} branches have landed")
    survey.evidence.gather(tips, names)
    survey.evidence.find_stacks(tips, survey.remotes)
    with suppress(*EXPECTED):  # each branch then reads its own, and is blocked if it cannot
        survey.read_reflogs(names)


def _judge_all(survey: Survey, candidates: _Candidates) -> list[AnyItem]:
    if candidates.worktrees or candidates.strays:
        survey.usage.table()  # before our own git processes stand in the worktrees
    tips = {worktree.commit for worktree in candidates.worktrees if worktree.commit}
    tips.update(survey.branches[name].commit for name in candidates.branches)
    standings = Standings(survey, tips)

    from_outside = {worktree: survey.facts_from_outside(worktree) for worktree in candidates.worktrees}

    def look_inside(worktree: Worktree) -> WorktreeFacts:
        return standings.of_worktree(survey.with_contents(from_outside[worktree]))

    items: list[AnyItem] = []
    for facts in survey.reader.for_each(look_inside, candidates.worktrees):
        items.append(WORKTREE.item(facts))
    for name in candidates.branches:
        items.append(BRANCH.item(standings.of_branch(survey.branch_facts(name))))
    # Only the counterparts of branches that are going: a shared remote holds everyone's.
    going = [item.data.branch for item in items if item.verdict == SAFE]
    for stray in candidates.strays:
        items.append(STRAY.item(survey.stray_facts(stray)))
    for remote in survey.remotes:
        items += _counterparts(survey, remote, going)
    return items


def _counterparts(survey: Survey, remote: str, names: Sequence[str]) -> list[Item[RemoteBranchData]]:
    commits = _deletable_on(survey, remote, names)
    if commits:
        survey.evidence.gather_dependents(remote, list(commits))
    items = []
    for name, commit in commits.items():
        facts = survey.remote_branch_facts(remote, name, commit, is_own=True)
        items.append(REMOTE_BRANCH.item(facts))
    return items


def _deletable_on(survey: Survey, remote: str, names: Sequence[str]) -> dict[str, str]:
    """The branches that only a pull request into them could hold back, with their commits there."""
    if not names or len(push_urls(survey.repo, remote)) != 1:
        return {}
    tracked = {}
    for name in names:
        commit = survey.tracked_commit(remote, name)
        if commit and not survey.evidence.is_deleted(remote, name):
            tracked[name] = commit
    own = survey.repo.authored_by_user(tracked.values(), survey.config)
    deletable = {}
    for name, commit in tracked.items():
        facts = survey.remote_branch_facts(remote, name, commit, is_own=commit in own)
        if REMOTE_BRANCH.judge(facts).verdict == ASK:
            deletable[name] = commit
    return deletable


def _with_subjects(repo: Repo, items: Sequence[AnyItem]) -> list[AnyItem]:
    """Each landed item gets the subject of the commit that it landed as."""
    landings = {}
    for item in items:
        if item.kind is not STRAY and item.data.landed_as:
            landings[item.id] = item.data.landed_as
    subjects = repo.subjects(set(landings.values()))
    described = []
    for item in items:
        if item.id in landings:
            subject = subjects.get(landings[item.id], "")
            item = replace(item, data=replace(item.data, landed_subject=subject))
        described.append(item)
    return described


def _notices(survey: Survey) -> list[str]:
    notices = list(survey.evidence.notices)
    if survey.repo.is_shallow:
        notices.append("this is a shallow clone, so older landings cannot be proved; `git fetch --unshallow` helps")
    if any(key.endswith((".promisor", ".partialclone")) for key, _ in survey.config.pairs):
        notices.append("this is a partial clone, so a squash that needs objects it lacks cannot be proved offline")
    if not can_replay():
        notices.append(
            "git {}.{} cannot replay merges (that needs {}.{}), so a squash or rebase is proved "
            "only where nothing else changed its files first".format(*git.version(), *REPLAY_NEEDS)
        )
    return notices + survey.usage.notices()
