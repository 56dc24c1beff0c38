"""The judges of worktrees and stray folders. They are pure, and scan and apply call the same ones."""

from __future__ import annotations

from typing import Sequence

from sweepkit.core.occupancy import linked_into
from sweepkit.core.unsaved import unsaved_work
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, Finding, Judged, judged, verdict_of
from sweepkit.kinds.worktrees import judge_shelving
from sweepkit.kinds.worktrees.data import FOREIGN, MISSING, UNLINKED, StrayData, Viewer, WorktreeData
from sweepkit.kinds.worktrees.facts import StrayFacts, Usage, WorktreeFacts
from sweepkit.kinds.worktrees.judge_branches import judge_other_users, judge_tip, landed_as, unreadable
from sweepkit.kinds.worktrees.spellings import judge_twins
from sweepkit.text import shell_command, some_of

POOL_SLOT = "pool-slot"
STALE_LOCK = "stale-lock"


def judge_worktree(facts: WorktreeFacts) -> Judged[WorktreeData]:
    worktree = facts.worktree
    findings = _worktree_findings(facts)
    data = WorktreeData(
        repo=facts.repo,
        path=worktree.path,
        branch=worktree.branch,
        commit=facts.tip.commit,
        landed_as=landed_as(facts.tip),
        landed_with=facts.tip.upper,
        state=facts.state,
        fingerprint=facts.fingerprint,
        ignored=facts.ignored.save,
        rebuildable=facts.ignored.rebuildable,
        unaccounted=facts.ignored.unaccounted,
        dashboards=facts.usage.dashboards.pages,
        viewers=_viewers(facts.usage),
        submodules=(facts.contents and facts.contents.submodules) or None,
        filtered=facts.filtered or None,
    )
    result = judged([facts.repo, worktree.path], findings, data)
    branch_landed = bool(worktree.branch) and judge_tip(facts.tip).verdict == SAFE
    return judge_shelving.for_worktree(facts, findings, result, branch_landed)


def may_go(facts: WorktreeFacts) -> bool:
    """Whether any decision takes the worktree."""
    findings = _worktree_findings(facts)
    return verdict_of(findings) != BLOCKED or judge_shelving.can_shelve_worktree(facts, findings)


def _worktree_findings(facts: WorktreeFacts) -> list[Finding]:
    worktree = facts.worktree
    if facts.is_pool_slot:
        release = shell_command("pool.py", "release", worktree.path)
        text = f"it is a slot of the pool; release it instead, with `{release}`"
        findings = [Finding(BLOCKED, POOL_SLOT, text)]
    else:
        findings = _judge_lock(facts)
        findings += _judge_nested([*facts.encloses, *facts.ignored.foreign])
        findings += _judge_head(facts)
        findings += _judge_folder(facts)
        findings += _judge_nested(facts.untracked_foreign) + linked_into(facts.links)
    return findings + judge_twins(worktree.branch, facts.twins)


def judge_stray(facts: StrayFacts) -> Judged[StrayData]:
    findings = _judge_nested(facts.encloses) + _judge_usage(facts.usage)
    if facts.problem:
        findings.append(unreadable(facts.problem))
    if facts.moved:
        fix = shell_command("git", "worktree", "repair", facts.path)
        text = f"it is a moved or copied worktree; if moved, run `{fix}`"
        findings.append(Finding(BLOCKED, "moved", text))
    else:
        text = f"git no longer lists it ({facts.evidence}), so its files cannot be checked; it would go to the trash"
        findings.append(Finding(ASK, "unlisted", text))
    data = StrayData(
        repo=facts.repo,
        path=facts.path,
        fingerprint=facts.fingerprint,
        dashboards=facts.usage.dashboards.pages,
        viewers=_viewers(facts.usage),
        abandoned=facts.abandoned or None,
        note_files=facts.note_files or None,
    )
    return judged([facts.repo, facts.path], findings, data)


def _judge_lock(facts: WorktreeFacts) -> list[Finding]:
    if facts.worktree.lock is None:
        return []
    reason = facts.worktree.lock.strip()
    fix = shell_command("git", "worktree", "unlock", facts.worktree.path)
    if facts.lock_is_stale:
        return [Finding(ASK, STALE_LOCK, f"locked by an agent that has exited ({reason}); see `{fix}`")]
    return [Finding(BLOCKED, "locked", f"locked ({reason or 'no reason given'}); see `{fix}`")]


def _judge_nested(paths: Sequence[str]) -> list[Finding]:
    if not paths:
        return []
    text = f"it holds a repository, worktree, mount or Sweepkit's state ({some_of(paths)}); move that out"
    return [Finding(BLOCKED, "nested", text)]


def _judge_head(facts: WorktreeFacts) -> list[Finding]:
    worktree = facts.worktree
    if worktree.paused:
        text = f"a {worktree.paused} is paused in it; finish or abort that"
        return [Finding(BLOCKED, "paused", text)]
    if not worktree.commit:
        return [Finding(BLOCKED, "no-commit", "its branch has no commit")]
    if worktree.branch and facts.state == MISSING:
        return []  # clearing git's entry leaves the branch
    if worktree.branch:
        return [judge_tip(facts.tip)]
    if not facts.include_detached:
        text = "its HEAD is detached; scan with --include detached to consider it"
        return [Finding(BLOCKED, "detached", text)]
    text = "its HEAD is detached, so no branch says what it was for"
    return [judge_tip(facts.tip), Finding(ASK, "detached", text)]


def _judge_folder(facts: WorktreeFacts) -> list[Finding]:
    if facts.problem:
        return [unreadable(facts.problem)]
    if facts.state == FOREIGN:
        text = "its folder has been moved or replaced; see `git worktree repair`"
        return [Finding(BLOCKED, "mislinked", text)]
    if facts.moved_to:
        fix = shell_command("git", "-C", facts.repo, "worktree", "repair", facts.moved_to)
        return [Finding(BLOCKED, "mislinked", f"its folder has been moved; run `{fix}`")]
    findings = []
    if facts.staged:
        text = f"its index holds staged changes to {some_of(facts.staged)}"
        findings.append(Finding(BLOCKED, "uncommitted", text))
    if facts.state == MISSING:
        text = "its folder is missing (moved, or on an unmounted disk?); only git's entry for it would be cleared"
        return [*findings, Finding(ASK, "folder-missing", text)]
    if facts.state == UNLINKED:
        text = "its .git file is gone, so its files cannot be checked; the folder would go to the trash"
        findings.append(Finding(ASK, "unlinked", text))
    if facts.contents:
        findings += unsaved_work(facts.contents._replace(submodules=[]))
        findings += _judge_submodules(facts.contents.submodules, facts.submodules_with_work)
    return findings + judge_other_users(facts.also_used_by) + _judge_usage(facts.usage)


def _judge_submodules(populated: Sequence[str], with_work: Sequence[str]) -> list[Finding]:
    if with_work:
        text = f"a submodule holds work of its own ({some_of(with_work)}); commit and push it, or move it out"
        return [Finding(BLOCKED, "submodules", text)]
    if populated:
        text = f"its submodules ({some_of(populated)}) hold no work of their own, and would go to the trash"
        return [Finding(ASK, "submodules", text)]
    return []


def _judge_usage(usage: Usage) -> list[Finding]:
    findings = list(usage.occupancy)
    for receipt, pid in usage.dashboards.strangers:
        text = f"{receipt} names pid {pid}, which is running and is not this worktree's own viewer"
        findings.append(Finding(BLOCKED, "unverified-viewer", text))
    for receipt in usage.dashboards.unreadable:
        text = f"{receipt} is damaged; delete it if its viewer has exited"
        findings.append(Finding(BLOCKED, "unreadable", text))
    for held in usage.ports:
        text = f"its server ({held.session}) listens on port {held.port}"
        findings.append(Finding(BLOCKED, "port-held", text))
    if usage.problem:
        findings.append(unreadable(usage.problem))
    return findings


def _viewers(usage: Usage) -> list[Viewer]:
    return [Viewer(process.pid, process.start) for process in usage.dashboards.viewers]
