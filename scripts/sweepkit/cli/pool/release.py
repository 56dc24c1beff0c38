"""The verb release."""

from __future__ import annotations

from typing import Sequence

from sweepkit.errors import EXPECTED, explain
from sweepkit.host.repo import HEADS
from sweepkit.pool.call import Call, verb
from sweepkit.pool.clone import Clone
from sweepkit.pool.printing import escaped, notes
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.releasing import ALL, Released, release
from sweepkit.pool.slot import LEASED


@verb
def run_release(call: Call) -> int:
    """To release a lease that has ended is no error, so that a caller can simply try again."""
    args, agent = call.args, call.agent
    clone = call.clone(args.target)
    if args.all:
        return _release_all(call, clone)
    try:
        slot = call.slot(clone)
    except Refusal:
        if not _may_have_been_leased(clone, args.target):
            raise
        return _report(call, [])
    if args.if_lease is not None and args.if_lease != slot.lease_id:
        return _report(call, [])
    return _report(call, [release(clone, slot, agent, args.force)])


def _may_have_been_leased(clone: Clone, name: str) -> bool:
    for slot in clone.own_slots():
        for lease in slot.history:
            if lease.name == name:
                return True
    return bool(name and clone.repo.commit_at(HEADS + name))


def _release_all(call: Call, clone: Clone) -> int:
    """One refusal does not stop the others. The first one gives the answer its code."""
    results = []
    errors = []
    for slot in clone.own_slots(LEASED):
        if call.args.force == ALL or slot.agent.is_same(call.agent):
            try:
                results.append(release(clone, slot, call.agent, call.args.force))
            except EXPECTED as error:
                errors.append(error)
    if not errors:
        return _report(call, results)
    causes = " | ".join(map(explain, errors))
    message = f"{len(results)} released, and {len(errors)} not: {causes}"
    if isinstance(errors[0], Refusal):
        raise Refusal(errors[0].code, message, errors[0].retryable)
    raise Refusal("failed", message)


def _report(call: Call, results: Sequence[Released]) -> int:
    rows, lines, runs = [], [], []
    notices: list[str] = []
    for result in results:
        if not result.was_held:
            continue
        slot = result.slot
        name = slot.last_branch
        rows.append({"slot": slot.id, "name": name, "caches": slot.caches, "saved": result.saved})
        lines.append(escaped(f"Released {name} from slot {slot.id}."))
        notices += result.notices
        if result.run:
            runs.append(result.run)
    if not rows:
        lines.append("Already free: that lease has ended.")
    document = {"released": rows, "runs": runs, "notices": notices}
    summary = {"released": len(rows), "run": ",".join(runs) or "none"}
    return call.answer(document, lines + notes(notices), summary)
