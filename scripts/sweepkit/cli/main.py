"""The entry point of every script and of `sweepkit`, and the one place where errors become messages.

Most imports wait inside the functions, so that --help and a mistyped flag answer at once.
"""

from __future__ import annotations

import argparse
import errno
import gc
import importlib
import os
import sys
from collections.abc import Callable
from functools import partial

from sweepkit import __version__
from sweepkit.errors import EXPECTED, SweepkitError, UsageError, explain
from sweepkit.host import environment, sandbox, streams

COMMANDS = {
    "tidy": "look at everything, ask what to do, and do it",
    "sweep": "look at everything at once",
    "worktrees": "find finished worktrees and branches",
    "scan": "find forgotten notes",
    "reap": "find and end leaked processes",
    "chromes": "find and clear browser leftovers",
    "pool": "lease and release warm worktrees",
    "show": "show rows of a plan, with their evidence",
    "tui": "review a plan in the terminal",
    "build_page": "review a plan in a browser",
    "apply": "carry out a plan",
    "undo": "list, restore or purge past runs",
    "hooks": "turn the hooks for Claude Code on or off",
}
_USING_THE_NETWORK = ("tidy", "sweep", "worktrees", "apply", "undo")
_INTERRUPTED = 130
_LAYOUT = partial(argparse.HelpFormatter, width=79)  # to find the width itself, argparse imports shutil


def main() -> int:
    """Runs `sweepkit COMMAND ...`."""
    streams.open_closed_streams()
    name = _chosen_command(sys.argv[1:2])
    return run(name, sys.argv[2:], program=["sweepkit", name])


def launch(script: str) -> int:
    """Runs the command that a file in scripts/ is named after."""
    name, _ = os.path.splitext(os.path.basename(script))
    return run(name, sys.argv[1:], program=["python3", script])


def run(name: str, arguments: list[str], program: list[str]) -> int:
    """`program` is how the user started the command, so that suggested commands work the same way."""
    streams.open_closed_streams()
    streams.escape_unencodable_output()
    try:
        args = _parse(name, arguments, program)
        if name in _USING_THE_NETWORK:
            environment.network_seconds()  # a bad value stops the command here, and not each request
        gc.set_threshold(200_000)  # a scan builds many small tuples, and no cycles worth the search
        from sweepkit.reports.invocation import invocation_of

        command = _function_for(name, args)
        status = command(invocation_of(program, arguments), args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        streams.discard_stdout()
        return 1
    except EXPECTED as error:
        _print_error(_with_way_out(error))
        if isinstance(error, SweepkitError):
            return error.exit_code
        return 1
    except MemoryError:
        print("sweepkit: there is not enough memory; narrow the scan or the plan", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        _print_error("; ".join(["interrupted", *interrupt.args]))
        return _INTERRUPTED
    finally:
        gc.freeze()  # or Python spends a while at exit, on freeing every module's objects one by one


def _chosen_command(first_word: list[str]) -> str:
    """The subparsers have no flags: a script takes the same ones, so `_parse` reads them for both."""
    parser = argparse.ArgumentParser(
        prog="sweepkit", usage="sweepkit COMMAND [--help]", allow_abbrev=False, formatter_class=_LAYOUT
    )
    parser.add_argument("--version", action="version", version=f"sweepkit {__version__}")
    commands = parser.add_subparsers(title="commands", dest="command", metavar="COMMAND [FLAGS]", prog="sweepkit")
    for name, text in COMMANDS.items():
        commands.add_parser(name, help=text, add_help=False)

    if first_word == ["help"]:
        first_word = ["--help"]
    if first_word and first_word[0] in (*COMMANDS, "-h", "--help", "--version"):
        return str(parser.parse_args(first_word).command)
    # Here argparse would print only the usage line, and a newcomer needs the list.
    parser.print_help(sys.stderr)
    if first_word:
        print(f"\nsweepkit: there is no command {first_word[0]!r}", file=sys.stderr)
    sys.exit(UsageError.exit_code)


def _parse(name: str, arguments: list[str], program: list[str]) -> argparse.Namespace:
    shown_as = f"sweepkit {name}" if program[0] == "sweepkit" else f"{name}.py"
    # Without abbreviations, `--app` cannot mean `--apply`, and a new flag cannot change an old command.
    parser = argparse.ArgumentParser(prog=shown_as, allow_abbrev=False, formatter_class=_LAYOUT)
    if name == "pool":
        from sweepkit.cli.pool_arguments import pool

        return pool(parser, arguments)
    from sweepkit.cli.arguments import PARSERS

    return PARSERS[name](parser, arguments)


def _function_for(name: str, args: argparse.Namespace) -> Callable[..., int]:
    """A kind may own a whole command, or one verb of it. Any other command is a module here."""
    from sweepkit.kinds.commands import COMMANDS as COMMANDS_OF_KINDS

    verb = getattr(args, "verb", "")
    target = COMMANDS_OF_KINDS.get(f"{name} {verb}") or COMMANDS_OF_KINDS.get(name) or f"sweepkit.cli.{name}:main"
    module_name, _, function_name = target.partition(":")
    function: Callable[..., int] = getattr(importlib.import_module(module_name), function_name)
    return function


def _with_way_out(error: BaseException) -> str:
    if isinstance(error, OSError) and error.errno == errno.EROFS:
        return f"{explain(error)}; {sandbox.way_out()}"
    return explain(error)


def _print_error(message: str) -> None:
    """A log or a script gets one line for each error."""
    from sweepkit.reports.fitting import print_fitted
    from sweepkit.text import printable

    line = f"sweepkit: {printable(message)}"
    if sys.stderr.isatty() or environment.variable("COLUMNS"):
        print_fitted([line], sys.stderr)
    else:
        print(line, file=sys.stderr)
