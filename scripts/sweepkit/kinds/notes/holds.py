"""Working out again, at apply, which folders of a sweep wait for a note. The plan's word for it is not enough."""

from __future__ import annotations

from collections import defaultdict
from typing import Sequence

from sweepkit.core.item import Item
from sweepkit.core.plan import Fields, Plan
from sweepkit.errors import EXPECTED
from sweepkit.host import fs
from sweepkit.host.repo import Repo, checkout_top
from sweepkit.kinds.notes import scan as notes
from sweepkit.kinds.notes.model import COMMITTED, Options
from sweepkit.kinds.notes.suggest import KEEP, PARK
from sweepkit.kinds.notes.survey import Survey
from sweepkit.kinds.worktrees import scan as worktrees
from sweepkit.kinds.worktrees.facts import PRESENT
from sweepkit.kinds.worktrees.survey import STRAY, WORKTREE
from sweepkit.sweep import links
from sweepkit.sweep.discovery import lasting_checkout

_SWEEP_FIELDS = ("repos", "failures", "trash")


def with_holds(plan: Plan, selected: Sequence[Item]) -> list[Item]:
    """The selected items, with every hold that the plan has, and every hold that a sweep would give them now."""
    if plan.tool == worktrees.TOOL and not any(name in plan.fields for name in _SWEEP_FIELDS):
        return list(selected)  # that scan does not look at notes, and promises nothing about them
    by_repo = defaultdict(list)
    for item in selected:
        if _may_hold_notes(item):
            by_repo[item.fields.path("repo")].append(item)
    held = {}
    for root, folders in by_repo.items():
        scan = _scan_notes(plan, root)
        for folder in folders:
            held[folder.id] = _with_hold(folder, scan, plan)
    return [held.get(item.id, item) for item in selected]


def _may_hold_notes(item: Item) -> bool:
    if item.kind not in (WORKTREE, STRAY) or not fs.is_dir(item.fields.path("path")):
        return False
    if item.kind == WORKTREE and item.fields.get("state") == PRESENT:  # apply refuses any other uncommitted file
        return bool(item.fields.texts("ignored") or item.fields.texts("rebuildable"))
    return True


def _scan_notes(plan: Plan, root: str) -> Plan | None:
    """None if the repository's notes cannot be read."""
    try:
        repo = Repo.containing(root)
        here = _named_checkout(plan, repo) or lasting_checkout(repo, root)
        if not here:
            return None
        survey = Survey(repo, here, Options())
        scan = notes.scan(survey, Options())
    except EXPECTED:
        return None
    scan.fields["kept"] = []
    for note in survey.notes:
        if note.found.tracking != COMMITTED and survey.verdict_on(note) in (KEEP, PARK):
            scan.fields["kept"].append(note.key)
    return scan


def _named_checkout(plan: Plan, repo: Repo) -> str | None:
    """A sweep reads the ledger of the checkout that it was pointed at. Its working directory is listed last."""
    for folder in plan.options.texts("current")[:-1]:
        if fs.is_dir(folder) and checkout_top(folder) == folder and Repo.containing(folder).git_dir == repo.git_dir:
            return folder
    return None


def _with_hold(folder: Item, scan: Plan | None, plan: Plan) -> Item:
    path = folder.fields["path"]
    folder = folder._replace(fields=Fields(folder.fields))  # the plan's digest must stay as it is
    if scan is None:
        return links.guarded(folder, [])
    rows = {}
    for item in plan.items:
        if item.kind == notes.KIND and item.fields.get("checkout") == path:
            rows.update(dict.fromkeys(item.fields.texts("paths"), item.id))
    awaited = list(folder.fields.texts("waits_for"))
    for note in scan.items:
        if note.fields["checkout"] == path and not links.has_landed(note):
            awaited += [rows.get(file, file) for file in note.fields["paths"]]  # with no row, it has no decision
    kept = [file for checkout, file in scan.fields["kept"] if checkout == path]
    awaited += [rows[file] for file in kept if file in rows]
    folder.fields["waits_for"] = list(dict.fromkeys(awaited))
    if any(file not in rows for file in kept):
        folder.fields["needs_approval"] = True
    return folder
