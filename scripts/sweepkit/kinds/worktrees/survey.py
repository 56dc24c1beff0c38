"""One look at a repository, which gathers the facts for the judges.

A scan takes one look for all its items. Apply takes another just before each.
"""

from __future__ import annotations

from functools import cached_property
from typing import Iterable, Mapping, NamedTuple, Sequence

from sweepkit.core.keep import KeepList, has_keep_file
from sweepkit.core.state import pools_dir, state_dir
from sweepkit.errors import EXPECTED, explain
from sweepkit.host.checkout_reader import CheckoutReader
from sweepkit.host.launchers import own_folder
from sweepkit.host.paths import current_directory, is_same, is_within, relative_to
from sweepkit.host.repo import HEADS, REMOTES, Config, Ref, ReflogEntry, Repo, reflogs
from sweepkit.host.worktree_list import Worktree, needs_branch
from sweepkit.kinds.worktrees.data import DETACHED, MISSING, Options
from sweepkit.kinds.worktrees.evidence import Evidence
from sweepkit.kinds.worktrees.facts import BranchFacts, RemoteBranchFacts, StrayFacts, TipFacts, WorktreeFacts
from sweepkit.kinds.worktrees.folders import with_stray_contents, with_worktree_contents
from sweepkit.kinds.worktrees.keep import protected_branches
from sweepkit.kinds.worktrees.link_index import LinkIndex
from sweepkit.kinds.worktrees.moved import new_place
from sweepkit.kinds.worktrees.own_work import has_own_work
from sweepkit.kinds.worktrees.spellings import Spellings, as_typed
from sweepkit.kinds.worktrees.strays import Stray
from sweepkit.kinds.worktrees.usage import UsageProbe


class Listing(NamedTuple):
    """What git lists: all of it for a scan, and at apply the part that bears on one item."""

    config: Config
    worktrees: Sequence[Worktree]  # the main one first
    refs: Mapping[str, Ref]  # branches and remote-tracking refs


class Survey:
    def __init__(
        self,
        repo: Repo,
        listing: Listing,
        options: Options,
        evidence: Evidence,
        usage: UsageProbe,
        reader: CheckoutReader,
    ) -> None:
        self.reader = reader
        self.repo = repo
        self.config, self.worktrees, self._refs = listing
        self.evidence = evidence
        self.usage = usage
        patterns = [*options.keep, *self.config.all("sweepkit.keep")]
        self.keep = KeepList(patterns, [repo.root, *options.current], repo.ignores_case)
        self._options = options
        self._link_index = LinkIndex()
        self._reflogs: dict[str, list[ReflogEntry]] = {}
        self._current_folders = list(filter(None, [*options.current, current_directory()]))
        self._own_folder = own_folder()

    # What the repository holds.

    @cached_property
    def branches(self) -> dict[str, Ref]:
        """By their short names."""
        branches = {}
        for name, ref in self._refs.items():
            if name.startswith(HEADS):
                branches[name[len(HEADS) :]] = ref
        return branches

    @cached_property
    def remotes(self) -> list[str]:
        return self.config.remotes

    def tracked_commit(self, remote: str, branch: str) -> str:
        """Of the remote's branch of the same name. An upstream may be another, such as origin/main."""
        ref = self._refs.get(f"{REMOTES}{remote}/{branch}")
        if ref is None or ref.alias_of:
            return ""
        return ref.commit

    def worktree_at(self, path: str) -> Worktree | None:
        for worktree in self.worktrees:
            if worktree.path == path:
                return worktree
        return None

    def checkouts_of(self, branch: str) -> list[Worktree]:
        key = self.repo.name_key
        return [worktree for worktree in self.worktrees if key(worktree.branch) == key(branch)]

    def read_reflogs(self, branches: Iterable[str]) -> None:
        unread = [HEADS + name for name in branches if HEADS + name not in self._reflogs]
        self._reflogs.update(reflogs(self.repo.git, unread))

    def reflog_of(self, branch: str) -> list[ReflogEntry]:
        self.read_reflogs([branch])
        return self._reflogs[HEADS + branch]

    # What is never offered.

    def why_kept(self, branch: str = "", path: str = "") -> str | None:
        pattern = self.keep.match(branch, path)  # first, so that the list knows that it was used
        if path and is_same(path, self.worktrees[0].path):
            return "the main checkout"
        if path and self._is_current(path):
            return "the current worktree"
        if path and self._is_innermost_around(self._own_folder, path):
            return "the worktree that Sweepkit runs from"
        if path and not pattern:
            pattern = self.keep.match_inside(path)
        if pattern:
            return f"on the keep list ({pattern})"
        if path and has_keep_file(path):
            return "kept by its .worktree-keep file"
        return self._protected.get(self.repo.name_key(branch))

    @cached_property
    def _protected(self) -> dict[str, str]:
        return protected_branches(self.branches, self.evidence.targets, self.repo.name_key)

    def _is_current(self, path: str) -> bool:
        return any(self._is_innermost_around(folder, path) for folder in self._current_folders)

    def _is_innermost_around(self, folder: str, path: str) -> bool:
        return is_within(folder, path) and not self._is_in_nested_worktree(folder, path)

    def _is_in_nested_worktree(self, folder: str, outer: str) -> bool:
        for worktree in self.worktrees:
            is_nested = is_within(worktree.path, outer) and not is_same(worktree.path, outer)
            if is_nested and is_within(folder, worktree.path):
                return True
        return False

    # The facts about each kind of item.

    def branch_facts(self, name: str) -> BranchFacts:
        tip = self._tip(self.branches[name].commit, name)
        twins = self._listed_spellings.besides(name)
        return BranchFacts(self.repo.root, name, tip, self._users_of(name), twins)

    def remote_branch_facts(self, remote: str, name: str, commit: str, is_own: bool) -> RemoteBranchFacts:
        tip = self.evidence.about(commit, name)
        return RemoteBranchFacts(self.repo.root, remote, name, tip, is_own)

    def worktree_facts(self, worktree: Worktree) -> WorktreeFacts:
        return self.with_contents(self.facts_from_outside(worktree))

    def facts_from_outside(self, worktree: Worktree) -> WorktreeFacts:
        return WorktreeFacts(
            repo=self.repo.root,
            worktree=worktree,
            tip=self._tip(worktree.commit, worktree.branch),
            usage=self.usage.of(worktree.path),
            also_used_by=self._users_of(worktree.branch, besides=worktree.path),
            twins=self._listed_spellings.besides(worktree.branch),
            encloses=self._enclosed_by(worktree.path),
            include_detached=DETACHED in self._options.include,
            is_pool_slot=is_within(worktree.path, pools_dir()),
            lock_is_stale=self.usage.is_stale_lock(worktree.lock),
        )

    def with_contents(self, facts: WorktreeFacts) -> WorktreeFacts:
        has_filters = any(key.startswith("filter.") for key, _ in self.config.pairs)
        facts = with_worktree_contents(facts, self.reader, has_filters)
        if facts.state == MISSING:
            return facts._replace(moved_to=new_place(self.repo, self.worktrees, facts.worktree, self._link_index))
        return facts

    def stray_facts(self, stray: Stray, note_files: Sequence[str] = ()) -> StrayFacts:
        facts = StrayFacts(
            repo=self.repo.root,
            path=stray.path,
            evidence=stray.evidence,
            moved=stray.moved,
            usage=self.usage.of(stray.path),
            encloses=self._enclosed_by(stray.path),
            note_files=note_files,
        )
        return with_stray_contents(facts)

    def _tip(self, commit: str, branch: str) -> TipFacts:
        tip = self.evidence.about(commit, branch)
        for spelling in self._typed_spellings.besides(branch):
            tip = tip._replace(pulls=[*tip.pulls, *self.evidence.about(commit, spelling).pulls])
        if not branch or not tip.proof or not tip.proof.has_arrived:
            return tip
        if any(pull.head == commit for pull in tip.pulls):
            return tip
        # A fresh branch has "landed" too. Only its reflog tells it from one that had work.
        try:
            reflog = self.reflog_of(branch)
        except EXPECTED as error:
            return tip._replace(problem=explain(error))
        was_worked_on = has_own_work(branch, reflog, tip.proof.on_mainline, self._was_shared(branch))
        return tip._replace(has_own_work=was_worked_on)

    def _was_shared(self, branch: str) -> bool:
        if self.config.get(f"branch.{branch}.merge") == HEADS + branch:
            return True
        return any(self.tracked_commit(remote, branch) for remote in self.remotes)

    @cached_property
    def _listed_spellings(self) -> Spellings:
        if not self.repo.ignores_case:
            return Spellings([])
        return Spellings(self.branches)

    @cached_property
    def _typed_spellings(self) -> Spellings:
        if not self.repo.ignores_case:
            return Spellings([])
        return Spellings(as_typed(self.config, self.worktrees))

    def _users_of(self, branch: str, besides: str = "") -> list[str]:
        users = []
        for worktree in self.worktrees:
            if worktree.path != besides and needs_branch(self.repo, worktree, branch):
                users.append(worktree.path)
        return users

    def _enclosed_by(self, folder: str) -> list[str]:
        others = [worktree.path for worktree in self.worktrees if worktree.path != folder]
        enclosed = []
        for path in (*others, self.repo.git_dir, state_dir()):
            if is_within(path, folder):
                enclosed.append(relative_to(path, folder))
        return enclosed
