"""Lease warm worktrees from a pool, and give them back. Text goes to stderr; JSON and paths go to stdout."""

from __future__ import annotations

import importlib

from sweepkit.cli.invocation import Invocation
from sweepkit.cli.pool.arguments import VERBS, parse
from sweepkit.cli.pool.output import Call
from sweepkit.errors import EXPECTED


def main(invocation: Invocation) -> int:
    args = parse(invocation, __doc__)
    call = Call(invocation, args)
    try:
        module = importlib.import_module(f"{__name__}.{VERBS[args.verb][0]}")
        status: int = getattr(module, f"run_{args.verb.replace('-', '_')}")(call)
        return status
    except BrokenPipeError:
        raise
    except EXPECTED as error:
        return call.refuse(error)
