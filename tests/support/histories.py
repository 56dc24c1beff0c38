"""Seeded repositories. Every line ever written is a token of its own, so a check can follow it without git's help."""

import itertools
import shutil

from support.project import git, write

FILES = ("a.txt", "b.txt", "dir/c.txt")


class History:
    def __init__(self, project, rng):
        self.project, self.rng = project, rng
        self._tokens = (f"token-{number}" for number in itertools.count())
        self.branches, self.worktrees = [], {}
        project.advance({name: "".join(f"{next(self._tokens)}\n" for _ in range(24)) for name in FILES})

    def grow(self, steps):
        moves = (self._start, self._start, self._land, self._land, self._land, self._extend, self._move_main)
        for _ in range(steps):
            self.rng.choice(moves if self.branches else [self._start])()
        self.project.publish()
        for name in self.rng.sample(self.branches, self.rng.randint(0, min(len(self.branches), 3))):
            self.worktrees[name] = self.project.worktree(name)
            self._disturb(name)
        for _ in range(self.rng.randrange(3)):
            self._note(self.project.root)

    def meddle(self):
        """What a user may do between a scan and its apply."""
        name = self.rng.choice(self.branches)
        if name in self.worktrees:
            self._disturb(name)
        else:
            self._extend(name)
        for path in sorted(self.project.root.glob("*-plan.md"))[:1]:
            path.write_text(path.read_text() + f"{next(self._tokens)}\n")

    def _edit(self, root):
        path = root / self.rng.choice(git(root, "ls-files", "[a-z].txt", "*/*.txt", "token*").split() or ["a.txt"])
        lines, kind = path.read_text().splitlines(True) if path.exists() else [], self.rng.randrange(8)
        if kind == 0 or not lines:
            write(root, {f"{next(self._tokens)}.txt": f"{next(self._tokens)}\n"})
        elif kind == 1:
            path.rename(root / f"{next(self._tokens)}.txt")
        elif kind == 2:
            path.chmod(0o755)
        else:
            at = self.rng.randrange(len(lines))
            lines[at : at + self.rng.randrange(2)] = [f"{next(self._tokens)}\n"] * (kind != 3)
            path.write_text("".join(lines))

    def _commit(self, root):
        self._edit(root)
        git(root, "add", "-u")
        git(root, "add", "*.txt")
        git(root, "commit", "-q", "--allow-empty", "-m", self.rng.choice(["Fix", f"Add {next(self._tokens)}"]))

    def _try(self, *command):
        """A conflict is given up."""
        self.project.git(*command, check=False)
        if self.project.git("ls-files", "--unmerged"):
            self.project.git("cherry-pick", "--abort", check=False)
            self.project.git("reset", "-q", "--hard")

    def _start(self):
        name = f"topic-{len(self.branches)}"
        self.project.git("branch", name, self.rng.choice(["main", "main", *self.branches[-1:]]))
        self.branches.append(name)
        self._extend(name)

    def _extend(self, name=None):
        self.project.git("checkout", "-q", name or self.rng.choice(self.branches))
        for _ in range(self.rng.randint(1, 3)):
            kind = self.rng.randrange(8) if not name else 2
            if kind < 2:
                self._try(*[("merge", "-q", "--no-edit", "main"), ("revert", "--no-edit", "HEAD")][kind])
            else:
                self._commit(self.project.root)
        self.project.git("checkout", "-q", "main")

    def _land(self):
        name, way = self.rng.choice(self.branches), self.rng.randrange(5)
        if way == 0:
            self._try("merge", "-q", "--no-edit", self.rng.choice(["--no-ff", "--ff"]), name)
        elif way == 1:
            self._try("cherry-pick", "--keep-redundant-commits", "--no-merges", f"main..{name}")
        else:
            self._try("merge", "-q", "--squash", self.rng.choice([name, name, name, f"{name}~"]))
            subject = self.project.git("log", "-1", "--format=%s", name)
            self.project.git("commit", "-q", "--allow-empty", "-m", f"{subject} (#1)")

    def _move_main(self):
        if self.rng.randrange(3):
            self._commit(self.project.root)
        else:
            self._try("revert", "--no-edit", "HEAD")

    def _note(self, folder):
        write(folder, {f"{next(self._tokens)}-plan.md": f"# Plan\n\n- [ ] {next(self._tokens)}\n"})

    def _disturb(self, name):
        path, token = self.worktrees[name], f"{next(self._tokens)}\n"
        states = (
            lambda: None,
            lambda: write(path, {".env": token}),
            lambda: write(path, {"deep/x.log": token, "node_modules/x": "rebuildable"}),
            lambda: self._note(path / "notes"),
            lambda: write(path, {"untracked": token}),
            lambda: write(path, {"lib.txt": token}),
            lambda: (write(path, {"staged": token}), git(path, "add", "staged"), (path / "staged").unlink()),
            lambda: (git(path, "update-index", "--skip-worktree", "app.txt"), write(path, {"app.txt": token})),
            lambda: self._commit(path),
            lambda: (git(path, "checkout", "-q", "--detach"), self._commit(path)),
            lambda: git(path, "worktree", "lock", path, check=False),
            lambda: shutil.rmtree(path),
        )
        if path.exists():
            self.rng.choice(states[:4] + states)()
