"""The command `pool`."""

from __future__ import annotations

import argparse
import importlib

from sweepkit.cli.pool_arguments import VERBS
from sweepkit.errors import EXPECTED
from sweepkit.pool.call import Call
from sweepkit.reports.invocation import Invocation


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
