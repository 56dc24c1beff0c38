"""The pool's verbs and their flags."""

from __future__ import annotations

import argparse
from functools import partial

from sweepkit.cli.arguments import add_save_or_out, refuse_save_with

_DESCRIPTION = "Lease warm worktrees, and give them back.\nText goes to stderr; JSON and paths go to stdout."
_VERBS = {
    "add": "lease a slot, with a branch checked out in it",
    "release": "give a slot back; its branch stays",
    "path": "print the folder of a lease",
    "list": "show every slot, who holds it and how warm it is",
    "inspect": "show one slot in detail",
    "prune": "remove idle free slots, with their output bases",
    "output-bases": "show every Bazel output base",
    "gc": "remove output bases that are idle, or whose workspace is gone",
}
_COLUMNS = """\
columns:
  state      in use, or setup while an add checks it out
  warmth     hot: its Bazel server runs; warm: it has an output base or a kept
             cache; cold: neither
  last used  since a lease began or ended there, or Bazel ran
  age        since the slot was made
  leases     how many checkouts it has held
  notes      only what is exceptional; docs/reference/pool.md lists them
"""
_LAYOUT = partial(argparse.RawDescriptionHelpFormatter, width=79)
_TARGET = "a lease's branch, a slot's id or a folder in it (default: the slot that you are in)"
# These take a value only after "=", which argparse cannot say.
_BARE = {"--create": "--create=HEAD", "--force": "--force=own"}


def pool(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    parser.description = _DESCRIPTION
    choices = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    verbs = {}
    for name, text in _VERBS.items():
        verbs[name] = choices.add_parser(
            name,
            help=text,
            description=text,
            allow_abbrev=False,
            formatter_class=_LAYOUT,
        )
        _common_flags(verbs[name], can_print_path=name == "add")
    _flags_of_add(verbs["add"])
    _flags_of_release(verbs["release"])
    _target(verbs["path"])
    _flags_of_list(verbs["list"])
    _target(verbs["inspect"])
    _target(verbs["prune"], "one free slot, however recent")
    _flags_for_removing(verbs["prune"])
    _flags_for_removing(verbs["gc"])

    args = parser.parse_args([_BARE.get(word, word) for word in words])
    if args.verb == "release" and args.all and (args.target or args.if_lease):
        parser.error("--all takes no TARGET and no --if-lease")
    if getattr(args, "apply", False):
        refuse_save_with(parser, args, "--apply")
    return args


def _common_flags(verb: argparse.ArgumentParser, can_print_path: bool) -> None:
    outputs = ["text", "json"]
    if can_print_path:
        outputs.append("path")
    verb.add_argument("--output", choices=outputs, default="text")
    verb.add_argument(
        "--repo",
        metavar="DIR",
        default=".",
        help="any folder of the repository (default: here)",
    )
    verb.add_argument("--agent-kind", metavar="KIND", help="who is asking (default: detected)")
    verb.add_argument("--agent-id", metavar="ID", help="its session, or a subagent's own name")


def _target(verb: argparse.ArgumentParser, text: str = _TARGET) -> None:
    verb.add_argument("target", nargs="?", default="", metavar="TARGET", help=text)


def _switch(verb: argparse.ArgumentParser, flag: str, text: str) -> None:
    verb.add_argument(flag, action="store_true", help=text)


def _flags_of_add(verb: argparse.ArgumentParser) -> None:
    verb.add_argument("branch", metavar="BRANCH")
    start = verb.add_mutually_exclusive_group()
    start.add_argument(
        "--create",
        metavar="=REF",
        help="make the branch, from HEAD or with --create=REF",
    )
    start.add_argument("--detach", action="store_true", help="check out that commit, on no branch")
    _switch(verb, "--take-over", "become the holder of its lease, as it is")
    _switch(verb, "--fresh", "use a new slot")


def _flags_of_release(verb: argparse.ArgumentParser) -> None:
    _switch(verb, "--all", "every lease of yours")
    verb.add_argument("--if-lease", metavar="ID", help="only if this is still its lease")
    verb.add_argument(
        "--force",
        choices=["own", "all"],
        default="",
        help="move your work to the trash; =all also ends another's lease",
    )
    _target(verb)


def _flags_of_list(verb: argparse.ArgumentParser) -> None:
    verb.epilog = _COLUMNS
    _switch(verb, "--all", "every pool on this machine")
    _switch(verb, "--verbose", "also each slot's history, and the sessions")


def _flags_for_removing(verb: argparse.ArgumentParser) -> None:
    verb.add_argument("--max-idle-days", metavar="N", type=_days, default=30, help="default: 30")
    _switch(verb, "--apply", "really do it")
    add_save_or_out(verb)
    verb.add_argument(
        "--json",
        dest="output",
        action="store_const",
        const="json",
        help="as --output=json",
    )


def _days(text: str) -> float:
    if not 0 <= float(text) < 1e6:
        raise ValueError(text)
    return float(text)
