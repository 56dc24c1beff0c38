"""Real git repositories, built in a few lines."""

import itertools
import os
import shutil
import subprocess
from pathlib import Path

from support.commands import PlanFile, sweepkit

LINES = "".join(f"line {number}\n" for number in range(1, 41))
_GIT = shutil.which("git") or "git"
_serial = itertools.count(1)


def git(cwd, *arguments, check=True, stdin=b""):
    # For speed: no commit starts a second git, and in this form Python 3.8 spawns without a fork.
    command = [_GIT, "-C", str(cwd), "-c", "maintenance.auto=false", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, close_fds=False)
    assert not check or done.returncode == 0, done.stderr.decode()
    return os.fsdecode(done.stdout).rstrip("\n")


def write(root, files):
    """None deletes a file."""
    for name, content in files.items():
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            path.unlink()
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_bytes(content.encode())


def commit(cwd, files=None, message=None):
    serial = next(_serial)
    if files is None:
        files = {f"file-{serial}.txt": f"{serial}\n"}
    write(cwd, files)
    git(cwd, "add", "-A")
    git(cwd, "commit", "-q", "--allow-empty", "-m", message or f"Change {serial}")
    return git(cwd, "rev-parse", "HEAD")


def edited(*numbers, text=LINES):
    for number in numbers:
        text = text.replace(f"line {number}\n", f"line {number} edited\n")
    return text


def files_in(root):
    """Every path below `root` with its mode and content, git's own folder aside."""
    found = {}
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name != ".git"]
        for name in folders + names:
            path = Path(folder, name)
            found[str(path.relative_to(root))] = (oct(path.lstat().st_mode), _content_of(path))
    return found


def _content_of(path):
    if path.is_symlink():
        return os.readlink(path)
    if path.is_file():
        return path.read_bytes()
    return None


class Project:
    def __init__(self, root, origin=None):
        self.root, self.origin = root, origin

    @classmethod
    def local(cls, root, *init_options):
        root.mkdir(parents=True)
        git(root, "init", "-q", *init_options)
        git(root, "symbolic-ref", "HEAD", "refs/heads/main")
        ignored = ".env\n*.log\nnode_modules\n.venv/\nbuild/\nnotes/\n.context/\n.claude/\n"
        commit(root, {"app.txt": LINES, "lib.txt": LINES, "package.json": "{}\n", ".gitignore": ignored})
        return cls(root)

    @classmethod
    def with_origin(cls, root, origin):
        project = cls.local(root)
        project.origin = origin
        project.git("clone", "-q", "--bare", ".", origin)
        project.git("remote", "add", "origin", origin)
        project.git("push", "-q", "-u", "origin", "main")
        project.git("remote", "set-head", "origin", "main")
        return project

    def copy(self, root, origin):
        for source, target in ((self.root, root), (self.origin, origin)):
            shutil.copytree(source, target)
        git(root, "remote", "set-url", "origin", origin)
        git(root, "update-index", "--refresh")
        return Project(root, origin)

    def git(self, *arguments, **options):
        return git(self.root, *arguments, **options)

    def publish(self):
        if self.origin:
            self.git("push", "-q", "origin", "main")
        return self.git("rev-parse", "main")

    def advance(self, files=None):
        commit(self.root, files)
        return self.publish()

    def branch(self, name, *changes):
        """Make or extend a branch, with a commit for each set of files."""
        if name in self.branches():
            self.git("checkout", "-q", name)
        else:
            self.git("checkout", "-q", "-b", name)
        for files in changes or [None]:
            tip = commit(self.root, files)
        self.git("checkout", "-q", "main")
        return tip

    def squash(self, name):
        self.git("merge", "-q", "--squash", f"refs/heads/{name}")
        return self.advance({})

    def landed_branch(self, name, push=False):
        tip = self.branch(name)
        if push:
            self.git("push", "-q", "-u", "origin", name)
        self.squash(name)
        return tip

    def worktree(self, name, path=None):
        path = path or self.root / ".claude/worktrees" / name
        if name in self.branches():
            self.git("worktree", "add", "-q", path, name)
        else:
            self.git("worktree", "add", "-q", "-b", name, path)
        return path

    def landed_worktree(self, name, files=None, path=None):
        path = self.worktree(name, path)
        commit(path, files)
        self.squash(name)
        return path

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads").split("\n")

    def scan(self, *arguments, **options):
        path = Path(os.environ["TMPDIR"], f"plan-{next(_serial)}.json")
        return PlanFile(path, sweepkit("worktrees", "--repo", self.root, "--out", path, *arguments, **options))

    def collect_garbage(self):
        self.git("reflog", "expire", "--expire-unreachable=now", "--all")
        self.git("gc", "-q", "--prune=now")

    def state(self):
        """All that apply and undo together must leave as it was."""
        listing = sorted(self.git("worktree", "list", "--porcelain").strip().split("\n\n"))
        paths = [Path(record.split("\n")[0][len("worktree ") :]) for record in listing]
        return {
            "refs": self.git("for-each-ref"),
            "config": sorted(self.git("config", "--local", "--list").split("\n")),
            "worktrees": listing,
            "files": files_in(self.root.parent),
            "status": [git(path, "status", "--porcelain", "--ignored", check=False) for path in paths if path.exists()],
            "origin": self.origin and git(self.origin, "for-each-ref"),
        }
