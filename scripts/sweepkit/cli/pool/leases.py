"""add, release and path."""

from __future__ import annotations

from sweepkit.errors import EXPECTED, explain
from sweepkit.pool import leasing, releasing
from sweepkit.pool.call import Call, verb
from sweepkit.pool.printing import escaped
from sweepkit.pool.clone import Clone
from sweepkit.pool.listing import describe_slot
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.releasing import ALL, Released
from sweepkit.pool.slot import FREE, LEASED, Slot
from sweepkit.text import some_of


@verb
def run_add(call: Call) -> int:
    args = call.args
    request = leasing.Request(args.branch, call.agent, args.create, args.detach, args.take_over, args.fresh)
    clone = call.clone()
    leased = leasing.add(clone, request, call.liveness)
    row, notices = describe_slot(clone.registry, leased.slot, None, call.liveness), list(leased.notices)
    if leased.changed_lockfiles:
        notices.append(f"{some_of(leased.changed_lockfiles)} changed since the last lease; install dependencies again")
    kept = f", with {some_of(row['caches'])} kept" if row["caches"] else ""
    lines = [f"{row['name']} is in {row['path']} ({row['warmth']}{kept})", *(f"Note: {each}" for each in notices)]
    brief = {name: row[name] for name in ("slot", "lease_id", "warmth")}
    facts = {name: row[name] for name in ("path", "name", "branch", "detached", "base", "base_sha", "agent", "caches")}
    more = {"outcome": leased.outcome, "changed_lockfiles": leased.changed_lockfiles, "notices": notices}
    if args.output == "path":
        print(row["path"])
    return call.answer({**brief, **facts, **more}, list(map(escaped, lines)), {**brief, "outcome": leased.outcome})


@verb
def run_path(call: Call) -> int:
    clone = call.clone(call.args.target)
    slot = call.slot(clone)
    path = clone.registry.path(slot)
    if slot.state != LEASED:
        raise Refusal("not_leased", f"slot {slot.id} is not leased; take one with `pool.py add`")
    if clone.is_checkout_gone(slot):
        raise Refusal("checkout_gone", f"the folder of {slot.name} is gone; `release` says how to recover its work")
    if call.args.output == "text":
        print(path)
    return call.answer({"path": path, "slot": slot.id, "lease_id": slot.lease_id}, [], {"slot": slot.id})


@verb
def run_release(call: Call) -> int:
    args, agent = call.args, call.agent
    clone = call.clone(args.target)
    if args.all:
        return _release_all(call, clone)
    try:
        slot = call.slot(clone)
    except Refusal:
        is_past = any(lease.name == args.target for each in clone.own_slots() for lease in each.history)
        if not is_past and not (args.target and clone.repo.commit_at(f"refs/heads/{args.target}")):
            raise
        slot = Slot()
    if args.if_lease is not None and args.if_lease != slot.lease_id:
        slot = slot._replace(state=FREE)
    return _report(call, [releasing.release(clone, slot, agent, args.force)])


def _release_all(call: Call, clone: Clone) -> int:
    force, done, refusals = call.args.force, [], []
    for slot in clone.own_slots():
        if slot.state == LEASED and (force == ALL or slot.agent.is_same(call.agent)):
            try:
                done.append(releasing.release(clone, slot, call.agent, force))
            except EXPECTED as error:
                refusals.append(error)
    if refusals:
        first = refusals[0] if isinstance(refusals[0], Refusal) else Refusal("failed", "")
        message = f"{len(done)} released, and {len(refusals)} not: {' | '.join(map(explain, refusals))}"
        raise Refusal(first.code, message, first.retryable)
    return _report(call, done)


def _report(call: Call, results: list[Released]) -> int:
    ended = [each for each in results if each.was_held]
    rows = [
        {"slot": each.slot.id, "name": each.slot.last_branch, "caches": each.slot.caches, "saved": each.saved}
        for each in ended
    ]
    notices = [notice for each in ended for notice in each.notices]
    lines = [f"Released {each.slot.last_branch} from slot {each.slot.id}." for each in ended]
    lines = [*(lines or ["Already free: that lease has ended."]), *(f"Note: {notice}" for notice in notices)]
    runs = [each.run for each in ended if each.run]
    summary = {"released": len(ended), "run": ",".join(runs) or "none"}
    return call.answer({"released": rows, "runs": runs, "notices": notices}, list(map(escaped, lines)), summary)
