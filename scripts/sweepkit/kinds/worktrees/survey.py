"""One look at a repository, turned into judged items. A scan takes one look; apply takes another before each item."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Any, Iterable, Sequence

from sweepkit.core.item import Item
from sweepkit.core.state import pools_dir, state_dir
from sweepkit.core.verdicts import BLOCKED, Finding, judged, verdict_of
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import checkout, disk, fs
from sweepkit.host.ignored import find_foreign, sort_ignored, with_proofs
from sweepkit.host.paths import current_directory, is_same, is_within, relative_to
from sweepkit.host.repo import HEADS, REMOTES, Ref, ReflogEntry, Repo, reflogs
from sweepkit.host.worktree_list import Worktree, linked_admin_dir, list_worktrees, needs_branch
from sweepkit.kinds.worktrees import judge, strays
from sweepkit.kinds.worktrees.evidence import Evidence
from sweepkit.kinds.worktrees.facts import FOREIGN, MISSING, PRESENT, UNLINKED, StrayFacts, TipFacts, WorktreeFacts
from sweepkit.kinds.worktrees.keep import KeepList, protected_branches
from sweepkit.kinds.worktrees.options import DETACHED, Options
from sweepkit.kinds.worktrees.spellings import Spellings, as_typed, judge_twins
from sweepkit.kinds.worktrees.started import has_started
from sweepkit.kinds.worktrees.usage import UsageProbe

WORKTREE = "worktree"
BRANCH = "branch"
REMOTE_BRANCH = "remote-branch"
STRAY = "stray-dir"


class Survey:
    def __init__(self, repo: Repo, options: Options, evidence: Evidence, usage: UsageProbe, thorough: bool) -> None:
        """Unless `thorough`, huge rebuildable folders are searched only near their top."""
        self.repo = repo
        self.config = repo.config()
        self.worktrees = list_worktrees(repo)
        patterns = [*options.keep, *self.config.all("sweepkit.keep")]
        self.keep = KeepList(patterns, [repo.root, *options.current], repo.ignores_case)
        self.usage = usage
        self._options = options
        self._evidence = evidence
        self._thorough = thorough
        self._reflogs: dict[str, list[ReflogEntry]] = {}
        self._current = [folder for folder in (*options.current, current_directory()) if folder]

    @cached_property
    def _refs(self) -> dict[str, Ref]:
        return self.repo.refs(HEADS, REMOTES)

    @cached_property
    def branches(self) -> dict[str, Ref]:
        return {name[len(HEADS) :]: ref for name, ref in self._refs.items() if name.startswith(HEADS)}

    @cached_property
    def _protected(self) -> dict[str, str]:
        return protected_branches(self.branches, self._evidence.targets, self.repo.name_key)

    @cached_property
    def _listed_spellings(self) -> Spellings:
        return Spellings(self.branches if self.repo.ignores_case else ())

    @cached_property
    def _typed_spellings(self) -> Spellings:
        return Spellings(as_typed(self.config, self.worktrees) if self.repo.ignores_case else ())

    def tracked_commit(self, remote: str, branch: str) -> str:
        """The remote's branch of the same name. An upstream may well be another branch, such as origin/main."""
        ref = self._refs.get(f"{REMOTES}{remote}/{branch}")
        return ref.commit if ref and not ref.alias_of else ""

    def checkouts_of(self, branch: str) -> list[Worktree]:
        key = self.repo.name_key
        return [worktree for worktree in self.worktrees if key(worktree.branch) == key(branch)]

    def why_kept(self, branch: str = "", path: str = "") -> str:
        """Why this is never offered, else ""."""
        pattern = self.keep.match(branch, path)
        if path and is_same(path, self.worktrees[0].path):
            return "the main checkout"
        if path and any(self._innermost(folder, path) for folder in self._current):
            return "the current worktree"
        return f"on the keep list ({pattern})" if pattern else self._protected.get(self.repo.name_key(branch), "")

    def _innermost(self, folder: str, path: str) -> bool:
        deeper = (each.path for each in self.worktrees if is_within(each.path, path) and not is_same(each.path, path))
        return is_within(folder, path) and not any(is_within(folder, other) for other in deeper)

    def read_reflogs(self, branches: Iterable[str]) -> None:
        self._reflogs.update(
            reflogs(self.repo.git, [HEADS + name for name in branches if HEADS + name not in self._reflogs])
        )

    def _tip(self, commit: str, branch: str) -> TipFacts:
        tip = self._evidence.about(commit, branch)
        for spelling in self._typed_spellings.besides(branch):
            tip = tip._replace(pulls=[*tip.pulls, *self._evidence.about(commit, spelling).pulls])
        if not (branch and tip.proof and tip.proof.is_firm) or any(pull.head == commit for pull in tip.pulls):
            return tip
        try:
            self.read_reflogs([branch])
        except EXPECTED as error:
            return tip._replace(problem=explain(error))
        was_shared = self.config.get(f"branch.{branch}.merge") == HEADS + branch or any(
            self.tracked_commit(remote, branch) for remote in self._remotes
        )
        return tip._replace(
            started=has_started(branch, self._reflogs[HEADS + branch], tip.proof.on_mainline, was_shared)
        )

    @cached_property
    def _remotes(self) -> list[str]:
        return self.config.remotes

    def _users_of(self, branch: str, besides: str = "") -> list[str]:
        others = (worktree for worktree in self.worktrees if worktree.path != besides)
        return [each.path for each in others if needs_branch(self.repo, each, branch)]

    def _name_clash(self, branch: str) -> list[Finding]:
        return judge_twins(branch, self._listed_spellings.besides(branch))

    def _enclosed_by(self, folder: str) -> list[str]:
        others = [worktree.path for worktree in self.worktrees if worktree.path != folder]
        inside = (path for path in (*others, self.repo.git_dir, state_dir()) if is_within(path, folder))
        return [relative_to(path, folder) for path in inside]

    def _item(self, kind: str, key: Sequence[str], findings: Sequence[Finding], **fields: Any) -> Item:
        return judged(kind, (self.repo.root, *key), findings, {**fields, "repo": self.repo.root})

    def branch_item(self, name: str) -> Item:
        tip = self._tip(self.branches[name].commit, name)
        findings = judge.judge_branch(tip, self._users_of(name)) + self._name_clash(name)
        return self._item(BRANCH, [name], findings, branch=name, **_tip_fields(tip))

    def remote_branch_item(self, remote: str, name: str, commit: str, is_own: bool) -> Item:
        tip = self._evidence.about(commit, name)
        findings = judge.judge_remote_branch(tip, remote, is_own)
        return self._item(REMOTE_BRANCH, [remote, name], findings, branch=name, remote=remote, **_tip_fields(tip))

    def worktree_item(self, worktree: Worktree) -> Item:
        facts = WorktreeFacts(
            worktree,
            PRESENT,
            self._tip(worktree.commit, worktree.branch),
            self.usage.of(worktree.path),
            self._users_of(worktree.branch, besides=worktree.path),
            self._enclosed_by(worktree.path),
            DETACHED in self._options.include,
            is_within(worktree.path, pools_dir()),
        )
        try:
            facts = self._with_contents(facts._replace(state=_state_of(worktree)))
            if facts.ignored.rebuildable and verdict_of(judge.judge_worktree(facts)) != BLOCKED:
                facts = facts._replace(ignored=with_proofs(worktree.path, facts.ignored))
        except EXPECTED as error:
            facts = facts._replace(problem=explain(error))
        return self._item(
            WORKTREE,
            [worktree.path],
            judge.judge_worktree(facts) + self._name_clash(worktree.branch),
            path=worktree.path,
            branch=worktree.branch,
            **_tip_fields(facts.tip),
            state=facts.state,
            fingerprint=strays.fingerprint(worktree.path) if facts.state == UNLINKED and not facts.problem else "",
            ignored=facts.ignored.save,
            rebuildable=facts.ignored.rebuildable,
            unaccounted=list(facts.ignored.unaccounted),
            **dashboard_fields(facts),
        )

    def _with_contents(self, facts: WorktreeFacts) -> WorktreeFacts:
        worktree = facts.worktree
        if facts.state == PRESENT:
            contents = checkout.read_contents(worktree)
            ignored = sort_ignored(worktree.path, contents.ignored, self._thorough)
            foreign = [path for path in ignored.foreign if path not in facts.encloses]
            return facts._replace(contents=contents, ignored=ignored._replace(foreign=foreign))
        if facts.state == FOREIGN or not worktree.commit:
            return facts
        submodules = [f"submodule {name}" for name in disk.names_in(os.path.join(worktree.admin_dir, "modules"))]
        nested = [*facts.encloses, *submodules, *foreign_inside(worktree.path)]
        return facts._replace(staged=checkout.staged_paths(worktree), encloses=nested)

    def stray_item(self, stray: strays.Stray) -> Item:
        facts = StrayFacts(*stray, self.usage.of(stray.path), self._enclosed_by(stray.path))
        try:
            nested = sorted({*facts.encloses, *foreign_inside(stray.path)})
            facts = facts._replace(encloses=nested, fingerprint=strays.fingerprint(stray.path))
        except EXPECTED as error:
            facts = facts._replace(problem=explain(error))
        fields = {"path": stray.path, "fingerprint": facts.fingerprint, **dashboard_fields(facts)}
        return self._item(STRAY, [stray.path], judge.judge_stray(facts), **fields)


def _state_of(worktree: Worktree) -> str:
    if not worktree.admin_dir:
        return FOREIGN
    if disk.is_absent(worktree.path):
        return MISSING
    if disk.is_folder(worktree.path) and disk.is_absent(os.path.join(worktree.path, ".git")):
        return UNLINKED
    return PRESENT if is_same(linked_admin_dir(worktree.path) or "", fs.real_path(worktree.admin_dir)) else FOREIGN


def foreign_inside(folder: str) -> list[str]:
    if fs.is_mount(folder):
        return ["."]
    return find_foreign(folder, disk.names_in(folder)) if fs.is_dir(folder) else []


def _tip_fields(tip: TipFacts) -> dict[str, str]:
    return {"commit": tip.commit, "landed_as": tip.proof.commit if tip.proof and tip.proof.is_firm else ""}


def dashboard_fields(facts: WorktreeFacts | StrayFacts) -> dict[str, Any]:
    dashboards = facts.usage.dashboards
    viewers = [{"pid": viewer.pid, "start": viewer.start} for viewer in dashboards.viewers]
    return {"dashboards": list(dashboards.pages), "viewers": viewers}
