"""The command `worktrees`."""

from __future__ import annotations

import argparse
from dataclasses import replace
from typing import Sequence

from sweepkit.core import runs
from sweepkit.core.item import SHELVE, AnyItem
from sweepkit.core.kind import AnyKind
from sweepkit.core.memory import as_remembered
from sweepkit.core.plan import Plan
from sweepkit.core.space import safe_space, space_of
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE
from sweepkit.host import fs
from sweepkit.host.paths import current_directory, short_path
from sweepkit.host.repo import Repo, checkout_top
from sweepkit.kinds.worktrees.data import Details, FolderData, Kept, Options, StrayData, WorktreeData
from sweepkit.kinds.worktrees.judge_branches import CLOSED_PR, NOT_LANDED, OPEN_PR
from sweepkit.kinds.worktrees.kinds import BRANCH, REMOTE_BRANCH, STRAY, WORKTREE
from sweepkit.kinds.worktrees.scan import scan
from sweepkit.kinds.worktrees.usage import UsageProbe
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.plans import (
    LONG_IDLE_DAYS,
    SHELVE_ALL,
    SHELVE_LONG_IDLE,
    apply_command,
    deliver,
    is_long_idle,
    next_step,
)
from sweepkit.reports.progress import progress_line
from sweepkit.reports.report import GREEN, RED, YELLOW, Report, Row, Section, size_of
from sweepkit.text import counted, human_size, some_of

_REMOTE_TITLE = "Ask: your landed branches on a remote, deleted only when named with --also"
_SHELVABLE_TITLE = "Blocked by unfinished work, but can be shelved"


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    repo = Repo.containing(args.repo)
    options = Options(args.offline, args.keep, args.include, _current_folders(args.repo))
    with progress_line() as progress:
        plan = as_remembered(scan(repo, options, progress, UsageProbe()), sets_restored_aside=args.save)
    stored, problems = runs.load_all()
    plan = replace(plan, notices=[*plan.notices, *runs.interruptions(stored), *problems])
    deliver(plan, args, lambda out: _report(invocation, plan, out))
    return 0


def _current_folders(named: str) -> list[str]:
    """The checkout that the user named, and the folder that they are in."""
    folders = [checkout_top(named) or fs.real_path(named)]
    working = current_directory()
    if working and working not in folders:
        folders.append(working)
    return folders


def _report(invocation: Invocation, plan: Plan, out: str | None) -> Report:
    details = plan.details_as(Details)
    removable = _biggest_first(plan, SAFE, WORKTREE)
    branch_only = _biggest_first(plan, SAFE, BRANCH)
    doubtful = _biggest_first(plan, ASK, WORKTREE, BRANCH, STRAY)
    on_remotes = _biggest_first(plan, ASK, REMOTE_BRANCH)
    shelvable, blocked = [], []
    unfinished = 0  # branches that are being worked on, and cannot be shelved, get no row
    for item in _biggest_first(plan, BLOCKED, WORKTREE, STRAY, REMOTE_BRANCH, BRANCH):
        if SHELVE in item.offers:
            shelvable.append(item)
        elif item.kind is BRANCH and item.reasons[0].code in (NOT_LANDED, OPEN_PR, CLOSED_PR):
            unfinished += 1
        else:
            blocked.append(item)

    root = details.repo
    sections = [
        Section("Removable: landed, clean and not in use", GREEN, _rows(removable, root)),
        Section("Branch-only: landed, with no worktree", GREEN, _rows(branch_only, root)),
        Section("Ask: removed only when named with --also", YELLOW, _rows(doubtful, root)),
        Section(_REMOTE_TITLE, YELLOW, _rows(on_remotes, root)),
        Section(_SHELVABLE_TITLE, YELLOW, _rows(shelvable, root)),
        Section("Blocked", RED, _rows(blocked, root)),
    ]
    closing = _left_alone(unfinished, details.kept)
    if space_of(removable).bytes:
        closing.append(f"The removable worktrees take {size_of(removable)}.")
    closing += _on_shelving(shelvable, invocation, out)
    closing += next_step(invocation, plan, out)
    summary = {
        "mode": "scan",
        **plan.summary,
        "worktrees": len(removable),
        "branches": len(branch_only),
        "remote_branches": len(on_remotes),
        "kept": len(details.kept),
        "bytes": space_of(removable).bytes,
        "frees": safe_space(plan.items).frees,
    }
    targets = ", ".join(target.name for target in details.targets)
    heading = f"{short_path(root)}, checked against {targets}"
    return Report(heading, plan.notices, sections, closing, summary)


def _biggest_first(plan: Plan, verdict: str, *kinds: AnyKind) -> list[AnyItem]:
    items = [item for item in plan.items if item.counted_as == verdict and item.kind in kinds]
    return sorted(items, key=lambda item: -item.bytes)


def _rows(items: Sequence[AnyItem], root: str) -> list[Row]:
    return [_row(item, root) for item in items]


def _row(item: AnyItem, root: str) -> Row:
    data = item.data
    if not isinstance(data, (WorktreeData, StrayData)):
        return Row([item.id, item.kind.label(data), "", "", item.explanation])
    branch = ""
    if isinstance(data, WorktreeData) and data.branch:
        branch = f"[{data.branch}]"
    cells = [item.id, short_path(data.path, root), branch, size_of([item]), item.explanation]
    if item.verdict == BLOCKED:
        return Row(cells)
    return Row(cells, _what_goes_with(data))


def _what_goes_with(data: FolderData) -> list[str]:
    lines = []
    if isinstance(data, WorktreeData):
        lines += _titled("Saved to the trash", data.ignored)
        lines += _titled("Deleted, as rebuildable", data.rebuildable)
        lines += _titled("Saved from among that", data.unaccounted)
    viewers = [f"stop its viewer, pid {viewer.pid}" for viewer in data.viewers]
    return lines + _titled("Dashboard cleanup", [*viewers, *data.dashboards])


def _titled(title: str, names: Sequence[str]) -> list[str]:
    if not names:
        return []
    return [f"{title}: {some_of(names, 5)}"]


def _on_shelving(shelvable: Sequence[AnyItem], invocation: Invocation, out: str | None) -> list[str]:
    if not shelvable:
        return []
    lines = ["Shelving puts work away whole. It never expires, and undo brings it back while this clone exists."]
    frees = space_of(shelvable).frees
    if frees:
        lines.append(f"Shelving all of it frees up to {human_size(frees)}.")
    lines.append(f"To shelve one: {apply_command(invocation, out, '--only', 'ID', '--decide', f'ID={SHELVE}')}")
    if any(map(is_long_idle, shelvable)):
        command = apply_command(invocation, out, *SHELVE_LONG_IDLE)
        lines.append(f"To take the safe items, and shelve what has been idle for {LONG_IDLE_DAYS} days: {command}")
    lines.append(
        f"To take the safe items, and shelve even what you used today: {apply_command(invocation, out, *SHELVE_ALL)}"
    )
    return lines


def _left_alone(unfinished: int, never_offered: Sequence[Kept]) -> list[str]:
    lines = []
    if unfinished:
        branches = counted(unfinished, "branch", "branches")
        lines.append(f"Left alone: {branches} with no worktree and unfinished work.")
    names = []
    for kept in never_offered:
        name = kept.branch or short_path(kept.path or "")
        names.append(f"{name} ({kept.why})")
    if names:
        lines.append(f"Never offered: {some_of(names, 6)}.")
    return lines
