#!/usr/bin/env python3
"""Time an offline scan of a corpus, and optionally git-delete-merged-branches on it, in one run."""

import argparse
import subprocess
from pathlib import Path

from pr_corpus import score
from timing import measure, repeat, script, sealed

RIVAL = "git-delete-merged-branches"


def time_rival(repo, scratch):
    """It checks branches out, so it gets a copy."""
    copy = scratch / "copy"
    subprocess.run(["cp", "-R", repo, copy], check=True)
    branch = subprocess.check_output(["git", "branch", "--show-current"], cwd=copy, text=True).strip()
    for key, value in (("delete-merged-branches.configured", "5.0.0+"), (f"branch.{branch}.dmb-required", "true")):
        subprocess.run(["git", "config", key, value], cwd=copy, check=True)
    return measure([RIVAL, "--effort", "3", "--dry-run", "--yes"], copy)[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder that pr_corpus.py has built")
    parser.add_argument("--rival", action="store_true", help=f"also time {RIVAL} --effort 3, which must be on PATH")
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    repo = args.corpus / "repo"
    with sealed() as scratch:
        seconds, peak = repeat(script("worktrees", "--offline", "--out", scratch / "plan.json"), repo, args.runs)
        print(f"scan of {args.corpus.name}: {seconds:.2f} s (median of {args.runs}), peak {peak:.0f} MB")
        score(args.corpus, scratch / "plan.json")
        if args.rival:
            rival = time_rival(repo, scratch)
            print(f"{RIVAL}: {rival:.1f} s, which is {rival / seconds:.0f} times as long")


if __name__ == "__main__":
    main()
