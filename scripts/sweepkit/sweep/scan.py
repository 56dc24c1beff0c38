"""The sweep: each repository's scans and the machine's, side by side, as one plan."""

from __future__ import annotations

import os
import stat
from collections import defaultdict
from functools import partial
from typing import Callable, Dict, Mapping, NamedTuple, Sequence, Tuple

from sweepkit.core import runs
from sweepkit.core.item import Item
from sweepkit.core.outcome import Progress
from sweepkit.core.plan import Fields, Plan
from sweepkit.core.verdicts import SAFE, VERDICTS
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import forks, fs
from sweepkit.host.paths import current_directory, distinct, is_same
from sweepkit.host.processes.table import ProcessTable, read_table
from sweepkit.host.repo import Repo, checkout_top
from sweepkit.kinds.caches.scan import scan_caches
from sweepkit.kinds.notes import scan as notes
from sweepkit.kinds.notes.model import COMMITTED
from sweepkit.kinds.notes.model import Options as NoteOptions
from sweepkit.kinds.notes.suggest import KEEP, PARK
from sweepkit.kinds.notes.survey import Survey
from sweepkit.kinds.pool.scan import scan_bases, scan_slots
from sweepkit.kinds.processes.leaks import Options as LeakOptions
from sweepkit.kinds.processes.scan import going_with, scan_browsers, scan_leaks
from sweepkit.kinds.worktrees import abandoned
from sweepkit.kinds.worktrees import scan as worktrees
from sweepkit.kinds.worktrees.options import Options
from sweepkit.pool import bases, location
from sweepkit.pool.registry import Registry
from sweepkit.sweep import links
from sweepkit.sweep.discovery import lasting_checkout, once_each, repositories_under
from sweepkit.text import some_of

TOOL = "sweep"
MACHINE = "this machine"

Jobs = Dict[Tuple[str, str], Callable[[], Plan]]  # by where and what they scan


class Scope(NamedTuple):
    repos: Sequence[str]
    under: Sequence[str]
    offline: bool


def sweep(scope: Scope, progress: Progress) -> Plan:
    failures: list[dict[str, str]] = []
    progress("Looking for repositories")
    checkouts, named = _checkouts(scope, failures)
    options = Options(scope.offline, current=tuple(filter(None, (*named, current_directory()))))
    # Read once, and before any scan's own git stands in a worktree.
    table = read_table()
    processes = _scan_processes(table, failures)
    later = table.without(going_with(table, [item for item in processes.items if item.verdict == SAFE]))
    jobs: Jobs = {}
    for git_dir, checkout in checkouts.items():
        jobs[checkout, "notes"] = partial(_scan_notes, git_dir, checkout, checkout in named)
        jobs[checkout, "worktrees"] = partial(_scan_worktrees, git_dir, checkout, options, later)
    jobs.update(_machine_jobs(table, later, list(checkouts.values())))
    plans = {(MACHINE, "processes"): processes}
    for done, (key, result) in enumerate(forks.as_completed(jobs), 1):
        progress(f"{done} of {len(jobs)} scans done: {key[1]} of {os.path.basename(key[0])}")
        if isinstance(result, SweepkitError):
            failures.append({"path": key[0], "scan": key[1], "error": str(result)})
        else:
            plans[key] = result
    note_scans = [plan for plan in plans.values() if plan.tool == notes.TOOL]
    items = links.linked([item for key in sorted(plans) for item in plans[key].items], note_scans, table)
    items.sort(key=lambda item: (VERDICTS.index(item.verdict), -weight(item)))
    fields = Fields(
        repos=sorted(Repo(git_dir).root for git_dir in checkouts),
        options=options.to_json(),
        notices=_notices(plans),
        failures=sorted(failures, key=lambda failure: (failure["path"], failure["scan"])),
        trash=plans[MACHINE, "trash"].fields["runs"] if (MACHINE, "trash") in plans else [],
    )
    return Plan(TOOL, items, fields)


def weight(item: Item) -> int:
    """Its bytes, on disk or in memory."""
    return int(item.fields.get("bytes", 0) + item.fields.get("memory", 0))


def _checkouts(scope: Scope, failures: list[dict[str, str]]) -> tuple[dict[str, str], list[str]]:
    """Git folder -> a checkout; and the checkouts that the user named, which are never offered."""
    found: list[tuple[str, str]] = []
    named = []
    for folder in distinct(scope.repos) or ([] if scope.under else ["."]):
        try:
            repo, top = Repo.containing(folder), checkout_top(folder)
            named.append(top or repo.root)
            found.append((repo.git_dir, named[-1]))
        except EXPECTED as error:
            if scope.repos or "is not a git repository" not in str(error):
                failures.append({"path": fs.absolute_path(folder), "scan": "repository", "error": explain(error)})
    unreadable: dict[str, str] = {}
    for folder in scope.under:
        if _is_no_folder(folder):
            raise SweepkitError(f"{folder} is not a folder; pass one that holds repositories with --under")
        discovered = repositories_under(fs.real_path(folder))
        found += discovered.checkouts.items()
        unreadable.update(discovered.unreadable)
    for folder in distinct(unreadable):
        failures.append({"path": folder, "scan": "discovery", "error": unreadable[folder]})
    return once_each(found), named


def _is_no_folder(path: str) -> bool:
    """One that may not be looked at could be a folder, and the search reports it."""
    try:
        return not stat.S_ISDIR(fs.target_status(path).st_mode)
    except OSError as error:
        return not isinstance(error, PermissionError)


def _scan_processes(table: ProcessTable, failures: list[dict[str, str]]) -> Plan:
    browsers, leaks = scan_browsers(table), []
    try:
        leaks = list(scan_leaks(table, LeakOptions()).items)
    except EXPECTED as error:
        failures.append({"path": MACHINE, "scan": "processes", "error": explain(error)})
    return browsers._replace(items=links.one_for_each_tree(leaks, browsers.items))


def _opened(git_dir: str, checkout: str) -> Repo:
    repo = Repo.containing(checkout)
    if not is_same(repo.git_dir, git_dir):  # git climbs past a damaged repository, into any that encloses it
        raise SweepkitError(f"git does not take {git_dir} for a repository")
    return repo


def _scan_worktrees(git_dir: str, checkout: str, options: Options, table: ProcessTable) -> Plan:
    return worktrees.scan(_opened(git_dir, checkout), options, lambda _: None, table)


def _scan_notes(git_dir: str, checkout: str, is_named: bool) -> Plan:
    """Folds and the ledger are written in the checkout that is scanned from, so it must be one that stays."""
    repo = _opened(git_dir, checkout)
    here = checkout if is_named and checkout_top(checkout) else lasting_checkout(repo, checkout)
    if not here:
        return _plain([])
    survey = Survey(repo, here, NoteOptions())
    plan = notes.scan(survey, NoteOptions())
    for item in plan.items:
        item.fields["destinations"] = plan.fields["destinations"]
    uncommitted = (note for note in survey.notes if note.found.tracking != COMMITTED)
    plan.fields["kept"] = [note.key for note in uncommitted if survey.verdict_on(note) in (KEEP, PARK)]
    return plan


def _notices(plans: Mapping[tuple[str, str], Plan]) -> list[str]:
    places = defaultdict(list)
    for (where, _), plan in sorted(plans.items()):
        for text in plan.fields["notices"]:
            places[text].append(os.path.basename(where))
    return [text if MACHINE in at else f"{some_of(sorted(set(at)))}: {text}" for text, at in places.items()]


def _machine_jobs(table: ProcessTable, later: ProcessTable, workspaces: list[str]) -> Jobs:
    def slots() -> Plan:
        return scan_slots([Registry(folder).read() for folder in location.all_pools()], table, bases.IDLE_DAYS)

    def trash() -> Plan:
        stored, problems = runs.load_all()
        return Plan(TOOL, [], Fields(notices=problems, runs=runs.describe(stored)))

    return {
        (MACHINE, "browser caches"): lambda: scan_caches(table, [], workspaces),
        (MACHINE, "pool slots"): slots,
        (MACHINE, "output bases"): lambda: scan_bases(workspaces, table, bases.IDLE_DAYS),
        (MACHINE, "abandoned worktrees"): lambda: _plain(worktrees.with_sizes(abandoned.items(later))),
        (MACHINE, "trash"): trash,
    }


def _plain(items: Sequence[Item]) -> Plan:
    return Plan(TOOL, items, Fields(notices=[]))
