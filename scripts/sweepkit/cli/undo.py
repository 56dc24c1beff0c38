"""The command `undo`."""

from __future__ import annotations

import argparse
import time
from contextlib import ExitStack
from typing import Any, Sequence

from sweepkit.core import access, expiry, relocation, runs, state, undo
from sweepkit.core.journal import Entry, Run
from sweepkit.core.outcome import DONE, FAILED, GONE, LOST, WOULD, Action, Outcome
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
_PURGE_TITLES = {FAILED: "Not purged", DONE: "Purged for good", WOULD: "Would purge for good", GONE: "Nothing to do"}


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    if args.list:
        return _list(args)
    with ExitStack() as stack:
        if args.apply:
            stack.enter_context(state.exclusive())
        run = runs.load(args.run)
        results: list[Outcome] = []
        notices: list[str] = []
        if run:
            results, notices = _carry_out(run, args)
    _show(invocation, args, run, results, notices)
    return 1 if outcomes.count(results, FAILED) else 0


def _carry_out(run: Run, args: argparse.Namespace) -> tuple[list[Outcome], list[str]]:
    """Restoring purges nothing, however old: the user may want that run next."""
    entries = _chosen(run, args.only)
    others = [other for other in runs.load_all()[0] if other.id != run.id]
    later = [other for other in others if other.id > run.id]
    located = relocation.locate(run, undo.reversers_of(all_kinds()), args.repo)
    notices = [f"{old} has moved to {new}" for old, new in located.moves.items()]
    if later and not args.run:
        notices.append(f"this is the last clean-up; {counted(len(later), 'later pool release')} can be named instead")
    run.relocate(located.moves)
    if args.purge:
        notices += access.check(access.folders_to_purge(entries), args.apply)
        results, said = _purge(run, entries, located, args)
        return results, notices + said + expiry.expire(others, args.apply)
    for other in later:
        other.relocate(located.moves)
    notices += access.check(access.folders_to_restore(entries), args.apply)
    with progress_line() as progress:
        return undo.undo(entries, undo.reversers_of(all_kinds()), args.apply, progress, later, located), notices


def _chosen(run: Run, only: Sequence[str]) -> list[Entry]:
    if unknown := sorted(set(only) - {entry.item_id for entry in run.entries}):
        raise UsageError(f"run {run.id} has no item {some_of(unknown)}; see its items with --list {run.id}")
    return [entry for entry in run.entries if not only or entry.item_id in only]


def _purge(
    run: Run, entries: Sequence[Entry], located: relocation.Located, args: argparse.Namespace
) -> tuple[list[Outcome], list[str]]:
    """A half-done item may still be in use, with its only copy of some files in the trash."""
    spared = [entry for entry in entries if entry.half_done and not args.only]
    doomed = [entry for entry in entries if entry not in spared]
    already = [entry for entry in entries if "purged" in entry.marks]
    problems = dict.fromkeys(spared, "it is half done; undo it, or name it with --only to purge it")
    if args.apply:
        purged = expiry.purge(run, doomed, located.unfound)
        problems.update(purged.problems)
        notices = purged.notices
    else:
        causes = expiry.unreachable_pins(doomed, located.unfound)
        notices = [f"{cause}, so its pins would be left; say where it is with --repo" for cause in causes]
    results = []
    for entry in entries:
        outcome = Outcome(entry.item_id, entry.kind, entry.label, DONE if args.apply else WOULD)
        if entry in problems:
            outcome = outcome._replace(status=FAILED, message=problems[entry])
        elif entry in already:
            outcome = outcome._replace(status=GONE, message="already purged")
        results.append(outcome)
    return results, notices


def _show(
    invocation: Invocation, args: argparse.Namespace, run: Run | None, results: list[Outcome], notices: list[str]
) -> None:
    verb = "purge" if args.purge else "undo"
    partly_lost = sum(result.status != LOST and bool(result.lost) for result in results)
    summary = {
        "mode": verb if args.apply else f"{verb}-dry-run",
        **{status: outcomes.count(results, status) for status in (DONE, WOULD, GONE, FAILED)},
        "run": run.id if run else "none",
        LOST: outcomes.count(results, LOST) + partly_lost,
        "partly_lost": partly_lost,
    }
    if args.json:
        outcomes.print_json("undo", summary, results, notices=notices)
        return
    heading, closing = "There is no run to undo", []
    if run:
        heading = f"Run {run.id} ({run.tool}, {_when(run.started)})" + ("" if args.apply else ": dry run")
    if run and outcomes.count(results, WOULD):
        arguments = invocation.arguments if args.run else [run.id, *invocation.arguments]
        closing.append(f"To do it: {invocation.command('undo', *arguments, '--apply')}")
    sections = outcomes.sections(results, _PURGE_TITLES if args.purge else _RESTORE_TITLES, _phrase)
    print_report(Report(heading, notices, sections, closing, summary, "shown by --json"))


def _phrase(action: Action) -> str:
    return action.text if action.reversible else f"cannot be restored: {action.text}"


def _list(args: argparse.Namespace) -> int:
    stored, problems = runs.load_all()
    if args.run:
        stored, problems = [run for run in [runs.load(args.run)] if run], []
    listed = runs.describe(stored)
    summary = {"mode": "list", "runs": len(listed), "bytes": sum(run["bytes"] for run in listed)}
    if args.json:
        outcomes.print_json("undo", summary, [], runs=listed, notices=problems)
        return 0
    sections = [Section("Runs, newest first", BOLD, [_run_row(run) for run in listed])]
    if args.run:
        rows = [Row([item["id"], item["kind"], item["state"], item["label"]]) for item in listed[0]["items"]]
        sections.append(Section("Items", BOLD, rows))
    heading = f"Runs in {state.state_dir()}" if listed else "There are no runs"
    print_report(Report(heading, problems, sections, [], summary, "shown by --json"))
    return 0


def _run_row(run: dict[str, Any]) -> Row:
    states = [item["state"] for item in run["items"]]
    held = ", ".join(f"{states.count(name)} {name}" for name in dict.fromkeys(states))
    size = ("" if run["bytes_complete"] else "over ") + human_size(run["bytes"])
    if run["kept"]:
        fate = "what is not restored stays until it is undone or purged"
    elif run["expires"] < time.time():
        fate = "expired, so the next apply purges it"
    else:
        fate = f"expires {_when(run['expires'])[:10]}"
    text = f"{counted(len(states), 'item')}: {held}; {fate}"
    return Row([run["id"], run["tool"], _when(run["started"]), size, text])


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
