#!/usr/bin/env python3
"""Time reap's scan beside ps, with 2,000 more processes."""

import subprocess

from timing import repeat, script, sealed


def main():
    with sealed() as scratch:
        children = [subprocess.Popen(["sleep", str(600 + number)]) for number in range(2000)]
        try:
            scan, ps = (
                repeat(each, scratch, 11)[0] for each in (script("reap"), ["ps", "-ww", "-eo", "pid,ppid,args"])
            )
        finally:
            for child in children:
                child.kill()
                child.wait()
        print(f"scan {scan * 1000:.0f} ms; ps {ps * 1000:.0f} ms; ratio {scan / ps:.1f}")


if __name__ == "__main__":
    main()
