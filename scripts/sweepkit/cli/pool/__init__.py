"""The command `pool`."""

from __future__ import annotations

import argparse
import importlib

from sweepkit.cli.invocation import Invocation
from sweepkit.cli.pool.output import Call
from sweepkit.cli.pool_arguments import VERBS
from sweepkit.errors import EXPECTED


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    call = Call(invocation, args)
    try:
        module = importlib.import_module(f"{__name__}.{VERBS[args.verb][0]}")
        status: int = getattr(module, f"run_{args.verb.replace('-', '_')}")(call)
        return status
    except BrokenPipeError:
        raise
    except EXPECTED as error:
        return call.refuse(error)
