"""The costly facts about commits, gathered in bulk and kept: landing proofs and pull requests."""

from __future__ import annotations

from collections import defaultdict
from typing import Collection, Iterable, Sequence

from sweepkit.errors import SweepkitError, is_disk_full
from sweepkit.host.forge.client import Forges
from sweepkit.host.forge.model import Dependents, PullRequest
from sweepkit.host.git import GitError
from sweepkit.host.repo import COMMIT_ID, REMOTES, Repo
from sweepkit.kinds.worktrees.facts import TipFacts
from sweepkit.kinds.worktrees.landing.proof import PULL_MERGED, Proof, Target
from sweepkit.kinds.worktrees.landing.prove import prove


class Evidence:
    def __init__(
        self, repo: Repo, targets: Sequence[Target], forges: Forges | None, deleted: Collection[str] = ()
    ) -> None:
        """Offline there are no `forges`. `deleted` has the remote-tracking refs whose branches are gone."""
        self.targets = targets
        self.notices: list[str] = []
        self._repo = repo
        self._forges = forges
        self._deleted = deleted
        self._owners = forges.owners if forges else set()
        self._proofs: dict[str, Proof | None] = {}
        self._problems: dict[str, str] = {}
        self._pulls: dict[str, list[PullRequest]] = {}
        self._dependents: dict[str, dict[str, Dependents]] = defaultdict(dict)  # by branch, then by remote

    def gather(self, commits: Iterable[str], branches: Iterable[str]) -> None:
        self._prove(sorted(set(commits) - self._proofs.keys() - {""}))
        if self._forges and (names := sorted(set(branches) - self._pulls.keys() - {""})):
            pulls, problems = self._forges.pull_requests_from(names)
            by_branch = defaultdict(list)
            for pull in pulls:
                by_branch[pull.branch].append(pull)
            self._pulls.update((name, by_branch[name]) for name in names)
            if problems:
                self.notices.append(
                    f"{'; '.join(problems)}. Offline proofs stand, but open pull requests may be missed"
                )
            self._prove_merge_commits(pulls)

    def _prove_merge_commits(self, pulls: Sequence[PullRequest]) -> None:
        """Where only the forge can show a landing, the proof of its merge commit tells of a revert."""
        commits = set()
        for pull in pulls:
            proof = self._proofs.get(pull.head)
            if pull.state == "merged" and not (proof and proof.is_firm):
                commits.add(pull.merge_commit)
        if commits:
            self._prove(sorted(self._repo.existing(commits) - self._proofs.keys()))

    def gather_dependents(self, remote: str, branches: Sequence[str]) -> None:
        """Asks afresh each time, since a pull request can be opened at any moment."""
        if self._forges:
            found = self._forges.dependents(remote, branches)
        else:
            found = dict.fromkeys(branches, Dependents(unchecked="the scan was offline"))
        for branch, dependents in found.items():
            self._dependents[branch][remote] = dependents

    def dependents(self, remote: str, branch: str) -> Dependents:
        return self._dependents[branch][remote]

    def is_deleted(self, remote: str, branch: str) -> bool:
        return f"{REMOTES}{remote}/{branch}" in self._deleted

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
        return TipFacts(
            commit, proof, True, ours, names, self._problems.get(commit, ""), self._dependents.get(branch, {})
        )

    def _forge_proof(self, commit: str, pull: PullRequest) -> Proof | None:
        if pull.state != "merged" or not all(map(COMMIT_ID.fullmatch, (pull.head, pull.merge_commit))):
            return None
        if not self._repo.is_ancestor(commit, pull.head):
            return None
        of_merge = self._proofs.get(pull.merge_commit)
        for target in self.targets:
            if self._repo.is_ancestor(pull.merge_commit, target.commit):
                return Proof(PULL_MERGED, target.name, pull.merge_commit, revert=of_merge.revert if of_merge else None)
        return None
