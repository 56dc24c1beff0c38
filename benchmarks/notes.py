#!/usr/bin/env python3
"""Time a scan for notes: on a given repository beside git grep, and as made-up notes and branches grow tenfold."""

import argparse
import random

from timing import git, repeat, script, sealed


def file_command(number):
    words = random.Random(number).choices(range(5000), k=300)
    body = "".join(f"- [ ] w{' w'.join(map(str, words[at : at + 10]))}\n" for at in range(0, 300, 10))
    text = f"# Plan {number}\n\n## Steps\n\n{body}\nSee {number + 1}-plan.md.\n"
    return f"M 100644 inline docs/{number}-plan.md\ndata {len(text)}\n{text}\n"


def build(root, notes, branches):
    head = "commit refs/heads/{}\ncommitter Dev <dev@example.com> 1700000000 +0000\ndata 0\n"
    stream = head.format("main") + "".join(map(file_command, range(notes)))
    stream += "".join(
        head.format(f"b{n}") + "from refs/heads/main\n" + file_command(notes + n) for n in range(branches)
    )
    git(root.parent, "init", "-q", root.name)
    git(root, "fast-import", "--quiet", stdin=stream)
    git(root, "checkout", "-q", "main")
    return root


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repo", nargs="?")
    args = parser.parse_args()
    with sealed() as scratch:
        scan = script("scan", "--out", scratch / "plan.json")
        if args.repo:
            (seconds, peak), grep = (
                repeat(scan, args.repo),
                repeat(["git", "grep", "-I", "-F", ".md", "HEAD"], args.repo)[0],
            )
            print(f"scan {seconds:.2f} s, {peak:.0f} MB; git grep {grep:.2f} s; ratio {seconds / grep:.1f}")
        for name, sizes in (("notes", ((500, 0), (5000, 0))), ("branches", ((100, 200), (100, 2000)))):
            small, large = (repeat(scan, build(scratch / f"{name}{sum(size)}", *size), 3)[0] for size in sizes)
            print(f"ten times the {name}: {small:.2f} s to {large:.2f} s; ratio {large / small:.1f}")


if __name__ == "__main__":
    main()
