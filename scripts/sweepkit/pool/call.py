"""One call of a pool verb: who asks, from which clone, and how the answer is printed."""

from __future__ import annotations

import argparse
import json
import os
import sys
from functools import cached_property
from typing import Any, Mapping, Sequence

from sweepkit.errors import SweepkitError, explain, is_disk_full
from sweepkit.host.agents.identity import Agent, identify
from sweepkit.host.git import GitError
from sweepkit.host.paths import current_directory
from sweepkit.host.processes.liveness import Liveness
from sweepkit.pool import location
from sweepkit.pool.clone import Clone
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import Slot
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import BOLD, DIM, summary_line, wants_colour
from sweepkit.text import display_width

_LONGEST_ID = 200


class Call:
    def __init__(self, invocation: Invocation, args: argparse.Namespace) -> None:
        self.invocation, self.args, self.liveness = invocation, args, Liveness()

    @cached_property
    def agent(self) -> Agent:
        agent = identify(self.args.agent_kind, self.args.agent_id, self.liveness)
        for name in (self.args.agent_kind, self.args.agent_id, *filter(None, (agent.kind, agent.id, agent.harness_id))):
            if name is not None and not (name.strip() and name.isprintable() and len(name) <= _LONGEST_ID):
                message = f'"{name[:_LONGEST_ID]}" cannot name an agent: use 1 to {_LONGEST_ID} visible characters'
                raise Refusal("invalid_agent", message)
        return agent

    def clone(self, target: str = "") -> Clone:
        """A path in a slot names its pool, and its clone too, which git no longer knows once the slot is free."""
        place = location.slot_at(target if os.path.isabs(target) else self.args.repo)
        slot = Registry(place[0]).read().slots.get(place[1]) if place else None
        if not place or not slot:
            return Clone(self.args.repo).refresh()
        try:
            return Clone(self.args.repo, place[0]).refresh()
        except Refusal:
            return Clone(slot.owner, place[0]).refresh()

    def slot(self, clone: Clone) -> Slot:
        target = self.args.target
        slot = clone.named(target or os.path.join(current_directory(), self.args.repo), self.agent)
        if slot is None:
            what = f"{target} names no slot of this pool" if target else "this folder is not in a slot; name a branch"
            raise Refusal("unknown_slot", f"{what}; see `pool.py list`")
        return slot

    def answer(self, document: Mapping[str, Any], lines: Sequence[str], summary: Mapping[str, object]) -> int:
        """`lines` must be escaped already."""
        if self.args.output == "json":
            print(json.dumps({"schema_version": 1, **document}, indent=1))
        else:
            print("\n".join([*lines, summary_line({"mode": self.args.verb, **summary})]), file=sys.stderr)
        return 0

    def refuse(self, error: BaseException) -> int:
        general = "disk_full" if is_disk_full(error) else "git_failed" if isinstance(error, GitError) else "failed"
        refusal = error if isinstance(error, Refusal) else Refusal(general, explain(error))
        message = escaped(str(refusal))
        document = {"error": refusal.code, "retryable": refusal.retryable, "message": message}
        self.answer(document, [f"sweepkit: {message}"], {"error": refusal.code})
        return error.exit_code if isinstance(error, SweepkitError) else 1


def escaped(text: str) -> str:
    """The pool's own form: \\uXXXX, or \\UXXXXXXXX."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else f"\\u{ord(c):04x}" if c <= "\uffff" else f"\\U{ord(c):08x}" for c in text)


def heading(text: str, style: str = BOLD) -> str:
    return f"\033[{style}m{escaped(text)}\033[0m" if wants_colour(sys.stderr) else escaped(text)


def table(rows: Sequence[Mapping[str, object]], always: Sequence[str] = (), indent: str = "  ") -> list[str]:
    """A column that no row fills is left out, unless it is in `always`."""
    names = [name for name in rows[0] if name in always or any(row[name] != "" for row in rows)] if rows else []
    cells = [names, *([escaped(str(row[name])) for name in names] for row in rows)]
    widths = [max(map(display_width, column)) for column in zip(*cells)]
    head, *body = (
        (indent + "  ".join(cell + " " * (width - display_width(cell)) for cell, width in zip(row, widths))).rstrip()
        for row in cells
    )
    return [heading(head, DIM), *body] if rows else []
