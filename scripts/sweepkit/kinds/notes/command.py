"""The command `scan`."""

from __future__ import annotations

import argparse
from collections import Counter

from sweepkit.core.item import Item
from sweepkit.core.plan import Plan
from sweepkit.host.paths import short_path
from sweepkit.kinds.notes.labels import label_of
from sweepkit.kinds.notes.model import Options
from sweepkit.kinds.notes.scan import scan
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
        plan = scan(Survey(*find_checkout(args.repo), options), options)
    deliver(plan, args, lambda: _report(invocation, plan, args.out))
    return 0


def _report(invocation: Invocation, plan: Plan, out: str | None) -> Report:
    counts, items = plan.fields["counts"], plan.items
    runs = [item for item in items if item.fields["folder"]]
    suggested = Counter(item.fields["suggestion"] for item in items)
    tally = ", ".join(f"{verdict} {count}" for verdict, count in suggested.most_common())
    block = [
        (counts["read"], "files read, in the checkout, its scratch folders, other worktrees and branches"),
        (len(items), "want a decision" + (f" (suggested: {tally})" if items else "")),
        (len(runs), f"of those are runs, covering {counted(sum(len(run.fields['paths']) for run in runs), 'file')}"),
        (counts["filed"], "filed: something in the repository points at them"),
        (counts["judged"], "already judged"),
        (counts["below_cutoff"], "not loose enough"),
        (counts["documents"], "not work notes"),
    ]
    closing = [f"{count:>6,} {text}" for count, text in block]
    if items and out:
        closing += ["", f"To decide: {invocation.command('tui', '--in', out, '--out', out + '.verdicts')}"]
    elif items:
        closing += ["", "To decide, scan again with --out FILE, and give that plan to tui or build_page."]
    summary = {"mode": "scan", "decisions": len(items), "runs": len(runs), **counts}
    section = Section("Loose notes, with score and suggestion", YELLOW, [_row(item) for item in items])
    return Report(
        f"Loose ends in {short_path(plan.fields['checkout'])}", plan.fields["notices"], [section], closing, summary
    )


def _row(item: Item) -> Row:
    fields = item.fields
    return Row([item.id, f"{fields['score']:>2}", fields["suggestion"], label_of(item)], [item.explanation])
