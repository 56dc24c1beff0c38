"""One call of a pool verb: who asks, from which clone, and how the answer is printed."""

from __future__ import annotations

import argparse
import json
import os
from functools import cached_property
from typing import Callable, Mapping, Sequence

from sweepkit.errors import EXPECTED, SweepkitError, explain, is_disk_full
from sweepkit.host.agents.identity import Agent, identify
from sweepkit.host.git import GitError
from sweepkit.host.launchers import own_command
from sweepkit.host.paths import current_directory
from sweepkit.host.processes.liveness import Liveness
from sweepkit.pool import location
from sweepkit.pool.clone import Clone
from sweepkit.pool.printing import escaped, print_lines
from sweepkit.pool.refusal import Refusal
from sweepkit.pool.registry import Registry
from sweepkit.pool.slot import Slot
from sweepkit.reports.invocation import Invocation
from sweepkit.reports.report import summary_line

_LONGEST_ID = 200


class Call:
    def __init__(self, invocation: Invocation, args: argparse.Namespace) -> None:
        self.invocation = invocation
        self.args = args
        self.liveness = Liveness()

    @cached_property
    def agent(self) -> Agent:
        for flag in (self.args.agent_kind, self.args.agent_id):
            if flag is not None:
                _check_agent_name(flag)
        agent = identify(self.args.agent_kind, self.args.agent_id, self.liveness)
        for name in (agent.kind, agent.id, agent.harness_id):
            if name:
                _check_agent_name(name)
        return agent

    def clone(self, target: str = "") -> Clone:
        """A path in a slot names its pool, and its clone too, which git forgets at the release."""
        place = location.slot_at(target if os.path.isabs(target) else self.args.repo)
        if place is None:
            return Clone(self.args.repo).refresh()
        slot = Registry(place.pool_folder).find(place.slot_id)
        if slot is None:
            return Clone(self.args.repo).refresh()
        try:
            return Clone(self.args.repo, place.pool_folder).refresh()
        except Refusal:
            return Clone(slot.owner, place.pool_folder).refresh()

    def slot(self, clone: Clone) -> Slot:
        """The slot that the command line names, or else the one that the command runs in."""
        target = self.args.target
        slot = clone.named(target or os.path.join(current_directory(), self.args.repo), self.agent)
        if slot:
            return slot
        problem = "this folder is not in a slot; name a branch"
        if target:
            problem = f"{target} names no slot of this pool"
        raise Refusal("unknown_slot", f"{problem}; see `{own_command('pool', 'list')}`")

    def answer(
        self,
        document: Mapping[str, object],
        lines: Sequence[str],
        summary: Mapping[str, object],
    ) -> int:
        """Print the document or the lines, as was asked. The lines must be escaped already."""
        if self.args.output == "json":
            print(json.dumps({"schema_version": 1, **document}, indent=1))
        else:
            print_lines(lines, summary_line({"mode": self.args.verb, **summary}))
        return 0

    def refuse(self, error: BaseException) -> int:
        refusal = _as_refusal(error)
        message = escaped(str(refusal))
        document = {"error": refusal.code, "retryable": refusal.retryable, "message": message}
        self.answer(document, [f"sweepkit: {message}"], {"error": refusal.code})
        return error.exit_code if isinstance(error, SweepkitError) else 1


def verb(run: Callable[[Call], int]) -> Callable[[Invocation, argparse.Namespace], int]:
    """Make a command of a function. Every expected error in it is answered as a refusal."""

    def command(invocation: Invocation, args: argparse.Namespace) -> int:
        call = Call(invocation, args)
        try:
            return run(call)
        except BrokenPipeError:
            raise
        except EXPECTED as error:
            return call.refuse(error)

    return command


def _as_refusal(error: BaseException) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if is_disk_full(error):
        return Refusal("disk_full", explain(error))
    if isinstance(error, GitError):
        return Refusal("git_failed", explain(error))
    return Refusal("failed", explain(error))


def _check_agent_name(name: str) -> None:
    if not name.strip() or not name.isprintable() or len(name) > _LONGEST_ID:
        way_out = f"use 1 to {_LONGEST_ID} visible characters"
        raise Refusal("invalid_agent", f'"{name[:_LONGEST_ID]}" cannot name an agent: {way_out}')
