"""The entry point of every script and of `sweepkit`, and the one place where errors become messages."""

from __future__ import annotations

import argparse
import gc
import importlib
import io
import os
import sys
from functools import partial
from typing import Callable

from sweepkit import __version__
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import fs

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
_HELP_WIDTH = 79


def _open_closed_streams() -> None:
    """Or the journal or the lock would get a descriptor that we, git and its hooks all print to."""
    for descriptor, name in enumerate(("stdin", "stdout", "stderr")):
        try:
            os.fstat(descriptor)
        except OSError:
            os.set_inheritable(os.open(os.devnull, os.O_RDWR), True)  # the lowest free descriptor is this one
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(descriptor, "w" if descriptor else "r", closefd=False))


def main() -> int:
    _open_closed_streams()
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
    return run(os.path.basename(script)[: -len(".py")], sys.argv[1:], program=["python3", fs.absolute_path(script)])


def _parse(name: str, arguments: list[str], program: list[str]) -> argparse.Namespace:
    shown = " ".join(program) if program[0] == "sweepkit" else f"{name}.py"
    layout = partial(argparse.HelpFormatter, width=_HELP_WIDTH)  # to find the width, it would import shutil
    # No abbreviations: `--app` must not mean `--apply`, and a new flag must not change an old command's meaning.
    parser = argparse.ArgumentParser(prog=shown, allow_abbrev=False, formatter_class=layout)
    flags = importlib.import_module("sweepkit.cli.pool_arguments" if name == "pool" else "sweepkit.cli.arguments")
    args: argparse.Namespace = getattr(flags, name)(parser, arguments)
    return args


def _function_for(name: str, args: argparse.Namespace) -> Callable[..., int]:
    from sweepkit.kinds.commands import COMMANDS as OF_KINDS

    with_verb = f"{name} {getattr(args, 'verb', '')}"
    place = OF_KINDS.get(with_verb) or OF_KINDS.get(name) or f"sweepkit.cli.{name}:main"
    module, _, function = place.partition(":")
    found: Callable[..., int] = getattr(importlib.import_module(module), function)
    return found


def run(name: str, arguments: list[str], program: list[str]) -> int:
    """`program` is how the user started the command, so that suggested commands work the same way."""
    _open_closed_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        args = _parse(name, arguments, program)
        gc.set_threshold(200_000)  # a scan builds many small tuples, and no cycles worth the search
        from sweepkit.reports.invocation import Invocation

        status = _function_for(name, args)(Invocation(program, arguments), args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except EXPECTED as error:
        from sweepkit.text import printable

        print(f"sweepkit: {printable(explain(error))}", file=sys.stderr)
        return error.exit_code if isinstance(error, SweepkitError) else 1
    except MemoryError:
        print("sweepkit: there is not enough memory; narrow the scan or the plan", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        from sweepkit.text import printable

        print(printable("; ".join(["sweepkit: interrupted", *interrupt.args])), file=sys.stderr)
        return _INTERRUPTED
