#!/usr/bin/env python3
"""Sweep 30 and 300 made-up repositories: the time, the memory, and the wait for the first row on a terminal.

Then time a sweep of one repository beside its slowest scan.
"""

import argparse
import os
import pty
import re
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from timing import git, repeat, script, sealed

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "demo"))
import mess

FEW, MANY = 30, 300
SCANS = (["worktrees", "--offline"], ["scan"], ["reap"], ["chromes"])
FIRST_ROW = re.compile(rb"app\d+ +\d+ ")  # a repository's name, and a count of what it holds
SECONDS_BETWEEN_SAMPLES = 0.05


def beside(root):
    return root.with_name(f"{root.name}-draft")


def build_model(home):
    """A repository with a landed worktree, an unfinished one beside it, two more branches and two notes."""
    root = mess.repository(home, "model", {"docs/plans/checkout.md": mess.PLAN})
    mess.worktree(root, "fix/landed", {".env": "KEY=demo\n"})
    mess.worktree(root, "feat/draft", {"src/draft.js": "// not committed\n"}, landed=False, path=beside(root))
    git(root, "worktree", "remove", mess.worktree(root, "chore/typo", {}))
    git(root, "worktree", "remove", mess.worktree(root, "spike/left", {}, landed=False, days_ago=55))
    mess.write(root, {"HANDOFF.md": "# Handoff\n\nThe rate limiter is merged.\n"})
    shutil.rmtree(root / ".git/hooks", ignore_errors=True)
    return root


def copy_model(model, folder, count):
    """Copying takes far less time than building. Only the links between git and its worktrees need mending."""
    for number in range(count):
        root = folder / f"app{number}"
        shutil.copytree(model, root)
        shutil.copytree(beside(model), beside(root))
        links = [*root.glob(".git/worktrees/*/gitdir"), *root.glob(".claude/worktrees/*/.git"), beside(root) / ".git"]
        for link in links:
            link.write_text(link.read_text().replace(str(model), str(root)))


def seconds_to_first_row(command, cwd):
    reader, terminal = pty.openpty()
    started = time.monotonic()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "1"}
    child = subprocess.Popen(command, cwd=cwd, env=environment, stdin=terminal, stdout=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    while not FIRST_ROW.search(shown):
        shown += read_terminal(reader) or sys.exit(f"no row was shown:\n{shown.decode()}")
    seconds = time.monotonic() - started
    while read_terminal(reader):
        pass
    child.wait()
    os.close(reader)
    return seconds


def read_terminal(reader):
    with suppress(OSError):  # that is how Linux says that the other end has closed
        return os.read(reader, 65536)
    return b""


def peak_megabytes_together(command, cwd):
    """With a page that forks share counted once, and with it counted for each of them."""
    child = subprocess.Popen(command, cwd=cwd, stdout=subprocess.DEVNULL)
    once = for_each = 0
    while child.poll() is None:
        resident = resident_kilobytes_below(child.pid)
        once = max(once, sum(own_share(pid, kilobytes) for pid, kilobytes in resident.items()))
        for_each = max(for_each, sum(resident.values()))
        time.sleep(SECONDS_BETWEEN_SAMPLES)
    return once / 1000, for_each / 1000


def resident_kilobytes_below(top):
    """By pid, for a process and all its descendants."""
    listing = subprocess.check_output(["ps", "-axo", "pid=,ppid=,rss="], text=True)
    processes = [tuple(map(int, row.split())) for row in listing.splitlines()]
    found = {}
    generation = {top}
    while generation:
        found.update((pid, resident) for pid, _, resident in processes if pid in generation)
        generation = {pid for pid, parent, _ in processes if parent in generation}
    return found


def own_share(pid, resident):
    """Only Linux tells it."""
    try:
        share = re.search(r"Pss: +(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
    except OSError:
        return resident
    return int(share[1]) if share else resident


def compare_few_with_many(home, model):
    seconds = {}
    for count in (FEW, MANY):
        folder = home / f"code{count}"
        copy_model(model, folder, count)
        command = script("sweep", "--under", folder, "--offline")
        first_row = seconds_to_first_row(command, home)
        together, summed = peak_megabytes_together(command, home)
        seconds[count], largest = repeat(command, home, runs=3 if count == FEW else 1)
        print(
            f"{count} repositories: {seconds[count]:.2f} s; first row after {first_row:.2f} s (aim: 1); "
            f"largest process {largest:.0f} MB; all together {together:.0f} MB (aim: 300), "
            f"or {summed:.0f} MB with shared pages counted for each"
        )
    print(f"{MANY} against {FEW} repositories: ratio {seconds[MANY] / seconds[FEW]:.1f} (aim: 11)")


def compare_with_slowest_scan(repo):
    whole, _ = repeat(script("sweep", "--offline"), repo)
    slowest = max(repeat(script(*scan), repo)[0] for scan in SCANS)
    print(f"one repository: sweep {whole:.2f} s; slowest scan {slowest:.2f} s; ratio {whole / slowest:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", nargs="?", help="the one repository; by default, a made-up one")
    args = parser.parse_args()
    with sealed() as home:
        model = build_model(home)
        compare_few_with_many(home, model)
        compare_with_slowest_scan(args.repo or model)


if __name__ == "__main__":
    main()
