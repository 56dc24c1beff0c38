#!/usr/bin/env python3
"""Measure how much of a home's junk comes back, whether the promises are true, and whether undo restores the work.

DEST is a folder that home_corpus.py built, or one of the same form. Without it, the corpus is built in a temporary
folder. The first run packs DEST/home into DEST/home.tar, and every clean-up starts from that.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import home_corpus
from timing import script

# Processes, browsers and Bazel's output are found outside HOME too, so those kinds are never swept.
KINDS = ("worktree", "branch", "stray-dir", "build-output", "note")
EVERYTHING = ("--also", "verdict:ask", "--decide", "offers:shelve,idle:14=shelve")
SIZES = ("bytes", "frees", "to_trash")
LEAST_SHARE = 0.95
TOLERANCE = 0.05
SWEEPS = 3


class Home:
    """A home to clean, and the commands that run inside it."""

    def __init__(self, dest):
        self.dest = dest
        self.path = dest / "home"
        self.plan = dest / "plan.json"
        self.truth = home_corpus.read_truth(dest)
        self.repos = sorted((self.path / "code").iterdir())
        self.checkouts = [*map(str, self.repos), *self.truth["idle"], *self.truth["active"]]
        for checkout in self.checkouts:
            if self.path not in Path(checkout).parents:
                sys.exit(f"{dest} was built somewhere else: its truth.json names {checkout}. Move it back.")
        scratch = str(dest / "tmp")
        self.seal = {"HOME": str(self.path), "TMPDIR": scratch, "CLAUDE_CODE_TMPDIR": scratch}
        self.seal["DOCKER_HOST"] = "none://"  # it is no local socket, so a sweep does not run docker

    def reset(self):
        """Unlike cp, tar keeps hard links on macOS too."""
        archive, unfinished = self.dest / "home.tar", self.dest / "home.tar.part"
        if not archive.exists():
            subprocess.run(["tar", "--format=pax", "-cf", unfinished, "home"], cwd=self.dest, check=True)
            unfinished.rename(archive)
            return
        shutil.rmtree(self.path)
        subprocess.run(["tar", "-xpf", archive], cwd=self.dest, check=True)

    def run(self, *command):
        env = {"PATH": os.environ["PATH"], **self.seal}
        done = subprocess.run(command, cwd=self.path, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")
        return done.stdout

    def sweepkit(self, *arguments):
        """Returns the fields of the report's SUMMARY."""
        last_line = self.run(*script(*arguments)).splitlines()[-1]
        return dict(word.split("=", 1) for word in last_line.split()[1:])

    def sweep(self):
        kinds = [f"--kind={kind}" for kind in KINDS]
        return self.sweepkit("sweep", "--under", self.path / "code", "--out", self.plan, *kinds)

    def rows(self):
        return json.loads(self.plan.read_text())["items"]

    def apply(self, *flags):
        for row in self.rows():
            if row["kind"] not in KINDS:
                sys.exit(f"The plan holds a {row['kind']}, which may lie outside {self.path}. Nothing was applied.")
        return self.sweepkit("apply", "--plan", self.plan, *flags)

    def size(self):
        return home_corpus.bytes_only_in([self.path])

    def statuses(self):
        """For each checkout that exists: its branch, its commit, and what is staged, changed or untracked."""
        found = {}
        for checkout in filter(os.path.exists, self.checkouts):
            found[checkout] = self.run("git", "-C", checkout, "status", "--porcelain=v2", "--branch", "-uall")
        return found

    def repo_of(self, checkout):
        git_dir = self.run("git", "-C", checkout, "rev-parse", "--path-format=absolute", "--git-common-dir")
        return os.path.dirname(git_dir.strip())

    def install(self, command, cwd):
        """Installers keep the user's registries and toolchains, and nothing else of the real HOME."""
        env = {
            "RUSTUP_HOME": os.path.expanduser("~/.rustup"),
            "npm_config_userconfig": os.path.expanduser("~/.npmrc"),
            **home_corpus.installer_environment(self.dest),
            **self.seal,
        }
        return subprocess.run(
            command, shell=True, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )


class Scorecard:
    def __init__(self):
        self.missed = 0

    def report(self, text, is_met):
        if not is_met:
            self.missed += 1
            text += "  <- MISSED"
        print(f"  {text}", flush=True)

    def expect_none(self, what, found):
        self.report(f"{what}: {len(found)}", not found)
        for name in found:
            print(f"    {name}")

    def expect_close(self, what, claimed, real):
        off = (int(claimed) - real) / max(real, 1)
        self.report(f"{what}: {megabytes(claimed)}, off by {off:+.2%}", abs(off) <= TOLERANCE)


def megabytes(size):
    return f"{int(size) / 1e6:,.1f} MB"


def compare_sweeps(home, card):
    sizes = []
    for _ in range(SWEEPS):
        home.sweep()
        sizes.append({row["id"]: [row.get(field) for field in SIZES] for row in home.rows()})
    card.report(f"{SWEEPS} sweeps give the same sizes", sizes.count(sizes[0]) == SWEEPS)


def clean_up(home, card, flags, promised):
    """Applies the plan, and returns the score."""
    before = home.size()
    summary = home.apply(*flags, "--apply")
    shrank = before - home.size()
    print(f"  the home shrank by {megabytes(shrank)}; {megabytes(summary['trashed_bytes'])} went to the trash")
    card.expect_close("promised frees", promised, shrank)
    card.expect_close("reported freed_bytes", summary["freed_bytes"], shrank)
    score = home_corpus.score(home.dest)
    card.expect_none("active worktrees touched", score["active_touched"])
    return score


def measure_undo(home, card, before):
    for repo in home.repos:
        home.run("git", "-C", repo, "gc", "-q", "--prune=now")
    home.sweepkit("undo", "--apply")
    card.expect_none("misplaced after git gc and undo", home_corpus.misplaced(home.dest))
    after = home.statuses()
    changed = [checkout for checkout in before if after.get(checkout) != before[checkout]]
    card.expect_none(f"of {len(before)} checkouts, git status reads otherwise in", changed)


def measure_rebuilds(home, card, verdict, every_row):
    """Runs the command of a row of each project. One with a person's file among its output is the hardest."""
    rows = [row for row in home.rows() if row["kind"] == "build-output" and row["verdict"] == verdict]
    rows.sort(key=lambda row: holds_own_file(home, row), reverse=True)
    tried = set()
    for row in rows:
        repo = home.repo_of(row["path"])
        if repo in tried and not every_row:
            continue
        tried.add(repo)
        check = home.truth.get("checks", {}).get(repo, "true")
        done = home.install(row["rebuild"], row["path"])
        if done.returncode == 0:
            done = home.install(check, row["path"])
        is_rebuilt = bool(row["rebuild"]) and done.returncode == 0
        card.report(f"{os.path.relpath(row['path'], home.path)} works after: {row['rebuild']}", is_rebuilt)
        if not is_rebuilt:
            print(done.stdout + done.stderr)
    card.expect_none("projects with no row to rebuild from", [repo for repo in home.repos if str(repo) not in tried])


def holds_own_file(home, row):
    folders = tuple(os.path.join(row["path"], folder, "") for folder in row["folders"])
    return any(path.startswith(folders) for path in home.truth["own"])


def measure_safe_items(home, card, every_row):
    print("The safe items alone", flush=True)
    home.reset()
    before = home.statuses()
    compare_sweeps(home, card)
    score = clean_up(home, card, (), promised=home.sweep()["frees"])
    share = score["returned"] / score["junk"]
    card.report(f"returned {megabytes(score['returned'])} of the junk: {share:.1%}", share >= LEAST_SHARE)
    measure_undo(home, card, before)
    measure_rebuilds(home, card, "safe", every_row)


def measure_everything(home, card, every_row):
    print("With the asks and the shelving", flush=True)
    home.reset()
    before = home.statuses()
    home.sweep()
    score = clean_up(home, card, EVERYTHING, promised=home.apply(*EVERYTHING)["frees"])
    print(f"  returned {megabytes(score['returned'])} of the junk: {score['share']:.1%}")
    card.expect_none("idle worktrees left", list(filter(os.path.exists, home.truth["idle"])))
    measure_undo(home, card, before)
    measure_rebuilds(home, card, "ask", every_row)


def measure(dest, every_row):
    home, card = Home(dest), Scorecard()
    truth = home.truth
    print(f"A home of {megabytes(truth['home'])}: {len(truth['idle'])} idle worktrees hold {megabytes(truth['junk'])}")
    measure_safe_items(home, card, every_row)
    measure_everything(home, card, every_row)
    if card.missed:
        sys.exit(f"Targets missed: {card.missed}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dest", nargs="?", type=Path, metavar="DEST")
    parser.add_argument("--every-row", action="store_true", help="rebuild from every row, not one for each project")
    args = parser.parse_args()
    if args.dest:
        if not (args.dest / "truth.json").is_file():
            parser.error(f"{args.dest} has no truth.json; build a home with home_corpus.py")
        measure(args.dest.resolve(), args.every_row)
        return
    with tempfile.TemporaryDirectory() as folder:
        dest = Path(folder).resolve()
        home_corpus.Builder(dest, home_corpus.PROJECTS).build()
        measure(dest, args.every_row)


if __name__ == "__main__":
    main()
