#!/usr/bin/env python3
"""Time reap's scan beside ps, with 2,000 more processes: under a live parent, then as orphans."""

import os
import signal
import subprocess

from timing import repeat, script, sealed

RUNS = 11
SPAWN = "n=0; while [ $((n += 1)) -le 2000 ]; do sleep $((3600 + n)) >/dev/null & echo $!; done; exec cat >/dev/null"


def compare(name, scratch):
    scan, _ = repeat(script("reap"), scratch, RUNS)
    ps, _ = repeat(["ps", "-ww", "-eo", "pid,ppid,args"], scratch, RUNS)
    print(f"{name}: scan {scan * 1000:.0f} ms; ps {ps * 1000:.0f} ms; ratio {scan / ps:.1f}")


def main():
    with sealed() as scratch:
        parent = subprocess.Popen(["sh", "-c", SPAWN], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        sleepers = []
        try:
            sleepers.extend(map(int, parent.stdout))
            compare("a live parent", scratch)
            parent.communicate()
            compare("orphans", scratch)
        finally:
            for pid in sleepers:
                os.kill(pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
