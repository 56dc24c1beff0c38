#!/usr/bin/env python3
"""Build a mess in a temporary home folder, sweep it, and open a shell there. Leaving removes all of it."""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import mess

sys.path.insert(0, str(mess.SCRIPTS))
from sweepkit.host.processes import signals
from sweepkit.host.processes.table import backend

TOUR = """
This shell's home is the demo's. Try these, then exit:
  sweepkit tidy code
  sweepkit tui --in plan.json --out verdicts.json
  sweepkit build_page --in plan.json --out page.html --verdicts verdicts.json --serve
  sweepkit apply --plan plan.json --apply
  sweepkit undo --apply
  sweepkit apply --plan plan.json --decide offers:shelve,idle:14=shelve --apply
  sweepkit undo --list; sweepkit undo --only wishlist --apply
  sweepkit worktrees --repo code/shop; sweepkit scan --repo code/shop; sweepkit pool list --all
  sweepkit reap; sweepkit chromes"""
NOT_ISOLATED = "Here a new scan also sees your real processes and code-sign clones. plan.json holds the demo's alone."


def seal(top):
    kept = ("PATH", "TERM", "LANG", "LC_ALL", "DISPLAY", "WAYLAND_DISPLAY", "BROWSER", "NO_COLOR", "PAGER")
    env = {name: os.environ[name] for name in kept if name in os.environ}
    launcher = (
        f'#!/bin/sh\nPYTHONPATH={shlex.quote(str(mess.SCRIPTS))} exec {shlex.quote(sys.executable)} -m sweepkit "$@"\n'
    )
    mess.write(top, {"bin/sweepkit": launcher, "home/.gitconfig": "[user]\nname = Dev\nemail = dev@example.com\n"})
    (top / "bin/sweepkit").chmod(0o755)
    (top / "tmp").mkdir()
    os.environ.clear()
    os.environ.update(env, HOME=f"{top}/home", TMPDIR=f"{top}/tmp", PATH=f"{top}/bin:{env['PATH']}", PS1="demo$ ")
    os.environ["CLAUDE_CODE_TMPDIR"] = f"{top}/tmp"
    os.environ["DOCKER_HOST"] = "none://"  # it is no local socket, so a sweep does not run docker
    os.chdir(top / "home")


def keep_own(top, pids):
    """Returns whether the sweep saw anything else."""
    plan = json.loads(Path("plan.json").read_text())
    everything = plan["items"]
    plan["items"] = [
        item
        for item in everything
        if set(item.get("pids", ())) <= set(pids) and item.get("path", str(top)).startswith(str(top))
    ]
    Path("plan.json").write_text(json.dumps(plan))
    return plan["items"] != everything


def run_given(command):
    """Returns the exit status that a shell would give."""
    try:
        status = subprocess.run(command).returncode
    except OSError as error:
        print(f"demo.py: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    return status if status >= 0 else 128 - status


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--isolated", action="store_true", help="it runs in a pid namespace of its own")
    parser.add_argument("command", nargs="*", help="run this there, instead of a shell")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="sweepkit-demo-") as folder:
        top = Path(folder).resolve()
        seal(top)
        starts = {pid: backend().start_of(pid) for pid in mess.build(top / "home")}
        try:
            subprocess.run(["sweepkit", "sweep", "--under", "code", "--out", "plan.json"], check=True)
            saw_more = keep_own(top, starts)
            if args.command:
                return run_given(args.command)
            if sys.stdin.isatty():
                print(TOUR, *([NOT_ISOLATED] if saw_more or not args.isolated else []), sep="\n", flush=True)
                subprocess.run(["bash", "--norc"])
        finally:
            for pid, start in starts.items():
                signals.send(pid, start, "SIGKILL")
    return 0


if __name__ == "__main__":
    sys.exit(main())
