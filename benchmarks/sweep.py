#!/usr/bin/env python3
"""Time a sweep of 5 and of 50 made-up repositories, and of a given one beside its slowest scan."""

import argparse
import sys
from pathlib import Path

from timing import repeat, script, sealed

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "demo"))
import mess


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", nargs="?")
    args = parser.parse_args()
    with sealed() as scratch:
        times = []
        for number in range(1, 51):
            root = mess.repository(scratch, f"app{number}", {"docs/plans/a.md": mess.PLAN})
            for name in ("one", "two"):
                mess.worktree(root, name, {})
            times += (
                [repeat(script("sweep", "--under", "code", "--offline"), scratch, 3)[0]] if number in (5, 50) else []
            )
        print(f"5 repositories {times[0]:.2f} s; 50 repositories {times[1]:.2f} s; ratio {times[1] / times[0]:.1f}")
        scans = (["sweep", "--offline"], ["worktrees", "--offline"], ["scan"], ["reap"], ["chromes"])
        whole, *parts = (repeat(script(*each), args.repo or root)[0] for each in scans)
        print(f"one repository: sweep {whole:.2f} s; slowest scan {max(parts):.2f} s; ratio {whole / max(parts):.2f}")


if __name__ == "__main__":
    main()
