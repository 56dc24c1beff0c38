"""A sweep's report: how to get space back, what stays and why, the biggest items, and then the rest."""

from __future__ import annotations

import time
from collections import defaultdict
from operator import attrgetter
from typing import Sequence

from sweepkit.core.item import SHELVE, AnyItem
from sweepkit.core.plan import Plan
from sweepkit.core.space import safe_space, space_added
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, UNKNOWN
from sweepkit.host.network.hosts import is_about_a_host
from sweepkit.host.paths import short_path
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.plans import next_step
from sweepkit.reports.report import BOLD, GREEN, RED, YELLOW, Report, Row, Section, size_text
from sweepkit.sweep.details import Details, StoredRun
from sweepkit.sweep.news import news_sections
from sweepkit.sweep.scan import Swept
from sweepkit.sweep.space_rows import staying_rows, way_rows
from sweepkit.sweep.stores_report import stores_section
from sweepkit.sweep.totals import ONE_BY_ONE, counts_of, memory_of, on_unknown, own_weights, way_of
from sweepkit.text import counted, human_size

_MOST_BIG_ITEMS = 5
_MOST_NOTICES = 4
_WAYS_TITLE = "What you can get back"
_DRY_RUN = " (each command takes the rows above it too, and is a dry run until you add --apply)"
_WAY_WORDS = {SAFE: SAFE, SHELVE: SHELVE, BLOCKED: "stays", UNKNOWN: UNKNOWN}


def sweep_report(swept: Swept, invocation: Invocation, out: str | None) -> Report:
    """`out` is where the plan was written, if it was."""
    plan, details = swept.plan, swept.details
    rest = [
        *_waiting_rows(swept),
        *_one_by_one_rows(plan),
        *(Row([sentence]) for sentence in on_unknown(plan.items)),
        *(Row([hint]) for hint in swept.hints),
        *_trash_rows(details.trash, invocation),
        *(Row([f"Note: {notice}"]) for notice in _first_notices(plan, out)),
    ]
    sections = [
        Section(_WAYS_TITLE + _DRY_RUN, GREEN, way_rows(plan.items, invocation, out), is_counted=False),
        Section("What stays", YELLOW, staying_rows(plan.items), is_counted=False),
        *_item_sections(swept),
        stores_section(details.stores),
        Section("Could not be scanned", RED, _failure_rows(details)),
        Section("", BOLD, rest),
    ]
    return Report(_heading(details), [], sections, _closing(plan, invocation, out), sweep_summary(swept))


def sweep_overview(swept: Swept, invocation: Invocation) -> Report:
    """The report for a command that goes on to ask, and so needs no commands to copy and no ending."""
    report = sweep_report(swept, invocation, out=None)
    sections = []
    for section in report.sections:
        if section.title == _WAYS_TITLE + _DRY_RUN:
            section = section._replace(title=_WAYS_TITLE, rows=[row._replace(command="") for row in section.rows])
        sections.append(section)
    return report._replace(sections=sections, closing=[], summary={})


def _closing(plan: Plan, invocation: Invocation, out: str | None) -> list[str]:
    if out and any(item.can_go for item in plan.items):
        return [f"To decide each: {invocation.command('tui', '--in', out, '--out', f'{out}.verdicts')}"]
    return next_step(invocation, plan, out)


def _heading(details: Details) -> str:
    repos = counted(len(details.repos), "repository", "repositories")
    heading = f"Swept {repos} and this machine"
    if details.failures:
        heading += f", but {counted(len(details.failures), 'scan')} failed"
    return heading


def _first_notices(plan: Plan, out: str | None) -> Sequence[str]:
    """Those about hosts come first in the plan, and are all shown."""
    room = max(_MOST_NOTICES, sum(map(is_about_a_host, plan.notices)) + 1)
    if len(plan.notices) <= room:
        return plan.notices
    shown = plan.notices[: room - 1]
    rest = f"{len(plan.notices) - len(shown)} more notes are in the plan"
    if not out:
        rest += ", which --json prints"
    return [*shown, rest]


def sweep_summary(swept: Swept) -> dict[str, object]:
    summary: dict[str, object] = {"mode": "sweep", "repos": len(swept.details.repos)}
    counts = swept.plan.summary
    for verdict in (SAFE, ASK, BLOCKED, UNKNOWN):
        summary[verdict] = counts.get(verdict, 0)
    space = safe_space(swept.plan.items)
    summary["bytes"] = space.bytes
    summary["memory"] = sum(memory_of(item) for item in swept.plan.items if way_of(item) == SAFE)
    summary["failed"] = len(swept.details.failures)
    summary["trash_bytes"] = sum(run.bytes for run in swept.details.trash)
    summary["frees"] = space.frees
    if swept.details.news:
        summary["new"] = len(swept.details.news.new)
    return summary


def _item_sections(swept: Swept) -> list[Section]:
    if swept.details.news:
        return news_sections(swept.details.news, swept.plan)
    return [Section("Biggest", BOLD, _biggest_rows(swept.plan), is_counted=False)]


def _biggest_rows(plan: Plan) -> list[Row]:
    weights = own_weights(plan.items)
    biggest = sorted(plan.items, key=lambda item: -weights[item.id])[:_MOST_BIG_ITEMS]
    return [_item_row(item, weights[item.id], plan) for item in biggest if weights[item.id]]


def _item_row(item: AnyItem, weight: int, plan: Plan) -> Row:
    view = item.kind.view(item, plan)
    if item.size:
        size, title = size_text(weight, item.size.bytes_complete), view.title
    else:
        size, title = human_size(weight), f"{view.title} (memory)"
    cells = [item.id, _WAY_WORDS.get(way_of(item), ASK), size, title]
    if view.explain_in_summary:
        return Row(cells, [item.explanation])
    return Row(cells)


def _failure_rows(details: Details) -> list[Row]:
    rows = []
    for failure in details.failures:
        rows.append(Row([short_path(failure.path), f"{failure.scan}: {failure.error}"]))
    return rows


def _waiting_rows(swept: Swept) -> list[Row]:
    """These count as asks, but the command for all asks leaves them."""
    # Both go by the noun of what is inside the item.
    waiting: dict[str, list[AnyItem]] = defaultdict(list)
    guarded: dict[str, list[AnyItem]] = defaultdict(list)
    for item in swept.plan.items:
        for hold in swept.holds.get(item.id, ()):
            if hold.waits_for:
                waiting[hold.noun].append(item)
            if hold.needs_approval:
                guarded[hold.noun].append(item)

    safe = [item for item in swept.plan.items if way_of(item) == SAFE]
    rows = []
    for noun, items in waiting.items():
        text = f"Waiting for a decision on a {noun} inside: {counts_of(items)}."
        rows.append(Row([text + _held_back(items, safe)]))
    for noun, items in guarded.items():
        why = f"it may hold a {noun} that you want"
        text = f"Only with your approval by name, since {why}: {counts_of(items)}."
        rows.append(Row([text + _held_back(items, safe)]))
    return rows


def _held_back(items: Sequence[AnyItem], safe: Sequence[AnyItem]) -> str:
    frees = space_added(items, safe).frees
    return f" That holds back {human_size(frees)}." if frees else ""


def _one_by_one_rows(plan: Plan) -> list[Row]:
    items = [item for item in plan.items if way_of(item) == ONE_BY_ONE]
    by_cause = {
        "each needs its own decision": [item for item in items if not item.is_restored],
        "you restored them, and each goes only by name": [item for item in items if item.is_restored],
    }
    return [Row([f"Not counted above, since {cause}: {counts_of(own)}."]) for cause, own in by_cause.items() if own]


def _trash_rows(runs: Sequence[StoredRun], invocation: Invocation) -> list[Row]:
    if not runs:
        return []
    contents = counted(len(runs), "run")
    size = sum(run.bytes for run in runs)
    if size:
        contents = f"{size_text(size, all(run.bytes_complete for run in runs))} in {contents}"
    holding = f"Sweepkit's own trash holds {contents}"
    expiring = [run for run in runs if not run.kept or any(item.expires for item in run.items)]
    rows = [Row([f"{holding}."])]
    if expiring:
        biggest = max(expiring, key=attrgetter("bytes"))
        text = f"{holding}; {_first_expiry(expiring)}. To empty the biggest run, add --apply to:"
        rows = [Row([text], command=invocation.command("undo", biggest.id, "--purge"))]
    lasting = sum(map(_lasting_items, runs))
    if lasting:
        text = f"Shelved or otherwise kept there, never to expire: {counted(lasting, 'item')}. To see what:"
        rows.append(Row([text], command=invocation.command("undo", "--list")))
    return rows


def _first_expiry(runs: Sequence[StoredRun]) -> str:
    first = min(run.expires for run in runs)
    verb = "expires" if first > time.time() else "expired"
    return f"the first {verb} on {time.strftime('%Y-%m-%d', time.localtime(first))}"


def _lasting_items(run: StoredRun) -> int:
    return sum(1 for item in run.items if item.holds and item.state == "restorable")
