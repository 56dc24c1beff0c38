"""The command `sweep`."""

from __future__ import annotations

import argparse
import time
from functools import partial

from sweepkit.hooks import renewal
from sweepkit.kinds import all_kinds
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.plans import deliver
from sweepkit.reports.progress import can_show_rows, progress_board
from sweepkit.sweep.report import sweep_report
from sweepkit.sweep.scan import Swept, sweep
from sweepkit.sweep.scope import Request


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    request = Request(args.repo, args.under, args.offline, args.keep, args.idle_days, args.kind, args.skip, args.save)
    swept = run_sweep(request, shows_rows=not args.json)
    deliver(swept.plan, args, partial(sweep_report, swept, invocation))
    if args.repo and not swept.details.repos:
        return 1
    return 0


def run_sweep(request: Request, shows_rows: bool = True) -> Swept:
    """Shows its progress. The notice at a session's start cites the last sweep that was saved."""
    began = time.time()
    with progress_board() as board:
        show_row = board.show_row if shows_rows and can_show_rows() else None
        swept = sweep(request, all_kinds(), board.update, show_row)
    if request.is_saved:
        renewal.record(swept.plan, began)
    return swept
