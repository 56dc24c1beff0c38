#!/usr/bin/env python3
"""Time a sweep of a home beside `du -s`, and applying it beside `rm -rf` of the same folders.

DEST is a folder that home_corpus.py built, or one of the same form.
"""

import argparse
import os
import shutil
import statistics
import time
from pathlib import Path

from space import Home

SWEEPS = 7
APPLIES = 3


def seconds_for(action, *arguments):
    started = time.monotonic()
    action(*arguments)
    return time.monotonic() - started


def whole_sweep(home):
    """Every kind is scanned. That only looks, and this plan is never applied."""
    home.sweepkit("sweep", "--under", home.path / "code", "--offline", "--out", home.dest / "whole.json")


def measure_sweeps(home):
    du, first, second = [], [], []
    for _ in range(SWEEPS):
        shutil.rmtree(home.path / ".sweepkit", ignore_errors=True)
        du.append(seconds_for(home.run, "du", "-s", home.path))
        first.append(seconds_for(whole_sweep, home))
        second.append(seconds_for(whole_sweep, home))
    report("a first sweep", first, "du -s", du, target=2)
    report("a second sweep", second, "du -s", du, target=1)


def folders_that_go(home):
    folders = []
    for row in home.rows():
        if row["verdict"] == "safe" and "path" in row:
            folders += [os.path.join(row["path"], folder) for folder in row.get("folders", [""])]
    return folders


def start_afresh(home):
    """A file that is still waiting to be written is much quicker to delete."""
    home.reset()
    home.sweep()
    os.sync()


def measure_applies(home):
    removing, applying = [], []
    for _ in range(APPLIES):
        start_afresh(home)
        removing.append(seconds_for(home.run, "rm", "-rf", "--", *folders_that_go(home)))
        start_afresh(home)
        applying.append(seconds_for(home.apply, "--apply"))
    report("applying it", applying, "rm -rf", removing, target=1.5)


def report(name, times, baseline_name, baseline_times, target):
    seconds, baseline = statistics.median(times), statistics.median(baseline_times)
    ratio = f"ratio {seconds / baseline:.1f} (target {target})"
    print(f"{name}: {seconds:.2f} s; {baseline_name} {baseline:.2f} s; {ratio}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dest", type=Path, metavar="DEST")
    dest = parser.parse_args().dest.resolve()
    if not (dest / "truth.json").is_file():
        parser.error(f"{dest} has no truth.json; build a home with home_corpus.py")
    home = Home(dest)
    home.reset()
    os.sync()
    measure_sweeps(home)
    measure_applies(home)


if __name__ == "__main__":
    main()
