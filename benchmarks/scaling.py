#!/usr/bin/env python3
"""The CPU that apply and undo take for some items, and for ten times as many: scaling.py [KIND [SMALL]].

Run it in a pid namespace of its own, as `make bench` does. It ends only processes that it started.
"""

import hashlib
import json
import os
import resource
import shutil
import subprocess
import sys
import time

from timing import git, repository, script, sealed

NOTE = "# Plan {0}\n\n## Next steps\n\n- [ ] step {0}\n"
ORPHANS = """
import subprocess, sys
for _ in range(int(sys.argv[2])):
    print(subprocess.Popen([sys.argv[1], "999"], stdin=-1, stdout=-1, stderr=subprocess.DEVNULL).pid)
"""


def run(root, *arguments):
    """The seconds of CPU that the command and its children took."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(script(*arguments), cwd=root, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(f"{arguments[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def landed_branches(root, count):
    """Each has one commit, and is merged."""
    main = git(root, "symbolic-ref", "HEAD").strip()
    stream = []
    for number in range(1, count + 1):
        change = f"committer Dev <dev@example.com> {1700000000 + number} +0000\ndata 5\nWork\n"
        base = f":{2 * number - 2}" if number > 1 else f"{main}^0"
        file = f"M 644 inline file\ndata 7\n{number:06}\n"
        stream.append(f"commit refs/heads/job{number}\nmark :{2 * number - 1}\n{change}from {base}\n{file}\n")
        stream.append(f"commit {main}\nmark :{2 * number}\n{change}from {base}\nmerge :{2 * number - 1}\n{file}\n")
    git(root, "fast-import", "--quiet", stdin="".join(stream))
    git(root, "reset", "-q", "--hard")
    git(root, "config", "sweepkit.target", main)


def branch(root, count):
    landed_branches(root, count)
    return ["worktrees", "--offline"]


def remote_branch(root, count):
    landed_branches(root, count)
    git(root, "clone", "-q", "--bare", ".", root.parent / "origin.git")
    git(root, "remote", "add", "origin", root.parent / "origin.git")
    return ["worktrees"]


def worktree(root, count):
    landed_branches(root, count)
    for number in range(1, count + 1):
        git(root, "worktree", "add", "-q", root.parent / f"trees/{number}", f"job{number}")
        (root.parent / f"trees/{number}/.env").write_text("KEY=1\n")
    return ["worktrees", "--offline"]


def stray_dir(root, count):
    for number in range(count):
        (root / f".claude/worktrees/{number}").mkdir(parents=True)
        (root / f".claude/worktrees/{number}/file").write_text("x")
    return ["worktrees", "--offline"]


def note(root, count):
    for number in range(count):
        (root / f"idea{number}-plan.md").write_text(NOTE.format(hashlib.sha256(bytes(number)).hexdigest()))
    git(root, "add", "-A")
    git(root, "commit", "-q", "-m", "Plans")
    return ["scan", "--all"]


def process(root, count):
    program = shutil.copy(shutil.which("sleep"), root.parent / "mcp-server-idle")
    pids = subprocess.check_output([sys.executable, "-c", ORPHANS, program, str(count)], cwd="/", text=True)
    (root.parent / "pids").write_text(pids)
    return ["reap"]


def cache(root, count):
    for number in range(count):
        (root.parent / f".cache/ms-playwright/chromium-{number}").mkdir(parents=True)
        (root.parent / f".cache/ms-playwright/chromium-{number}/chrome").write_text("x")
    return ["chromes"]


def pool_slot(root, count):
    for number in range(count):
        run(root, "pool", "add", f"job{number}", "--create")
    run(root, "pool", "release", "--all")
    return ["pool", "prune", "--max-idle-days", "0"]


def output_base(root, count):
    os.environ["USER"] = "dev"
    for number in range(count):
        base = root.parent / f".cache/bazel/_bazel_dev/{number:032x}"
        base.mkdir(parents=True)
        (base / "DO_NOT_BUILD_HERE").write_text(str(root.parent / f"gone{number}"))
    return ["pool", "gc"]


# Each kind's scene, and the smaller number of items.
SCENES = {
    "worktree": (worktree, 20),
    "branch": (branch, 100),
    "remote-branch": (remote_branch, 50),
    "stray-dir": (stray_dir, 20),
    "note": (note, 500),
    "process": (process, 50),
    "cache": (cache, 50),
    "pool-slot": (pool_slot, 10),
    "output-base": (output_base, 50),
}


def apply_and_undo(kind, count):
    with sealed() as home:
        root, plan = repository(home / "app", {".gitignore": ".env\n.claude/\n"}), home / "plan.json"
        scan = SCENES[kind][0](root, count)
        time.sleep(1)  # so that git trusts its indexes
        run(root, *scan, "--out", plan)
        document = json.loads(plan.read_text())
        items = [item for item in document["items"] if item["kind"] == kind and item["verdict"] in ("safe", "ask")]
        if kind == "process":
            ours = {int(pid) for pid in (home / "pids").read_text().split()}
            items = [item for item in items if ours.issuperset(item["pids"])]
        if len(items) != count:
            sys.exit(f"the scan offers {len(items)} of {count} items of the kind {kind}")
        plan.write_text(json.dumps({**document, "items": [{**item, "decision": "delete"} for item in items]}))
        return run(root, "apply", "--plan", plan, "--apply"), run(root, "undo", "--apply")


def main(kind=None, small=None):
    for name in [kind] if kind else SCENES:
        count = int(small or SCENES[name][1])
        few, many = apply_and_undo(name, count), apply_and_undo(name, 10 * count)
        figures = [
            f"{verb} {short:.2f} s -> {long:.2f} s, ratio {long / short:.1f}"
            for verb, short, long in zip(("apply", "undo"), few, many)
        ]
        print(f"{name}, {count} -> {10 * count}: {'; '.join(figures)}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
