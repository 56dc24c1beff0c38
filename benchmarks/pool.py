#!/usr/bin/env python3
"""Time the pool beside `git worktree add`, and lease from many processes at once."""

import argparse
import json
import os
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from timing import git, measure, repeat, repository, script, sealed

SOURCES = 100


def pool(root, *arguments):
    ran = subprocess.run(script("pool", *arguments, "--output=json"), cwd=root, stdout=subprocess.PIPE)
    assert ran.returncode == 0, ran.stdout
    return json.loads(ran.stdout)


def compare(name, root, changed, build=None, stop=None):
    """The median seconds to a checkout of a new commit, and to its build if there is one."""
    fresh, leased = [], []
    for turn in range(4):
        with open(root / changed, "a") as file:
            file.write(f"int change{turn};\n")
        git(root, "commit", "-q", "-am", "Change")
        plain = root.parent / f"{root.name}-{turn}"
        os.sync()  # so that neither side waits for the disk to take what the other wrote
        fresh.append(measure(["git", "worktree", "add", "-q", "--detach", plain], root)[0])
        fresh[-1] += measure(build, plain)[0] if build else 0
        if stop:
            measure(stop, plain)
        os.sync()
        started = time.monotonic()
        path = pool(root, "add", f"turn-{turn}", "--create")["path"]
        leased.append(time.monotonic() - started + (measure(build, path)[0] if build else 0))
        pool(root, "release", path)
    if stop:
        measure(stop, path)
    fresh, leased = statistics.median(fresh[1:]), statistics.median(leased[1:])  # the first turn fills the slot
    print(f"{name}: new worktree {fresh:.2f} s; warm slot {leased:.2f} s; ratio {fresh / leased:.1f}")


def c_sources():
    body = "int f{0}_{1}(int x) {{ int s = 0; for (int i = 0; i < x; i++) s += i * {1} % 7; return s; }}\n"
    return {f"src/{n}.c": "".join(body.format(n, each) for each in range(40)) for n in range(SOURCES)}


def checkouts(scratch):
    files = {f"d{n // 1000}/e{n // 50}/f{n}.txt": f"line {n}\n" * 200 for n in range(20_000)}
    compare("20,000 files", repository(scratch / "large", files), "d0/e0/f0.txt")


def make(scratch):
    rules = "all: $(patsubst src/%.c,build/%.o,$(wildcard src/*.c))\n"
    rules += "build/%.o: src/%.c\n\tmkdir -p build; cc -O2 -c $< -o $@\n"
    root = repository(scratch / "make", {**c_sources(), "Makefile": rules, ".gitignore": "build/\n"})
    git(root, "config", "sweepkit.warm", "build")
    compare("make", root, "src/0.c", ["make", "-s", f"-j{os.cpu_count()}"])


def bazel(scratch, prefix):
    os.environ["JAVA_HOME"] = f"{prefix}/lib/jvm"
    flags = f"--noenable_bzlmod --repository_disable_download --action_env=LD_LIBRARY_PATH={prefix}/lib"
    rule = 'genrule(name = "o{0}", srcs = ["src/{0}.c"], outs = ["{0}.o"], cmd = "cc -O2 -c $< -o $@")\n'
    files = {"WORKSPACE": "", "BUILD": "".join(map(rule.format, range(SOURCES))), ".bazelrc": f"build {flags}\n"}
    program = f"{prefix}/bin/bazel-real"
    root = repository(scratch / "bazel", {**c_sources(), **files})
    compare("Bazel", root, "src/0.c", [program, "build", "//..."], [program, "shutdown"])


def listing(scratch):
    root, times = repository(scratch / "listed", {"a": ""}), []
    for number in range(1, 51):
        pool(root, "add", f"b{number}", "--create", "--agent-kind=claude-code", f"--agent-id=s{number}")
        times += [repeat(script("pool", "list"), root, 9)[0]] if number in (5, 50) else []
    print(f"list: 5 slots {times[0]:.2f} s; 50 slots {times[1]:.2f} s; ratio {times[1] / times[0]:.1f}")


def crowd(scratch, seconds):
    root, deadline = repository(scratch / "crowd", {"a": ""}), time.monotonic() + seconds

    def work(worker):
        commits, me = {}, f"--agent-id=w{worker}"
        while time.monotonic() < deadline:
            branch = f"w{worker}/{len(commits)}"
            path = pool(root, "add", branch, "--create", me)["path"]
            with open(f"{path}/holder", "x") as file:  # fails if the slot is shared, or keeps an earlier lease's file
                file.write(branch)
            git(path, "add", "-A")
            git(path, "commit", "-q", "-m", branch)
            commits[branch] = git(path, "rev-parse", "HEAD")
            pool(root, "release", branch, me)
        return commits

    with ThreadPoolExecutor(16) as threads:
        commits = {branch: tip for made in threads.map(work, range(16)) for branch, tip in made.items()}
    lost = sum(
        git(root, "rev-parse", name) != tip or git(root, "show", f"{name}:holder") != name
        for name, tip in commits.items()
    )
    slots = len(pool(root, "list")["pools"][0]["slots"])
    print(f"16 at once for {seconds} s: {len(commits)} leases in {slots} slots, {lost} commits lost")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bazel", metavar="PREFIX", default="", help="where conda-forge's bazel is installed")
    parser.add_argument("--seconds", type=int, default=60)
    args = parser.parse_args()
    with sealed() as scratch:
        for benchmark in (checkouts, make, listing):
            benchmark(scratch)
        if args.bazel:
            bazel(scratch, args.bazel)
        crowd(scratch, args.seconds)


if __name__ == "__main__":
    main()
