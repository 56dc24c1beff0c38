"""The command `pool`. The verbs that remove things belong to their kinds, in kinds/pool."""

from __future__ import annotations

import argparse

from sweepkit.reports.invocation import Invocation


def main(invocation: Invocation, args: argparse.Namespace) -> int:
    """Only the verb's own module is imported, since agents wait for `add` many times a day."""
    if args.verb in ("list", "inspect"):
        from sweepkit.cli.pool import listing

        commands = {"list": listing.run_list, "inspect": listing.run_inspect}
    else:
        from sweepkit.cli.pool import leases

        commands = {"add": leases.run_add, "release": leases.run_release, "path": leases.run_path}
    return commands[args.verb](invocation, args)
