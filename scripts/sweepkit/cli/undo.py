"""The command `undo`."""

from __future__ import annotations

import argparse
import time
from contextlib import ExitStack
from typing import Any, Sequence

from sweepkit.cli import kinds, outcomes
from sweepkit.cli.invocation import Invocation
from sweepkit.cli.progress import progress_line
from sweepkit.cli.report import BOLD, Report, Row, Section, print_report
from sweepkit.core import runs, state, undo
from sweepkit.core.journal import Entry, Run
from sweepkit.core.outcome import DONE, FAILED, GONE, LOST, WOULD, Action, Outcome
from sweepkit.errors import UsageError
from sweepkit.text import counted, human_size, some_of

_RESTORE_TITLES = {
    FAILED: "Not restored",
    DONE: "Restored",
    WOULD: "Would restore",
    LOST: "Gone for good",
    GONE: "Nothing to do",
}
_PURGE_TITLES = {FAILED: "Not purged", DONE: "Purged for good", WOULD: "Would purge for good"}


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    if args.list:
        return _list(args)
    with ExitStack() as stack:
        if args.apply:
            stack.enter_context(state.exclusive())
        run = runs.load(args.run)
        entries = _chosen(run, args.only) if run else []
        if run and args.purge:
            results = _purge(run, entries, args)
        else:
            results = undo.undo(entries, kinds.REVERSERS, args.apply, stack.enter_context(progress_line()))
        others = [other for other in runs.load_all()[0] if not run or other.id != run.id]
        notices = runs.expire(others) if args.apply else []
    _show(invocation, args, run, results, notices)
    return 1 if outcomes.count(results, FAILED) else 0


def _chosen(run: Run, only: Sequence[str]) -> list[Entry]:
    if unknown := sorted(set(only) - {entry.item_id for entry in run.entries}):
        raise UsageError(f"run {run.id} has no item {some_of(unknown)}; see its items with --list {run.id}")
    return [entry for entry in run.entries if not only or entry.item_id in only]


def _purge(run: Run, entries: Sequence[Entry], args: argparse.Namespace) -> list[Outcome]:
    """A half-done item may still be in use, with its only copy of some files in the trash."""
    spared = [entry for entry in entries if entry.half_done and not args.only]
    problems = {entry.number: "it is half done; undo it, or name it with --only to purge it" for entry in spared}
    if args.apply:
        problems.update(runs.purge(run, [entry for entry in entries if entry not in spared]))
    results = [(entry, problems.get(entry.number, "")) for entry in entries]
    status = DONE if args.apply else WOULD
    return [Outcome(entry.item_id, entry.kind, entry.label, FAILED if why else status, why) for entry, why in results]


def _show(
    invocation: Invocation, args: argparse.Namespace, run: Run | None, results: list[Outcome], notices: list[str]
) -> None:
    verb = "purge" if args.purge else "undo"
    summary = {
        "mode": verb if args.apply else f"{verb}-dry-run",
        **{status: outcomes.count(results, status) for status in (DONE, WOULD, GONE, FAILED)},
        "run": run.id if run else "none",
        LOST: outcomes.count(results, LOST),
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
    text = f"{counted(len(states), 'item')}: {held}; expires {_when(run['expires'])[:10]}"
    return Row([run["id"], run["tool"], _when(run["started"]), size, text])


def _when(moment: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment))
