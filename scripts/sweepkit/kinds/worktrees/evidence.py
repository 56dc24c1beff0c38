"""The costly facts about commits, gathered in bulk and kept: landing proofs and pull requests."""

from __future__ import annotations

from collections import defaultdict
from contextlib import contextmanager
from typing import Collection, Container, Iterable, Iterator, Mapping, Sequence

from sweepkit.errors import SweepkitError, is_disk_full
from sweepkit.host.forge.client import Forges
from sweepkit.host.forge.model import Dependents, PullRequest
from sweepkit.host.git import GitError
from sweepkit.host.history import open_history
from sweepkit.host.repo import COMMIT_ID, REMOTES, Repo
from sweepkit.kinds.worktrees.data import UpperTip
from sweepkit.kinds.worktrees.facts import TipFacts
from sweepkit.kinds.worktrees.landing import stacks
from sweepkit.kinds.worktrees.landing.proof import PULL_MERGED, Proof, Target
from sweepkit.kinds.worktrees.landing.prove import prove, prove_unpushed
from sweepkit.kinds.worktrees.landing.unmerged import Unmerged
from sweepkit.kinds.worktrees.uppers import possible_uppers

# With this many tips that cannot be read, the fault is taken to be the repository's.
_MOST_DAMAGED_TIPS = 8


class Evidence:
    """A caller first calls `gather` for all its commits. After that, `about` is only a look-up."""

    def __init__(
        self,
        repo: Repo,
        targets: Sequence[Target],
        forges: Forges | None,
        deleted: Collection[str] = (),
        unpushed: Sequence[Target] = (),
    ) -> None:
        """Offline there are no `forges`. `deleted` has the tracking refs whose branches are gone.

        `unpushed` has the targets' local branches, where those are ahead.
        """
        self.targets = targets
        self.notices: list[str] = []
        self.forge_notices: list[str] = []  # those of the notices that tell of a forge's errors
        self.unmerged = Unmerged(repo)
        self._repo = repo
        self._forges = forges
        self._deleted = deleted
        self._unpushed = unpushed
        self._owners = forges.owners if forges else set()
        self._proofs: dict[str, Proof | None] = {}  # by commit; None where none was found
        self._stack_proofs: dict[str, Proof] = {}  # by lower commit
        self._merge_proofs: dict[str, Proof | None] = {}  # by a pull request's merge commit
        self._problems: dict[str, str] = {}  # by commit
        self._pulls: dict[str, list[PullRequest]] = {}  # by branch
        self._dependents: dict[str, dict[str, Dependents]] = defaultdict(dict)  # by branch, remote

    def gather(self, commits: Iterable[str], branches: Iterable[str]) -> None:
        """This proves the commits and asks the forges about the branches, unless that is done."""
        self._prove(_not_yet_in(self._proofs, commits))
        if self._forges:
            self._gather_pulls(self._forges, _not_yet_in(self._pulls, branches))

    def _gather_pulls(self, forges: Forges, branches: list[str]) -> None:
        if not branches:
            return
        pulls, problems = forges.pull_requests_from(branches)
        by_branch = defaultdict(list)
        for pull in pulls:
            by_branch[pull.branch].append(pull)
        for branch in branches:
            self._pulls[branch] = by_branch[branch]
        if problems:
            notice = f"{'; '.join(problems)}. Offline proofs stand, but open pull requests may be missed"
            self.notices.append(notice)
            self.forge_notices.append(notice)
        self._prove_merge_commits(pulls)

    def _prove_merge_commits(self, pulls: Sequence[PullRequest]) -> None:
        """Where only the forge can show a landing, its merge commit's proof tells of a revert."""
        commits = set()
        for pull in pulls:
            if pull.state == "merged" and not self._has_firm_proof(pull.head):
                commits.add(pull.merge_commit)
        if commits:
            self._prove(_not_yet_in(self._proofs, self._repo.existing(commits)))

    def _has_firm_proof(self, commit: str) -> bool:
        proof = self._proofs.get(commit)
        return proof is not None and proof.is_firm

    def _prove(self, tips: Sequence[str]) -> None:
        try:
            proofs = prove(self._repo, self.targets, tips, self.unmerged)
            unproved = [tip for tip in tips if tip not in proofs]
            proofs.update(prove_unpushed(self._repo, self._unpushed, unproved))
        except GitError as error:
            if is_disk_full(error):
                raise
            self._find_damaged_tips(tips, error)
            return
        for tip in tips:
            self._proofs[tip] = proofs.get(tip)

    def _find_damaged_tips(self, tips: Sequence[str], error: SweepkitError) -> None:
        """One damaged branch must not block the others, so each half is tried on its own."""
        if len(tips) > 1 and len(self._problems) < _MOST_DAMAGED_TIPS:
            middle = len(tips) // 2
            self._prove(tips[:middle])
            self._prove(tips[middle:])
            return
        for tip in tips:
            self._problems[tip] = str(error)
            self._proofs[tip] = None

    def find_stacks(self, commits: Iterable[str], remotes: Sequence[str]) -> None:
        """For gathered commits with no firm proof, this seeks a landed tip above, under any ref."""
        lowers = self._unsettled(commits)
        if lowers:
            with self._noting_unreadable_stacks():
                self._prove_lowers(lowers, possible_uppers(self._repo, remotes, self.targets, lowers, self.unmerged))

    def prove_stacks(self, claimed: Mapping[str, UpperTip]) -> None:
        """A plan claims that these commits lie below these landed tips. Both parts are proved anew."""
        existing = self._repo.existing([*claimed, *(upper.commit for upper in claimed.values())])
        lowers = existing.intersection(claimed)
        uppers = [upper for upper in claimed.values() if upper.commit in existing]
        self.gather(lowers, [])
        with self._noting_unreadable_stacks():
            self._prove_lowers(self._unsettled(lowers), uppers)

    def _unsettled(self, commits: Iterable[str]) -> set[str]:
        readable = _not_yet_in(self._problems, commits)
        return {commit for commit in readable if not self._has_firm_proof(commit)}

    @contextmanager
    def _noting_unreadable_stacks(self) -> Iterator[None]:
        try:
            yield
        except GitError as error:
            if is_disk_full(error):
                raise
            self.notices.append(f"branches that landed as part of a stack may be missed: {error}")

    def _prove_lowers(self, lowers: Collection[str], uppers: Sequence[UpperTip]) -> None:
        self.gather([upper.commit for upper in uppers], [upper.branch for upper in uppers])
        landed: dict[str, dict[str, Proof]] = defaultdict(dict)  # by target, upper commit
        for upper in uppers:
            for commit, proof in self._landings_of(upper):
                proof = proof._replace(upper=UpperTip(commit, upper.branch))
                landed[proof.target].setdefault(commit, proof)
        for target in (*self.targets, *self._unpushed):
            if target.name in landed:
                with open_history(self._repo, like=target.commit) as history:
                    proofs = stacks.prove_lowers(history, target, landed[target.name], lowers)
                for lower, proof in proofs.items():
                    self._stack_proofs[lower] = _firmer(self._stack_proofs.get(lower), proof)

    def _landings_of(self, upper: UpperTip) -> Iterator[tuple[str, Proof]]:
        """What a forge merged is the head of the pull request, which may be past the tip."""
        if not self._has_firm_proof(upper.commit):
            for pull in self._pulls.get(upper.branch, []):
                proof = self._forge_proof(upper.commit, pull)
                if proof:
                    yield pull.head, proof
        proof = self._proofs[upper.commit]
        if proof and proof.has_arrived:
            yield upper.commit, proof

    def gather_dependents(self, remote: str, branches: Sequence[str]) -> None:
        """This asks afresh each time, since a pull request can be opened at any moment."""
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

    def about(self, commit: str, branch: str) -> TipFacts:
        """The facts say that work has begun. The caller corrects that from the branch's reflog."""
        self.gather([commit], [branch])
        same_name = self._pulls.get(branch, [])
        ours = []
        for pull in same_name:  # a stranger's fork may use the name too
            if pull.head == commit or pull.head_owner.lower() in self._owners:
                ours.append(pull)
        proof = self._best_proof(commit, same_name)
        target_names = " or ".join(target.name for target in self.targets)
        problem = self._problems.get(commit, "")
        dependents = self._dependents.get(branch, {})
        return TipFacts(commit, proof, True, ours, target_names, problem, dependents)

    def _best_proof(self, commit: str, pulls: Sequence[PullRequest]) -> Proof | None:
        """A firm offline proof comes first, then the forge's word, a stack's proof, and a weak one."""
        if commit and not self._has_firm_proof(commit):
            for pull in pulls:
                proof = self._forge_proof(commit, pull)
                if proof:
                    return proof
        if commit in self._stack_proofs:
            return _firmer(self._proofs.get(commit), self._stack_proofs[commit])
        return self._proofs.get(commit)

    def _forge_proof(self, commit: str, pull: PullRequest) -> Proof | None:
        """The merged request must hold the commit, and a target must hold the request's merge."""
        if pull.state != "merged":
            return None
        if not COMMIT_ID.fullmatch(pull.head) or not COMMIT_ID.fullmatch(pull.merge_commit):
            return None
        if not self._repo.is_ancestor(commit, pull.head):
            return None
        if pull.merge_commit not in self._merge_proofs:
            self._merge_proofs[pull.merge_commit] = self._proof_by_merge_commit(pull)
        return self._merge_proofs[pull.merge_commit]

    def _proof_by_merge_commit(self, pull: PullRequest) -> Proof | None:
        proof_of_merge = self._proofs.get(pull.merge_commit)
        revert = proof_of_merge.revert if proof_of_merge else None
        for target in self.targets:
            if self._repo.is_ancestor(pull.merge_commit, target.commit):
                return Proof(PULL_MERGED, target.name, pull.merge_commit, revert=revert)
        return None


def _firmer(known: Proof | None, new: Proof) -> Proof:
    """The known proof stands, unless only the new one is firm."""
    if known is None or (new.is_firm and not known.is_firm):
        return new
    return known


def _not_yet_in(known: Container[str], names: Iterable[str]) -> list[str]:
    """This runs for each item. Subtracting a dict's keys from a set would walk the whole dict."""
    return sorted({name for name in names if name and name not in known})
