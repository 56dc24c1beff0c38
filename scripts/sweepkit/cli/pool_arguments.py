"""The pool's verbs and their flags."""

from __future__ import annotations

import argparse
from functools import partial

# Verb -> the module that runs it, and what it does.
VERBS = {
    "add": ("leases", "lease a slot, with a branch checked out in it"),
    "release": ("leases", "give a slot back; its branch stays"),
    "path": ("leases", "print the folder of a lease"),
    "list": ("listing", "show every slot, who holds it and how warm it is"),
    "inspect": ("listing", "show one slot in detail"),
    "prune": ("cleaning", "remove idle free slots, with their output bases"),
    "output-bases": ("cleaning", "show every Bazel output base"),
    "gc": ("cleaning", "remove output bases that are idle, or whose workspace is gone"),
}
_COLUMNS = """\
columns:
  state      in use, or setup while an add checks it out
  warmth     hot: its Bazel server runs; warm: it has an output base or a kept cache; cold: neither
  last used  since a lease began or ended there, or Bazel ran
  age        since the slot was made
  leases     how many checkouts it has held
  notes      only what is exceptional; docs/pool.md lists them
"""
_LAYOUT = partial(argparse.RawDescriptionHelpFormatter, width=79)
_TARGET = "a lease's branch, a slot's id or a folder in it (default: the slot that you are in)"
# These take a value only after "=", which argparse cannot say.
_BARE = {"--create": "--create=HEAD", "--force": "--force=own"}


def pool(parser: argparse.ArgumentParser, words: list[str]) -> argparse.Namespace:
    parser.description = "Lease warm worktrees, and give them back. Text goes to stderr; JSON and paths go to stdout."
    choices = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    verbs = {}
    for name, (_, text) in VERBS.items():
        verb = verbs[name] = choices.add_parser(
            name, help=text, description=text, allow_abbrev=False, formatter_class=_LAYOUT
        )
        verb.add_argument("--output", choices=["text", "json", *(["path"] if name == "add" else [])], default="text")
        verb.add_argument("--repo", metavar="DIR", default=".", help="any folder of the repository (default: here)")
        verb.add_argument("--agent-kind", metavar="KIND", help="who is asking (default: detected)")
        verb.add_argument("--agent-id", metavar="ID", help="its session, or a subagent's own name")
    verbs["list"].epilog = _COLUMNS
    _add_lease_flags(verbs["add"], verbs["release"])
    for name in ("release", "path", "inspect"):
        verbs[name].add_argument("target", nargs="?", default="", metavar="TARGET", help=_TARGET)
    verbs["list"].add_argument("--all", action="store_true", help="every pool on this machine")
    verbs["list"].add_argument("--verbose", action="store_true", help="also each slot's history, and the sessions")
    verbs["prune"].add_argument("target", nargs="?", default="", metavar="TARGET", help="one free slot, however recent")
    for verb in (verbs["prune"], verbs["gc"]):
        verb.add_argument("--max-idle-days", metavar="N", type=_days, default=30, help="default: 30")
        verb.add_argument("--apply", action="store_true", help="really do it")
        verb.add_argument("--out", metavar="FILE", help="write the plan here")
        verb.add_argument("--json", dest="output", action="store_const", const="json", help="as --output=json")
    args = parser.parse_args([_BARE.get(word, word) for word in words])
    if args.verb == "release" and args.all and (args.target or args.if_lease):
        parser.error("--all takes no TARGET and no --if-lease")
    return args


def _add_lease_flags(add: argparse.ArgumentParser, release: argparse.ArgumentParser) -> None:
    add.add_argument("branch", metavar="BRANCH")
    start = add.add_mutually_exclusive_group()
    start.add_argument("--create", metavar="=REF", help="make the branch, from HEAD or with --create=REF")
    start.add_argument("--detach", action="store_true", help="check out that commit, on no branch")
    add.add_argument("--take-over", action="store_true", help="become the holder of its lease, as it is")
    add.add_argument("--fresh", action="store_true", help="use a new slot")
    release.add_argument("--all", action="store_true", help="every lease of yours")
    release.add_argument("--if-lease", metavar="ID", help="only if this is still its lease")
    release.add_argument(
        "--force",
        choices=["own", "all"],
        default="",
        help="move your work to the trash; =all also ends another's lease",
    )


def _days(text: str) -> float:
    if not 0 <= float(text) < 1e6:
        raise ValueError(text)
    return float(text)
