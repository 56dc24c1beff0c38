"""prune, gc and output-bases."""

from __future__ import annotations

from contextlib import suppress

from sweepkit.core.outcome import DONE, FAILED, SKIPPED, WOULD
from sweepkit.core.plan import Fields, Plan
from sweepkit.core.plan_file import to_document
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE
from sweepkit.host.paths import current_directory, short_path
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.pool.bases import IDLE_DAYS
from sweepkit.kinds.pool.scan import scan_bases, scan_slots
from sweepkit.pool.call import Call, escaped, heading, table
from sweepkit.pool.listing import Row, coarse
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.slot import FREE
from sweepkit.reports import acting, outcomes
from sweepkit.reports.plans import save
from sweepkit.reports.report import size_of


def run_prune(call: Call) -> int:
    clone, args = call.clone(call.args.target), call.args
    only = call.slot(clone).id if args.target else ""
    plan = scan_slots([clone.registry], read_table(), 0 if only else args.max_idle_days, only)
    if only and plan.items[0].verdict == BLOCKED:
        raise Refusal("slot_in_use", f"slot {only} stays: {plan.items[0].explanation}")
    return _carry_out(call, plan)


def run_gc(call: Call) -> int:
    return _carry_out(call, _bases(call, call.args.max_idle_days))


def run_output_bases(call: Call) -> int:
    bases = [item.fields for item in _bases(call, IDLE_DAYS).items]
    lines = []
    for title, in_pool in (("worktree pool slots", True), ("other workspaces", False)):
        rows = [_base_cells(base) for base in bases if bool(base["slot"]) == in_pool]
        lines += [heading(f"{title} ({len(rows)}):"), *table(rows), ""] if rows else []
    internal = ("doubts", "found_from", "bytes", "bytes_complete")
    listed = [{"output_base": base["path"], **{k: v for k, v in base.items() if k not in internal}} for base in bases]
    return call.answer({"output_bases": listed}, lines or ["There is no output base."], {"bases": len(bases)})


def _bases(call: Call, idle_days: float) -> Plan:
    workspaces = [current_directory()]
    with suppress(Refusal):
        workspaces.append(call.clone().repo.root)
    return scan_bases(workspaces, read_table(), idle_days)


def _base_cells(base: Fields) -> Row:
    parts: list[str] = []
    if base["slot"]:
        parts = [FREE, f"last {base['branch']}"] if base["state"] == FREE else ["leased", base["branch"]]
        parts += filter(None, ["owner gone" * base["owner_gone"], base["holder"]])
    return {
        "last used": f"{coarse(base['idle_ms'])} ago",
        "output base": base["path"].rpartition("/")[2],
        "repository": base.get("pool", ""),
        "branch": " \u00b7 ".join(parts),
        "workspace": short_path(base["workspace"]),
    }


def _carry_out(call: Call, plan: Plan) -> int:
    save(plan, call.args)
    applied = acting.carry_out_safe(plan, call.args.apply)
    results = {outcome.id: outcome for outcome in applied.outcomes}
    rows = []
    for item in plan.items:
        outcome = results.get(item.id)
        steps = outcome and (outcome.message or "; ".join(map(acting.phrase, outcome.actions)))
        size = size_of([item]) if item.verdict in (SAFE, ASK) else ""
        status = {WOULD: "would go", DONE: "removed"}.get(outcome.status, outcome.status) if outcome else item.verdict
        cells = {"id": item.id, "status": status, "size": size, "folder": short_path(item.fields["path"])}
        rows.append({**cells, "why": item.explanation + (f": {steps}" if steps else "")})
    counts = {status: outcomes.count(applied.outcomes, status) for status in (DONE, WOULD, SKIPPED, FAILED)}
    notices = [*plan.fields["notices"], *applied.notices]
    lines = [*(table(rows) or ["There is nothing here."]), *(escaped(f"Note: {each}") for each in notices)]
    if counts[WOULD]:
        lines.append(f"To do it: {call.invocation.command('pool', *call.invocation.arguments, '--apply')}")
    summary = {**plan.summary, **counts, "run": applied.run_id or "none"}
    document = (
        {"summary": summary, "results": outcomes.as_json(applied.outcomes)} if call.args.apply else to_document(plan)
    )
    call.answer(document, lines, summary)
    return 1 if counts[SKIPPED] or counts[FAILED] else 0
