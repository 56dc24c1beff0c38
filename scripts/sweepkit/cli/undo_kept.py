"""`undo --kept` and `undo --unkeep`: seeing what is kept, and taking a keep back."""

from __future__ import annotations

import argparse
from contextlib import ExitStack
from typing import Sequence

from sweepkit.cli.undo_list import when
from sweepkit.core import memory_file, state
from sweepkit.core.memory import Memory
from sweepkit.core.memory_file import Memo
from sweepkit.core.outcome import DONE, WOULD, Outcome
from sweepkit.core.selectors import KIND, MOST_LISTED, REPO, Index, Traits
from sweepkit.errors import UsageError
from sweepkit.host.paths import short_path
from sweepkit.kinds import all_kinds
from sweepkit.reports import outcomes
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import BOLD, DIM, Report, Row, Section, print_report
from sweepkit.text import some_of


def show_kept(invocation: Invocation, args: argparse.Namespace) -> None:
    memory = Memory.load(all_kinds())
    holding = [memo for memo in memory.keeps if memory.is_in_force(memo)]
    lapsed = [memo for memo in memory.keeps if not memory.is_in_force(memo)]
    summary = {"mode": "kept", "kept": len(holding), "changed": len(lapsed)}
    if args.json:
        outcomes.print_json("undo", summary, [], kept=list(map(_as_json, holding)), changed=list(map(_as_json, lapsed)))
        return
    sections = [
        Section("Left out of scans until it changes", BOLD, list(map(_row, holding))),
        Section("Changed or gone since you kept it", DIM, list(map(_row, lapsed))),
    ]
    heading, closing = "You keep nothing", []
    if memory.keeps:
        heading = "What you chose to keep"
        closing = [f"To take a keep back: {invocation.command('undo', '--unkeep', 'ID', '--apply')}"]
    print_report(Report(heading, [], sections, closing, summary, "shown by --json"))


def take_back(invocation: Invocation, args: argparse.Namespace) -> None:
    with ExitStack() as stack:
        if args.apply:
            stack.enter_context(state.exclusive())
        memos = memory_file.read_memos()
        chosen = _meant_by(args.unkeep, Memory(memos, kinds=()).keeps)
        if args.apply:
            memory_file.write_memos([memo for memo in memos if memo not in chosen])
    status = DONE if args.apply else WOULD
    summary = {"mode": "unkeep" if args.apply else "unkeep-dry-run", DONE: 0, WOULD: 0, status: len(chosen)}
    if args.json:
        outcomes.print_json("undo", summary, [Outcome(memo.id, memo.kind, memo.label, status, "") for memo in chosen])
        return
    heading, title, closing = "Taking keeps back", "Scans will list these again", []
    if not args.apply:
        heading, title = "Dry run: nothing is changed", "Scans would list these again"
        closing = [f"To do it: {invocation.command('undo', *invocation.arguments_for_real())}"]
    print_report(Report(heading, [], [Section(title, BOLD, list(map(_row, chosen)))], closing, summary))


def _meant_by(selectors: Sequence[str], keeps: Sequence[Memo]) -> list[Memo]:
    things = [(memo, Traits(memo.id, [memo.label, *memo.names], memo.repo, {KIND: [memo.kind]})) for memo in keeps]
    index = Index(things, {KIND: [kind.name for kind in all_kinds()], REPO: ()})
    chosen = {}
    for selector in selectors:
        match = index.match(selector)
        memos = index.things(match)
        if not memos:
            raise UsageError(f"you keep nothing named {selector}; see what you keep with --kept")
        if match.name and len(memos) > 1:
            candidates = [f"{memo.id} for the {memo.kind} {_place(memo)}" for memo in memos]
            raise UsageError(f"{selector} is ambiguous; use one of {some_of(candidates, MOST_LISTED)}")
        chosen.update({memo.id: memo for memo in memos})
    return list(chosen.values())


def _place(memo: Memo) -> str:
    if memo.label.startswith("/"):
        return short_path(memo.label)
    return f"{memo.label} in {short_path(memo.repo)}" if memo.repo else memo.label


def _row(memo: Memo) -> Row:
    return Row([memo.id, memo.kind, when(memo.at), _place(memo)], [memo.reason] if memo.reason else [])


def _as_json(memo: Memo) -> dict[str, object]:
    return {name: getattr(memo, name) for name in ("id", "kind", "label", "repo", "run", "at", "reason")}
