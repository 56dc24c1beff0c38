"""The command `undo`, which also purges and lists runs."""

from __future__ import annotations

import argparse
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Sequence

from sweepkit.cli.undo_kept import show_kept, take_back
from sweepkit.cli.undo_list import show_list, when
from sweepkit.core import access, expiry, keeping, pins, purged_runs, purging, relocation, state, undo
from sweepkit.core.entry_choice import Chosen, Part, choose, choose_all
from sweepkit.core.journal import Entry
from sweepkit.core.outcome import DONE, FAILED, GONE, LOST, SKIPPED, WOULD, Outcome
from sweepkit.core.reverser import Reversers
from sweepkit.errors import SweepkitError, UsageError
from sweepkit.host import prompt
from sweepkit.kinds import all_kinds
from sweepkit.reports import outcomes, restoring
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.progress import progress_line
from sweepkit.reports.report import Report, print_report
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
    SKIPPED: "Spared",
    GONE: "Nothing to do",
}


@dataclass
class _Result:
    outcomes: list[Outcome] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    frees: int = 0  # what a purge gave back, or in a dry run would


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    if args.list:
        show_list(invocation, args)
        return 0
    if args.kept:
        show_kept(invocation, args)
        return 0
    if args.unkeep:
        take_back(invocation, args)
        return 0
    with ExitStack() as stack:
        if args.apply:
            stack.enter_context(state.exclusive())
        if args.all:
            chosen = choose_all()
        else:
            chosen = choose(args.run, args.only, args.repo, all_kinds(), with_related=not args.purge)
        if args.purge and args.apply and prompt.can_ask():
            _refuse_likely_slips(invocation, chosen, args)
        result = _carry_out(chosen, args)
    _show(invocation, args, chosen, result)
    if outcomes.count(result.outcomes, FAILED):
        return 1
    return 0


def _refuse_likely_slips(invocation: Invocation, chosen: Chosen, args: argparse.Namespace) -> None:
    """This is for a person at a terminal. A program may rely on no RUN meaning the last run that is left."""
    if args.run or chosen.named or not chosen.is_last_clean_up:
        return
    if args.run == "":  # as from a shell variable that is not set
        raise UsageError("RUN is empty; give a run's id, or leave it out to mean the last clean-up")
    # A purged run is no longer the last one, so each repeat of the command would destroy one more.
    run_id = chosen.parts[0].run.id
    purged = purged_runs.load()
    if purged and purged[-1].id > run_id:
        raise SweepkitError(
            f"the last run, {purged[-1].id}, {purged[-1].fate}, and an older one is purged only by its id. "
            f"To see what that would delete: {invocation.command('undo', run_id, '--purge')}"
        )


def _carry_out(chosen: Chosen, args: argparse.Namespace) -> _Result:
    """Whatever can refuse the whole command does so before the first change."""
    reversers = undo.reversers_of(all_kinds())
    result = _Result(notices=list(chosen.notices))
    located = {}
    for run, entries, repos in chosen.parts:
        located[run] = relocation.locate(run, reversers, repos)
        run.relocate(located[run].moves)
        for old, new in located[run].moves.items():
            result.notices.append(f"{old} has moved to {new}")
        folders = pins.git_dirs(entries) if args.purge else access.folders_to_restore(entries, reversers)
        result.notices += access.check(folders, args.apply)
    result.notices += _on_later_releases(chosen, args) + _on_later_purges(chosen, args)

    held = [entry for part in chosen.parts for entry in part.entries if entry.is_held and entry.done]
    rehearsed: set[Entry] = set()
    for part in chosen.parts:
        if args.purge:
            purged = purging.purge(part.entries, chosen.named, located[part.run].unfound, args.apply, args.all)
            result.outcomes += purged.outcomes
            result.notices += purged.notices
            result.frees += purged.frees
        else:
            result.outcomes += _restore(part, chosen, located[part.run], reversers, rehearsed, args.apply)
    restored = [entry for entry in held if entry.is_undone]
    if restored:
        result.notices += keeping.remember_restored(restored, all_kinds())
    if args.purge and chosen.parts:
        # Only a purge expires other runs. Whoever restores this one may want an old one next.
        expired = expiry.expire([run for run in chosen.stored if run not in located], args.apply)
        result.notices += expired.notices
        result.frees += expired.freed_bytes
    result.notices = list(dict.fromkeys(result.notices))
    return result


def _on_later_releases(chosen: Chosen, args: argparse.Namespace) -> list[str]:
    if args.run or not chosen.is_last_clean_up:
        return []
    later = sum(run.id > chosen.parts[0].run.id for run in chosen.stored)
    if not later:
        return []
    return [f"this is the last clean-up; {counted(later, 'later pool release')} can be named instead"]


def _on_later_purges(chosen: Chosen, args: argparse.Namespace) -> list[str]:
    """Whoever names no run may have in mind one that is gone."""
    purged = purged_runs.load()
    if args.run or args.only or args.all or not purged:
        return []
    if not chosen.parts:
        return [f"the last run, {purged[-1].id}, {purged[-1].fate}"]
    if purged[-1].id > chosen.parts[0].run.id:
        return [f"a later run, {purged[-1].id}, {purged[-1].fate}; this is the last one that is left"]
    return []


def _restore(
    part: Part,
    chosen: Chosen,
    located: relocation.Located,
    reversers: Reversers,
    rehearsed: set[Entry],
    for_real: bool,
) -> list[Outcome]:
    """A dry run adds the entries that it would restore to `rehearsed`."""
    later_runs = [run for run in chosen.stored if run.id > part.run.id]
    for later_run in later_runs:
        later_run.relocate(located.moves)
    with progress_line() as progress:
        undone = undo.undo(part.entries, reversers, for_real, progress, later_runs, located, rehearsed)
    for entry, outcome in zip(part.entries, undone):
        if outcome.status == WOULD:
            rehearsed.add(entry)
    return undone


def _show(invocation: Invocation, args: argparse.Namespace, chosen: Chosen, result: _Result) -> None:
    summary = _summary(args, chosen, result)
    if args.json:
        outcomes.print_json("undo", summary, result.outcomes, notices=result.notices)
        return
    closing = []
    if result.frees:
        verb = "Freed" if args.apply else "This would free"
        closing.append(f"{verb} up to {human_size(result.frees)}.")
    if args.purge and outcomes.count(result.outcomes, WOULD, DONE):
        closing.append("What is purged cannot be undone." if args.apply else "This ends undo for what it purges.")
    if outcomes.count(result.outcomes, WOULD):
        arguments = invocation.arguments_for_real()
        if not args.run and not args.all and len(chosen.parts) == 1:  # by then another run may be the last
            arguments.insert(0, chosen.parts[0].run.id)
        closing.append(f"To do it: {invocation.command('undo', *arguments)}")
    titles = _PURGE_TITLES if args.purge else _RESTORE_TITLES
    sections = outcomes.sections(result.outcomes, titles, restoring.lines_of)
    heading = _heading(chosen.parts, args)
    print_report(Report(heading, result.notices, sections, closing, summary, "shown by --json"))


def _heading(parts: Sequence[Part], args: argparse.Namespace) -> str:
    if not parts and args.purge:
        return "There is nothing to purge"
    if not parts:
        return "Nothing is left to undo" if purged_runs.load() else "There is no run to undo"
    run = parts[0].run
    heading = f"Run {run.id} ({run.tool}, {when(run.started)})"
    if len(parts) > 1:
        heading = f"Runs {some_of([part.run.id for part in parts])}"
    return heading if args.apply else f"{heading}: dry run, nothing is changed"


def _summary(args: argparse.Namespace, chosen: Chosen, result: _Result) -> dict[str, object]:
    mode = "purge" if args.purge else "undo"
    if not args.apply:
        mode += "-dry-run"
    partly_lost = 0
    for outcome in result.outcomes:
        if outcome.lost and outcome.status != LOST and not args.purge:
            partly_lost += 1
    summary: dict[str, object] = {"mode": mode}
    for status in (DONE, WOULD, GONE, FAILED):
        summary[status] = outcomes.count(result.outcomes, status)
    summary["run"] = chosen.parts[0].run.id if chosen.parts else "none"
    summary[LOST] = outcomes.count(result.outcomes, LOST) + partly_lost
    summary["partly_lost"] = partly_lost
    if args.purge:
        summary["freed_bytes"] = result.frees if args.apply else 0
        summary["spared"] = outcomes.count(result.outcomes, SKIPPED)
    if args.purge and not args.apply:
        summary["frees"] = result.frees
    if args.all:
        summary["runs"] = len(chosen.parts)
    return summary
