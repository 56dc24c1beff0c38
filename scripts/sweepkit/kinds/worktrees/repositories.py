"""Opening a repository's evidence, and keeping a plan's repositories open for one apply."""

from __future__ import annotations

import os
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from typing import Collection, Iterable, Mapping, NamedTuple, Sequence

from sweepkit.core.setting import Setting
from sweepkit.errors import EXPECTED, SweepkitError
from sweepkit.host import ref_locks
from sweepkit.host.checkout_reader import CheckoutReader
from sweepkit.host.forge.client import Forges
from sweepkit.host.inbound_links import Links
from sweepkit.host.network import hosts
from sweepkit.host.ref_search import RefSearch, branch_tip
from sweepkit.host.repo import HEADS, REMOTES, Config, Ref, Repo
from sweepkit.host.worktree_list import list_worktrees
from sweepkit.host.worktree_search import worktrees_around
from sweepkit.kinds.worktrees.data import BranchData, Options, RemoteBranchData, TipData, UpperTip, WorktreeData
from sweepkit.kinds.worktrees.evidence import Evidence
from sweepkit.kinds.worktrees.fetching import Fetched, fetch_all
from sweepkit.kinds.worktrees.landing.proof import Target
from sweepkit.kinds.worktrees.survey import Listing, Survey
from sweepkit.kinds.worktrees.targets import find_targets, unpushed_branches
from sweepkit.kinds.worktrees.usage import UsageProbe


class Opened(NamedTuple):
    """The evidence, with the config and the refs from which its targets were chosen."""

    evidence: Evidence
    config: Config
    refs: Mapping[str, Ref]


def open_evidence(repo: Repo, offline: bool, fetch: bool) -> Opened:
    config = repo.config()
    fetched = Fetched({}, set(), [])
    reachable = []
    if not offline:
        if fetch:
            fetched = fetch_all(repo, config)
        reachable = [name for name in config.remotes if name not in fetched.failed]
    refs = repo.refs(HEADS, REMOTES)
    targets, notices = find_targets(repo, config, refs, reachable)
    unpushed = []
    for branch in unpushed_branches(repo, refs, targets):
        if branch.name in config.all("sweepkit.target"):
            targets.append(branch)
        else:
            unpushed.append(branch)
    forges = None if offline else Forges(repo, config)
    evidence = Evidence(repo, targets, forges, fetched.deleted, unpushed)
    evidence.notices += fetched.notices + notices
    if forges and forges.unknown_hosts:
        places = ", ".join(f"{name} ({host})" for name, host in forges.unknown_hosts.items())
        evidence.notices.append(
            f"neither GitHub nor GitLab was asked about {places}, so open pull requests may be missed; "
            "for a GitHub or GitLab of your own, set GH_HOST or GITLAB_HOST"
        )
    if not config.remotes:
        evidence.notices.append("there is no remote, so landing is judged against local branches")
    return Opened(evidence, config, refs)


class Repositories:
    """The repositories of one apply, by their top folders.

    A proof is about fixed commits, so it is made once. All that can change is read for each batch.
    """

    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._options = setting.plan.options_as(Options)
        self._repos: dict[str, Repo] = {}
        self._evidence: dict[str, Evidence] = {}
        self._links: dict[str, Links] = {}
        self._ref_searches: dict[str, RefSearch] = {}

    def open(self, root: str) -> Repo:
        if root not in self._repos:
            repo = Repo.containing(root)
            if repo.root != root:
                raise SweepkitError(f"{root} is no longer the top of a repository")
            self._repos[root] = repo
        return self._repos[root]

    def evidence(self, root: str) -> Evidence:
        if root not in self._evidence:
            repo = self.open(root)
            evidence = open_evidence(repo, self._options.offline, fetch=False).evidence
            if root in self._stacks:
                evidence.prove_stacks(self._stacks[root])
            self._evidence[root] = evidence
        return self._evidence[root]

    @cached_property
    def notices(self) -> list[str]:
        """For the end of the apply. A pull request may have been opened since the scan, so a silent forge is news."""
        notices = hosts.take_notices()
        for root, evidence in self._evidence.items():
            own = list(dict.fromkeys(evidence.forge_notices))
            with suppress(*EXPECTED):  # the apply is over, and its report must still be shown
                locks = ref_locks.lingering(self.open(root))
                if locks:
                    own.append(ref_locks.how_to_clear(self.open(root), locks))
            notices += [f"{os.path.basename(root)}: {notice}" for notice in own]
        return notices

    @cached_property
    def _stacks(self) -> dict[str, dict[str, UpperTip]]:
        """By repository and lower commit. The upper tips may be unselected, or deleted by now."""
        stacks: dict[str, dict[str, UpperTip]] = defaultdict(dict)
        for item in self._setting.plan.items:
            data = item.data
            if isinstance(data, (WorktreeData, BranchData, RemoteBranchData)) and data.landed_with:
                stacks[data.repo][data.commit] = data.landed_with
        return stacks

    def prove_in_bulk(self, tips: Iterable[TipData]) -> None:
        commits, branches = defaultdict(list), defaultdict(list)
        for tip in tips:
            commits[tip.repo].append(tip.commit)
            branches[tip.repo].append(tip.branch)
        for root in commits:
            with suppress(*EXPECTED):  # each item meets the same error again, and reports it
                existing = self.open(root).existing(commits[root])
                self.evidence(root).gather(existing, branches[root])

    def survey(self, root: str, branch: str = "", path: str = "") -> Survey:
        """A fresh look, which can answer for this branch and this folder only."""
        repo = self.open(root)
        evidence = self.evidence(root)
        config = repo.config()
        worktrees = worktrees_around(repo, branch, path)
        branches = {branch}
        branches.update(worktree.branch for worktree in worktrees if worktree.path == path)
        listing = Listing(config, worktrees, self._refs_of(repo, branches - {""}, config.remotes))
        return self._survey_of(repo, listing, evidence)

    def whole_survey(self, root: str) -> Survey:
        """A fresh look at everything. If a target has moved, the proofs are made anew."""
        repo = self.open(root)
        listing = Listing(repo.config(), list_worktrees(repo), repo.refs(HEADS, REMOTES))
        if not all(_is_as_listed(target, listing) for target in self.evidence(root).targets):
            del self._evidence[root]
        return self._survey_of(repo, listing, self.evidence(root))

    def _survey_of(self, repo: Repo, listing: Listing, evidence: Evidence) -> Survey:
        links = self._links.setdefault(repo.root, Links([repo.git_dir]))
        reader = self._setting.reader = CheckoutReader(links, is_thorough=True)
        return Survey(repo, listing, self._options, evidence, self.usage(), reader)

    def usage(self) -> UsageProbe:
        return UsageProbe(self._setting.process_table)

    def _refs_of(self, repo: Repo, branches: Collection[str], remotes: Sequence[str]) -> dict[str, Ref]:
        if not branches:
            return {}
        refs = []
        for branch in branches:
            refs.append(HEADS + branch)
            for remote in remotes:
                refs.append(f"{REMOTES}{remote}/{branch}")
        if repo.root not in self._ref_searches:
            self._ref_searches[repo.root] = RefSearch(repo)
        return self._ref_searches[repo.root].around(refs)


def _is_as_listed(target: Target, listing: Listing) -> bool:
    ref = listing.refs.get(REMOTES + target.name) or listing.refs.get(HEADS + target.name)
    return ref is not None and ref.commit == target.commit


class Remains:
    """What the repositories hold once all the items are done. Each is listed once, for all steps."""

    def __init__(self, setting: Setting) -> None:
        self._repositories = setting.shared(Repositories)
        self._branches: dict[str, set[str]] = {}
        self._worktrees: dict[str, set[str]] = {}

    def has_branch(self, root: str, name: str) -> bool:
        repo = self._repositories.open(root)
        if root not in self._branches:
            self._branches[root] = set(map(repo.name_key, repo.refs(HEADS)))
        if repo.name_key(HEADS + name) not in self._branches[root]:
            return False
        return branch_tip(repo, name) is not None  # git knows whether another spelling counts

    def has_worktree(self, root: str, path: str) -> bool:
        if root not in self._worktrees:
            worktrees = list_worktrees(self._repositories.open(root))
            self._worktrees[root] = {worktree.path for worktree in worktrees}
        return path in self._worktrees[root]
