"""The entry point of every script and of `sweepkit`, and the one place where errors become messages."""

from __future__ import annotations

import importlib
import io
import os
import sys
from typing import Sequence

from sweepkit import __version__
from sweepkit.errors import EXPECTED, SweepkitError, explain

COMMANDS = {
    "sweep": "look at everything at once",
    "worktrees": "find finished worktrees and branches",
    "scan": "find forgotten notes",
    "reap": "find and end leaked processes",
    "chromes": "find and clear browser leftovers",
    "pool": "lease and release warm worktrees",
    "tui": "review a plan in the terminal",
    "build_page": "review a plan in a browser",
    "apply": "carry out a plan",
    "undo": "list, restore or purge past runs",
}
_INTERRUPTED = 130


def main() -> int:
    name, *arguments = sys.argv[1:] or [""]
    if name in COMMANDS:
        return run(name, arguments, program=["sweepkit", name])
    if name == "--version":
        print(f"sweepkit {__version__}")
        return 0
    wants_help = name in ("-h", "--help", "help")
    lines = ["usage: sweepkit COMMAND [--help]", "", *(f"  {key:<11} {text}" for key, text in COMMANDS.items())]
    if name and not wants_help:
        lines += ["", f"sweepkit: there is no command {name!r}"]
    print("\n".join(lines), file=sys.stdout if wants_help else sys.stderr)
    return 0 if wants_help else 2


def launch(script: str) -> int:
    return run(os.path.basename(script)[: -len(".py")], sys.argv[1:], program=["python3", os.path.abspath(script)])


def run(name: str, arguments: Sequence[str], program: Sequence[str]) -> int:
    """`program` is how the user started the command, so that suggested commands work the same way."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        from sweepkit.cli.invocation import Invocation

        status: int = importlib.import_module(f"sweepkit.cli.{name}").main(Invocation(name, program, arguments))
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except EXPECTED as error:
        from sweepkit.text import printable

        print(f"sweepkit: {printable(explain(error))}", file=sys.stderr)
        return error.exit_code if isinstance(error, SweepkitError) else 1
    except KeyboardInterrupt:
        print("sweepkit: interrupted", file=sys.stderr)
        return _INTERRUPTED
