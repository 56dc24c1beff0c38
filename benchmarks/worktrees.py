#!/usr/bin/env python3
"""Time an offline scan of a repository, and optionally git-delete-merged-branches on it, in one run."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCAN = Path(__file__).resolve().parents[1] / "scripts/worktrees.py"
RIVAL = "git-delete-merged-branches"


def measure(command, cwd, env):
    """Seconds, and the peak megabytes of the largest process."""
    started = time.monotonic()
    child = subprocess.Popen(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return time.monotonic() - started, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def time_rival(repo, scratch, env):
    """It checks branches out, so it gets a copy."""
    copy = scratch / "copy"
    subprocess.run(["cp", "-R", repo, copy], check=True)
    branch = subprocess.check_output(["git", "branch", "--show-current"], cwd=copy, text=True).strip()
    for key, value in (("delete-merged-branches.configured", "5.0.0+"), (f"branch.{branch}.dmb-required", "true")):
        subprocess.run(["git", "config", key, value], cwd=copy, check=True)
    return measure([RIVAL, "--effort", "3", "--dry-run", "--yes"], copy, env)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", type=Path)
    parser.add_argument("--rival", action="store_true", help=f"also time {RIVAL} --effort 3, which must be on PATH")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        (scratch / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n")
        env = {"PATH": os.environ["PATH"], "HOME": folder, "TMPDIR": folder}
        scan = [sys.executable, SCAN, "--offline", "--out", scratch / "plan.json"]
        times, peaks = zip(*(measure(scan, args.repo, env) for _ in range(args.runs)))
        seconds = statistics.median(times)
        print(f"scan: {seconds:.2f} s (median of {args.runs}; first {times[0]:.2f} s), peak {max(peaks):.0f} MB")
        print(json.loads((scratch / "plan.json").read_text())["summary"])
        if args.rival:
            rival = time_rival(args.repo, scratch, env)
            print(f"{RIVAL}: {rival:.1f} s, which is {rival / seconds:.0f} times as long")


if __name__ == "__main__":
    main()
