"""A repository, the people who work in it, and the story of what happened there."""

import itertools
import json
import os
import shlex
from pathlib import Path

from support.project import git, write
from support.untidy import driver
from support.untidy.driver import Surprise
from support.untidy.work import Work

_IGNORED = ".env\n.claude/\ndata/\nnotes/\nnode_modules/\n.venv/\ntarget/\n"
_CARGO_MANIFEST = '[package]\nname = "my-app"\nversion = "0.1.0"\n'


class World:
    def __init__(self, project, home, rng, builds):
        self.project, self.home, self.rng, self.builds = project, home, rng, builds
        self.work = Work(home)
        self.story = []
        self.day = 0
        self.worktrees = []
        self.clean_ups = {}  # run -> the day when it began
        self.releases = set()  # the runs that the pool's releases made
        self._numbers = itertools.count(1)
        self._scratch = Path(os.environ["TMPDIR"])  # outside the search for tokens, since plans quote notes
        self.commit(self.root, {".gitignore": _IGNORED, "Cargo.toml": _CARGO_MANIFEST})

    @property
    def root(self):
        return self.project.root

    def name(self, stem):
        return f"{stem}-{next(self._numbers)}"

    def chance(self, share):
        return self.rng.random() < share

    def tell(self, sentence):
        self.story.append(f"day {self.day}: {sentence}".replace(str(self.home), "~"))

    def wait(self, days):
        self.day += days
        self.tell(f"{days} days have passed")

    def write(self, checkout, name, text="{}\n", **details):
        piece = self.work.write(checkout, name, text, **details)
        self.tell(f"someone writes {piece}")
        return piece

    def commit(self, checkout, files):
        """Only these files. None stands for what the file holds now."""
        write(checkout, {name: content for name, content in files.items() if content is not None})
        git(checkout, "add", "--", *files)
        git(checkout, "commit", "-q", "--no-verify", "-m", self.name("Change"), "--", *files)

    def run(self, *words, surprise=None):
        """Run one of Sweepkit's commands, and check what it did to people's work."""
        words = [str(word) for word in words]
        is_someone = isinstance(surprise, Someone)
        answer = driver.run(words, self.root, self.day, surprise.surprise if is_someone else surprise)
        self.tell(f"$ {' '.join(words)} -> {answer.code}")
        if is_someone:
            surprise.account()
        elif surprise:
            self.tell(f"    {surprise.what}, if it came to {surprise.before} number {surprise.nth}")
        for line in messages(answer):
            self.tell(f"    {line}")
        assert "Traceback" not in answer.err, "a traceback"
        assert answer.code in (0, 1, 130, -9), f"exit status {answer.code}"
        self.work.check_nothing_is_lost(self.root, self.day)
        self.work.check_no_commit_is_reverted(self.root)
        return answer

    def scan(self, *words):
        """Returns the plan's file and its items."""
        plan = self.scratch_file("plan")
        assert self.run(*words, "--out", plan, "--json").code == 0, "a scan failed"
        return plan, json.loads(plan.read_text())["items"]

    def scratch_file(self, stem):
        return self._scratch / self.name(stem)

    def rename_repository(self):
        old, new = self.root, self.root.with_name(self.name("renamed"))
        old.rename(new)
        self.project.root = new
        self.work.follow_rename(old, new)
        self.worktrees = [new / path.relative_to(old) if old in path.parents else path for path in self.worktrees]
        present = [path for path in self.worktrees if (path / ".git").exists()]
        git(new, "worktree", "repair", *present, check=False)
        self.tell(f"the repository is renamed to {new}, and its worktrees are repaired")


class Someone:
    """A second actor, who writes a new file in a checkout at some moment of a command, and may commit it."""

    def __init__(self, world, moment, checkout, name, commits):
        self._world, self._checkout, self._name, self._commits = world, checkout, name, commits
        self._token = world.work.new_token()
        self._wrote, self._committed = world.scratch_file("wrote"), world.scratch_file("committed")
        script = [
            f"cd {shlex.quote(str(checkout))}",
            "test -e .git",
            f"mkdir -p ./{os.path.dirname(name)}",
            f"echo {self._token} >> {name}",
            f"touch {shlex.quote(str(self._wrote))}",
        ]
        if commits:
            script += [
                f"git add {name}",
                f"git commit -q --no-verify -m Meanwhile {name}",
                f"git rev-parse HEAD > {shlex.quote(str(self._committed))}",
            ]
        self.surprise = Surprise(*moment, "\n".join(script))

    def account(self):
        """After the command: the moment may never have come, or the checkout may have been gone by then."""
        if not self._wrote.exists():
            return
        work = self._world.work
        piece = work.remember(self._token, self._checkout, self._name)
        for other in work.pieces:
            if other.checkout == self._checkout and Path(other.name).parts[0] == Path(self._name).parts[0]:
                other.is_contested = True
        verb = "commits" if self._committed.exists() else "writes"
        self._world.tell(f"    before {self.surprise.before} number {self.surprise.nth}, someone {verb} {piece}")
        if self._committed.exists() and self._checkout == self._world.root:
            work.commits_on_main[self._committed.read_text().strip()] = piece


def messages(answer):
    """What a command with JSON output told its user."""
    document = answer.json
    lines = answer.err.splitlines() + document.get("notices", []) + document.get("advice", [])
    if "message" in document:
        lines.append(document["message"])
    for result in document.get("results", []):
        lines.append(f"{result['status']}: {result['kind']} {result['label']} {result['message']}")
    return lines
