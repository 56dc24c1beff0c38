"""Looking at a plan's repositories again, at apply."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from typing import Sequence

from sweepkit.core.handler import Setting
from sweepkit.core.item import Item
from sweepkit.errors import EXPECTED, SweepkitError
from sweepkit.host.repo import Repo
from sweepkit.kinds.worktrees.evidence import Evidence
from sweepkit.kinds.worktrees.options import Options
from sweepkit.kinds.worktrees.scan import open_evidence
from sweepkit.kinds.worktrees.survey import Survey
from sweepkit.kinds.worktrees.usage import UsageProbe


class Revisit:
    """A proof is about fixed commits, so it is made once a run. Everything that can change is read each time."""

    def __init__(self, setting: Setting) -> None:
        self._options, self._ending = Options.of(setting.plan), setting.ending
        self._repos: dict[str, Repo] = {}
        self._evidence: dict[str, Evidence] = {}

    def repo(self, item: Item) -> Repo:
        root = item.fields.path("repo")
        if root not in self._repos:
            repo = Repo.containing(root)
            if repo.root != root:
                raise SweepkitError(f"{root} is no longer the top of a repository")
            self._repos[root] = repo
        return self._repos[root]

    def evidence_for(self, item: Item) -> Evidence:
        repo = self.repo(item)
        if repo.root not in self._evidence:
            self._evidence[repo.root] = open_evidence(repo, self._options.offline, fetch=False)
        return self._evidence[repo.root]

    def prepare(self, items: Sequence[Item]) -> None:
        by_repo = defaultdict(list)
        for item in items:
            by_repo[item.fields.path("repo")].append(item)
        for group in by_repo.values():
            with suppress(*EXPECTED):  # each item meets the same error again, and reports it
                commits = self.repo(group[0]).existing(item.fields.text("commit") for item in group)
                self.evidence_for(group[0]).gather(commits, [item.fields.text("branch") for item in group])

    def survey(self, item: Item) -> Survey:
        return Survey(self.repo(item), self._options, self.evidence_for(item), self.usage(), thorough=True)

    def usage(self) -> UsageProbe:
        return UsageProbe(ending=self._ending)
