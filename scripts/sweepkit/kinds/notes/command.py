"""The command `scan`."""

from __future__ import annotations

import argparse
from collections import Counter
from functools import partial

from sweepkit.core import codec
from sweepkit.core.plan import Plan
from sweepkit.host.paths import short_path
from sweepkit.kinds.notes.data import TOOL, Options
from sweepkit.kinds.notes.kinds import NOTE_KIND
from sweepkit.kinds.notes.labels import label_of
from sweepkit.kinds.notes.scan import Scanned, scan
from sweepkit.kinds.notes.survey import Survey, find_checkout
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.plans import deliver
from sweepkit.reports.progress import progress_line
from sweepkit.reports.report import YELLOW, Report, Row, Section
from sweepkit.text import counted


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    options = Options(args.min_loose, args.min_signal, args.all, args.remotes, not args.no_ledger)
    with progress_line() as progress:
        progress("Reading notes")
        repo, here = find_checkout(args.repo)
        scanned = scan(NOTE_KIND, Survey(repo, here, options), options)
    plan = Plan(TOOL, scanned.items, scanned.notices, codec.encode(options), codec.encode(scanned.details))
    deliver(plan, args, partial(_report, invocation, scanned))
    return 0


def _report(invocation: Invocation, scanned: Scanned, out: str | None) -> Report:
    rows = []
    series_sizes = []
    for item in scanned.items:
        data = item.data
        rows.append(Row([item.id, f"{data.score:>2}", data.suggestion, label_of(data)], [item.explanation]))
        if data.folder:
            series_sizes.append(len(data.paths))
    section = Section("Loose notes: id, score (higher is looser), suggestion, file", YELLOW, rows)

    closing = _count_lines(scanned, series_sizes)
    if rows and out:
        closing += ["", f"To decide: {invocation.command('tui', '--in', out, '--out', out + '.verdicts')}"]
    elif rows:
        closing += ["", "To decide, scan again with --save, and give that plan to tui or build_page."]
    summary = {"mode": "scan", "decisions": len(rows), "runs": len(series_sizes)}
    summary.update(codec.encode(scanned.details.counts))
    heading = f"Loose ends in {short_path(scanned.details.checkout)}"
    return Report(heading, scanned.notices, [section], closing, summary)


def _count_lines(scanned: Scanned, series_sizes: list[int]) -> list[str]:
    counts = scanned.details.counts
    undecided = _agreeing(len(scanned.items), "wants a decision", "want a decision")
    if scanned.items:
        undecided += f" (suggested: {_suggestions(scanned)})"
    in_series = counted(sum(series_sizes), "file")
    tallies = [
        (
            counts.read,
            _agreeing(counts.read, "file", "files") + " read here, in scratch folders, other worktrees and branches",
        ),
        (len(scanned.items), undecided),
        (len(series_sizes), f"of those {_agreeing(len(series_sizes), 'is a run', 'are runs')}, covering {in_series}"),
        (counts.filed, "filed: something in the repository points at " + _agreeing(counts.filed, "it", "them")),
        (counts.judged, "already decided"),
        (counts.below_cutoff, "not loose enough to ask about"),
        (counts.documents, _agreeing(counts.documents, "not a work note", "not work notes")),
    ]
    lines = [f"{number:>6,} {what}" for number, what in tallies if number]
    if not scanned.items:
        lines.append("No note wants a decision.")
    return lines


def _agreeing(number: int, singular: str, plural: str) -> str:
    return singular if number == 1 else plural


def _suggestions(scanned: Scanned) -> str:
    """Such as "fold 3, park 1"."""
    suggested = Counter(item.data.suggestion for item in scanned.items)
    return ", ".join(f"{decision} {count}" for decision, count in suggested.most_common())
