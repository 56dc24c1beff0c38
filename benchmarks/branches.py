#!/usr/bin/env python3
"""Deleting landed branches and undoing that, against the scan that found them: branches.py [--count N] [--runs N]."""

import argparse
import itertools
import statistics
import sys

from timing import git, measure, repository, script, sealed

WHO = "Dev <dev@example.com>"
LANDINGS = ("merged", "squashed")
STORES = ("loose", "packed")


def commit(ref, mark, parents, file, text):
    """In the words of `git fast-import`."""
    lines = [f"commit {ref}", f"mark :{mark}", f"committer {WHO} {1700000000 + mark} +0000", "data 5", "Work"]
    lines += [f"{word} {parent}" for word, parent in zip(("from", "merge"), parents)]
    lines += [f"M 644 inline {file}", f"data {len(text)}", text]
    return "\n".join(lines) + "\n"


def land_branches(root, names, landing):
    """Each has two commits. Returns its base and those, by its name."""
    stream = ["reset refs/heads/main\nfrom refs/heads/main^0\n", commit("refs/heads/main", 1, [], "file", "start\n")]
    marks = {}
    for number, name in enumerate(names):
        base, first, second, landed = range(3 * number + 1, 3 * number + 5)
        file, text = f"src/{number % 30}/{number % 300}.txt", f"work {number}\n"
        parents = [f":{base}", f":{second}"] if landing == "merged" else [f":{base}"]
        stream.append(commit(f"refs/heads/{name}", first, [f":{base}"], file, f"draft {number}\n"))
        stream.append(commit(f"refs/heads/{name}", second, [f":{first}"], file, text))
        stream.append(commit("refs/heads/main", landed, parents, file, text))
        marks[name] = (base, first, second)
    marks_file = root.parent / "marks"
    git(root, "fast-import", "--quiet", f"--export-marks={marks_file}", stdin="".join(stream))
    git(root, "reset", "-q", "--hard")
    ids = dict(line.split() for line in marks_file.read_text().splitlines())
    return {name: [ids[f":{mark}"] for mark in own] for name, own in marks.items()}


def add_reflog_and_upstream(root, name, commits):
    """As `git switch -c`, two commits and `git push -u` leave them."""
    messages = ["branch: Created from HEAD", "commit: Work", "commit: Work"]
    lines = []
    for old, new, message in zip(["0" * len(commits[0]), *commits], commits, messages):
        lines.append(f"{old} {new} {WHO} 1700000000 +0000\t{message}\n")
    (root / ".git/logs/refs/heads" / name).write_text("".join(lines))
    with open(root / ".git/config", "a") as config:
        config.write(f'[branch "{name}"]\n\tremote = origin\n\tmerge = refs/heads/{name}\n')


def build(root, count, landing):
    repository(root, {"README.md": "An app\n"})
    git(root, "branch", "-M", "main")
    names = [f"agent/job-{number}" for number in range(count)]
    for name, commits in land_branches(root, names, landing).items():
        add_reflog_and_upstream(root, name, commits)
    git(root, "remote", "add", "origin", root.parent / "origin.git")
    git(root, "update-ref", "refs/remotes/origin/main", "main")
    git(root, "remote", "set-head", "origin", "main")


def state(root):
    reflogs = {path: path.read_bytes() for path in (root / ".git/logs/refs/heads").rglob("job-*")}
    return git(root, "for-each-ref"), sorted(git(root, "config", "--local", "--list").splitlines()), reflogs


def one_round(root):
    """The seconds of the scan, the apply and the undo."""
    plan, before = root.parent / "plan.json", state(root)
    scan, _ = measure(script("worktrees", "--offline", "--out", plan), root)
    apply, _ = measure(script("apply", "--plan", plan, "--apply"), root)
    if git(root, "branch", "--list", "agent/*") or "agent/" in (root / ".git/config").read_text():
        sys.exit("apply left branches or their settings")
    undo, _ = measure(script("undo", "--apply"), root)
    if state(root) != before:
        sys.exit("undo did not put everything back")
    return scan, apply, undo


def fresh_round(count, landing, store):
    with sealed() as home:
        build(home / "app", count, landing)
        if store == "packed":
            git(home / "app", "pack-refs", "--all")
        return one_round(home / "app")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    for landing, store in itertools.product(LANDINGS, STORES):
        rounds = [fresh_round(options.count, landing, store) for _ in range(options.runs)]
        scan, apply, undo = map(statistics.median, zip(*rounds))
        print(
            f"{options.count} {landing} branches, {store}: scan {scan:.2f} s; "
            f"apply {apply:.2f} s, ratio {apply / scan:.1f}; undo {undo:.2f} s, ratio {undo / scan:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
