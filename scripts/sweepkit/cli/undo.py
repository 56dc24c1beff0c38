"""The command `undo`, which also purges and lists runs."""

from __future__ import annotations

import argparse
import time
from collections import Counter
from contextlib import ExitStack
from typing import NamedTuple, Sequence

from sweepkit.core import access, codec, expiry, pins, relocation, runs, state, undo
from sweepkit.core.journal import Entry, Run
from sweepkit.core.outcome import DONE, FAILED, GONE, LOST, WOULD, Action, Outcome
from sweepkit.core.run_listing import ListedRun, list_runs
from sweepkit.errors import UsageError
from sweepkit.kinds import all_kinds
from sweepkit.reports import outcomes
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.progress import progress_line
from sweepkit.reports.report import BOLD, Report, Row, Section, print_report
from sweepkit.text import counted, human_size, some_of

_RESTORE_TITLES = {
    FAILED: "Not restored",
    DONE: "Restored",
    WOULD: "Would restore",
    LOST: "Gone for good",
    GONE: "Nothing to do",
}
_PURGE_TITLES = {
    FAILED: "Not purged",
    DONE: "Purged for good",
    WOULD: "Would purge for good",
    GONE: "Nothing to do",
}


class _Result(NamedTuple):
    outcomes: list[Outcome]
    notices: list[str]


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    if args.list:
        _list(args)
        return 0
    result = _Result([], [])
    with ExitStack() as stack:
        if args.apply:
            stack.enter_context(state.exclusive())
        run = runs.load(args.run)
        if run:
            result = _carry_out(run, args)
    _show(invocation, args, run, result)
    if outcomes.count(result.outcomes, FAILED):
        return 1
    return 0


def _carry_out(run: Run, args: argparse.Namespace) -> _Result:
    entries = _chosen(run, args.only)
    reversers = undo.reversers_of(all_kinds())
    stored, _ = runs.load_all()
    other_runs = [other for other in stored if other.id != run.id]
    later_runs = [other for other in other_runs if other.id > run.id]

    located = relocation.locate(run, reversers, args.repo)
    run.relocate(located.moves)
    notices = []
    for old, new in located.moves.items():
        notices.append(f"{old} has moved to {new}")
    if later_runs and not args.run:
        releases = counted(len(later_runs), "later pool release")
        notices.append(f"this is the last clean-up; {releases} can be named instead")

    if args.purge:
        notices += access.check(pins.git_dirs(entries), args.apply)
        purged = _purge(run, entries, located, args)
        # Only a purge expires other runs. Whoever restores this one may want an old one next.
        notices += purged.notices + expiry.expire(other_runs, args.apply)
        return _Result(purged.outcomes, notices)

    for later_run in later_runs:
        later_run.relocate(located.moves)
    notices += access.check(access.folders_to_restore(entries, reversers), args.apply)
    with progress_line() as progress:
        undone = undo.undo(entries, reversers, args.apply, progress, later_runs, located)
    return _Result(undone, notices)


def _chosen(run: Run, only: Sequence[str]) -> list[Entry]:
    chosen_ids = set(only)
    if not chosen_ids:
        return list(run.entries)
    unknown = sorted(chosen_ids - {entry.item_id for entry in run.entries})
    if unknown:
        raise UsageError(f"run {run.id} has no item {some_of(unknown)}; see its items with --list {run.id}")
    return [entry for entry in run.entries if entry.item_id in chosen_ids]


def _purge(run: Run, entries: Sequence[Entry], located: relocation.Located, args: argparse.Namespace) -> _Result:
    purged_before = {entry for entry in entries if entry.is_purged}
    doomed, problems = [], {}
    for entry in entries:
        # A half-done item may still be in use, with its only copy of some files in the trash.
        if entry.half_done and not args.only:
            problems[entry] = "it is half done; undo it, or name it with --only to purge it"
        else:
            doomed.append(entry)

    notices = []
    if args.apply:
        success = DONE
        purged = expiry.purge(run, doomed, located.unfound)
        problems.update(purged.problems)
        notices += purged.notices
    else:
        success = WOULD
        for cause in expiry.unreachable_pins(doomed, located.unfound):
            notices.append(f"{cause}, so its pins would be left; say where it is with --repo")

    results = []
    for entry in entries:
        status, message = success, ""
        if entry in problems:
            status, message = FAILED, problems[entry]
        elif entry in purged_before:
            status, message = GONE, "already purged"
        results.append(Outcome(entry.item_id, entry.kind, entry.label, status, message))
    return _Result(results, notices)


def _show(invocation: Invocation, args: argparse.Namespace, run: Run | None, result: _Result) -> None:
    summary = _summary(args, run, result.outcomes)
    if args.json:
        outcomes.print_json("undo", summary, result.outcomes, notices=result.notices)
        return
    heading = "There is no run to undo"
    closing = []
    if run:
        heading = f"Run {run.id} ({run.tool}, {_when(run.started)})"
        if not args.apply:
            heading += ": dry run"
    if run and outcomes.count(result.outcomes, WOULD):
        arguments = list(invocation.arguments)
        if not args.run:  # by then another run may be the last
            arguments.insert(0, run.id)
        closing.append(f"To do it: {invocation.command('undo', *arguments, '--apply')}")
    titles = _PURGE_TITLES if args.purge else _RESTORE_TITLES
    sections = outcomes.sections(result.outcomes, titles, _phrase)
    print_report(Report(heading, result.notices, sections, closing, summary, "shown by --json"))


def _summary(args: argparse.Namespace, run: Run | None, results: Sequence[Outcome]) -> dict[str, object]:
    mode = "purge" if args.purge else "undo"
    if not args.apply:
        mode += "-dry-run"
    partly_lost = 0
    for outcome in results:
        if outcome.lost and outcome.status != LOST:
            partly_lost += 1
    summary: dict[str, object] = {"mode": mode}
    for status in (DONE, WOULD, GONE, FAILED):
        summary[status] = outcomes.count(results, status)
    summary["run"] = run.id if run else "none"
    summary[LOST] = outcomes.count(results, LOST) + partly_lost
    summary["partly_lost"] = partly_lost
    return summary


def _phrase(action: Action) -> str:
    if action.reversible:
        return action.text
    return f"cannot be restored: {action.text}"


def _list(args: argparse.Namespace) -> None:
    named_run = None
    if args.run:
        named_run = runs.load(args.run)
    problems: list[str] = []
    if named_run:
        stored = [named_run]
    else:
        stored, problems = runs.load_all()
    listed = list_runs(stored)
    summary = {"mode": "list", "runs": len(listed), "bytes": sum(run.bytes for run in listed)}
    if args.json:
        documents = list(map(codec.encode, listed))
        outcomes.print_json("undo", summary, [], runs=documents, notices=problems)
        return
    sections = [Section("Runs, newest first", BOLD, list(map(_run_row, listed)))]
    if named_run:
        rows = [Row([item.id, item.kind, item.state, item.label]) for item in listed[0].items]
        sections.append(Section("Items", BOLD, rows))
    heading = "There are no runs"
    if listed:
        heading = f"Runs in {state.state_dir()}"
    print_report(Report(heading, problems, sections, [], summary, "shown by --json"))


def _run_row(run: ListedRun) -> Row:
    counts = []
    for name, count in Counter(item.state for item in run.items).items():
        counts.append(f"{count} {name}")
    size = human_size(run.bytes)
    if not run.bytes_complete:
        size = f"over {size}"
    text = f"{counted(len(run.items), 'item')}: {', '.join(counts)}; {_fate(run)}"
    return Row([run.id, run.tool, _when(run.started), size, text])


def _fate(run: ListedRun) -> str:
    if run.kept:
        return "what is not restored stays until it is undone or purged"
    if run.expires < time.time():
        return "expired, so the next apply purges it"
    return f"expires {time.strftime('%Y-%m-%d', time.localtime(run.expires))}"


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
