"""The command `pool`. The verbs that remove things belong to their kinds, in kinds/pool."""

from __future__ import annotations

import argparse
import importlib

from sweepkit.reports.invocation import Invocation

# A verb -> its module, which has a function `run_VERB`. Only that one is imported, to start fast.
_MODULES = {
    "add": "leases",
    "path": "leases",
    "release": "release",
    "list": "listing",
    "inspect": "listing",
}


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    module = importlib.import_module(f"{__name__}.{_MODULES[args.verb]}")
    status: int = getattr(module, f"run_{args.verb}")(invocation, args)
    return status
