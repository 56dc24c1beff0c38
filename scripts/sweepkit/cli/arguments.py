"""Each command's flags. This imports nothing of the product, so that --help and a mistyped flag answer at once."""

from __future__ import annotations

import math
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace

_SELECTORS = (
    "A SELECTOR is an id; a branch, a folder's name or a path; or kind:KIND, verdict:VERDICT, reason:CODE, "
    'repo:NAME, offers:shelve and idle:DAYS. Commas join them for "and", as in offers:shelve,idle:14.'
)


def add_save_or_out(parser: ArgumentParser) -> None:
    """Skills pre-approve any scan that starts with --save, so no later word may make it write elsewhere, or act."""
    place = parser.add_mutually_exclusive_group()
    place.add_argument("--save", action="store_true", help="save the plan in a private file, and print its path")
    place.add_argument("--out", metavar="FILE", help="write the plan here")


def refuse_save_with(parser: ArgumentParser, args: Namespace, acting_word: str) -> None:
    if args.save:
        parser.error(f"--save only scans, so it does not go with {acting_word}; give the saved plan to apply")


def _add_plan_flags(parser: ArgumentParser) -> None:
    add_save_or_out(parser)
    parser.add_argument("--json", action="store_true", help="print the plan instead of the report")


def _add_dry_run_or_apply(parser: ArgumentParser) -> None:
    """Skills pre-approve any command that starts with --dry-run, so no later word may make it act."""
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--dry-run", action="store_true", help="only show what would happen (the default)")
    mode.add_argument("--apply", action="store_true", help="really do it")


def _add_repeatable(parser: ArgumentParser, flag: str, metavar: str, text: str) -> None:
    parser.add_argument(flag, metavar=metavar, action="append", default=[], help=f"{text}; repeatable")


def _add_number(parser: ArgumentParser, flag: str, default: int, text: str) -> None:
    parser.add_argument(flag, metavar="N", type=int, default=default, help=f"{text} (default: {default})")


def sweep(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = (
        "Look at everything that agents left behind, in repositories and on this machine. This changes none of it."
    )
    _add_repeatable(parser, "--repo", "DIR", "a repository (default: the one here)")
    _add_repeatable(parser, "--under", "DIR", "every repository below it")
    _add_sweep_flags(parser)
    _add_plan_flags(parser)
    return parser.parse_args(words)


def tidy(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = (
        "Look at everything that agents left behind, ask what to do, and do it. "
        "Off a terminal, this only saves a plan and prints the next commands."
    )
    parser.add_argument(
        "folders",
        nargs="*",
        metavar="FOLDER",
        help="a repository, or a folder of them (default: those named last time, or else the repository here)",
    )
    _add_sweep_flags(parser)
    parser.add_argument("--no-open", action="store_true", help="for a review in the browser: only print the address")
    return parser.parse_intermixed_args(words)


def _add_sweep_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--offline", action="store_true", help="do not fetch, and do not ask gh or glab")
    _add_repeatable(parser, "--keep", "NAME", "never offer this branch, path or glob")
    parser.add_argument(
        "--idle-days",
        metavar="N",
        type=_days,
        default=7,
        help="offer the build output of checkouts unused for this long (default: 7)",
    )
    _add_repeatable(parser, "--kind", "KIND", "look for this kind of item alone")
    _add_repeatable(parser, "--skip", "KIND", "do not look for this kind of item")


def _days(argument: str) -> float:
    try:
        days = float(argument)
    except ValueError:
        days = math.nan
    if not math.isfinite(days) or days < 0:
        raise ArgumentTypeError(f"{argument!r} is not a number of days; give 0 or more")
    return days


def worktrees(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = (
        "Find the worktrees and branches of a repository that are provably finished. This changes none of them."
    )
    parser.add_argument("--repo", metavar="DIR", default=".", help="any folder of the repository (default: here)")
    _add_repeatable(parser, "--keep", "NAME", "never offer this branch, path or glob")
    parser.add_argument("--offline", action="store_true", help="do not fetch, and do not ask gh or glab")
    parser.add_argument(
        "--include", choices=["detached"], action="append", default=[], help="also consider detached worktrees"
    )
    _add_plan_flags(parser)
    return parser.parse_args(words)


def scan(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = (
        "Find the notes that a repository has forgotten, and say why each is loose. This changes nothing."
    )
    parser.add_argument("--repo", metavar="DIR", default=".", help="any folder of a checkout (default: here)")
    _add_number(parser, "--min-loose", 5, "list notes that score at least this")
    _add_number(parser, "--min-signal", 3, "how much a file must look like a work note")
    parser.add_argument("--all", action="store_true", help="also list filed notes, and those below the cutoff")
    parser.add_argument("--remotes", action="store_true", help="also read remote-tracking branches")
    parser.add_argument("--no-ledger", action="store_true", help="ask again about notes that were already judged")
    _add_plan_flags(parser)
    return parser.parse_args(words)


def _port(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 65536:
        raise ArgumentTypeError(f'"{text}" is not a port; give a number from 1 to 65535')
    return int(text)


def reap(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = (
        "Find the processes that agents leaked, and prove that nobody is on their other end. Only `kill` ends any."
    )
    parser.add_argument("verb", nargs="?", choices=["scan", "kill"], default="scan", help="default: scan")
    parser.add_argument("--force", action="store_true", help="use SIGKILL instead of SIGTERM; a plan records this")
    parser.add_argument("--dry-run", action="store_true", help="with kill: list the signals, and send none")
    _add_repeatable(parser, "--include", "CATEGORY", "also take workerd, dev-server, agent-job or dead-pipes")
    _add_repeatable(parser, "--only", "CATEGORY", "take this category alone")
    parser.add_argument(
        "--port", action="append", default=[], type=_port, help="list only what holds this TCP port, leaked or not"
    )
    _add_plan_flags(parser)
    args = parser.parse_args(words)
    if args.verb == "kill":
        refuse_save_with(parser, args, "kill")
    return args


def chromes(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = (
        "Find what browser automation left behind. `delete` ends no process; `kill-orphans` deletes nothing."
    )
    parser.add_argument(
        "verb", nargs="?", choices=["scan", "delete", "kill-orphans"], default="scan", help="default: scan"
    )
    parser.add_argument("--do-it", action="store_true", help="with kill-orphans: end the confirmed ones")
    parser.add_argument(
        "--include",
        choices=["installed"],
        action="append",
        default=[],
        help="also take browsers that are still installed",
    )
    _add_plan_flags(parser)
    args = parser.parse_args(words)
    if args.do_it and args.verb != "kill-orphans":
        parser.error("--do-it goes with kill-orphans")
    if args.do_it or args.verb == "delete":
        refuse_save_with(parser, args, "--do-it" if args.do_it else "delete")
    return args


def tui(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = "Review a plan in the terminal. This writes a file of verdicts, and changes nothing else."
    parser.add_argument("--in", dest="plan", metavar="PLAN", required=True, help="a scan's plan")
    parser.add_argument("--out", metavar="VERDICTS", required=True, help="where to write the verdicts")
    return parser.parse_args(words)


def build_page(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = (
        "Build one self-contained page for reviewing a plan in a browser, and optionally wait for its verdicts."
    )
    parser.add_argument("--in", dest="plan", metavar="PLAN", required=True, help="a scan's plan")
    parser.add_argument("--out", metavar="PAGE", required=True, help="where to write the page")
    parser.add_argument("--verdicts", metavar="FILE", help="with --serve: where each batch of verdicts is written")
    parser.add_argument("--serve", action="store_true", help="open the page, and wait until the user finishes")
    parser.add_argument("--no-open", action="store_true", help="with --serve: only print the address")
    args = parser.parse_args(words)
    if args.serve and not args.verdicts:
        parser.error("--serve needs --verdicts FILE")
    return args


def show(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = "Show rows of a plan, with their evidence and what each offers. This changes nothing."
    parser.epilog = _SELECTORS
    parser.add_argument("--plan", metavar="FILE", required=True, help="a scan's plan")
    parser.add_argument("selectors", nargs="*", metavar="SELECTOR", help="several add up (default: every row)")
    parser.add_argument("--json", action="store_true", help="print the rows as JSON, with nothing left out")
    return parser.parse_intermixed_args(words)


def apply(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = (
        "Carry out a plan. Each item is judged again first. Without --apply, this only shows what would happen."
    )
    parser.epilog = _SELECTORS
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--plan", metavar="FILE", help="a scan's plan: act on its safe and its decided items")
    source.add_argument("--verdicts", metavar="FILE", help="a reviewed plan: act only on its decided items")
    parser.add_argument("--repo", metavar="DIR", help="refuse unless the plan is for this repository")
    _add_repeatable(parser, "--only", "SELECTOR", "narrow it to these items")
    _add_repeatable(parser, "--also", "SELECTOR", "add these ask items")
    parser.add_argument(
        "--decide",
        metavar="SELECTOR=DECISION",
        action="append",
        default=[],
        type=_decision,
        help="decide items, as in NAME=shelve, NAME=keep, ID=later, ID=fold:FILE or ID=park:REASON; repeatable",
    )
    _add_dry_run_or_apply(parser)
    parser.add_argument(
        "--commit", action="store_true", help="commit the decided notes and the ledger, and nothing else"
    )
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    return parser.parse_args(words)


def _decision(argument: str) -> str:
    """A name may hold `=`, so only the plan can tell where the selector ends."""
    if not re.search(r".=[^:]", argument, re.DOTALL):
        raise ArgumentTypeError(f"{argument!r} is not of the form SELECTOR=DECISION")
    return argument


def undo(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = (
        "List past runs, restore one, or purge it for good. Without --apply, this only shows what would happen."
    )
    parser.epilog = (
        "Without RUN, a name is looked for in every run. A purge spares what is shelved, unless it names it."
    )
    parser.add_argument("run", nargs="?", metavar="RUN", help="the run's id (default: the last clean-up)")
    parser.add_argument("--list", action="store_true", help="list what is shelved and the runs, or the items of RUN")
    _add_repeatable(parser, "--only", "NAME", "narrow it to this id, name, path, kind:KIND or repo:NAME")
    _add_repeatable(parser, "--repo", "DIR", "the repository that a name is in, or where a renamed one is now")
    parser.add_argument("--purge", action="store_true", help="delete the run's trash and pins, so it cannot be undone")
    parser.add_argument("--all", action="store_true", help="with --purge: every run, sparing what is shelved")
    parser.add_argument("--kept", action="store_true", help="list what you chose to keep")
    _add_repeatable(parser, "--unkeep", "NAME", "take back the keep of this id, name, path, kind:KIND or repo:NAME")
    _add_dry_run_or_apply(parser)
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    args = parser.parse_args(words)
    if args.list and (args.purge or args.apply or args.only or args.repo):
        parser.error("--list only reads, so it does not go with --purge, --apply, --only or --repo")
    if args.all and not args.purge:
        parser.error("--all goes with --purge; runs are undone one at a time")
    if args.all and (args.run or args.only or args.repo):
        parser.error("--all takes every run, so it does not go with RUN, --only or --repo")
    is_about_runs = args.run or args.list or args.purge or args.only or args.repo
    if args.kept and (is_about_runs or args.apply or args.unkeep):
        parser.error("--kept only reads, and goes with no other flag but --json")
    if args.unkeep and is_about_runs:
        parser.error("--unkeep does not go with RUN, --list, --purge, --only or --repo")
    return args


def hooks(parser: ArgumentParser, words: list[str]) -> Namespace:
    parser.description = "Turn a hook on or off in your settings of Claude Code. Neither hook cleans up by itself."
    parser.add_argument("verb", nargs="?", choices=("on", "off", "status"), default="status", help="(default: status)")
    parser.add_argument(
        "name",
        nargs="?",
        choices=("notice", "pool", "all"),
        help="notice: a line when much can be freed; pool: warm slots for `claude --worktree`",
    )
    args = parser.parse_args(words)
    if args.verb != "status" and not args.name:
        parser.error(f"name the hook to turn {args.verb}: notice, pool or all")
    return args


# By the name of the command. Each adds its flags to the parser, and then reads the words.
PARSERS = {
    "tidy": tidy,
    "sweep": sweep,
    "worktrees": worktrees,
    "scan": scan,
    "reap": reap,
    "chromes": chromes,
    "tui": tui,
    "build_page": build_page,
    "show": show,
    "apply": apply,
    "undo": undo,
    "hooks": hooks,
}
