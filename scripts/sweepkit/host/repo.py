"""A repository: finding it, and its config, refs and reflogs."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import Collection, Iterable, NamedTuple, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host import disk, paths
from sweepkit.host import git as git_program
from sweepkit.host.git import Git, as_lines, rows
from sweepkit.host.git_links import linked_admin_dir, registered_path

HEADS = "refs/heads/"
REMOTES = "refs/remotes/"
COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


class Ref(NamedTuple):
    commit: str
    alias_of: str  # the ref that a symbolic ref points at, else ""


class ReflogEntry(NamedTuple):
    commit: str
    message: str


class Config:
    def __init__(self, listing: str) -> None:
        # A key with no value is git's way to write "true".
        split = (row.partition("\n") for row in rows(listing, "\0"))
        self.pairs = [(key, value if has_value else "true") for key, has_value, value in split]
        self._values: dict[str, list[str]] = {}
        for key, value in self.pairs:
            self._values.setdefault(key, []).append(value)

    def all(self, key: str) -> list[str]:
        return self._values.get(key, [])

    def get(self, key: str) -> str:
        return (self.all(key) or [""])[-1]

    def section(self, name: str) -> list[tuple[str, str]]:
        return [(key, value) for key, value in self.pairs if key.rpartition(".")[0] == name]

    @property
    def remotes(self) -> list[str]:
        """Remote names, origin first."""
        keys = (key for key in self._values if key.startswith("remote.") and key.endswith(".url"))
        names = {key[len("remote.") : -len(".url")] for key in keys} - {""}
        return sorted(names, key=lambda name: (name != "origin", name))


class Repo:
    def __init__(self, git_dir: str) -> None:
        """`git_dir` is the folder that all worktrees share."""
        self.git_dir = git_dir
        self.root = os.path.dirname(git_dir) if os.path.basename(git_dir) == ".git" else git_dir
        self.git = Git(self.root, git_dir)

    @classmethod
    def containing(cls, folder: str) -> Repo:
        git_program.version()
        if not os.path.isdir(folder):
            raise SweepkitError(f"{folder} is not a folder; pass a git repository with --repo")
        result = Git(folder).attempt("rev-parse", "--git-common-dir")
        if result.code != 0:
            plain = "not a git repository" in result.complaint
            cause = "is not a git repository" if plain else f"cannot be read by git ({result.complaint})"
            raise SweepkitError(f"{os.path.abspath(folder)} {cause}; run this inside one, or pass --repo")
        return cls(os.path.realpath(os.path.join(folder, result.text[:-1])))

    @property
    def is_shallow(self) -> bool:
        return os.path.exists(os.path.join(self.git_dir, "shallow"))

    @cached_property
    def ignores_case(self) -> bool:
        """Whether names that differ in case may be one branch: the disk says so, or `core.ignorecase` does."""
        config_file = os.path.join(self.git_dir, "config")
        if paths.ignores_case(config_file):
            return True
        if b"ignorecase" not in (disk.read_bytes(config_file) or b"").lower():  # spares most repositories a call
            return False
        return self.git("config", "--type=bool", "--default=false", "core.ignorecase").strip() == "true"

    def name_key(self, name: str) -> str:
        """What to compare the names of branches by."""
        return paths.folded(name) if self.ignores_case else name

    def config(self, *scope: str) -> Config:
        return Config(self.git("config", *scope, "--list", "-z"))

    def refs(self, *prefixes: str) -> dict[str, Ref]:
        listing = self.git("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *prefixes)
        return {name: Ref(commit, alias) for name, commit, alias in (row.split(" ") for row in rows(listing))}

    def commit_at(self, ref: str) -> str | None:
        found = self.refs(ref).get(ref)
        if found:
            return found.commit
        if self.ignores_case:  # git may find a ref that it lists under another spelling
            return self.git.attempt("show-ref", "--verify", "--hash", ref).text.strip() or None
        return None

    def head_ref(self) -> str:
        return self.git.attempt("symbolic-ref", "-q", "HEAD").text.rstrip("\n")

    def update_refs(self, commands: Iterable[str]) -> None:
        """One transaction of `git update-ref --stdin` commands. Each names the old value that it expects."""
        self.git("update-ref", "--no-deref", "-m", "sweepkit", "--stdin", stdin=as_lines(commands))

    def existing(self, commits: Iterable[str]) -> set[str]:
        """Those that are the full id of a commit in this repository."""
        wanted = as_lines(filter(COMMIT_ID.fullmatch, commits))
        listing = rows(self.git("cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=wanted))
        return {row.partition(" ")[0] for row in listing if row.endswith(" commit")}

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or self.git.attempt("merge-base", "--is-ancestor", older, newer).code == 0

    def unreachable(self, commits: Iterable[str], *from_revisions: str) -> set[str]:
        """Those of `commits` that exist, and that `from_revisions` do not lead to."""
        wanted = set(commits)
        if not wanted:
            return set()
        found = self.git("rev-list", "--ignore-missing", "--stdin", "--not", *from_revisions, stdin=as_lines(wanted))
        return wanted.intersection(rows(found))

    def subjects(self, commits: Collection[str]) -> dict[str, str]:
        options = ("--no-walk", "--no-show-signature", "--format=%H %s", "--stdin")
        listing = self.git.attempt("log", *options, stdin=as_lines(commits)).text if commits else ""
        return {commit: subject[:200] for commit, _, subject in (row.partition(" ") for row in rows(listing))}

    def authored_by_user(self, commits: Iterable[str], config: Config) -> set[str]:
        """Those whose author is `user.email`, after the mailmap."""
        wanted, email = as_lines(set(commits)), config.get("user.email")
        if not wanted or not email:
            return set()
        mapped = self.git("check-mailmap", "--stdin", stdin=as_lines([f"{config.get('user.name')} <{email}>"]))
        own = mapped.rpartition("<")[2].rstrip(">\n").lower()
        listing = self.git("log", "--no-walk", "--no-show-signature", "--format=%H %aE", "--stdin", stdin=wanted)
        return {commit for commit, _, author in (row.partition(" ") for row in rows(listing)) if author.lower() == own}


def reflogs(git: Git, refs: Sequence[str]) -> dict[str, list[ReflogEntry]]:
    """Each ref's reflog, newest first. A ref with no reflog has an empty one."""
    found: dict[str, list[ReflogEntry]] = {ref: [] for ref in refs}
    if refs:
        options = ("--walk-reflogs", "--no-show-signature", "--ignore-missing", "--format=%gD %H %gs", "--stdin")
        for row in rows(git("log", *options, stdin=as_lines(refs))):
            selector, commit, message = row.split(" ", 2)
            found.setdefault(selector.rpartition("@{")[0], []).append(ReflogEntry(commit, message))
    return found


def checkout_top(folder: str) -> str | None:
    """The top of the worktree that holds `folder`, if one does, spelled as the list of worktrees spells it."""
    result = Git(folder).attempt("rev-parse", "--show-toplevel")
    if result.code != 0 or not result.out.strip():
        return None
    top = os.path.realpath(result.text[:-1])
    if not paths.ignores_case(top):
        return top
    admin_dir = linked_admin_dir(top)
    listed = registered_path(admin_dir) if admin_dir else Repo.containing(folder).root
    return listed if listed and paths.is_same(listed, top) else top
