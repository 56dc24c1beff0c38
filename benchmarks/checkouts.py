#!/usr/bin/env python3
"""Time a scan of 50 worktrees beside `git status` in each, and each --help beside bare Python."""

import sys
import time

from timing import SCRIPTS, git, repeat, repository, script, sealed


def worktrees(scratch):
    root = repository(scratch / "app", {f"d{n // 50}/f{n}.txt": f"{n}\n" for n in range(5000)})
    for number in range(50):
        path = scratch / "trees" / str(number)
        git(root, "worktree", "add", "-q", "-b", f"b{number}", path)
        (path / f"new{number}").write_text("x")
        git(path, "add", "-A")
        git(path, "commit", "-q", "-m", "Change")
        git(root, "merge", "-q", "--no-edit", f"b{number}")
    time.sleep(1)  # so that git trusts its index
    each = ["sh", "-c", "for tree in trees/*; do git -C $tree status; done"]
    status, scan = repeat(each, scratch)[0], repeat(script("worktrees", "--offline"), root)[0]
    print(f"50 worktrees: scan {scan:.2f} s; git status in each {status:.2f} s; ratio {scan / status:.1f}")


def start_up(scratch):
    bare = repeat([sys.executable, "-c", "pass"], scratch, 21)[0]
    seconds, name = max(
        (repeat(script(path.stem, "--help"), scratch, 21)[0], path.name) for path in SCRIPTS.glob("*.py")
    )
    print(f"--help: {name} {seconds * 1000:.0f} ms; Python {bare * 1000:.0f} ms; ratio {seconds / bare:.1f}")


if __name__ == "__main__":
    with sealed() as folder:
        start_up(folder)
        worktrees(folder)
