"""The sweep: every kind's scans, side by side, as one plan."""

from __future__ import annotations

import os
from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Any, Mapping, NamedTuple, Sequence

from sweepkit.core import codec, links, runs
from sweepkit.core.footprint import Hold
from sweepkit.core.item import AnyItem
from sweepkit.core.keep import KeepList
from sweepkit.core.kind import AnyKind
from sweepkit.core.memory import KEPT_ITEMS, Memory
from sweepkit.core.outcome import Progress
from sweepkit.core.plan import Plan
from sweepkit.core.scans import MACHINE, Found, Scan, Scope, Tables
from sweepkit.core.sizing import with_sizes
from sweepkit.core.space import safe_space
from sweepkit.core.verdicts import VERDICTS
from sweepkit.host import fs, remembered_proofs
from sweepkit.host.network import hosts
from sweepkit.host.processes.table import ProcessTable, read_table
from sweepkit.host.repo import Repo
from sweepkit.sweep import narrowing
from sweepkit.sweep.details import Asked, Details, Failure, StoredRun
from sweepkit.sweep.early_rows import EarlyRows, ShowRow
from sweepkit.sweep.first_look import first_look
from sweepkit.sweep.news import news_in
from sweepkit.sweep.running import Result, run_all
from sweepkit.sweep.scope import Request, scope_of
from sweepkit.sweep.stores import looking_for_stores
from sweepkit.sweep.totals import weight
from sweepkit.text import some_of

TOOL = "sweep"


class Swept(NamedTuple):
    plan: Plan
    details: Details  # the plan's, with their type
    holds: Mapping[str, Sequence[Hold]]  # by the id of the item that is held
    hints: Sequence[str] = ()


@dataclass(frozen=True)
class _FoundInTrash(Found):
    stored_runs: Sequence[StoredRun] = ()
    interruptions: Sequence[str] = ()


def sweep(request: Request, kinds: Sequence[AnyKind], progress: Progress, show_row: ShowRow | None = None) -> Swept:
    # The table is read once, and before any fork or git of our own stands in a worktree.
    table = read_table()
    if request.kinds:
        return _sweep_items(request, kinds, table, progress, show_row)
    with looking_for_stores() as stores_found:
        swept = _sweep_items(request, kinds, table, progress, show_row)
        details = replace(swept.details, stores=stores_found())
    plan = replace(swept.plan, details={**swept.plan.details, **codec.encode(details)})
    return swept._replace(plan=plan, details=details)


def _sweep_items(
    request: Request, kinds: Sequence[AnyKind], table: ProcessTable, progress: Progress, show_row: ShowRow | None
) -> Swept:
    chosen = narrowing.chosen_kinds(kinds, request.kinds, request.skipped_kinds)
    progress("Looking for repositories")
    remembered_proofs.forget_expired()
    scanned_kinds = narrowing.kinds_to_scan(kinds, chosen)
    memory = Memory.for_a_scan(kinds)
    rows = EarlyRows(show_row, chosen, memory) if show_row else None
    with first_look(request, scanned_kinds, Tables(table, table), rows) as end_first_look:
        scope, failures = scope_of(request)
        scans = _scans(scope, scanned_kinds)
        end_first_look()
        results = run_all(scans, table, memory, progress, rows)

    items: list[AnyItem] = []
    trash = _FoundInTrash()
    keep = KeepList(scope.keep, scope.current or ["/"])
    for scan, found in results:
        items += [item for item in narrowing.without_kept(found.items, keep) if _is_among(item, chosen)]
        keep.used_patterns.update(found.keep_patterns_used)
        if found.failure:
            failures.append(Failure(scan.place, scan.name, found.failure))
        if isinstance(found, _FoundInTrash):
            trash = found

    repos = sorted(Repo(project.git_dir).root for project in scope.projects)
    details = Details(repos, sorted(failures), trash.stored_runs, _asked(request, scope, chosen))
    notices = hosts.take_notices() + _notices(results, scope, trash.interruptions)
    for pattern in scope.keep:
        if pattern not in keep.used_patterns:
            notices.append(f"--keep {pattern} matches no branch or folder")
    plan = Plan(TOOL, items, notices, _options(scope, kinds), codec.encode(details))
    plan = memory.applied_to(plan, sets_restored_aside=request.is_saved)
    linked = links.link(plan, [result.found for result in results], kinds, table)
    progress("Measuring")
    counted = {folder: tally for _, found in results for folder, tally in found.counted.items()}
    plan = replace(plan, items=sorted(with_sizes(linked.items, counted), key=_safest_and_biggest_first))
    kept_ids = [row["id"] for row in plan.details.get(KEPT_ITEMS, ())]
    details = replace(details, news=news_in(plan, kept_ids))
    plan = replace(plan, details={**plan.details, **codec.encode(details)}, frees=safe_space(plan.items).frees)
    hints = sorted({hint for _, found in results for hint in found.hints})
    return Swept(plan, details, linked.holds, hints)


def _asked(request: Request, scope: Scope, kinds: Sequence[AnyKind]) -> Asked:
    """A repository counts as the same folder, whichever of its checkouts was named."""
    folders = {Repo(project.git_dir).root for project in scope.projects if project.is_named}
    folders.update(map(fs.real_path, request.under))
    return Asked(sorted(folders), sorted(kind.name for kind in kinds))


def _is_among(item: AnyItem, kinds: Sequence[AnyKind]) -> bool:
    """It goes by name, since an item that comes from a fork has a copy of its kind."""
    return any(item.kind.name == kind.name for kind in kinds)


def _scans(scope: Scope, kinds: Sequence[AnyKind]) -> list[Scan]:
    scans = []
    for kind in kinds:
        scans += kind.scans(scope)
    scans.append(Scan(MACHINE, "trash", _scan_trash))
    return scans


def _scan_trash(_: Tables) -> Found:
    """This is the only reading of the stored runs in a sweep."""
    stored, problems = runs.load_all()
    described = [codec.decode(StoredRun, run) for run in runs.describe(stored)]
    return _FoundInTrash(notices=problems, stored_runs=described, interruptions=runs.interruptions(stored))


def _safest_and_biggest_first(item: AnyItem) -> tuple[int, int]:
    return VERDICTS.index(item.verdict), -weight(item)


def _options(scope: Scope, kinds: Sequence[AnyKind]) -> dict[str, Any]:
    options = {}
    for kind in kinds:
        own = kind.sweep_options(scope)
        if own is not None:
            options.update(codec.encode(own))
    return options


def _notices(results: Sequence[Result], scope: Scope, interruptions: Sequence[str]) -> list[str]:
    """Each text is given once, after the names of the repositories that it holds for."""
    by_place: dict[str, list[str]] = defaultdict(list)
    for scan, found in results:
        by_place[scan.place] += found.notices
    for project in scope.projects:
        by_place[project.checkout] += interruptions

    places_of: dict[str, set[str]] = defaultdict(set)
    for place, texts in by_place.items():
        for text in texts:
            places_of[text].add(os.path.basename(place))

    notices = []
    for text, places in places_of.items():
        if MACHINE in places:
            notices.append(text)
        else:
            notices.append(f"{some_of(sorted(places))}: {text}")
    return notices
