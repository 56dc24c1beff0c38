"""The costly facts about commits, gathered in bulk and kept: landing proofs and pull requests."""

from __future__ import annotations

from collections import defaultdict
from typing import Iterable, Sequence

from sweepkit.errors import SweepkitError, is_disk_full
from sweepkit.host.forge.client import read_pull_requests
from sweepkit.host.forge.model import Project, PullRequest
from sweepkit.host.git import GitError
from sweepkit.host.repo import COMMIT_ID, Repo
from sweepkit.worktrees.facts import TipFacts
from sweepkit.worktrees.landing.proof import PULL_MERGED, Proof, Target
from sweepkit.worktrees.landing.prove import prove


class Evidence:
    def __init__(self, repo: Repo, targets: Sequence[Target], projects: Sequence[Project]) -> None:
        self.targets = targets
        self.notices: list[str] = []
        self._repo = repo
        self._projects = projects
        self._owners = {project.owner.lower() for project in projects}
        self._proofs: dict[str, Proof | None] = {}
        self._problems: dict[str, str] = {}
        self._pulls: dict[str, list[PullRequest]] = {}

    def gather(self, commits: Iterable[str], branches: Iterable[str]) -> None:
        self._prove(sorted(set(commits) - self._proofs.keys() - {""}))
        if self._projects and (names := sorted(set(branches) - self._pulls.keys() - {""})):
            pulls, problems = read_pull_requests(self._projects, names)
            by_branch = defaultdict(list)
            for pull in pulls:
                by_branch[pull.branch].append(pull)
            self._pulls.update((name, by_branch[name]) for name in names)
            if problems:
                self.notices.append(
                    f"{'; '.join(problems)}. Offline proofs stand, but open pull requests may be missed"
                )

    def _prove(self, tips: Sequence[str]) -> None:
        try:
            proofs = prove(self._repo, self.targets, tips)
        except GitError as error:
            if is_disk_full(error):
                raise
            self._isolate(tips, error)
        else:
            self._proofs.update((tip, proofs.get(tip)) for tip in tips)

    def _isolate(self, tips: Sequence[str], error: SweepkitError) -> None:
        """One damaged branch must not block the others. A fault that hits both halves alike is the repository's."""
        if len(tips) > 1 and len(self._problems) < 8:
            self._prove(tips[: len(tips) // 2])
            self._prove(tips[len(tips) // 2 :])
        else:
            self._problems.update(dict.fromkeys(tips, str(error)))
            self._proofs.update(dict.fromkeys(tips))

    def about(self, commit: str, branch: str) -> TipFacts:
        """`started` is for the caller to correct: it depends on the branch's reflog."""
        self.gather([commit], [branch])
        named = self._pulls.get(branch, [])
        ours = [pull for pull in named if pull.head == commit or pull.head_owner.lower() in self._owners]
        proof = self._proofs.get(commit)
        if commit and not (proof and proof.is_firm):
            proof = next(filter(None, (self._forge_proof(commit, pull) for pull in named)), proof)
        names = " or ".join(target.name for target in self.targets)
        return TipFacts(commit, proof, True, ours, names, self._problems.get(commit, ""))

    def _forge_proof(self, commit: str, pull: PullRequest) -> Proof | None:
        if pull.state != "merged" or not all(map(COMMIT_ID.fullmatch, (pull.head, pull.merge_commit))):
            return None
        if not self._repo.is_ancestor(commit, pull.head):
            return None
        reached = (target for target in self.targets if self._repo.is_ancestor(pull.merge_commit, target.commit))
        return next((Proof(PULL_MERGED, target.name, pull.merge_commit) for target in reached), None)
