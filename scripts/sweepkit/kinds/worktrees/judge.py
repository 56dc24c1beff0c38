"""The gates: pure functions from facts to findings. Scan and apply call the same ones."""

from __future__ import annotations

import re
from typing import Sequence

from sweepkit.core.occupancy import occupancy
from sweepkit.core.unsaved import unsaved_work
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, Finding
from sweepkit.host.forge.model import Dependents
from sweepkit.kinds.worktrees.facts import FOREIGN, MISSING, UNLINKED, StrayFacts, TipFacts, Usage, WorktreeFacts
from sweepkit.kinds.worktrees.landing import proof as proofs
from sweepkit.text import shell_command, some_of

NOT_LANDED = "not-landed"
POOL_SLOT = "pool-slot"
BASE_OF_OPEN_PR = "base-of-open-pr"

_PROOFS = {
    proofs.MERGED: "merged into {target}",
    proofs.SQUASHED: "landed on {target} as {commit}",
    proofs.REBASED: "rebased onto {target}, ending at {commit}",
    proofs.PULL_MERGED: "the forge says it landed on {target} as {commit}",
    proofs.NO_CHANGE: "merging it into {target} would change nothing, but no commit shows that it landed",
    proofs.CANCELS_OUT: "its commits cancel out, and are not on {target}",
    proofs.ONLY_PUSHED: "it was pushed to {target}, which may be a deployment or a peer; see sweepkit.target",
    proofs.PARTLY_UNDONE: "it matches {target} at {commit}, but takes back commits that landed after that",
}
_AGENT_LOCK = re.compile(r"claude (?:agent|session) .+ \(pid (\d+)\b[^)]*\)")


def judge_tip(tip: TipFacts) -> list[Finding]:
    if tip.problem:
        return [_unreadable(tip.problem)]
    labels = {
        state: some_of([pull.label for pull in tip.pulls if pull.state == state])
        for state in ("open", "closed", "merged")
    }
    if labels["open"]:
        return [Finding(BLOCKED, "open-pr", f"pull request {labels['open']} is open; merge or close it")]
    proof = tip.proof
    text = _describe(proof) if proof else ""
    if proof and proof.is_firm:
        fresh = Finding(ASK, "never-started", "it has no commit of its own; an agent may be about to start on it")
        return [Finding(SAFE, proof.code, text)] if tip.started else [fresh]
    if labels["closed"] and not labels["merged"]:
        return [Finding(BLOCKED, "closed-pr", f"pull request {labels['closed']} was closed unmerged")]
    if proof:
        return [Finding(ASK, proof.code, text)]
    since = f", though pull request {labels['merged']} was merged" if labels["merged"] else ""
    return [Finding(BLOCKED, NOT_LANDED, f"it has work that is not on {tip.targets}{since}")]


def _describe(proof: proofs.Proof) -> str:
    text = _PROOFS[proof.code].format(target=proof.target, commit=proof.commit[:10])
    if proof.revert is None:
        return text
    extent = "it" if proof.revert.is_whole else "some or all of it"
    return f"{text}, but {proof.revert.commit[:10]} later reverted {extent}"


def judge_branch(tip: TipFacts, needed_by: Sequence[str]) -> list[Finding]:
    return _shared_branch(needed_by) + judge_tip(tip)


def judge_remote_branch(tip: TipFacts, remote: str, is_own: bool) -> list[Finding]:
    findings = judge_tip(tip)
    if not is_own:
        findings.append(Finding(BLOCKED, "not-yours", "someone else wrote its last commit"))
    if not (tip.proof and tip.proof.is_firm):
        findings.append(Finding(BLOCKED, NOT_LANDED, f"its tip on {remote} is not proved to have landed"))
    dependents = tip.dependents.get(remote, Dependents(unchecked="no forge was asked"))
    if dependents.labels:
        text = f"it is the base of open pull request {some_of(dependents.labels)}; merge, close or retarget that first"
        return [*findings, Finding(BLOCKED, BASE_OF_OPEN_PR, text)]
    text = f"deleting it from {remote} is a write that others see"
    if dependents.unchecked:
        text += f"; whether it is the base of an open pull request was not checked ({dependents.unchecked})"
    return [*findings, Finding(ASK, "shared-remote", text)]


def judge_worktree(facts: WorktreeFacts) -> list[Finding]:
    worktree = facts.worktree
    if facts.is_pool_slot:
        release = shell_command("pool.py", "release", worktree.path)
        return [Finding(BLOCKED, POOL_SLOT, f"it is a slot of the pool; release it instead, with `{release}`")]
    findings = [*_lock(facts), *_enclosed([*facts.encloses, *facts.ignored.foreign]), *_head(facts)]
    if facts.problem:
        return [*findings, _unreadable(facts.problem)]
    if facts.state == FOREIGN:
        text = "its folder has been moved or replaced; see `git worktree repair`"
        return [*findings, Finding(BLOCKED, "mislinked", text)]
    if facts.staged:
        findings.append(Finding(BLOCKED, "uncommitted", f"its index holds staged changes to {some_of(facts.staged)}"))
    if facts.state == MISSING:
        text = "its folder is missing (moved, or on an unmounted disk?); only git's entry for it would be cleared"
        return [*findings, Finding(ASK, "folder-missing", text)]
    if facts.state == UNLINKED:
        text = "its .git file is gone, so its files cannot be checked; the folder would go to the trash"
        findings.append(Finding(ASK, "unlinked", text))
    findings += unsaved_work(facts.contents) if facts.contents else []
    return findings + _shared_branch(facts.also_used_by) + _usage(facts.usage, worktree.path)


def judge_stray(facts: StrayFacts) -> list[Finding]:
    findings = _enclosed(facts.encloses) + _usage(facts.usage, facts.path)
    if facts.problem:
        findings.append(_unreadable(facts.problem))
    if facts.moved:
        fix = shell_command("git", "worktree", "repair", facts.path)
        findings.append(Finding(BLOCKED, "moved", f"it is a moved or copied worktree; if moved, run `{fix}`"))
    text = f"git no longer lists it ({facts.evidence}), so its files cannot be checked; it would go to the trash"
    return findings if facts.moved else [*findings, Finding(ASK, "unlisted", text)]


def _head(facts: WorktreeFacts) -> list[Finding]:
    worktree = facts.worktree
    if worktree.paused:
        return [Finding(BLOCKED, "paused", f"a {worktree.paused} is paused in it; finish or abort that")]
    if not worktree.commit:
        return [Finding(BLOCKED, "no-commit", "its branch has no commit")]
    if worktree.branch:
        return [] if facts.state == MISSING else judge_tip(facts.tip)  # clearing an entry leaves its branch
    if not facts.include_detached:
        return [Finding(BLOCKED, "detached", "its HEAD is detached; scan with --include detached to consider it")]
    return [*judge_tip(facts.tip), Finding(ASK, "detached", "its HEAD is detached, so no branch says what it was for")]


def _lock(facts: WorktreeFacts) -> list[Finding]:
    reason, table = facts.worktree.lock, facts.usage.table
    if reason is None:
        return []
    agent = _AGENT_LOCK.fullmatch(reason.strip())
    if agent and not table.blind and int(agent[1]) not in table.by_pid:
        return [Finding(ASK, "stale-lock", f"locked by an agent that has exited ({reason.strip()})")]
    fix = shell_command("git", "worktree", "unlock", facts.worktree.path)
    return [Finding(BLOCKED, "locked", f"locked ({reason.strip() or 'no reason given'}); see `{fix}`")]


def _usage(usage: Usage, folder: str) -> list[Finding]:
    dashboards = usage.dashboards
    findings = occupancy(usage.table, folder, except_pids=[viewer.pid for viewer in dashboards.viewers])
    for receipt, pid in dashboards.strangers:
        text = f"{receipt} names pid {pid}, which is running and is not this worktree's own viewer"
        findings.append(Finding(BLOCKED, "unverified-viewer", text))
    for receipt in dashboards.unreadable:
        findings.append(Finding(BLOCKED, "unreadable", f"{receipt} is damaged; delete it if its viewer has exited"))
    for held in usage.ports:
        findings.append(Finding(BLOCKED, "port-held", f"its server ({held.session}) listens on port {held.port}"))
    return [*findings, _unreadable(usage.problem)] if usage.problem else findings


def _shared_branch(others: Sequence[str]) -> list[Finding]:
    text = f"its branch is checked out, or needed by a paused operation, in {some_of(others)}"
    return [Finding(BLOCKED, "branch-in-use", text)] if others else []


def _enclosed(paths: Sequence[str]) -> list[Finding]:
    text = f"it holds a repository, worktree, mount or Sweepkit's state ({some_of(paths)}); move that out"
    return [Finding(BLOCKED, "nested", text)] if paths else []


def _unreadable(problem: str) -> Finding:
    return Finding(BLOCKED, "unreadable", f"it cannot be checked: {problem}")
