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

_SHOW_COMMITS = ("log", "--no-walk", "--no-show-signature", "--stdin")
_LONGEST_SUBJECT = 200


class Ref(NamedTuple):
    commit: str
    alias_of: str  # the ref that a symbolic ref points at, else ""


class ReflogEntry(NamedTuple):
    commit: str
    message: str
    time: int = 0


class Config:
    """Git's settings, in the order in which it read them."""

    def __init__(self, listing: str) -> None:
        """`listing` is from `git config --list -z`, whose rows are "KEY<newline>VALUE<nul>"."""
        self.pairs: list[tuple[str, str]] = []
        self._values: dict[str, list[str]] = {}
        for row in rows(listing, "\0"):
            key, has_value, value = row.partition("\n")
            if not has_value:
                value = "true"  # that is what a bare key means to git
            self.pairs.append((key, value))
            self._values.setdefault(key, []).append(value)

    def all(self, key: str) -> list[str]:
        return self._values.get(key, [])

    def get(self, key: str) -> str:
        """The value in force, which is the last one, or "" if there is none."""
        values = self.all(key)
        if not values:
            return ""
        return values[-1]

    @property
    def remotes(self) -> list[str]:
        """The names of the remotes, origin first."""
        names = set()
        for key in self._values:
            if key.startswith("remote.") and key.endswith(".url"):
                names.add(key[len("remote.") : -len(".url")])
        names.discard("")
        if "origin" in names:
            return ["origin", *sorted(names - {"origin"})]
        return sorted(names)


class Repo:
    def __init__(self, git_dir: str) -> None:
        """`git_dir` is the folder that all worktrees share."""
        self.git_dir = git_dir
        self.root = git_dir
        if os.path.basename(git_dir) == ".git":
            self.root = os.path.dirname(git_dir)
        self.git = Git(self.root, git_dir)

    @classmethod
    def containing(cls, folder: str) -> Repo:
        git_program.version()  # this raises if git is missing or too old
        if not os.path.isdir(folder):
            raise SweepkitError(f"{folder} is not a folder; pass a git repository with --repo")
        result = Git(folder).attempt("rev-parse", "--git-common-dir")
        if result.code != 0:
            if "not a git repository" in result.complaint:
                cause = "is not a git repository"
            else:
                cause = f"cannot be read by git ({result.complaint})"
            advice = "run this inside one, or pass --repo"
            raise SweepkitError(f"{os.path.abspath(folder)} {cause}; {advice}")
        git_dir = result.text[:-1]  # only the last newline is git's; a name may end in another
        return cls(os.path.realpath(os.path.join(folder, git_dir)))

    @property
    def is_shallow(self) -> bool:
        return os.path.exists(os.path.join(self.git_dir, "shallow"))

    @cached_property
    def ignores_case(self) -> bool:
        """Whether names that differ in case may be one branch, going by the disk or the config."""
        config_file = os.path.join(self.git_dir, "config")
        if paths.ignores_case(config_file):
            return True
        config_text = disk.read_bytes(config_file) or b""
        if b"ignorecase" not in config_text.lower():  # this spares most repositories a call
            return False
        setting = self.git("config", "--type=bool", "--default=false", "core.ignorecase")
        return setting.strip() == "true"

    def name_key(self, name: str) -> str:
        """What to compare the names of branches by."""
        if self.ignores_case:
            return paths.folded(name)
        return name

    def config(self, *scope: str) -> Config:
        return Config(self.git("config", *scope, "--list", "-z"))

    def refs(self, *prefixes: str) -> dict[str, Ref]:
        """The refs at or below the prefixes, by their full names."""
        listing = self.git("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *prefixes)
        refs = {}
        for row in rows(listing):
            name, commit, alias_of = row.split(" ")
            refs[name] = Ref(commit, alias_of)
        return refs

    def commit_at(self, ref: str) -> str | None:
        found = self.refs(ref).get(ref)
        if found:
            return found.commit
        if self.ignores_case:  # git may find a ref that it lists under another spelling
            return self.git.attempt("show-ref", "--verify", "--hash", ref).text.strip() or None
        return None

    def head_ref(self) -> str:
        """The full ref of the main worktree's branch, or "" when it is detached."""
        return self.git.attempt("symbolic-ref", "-q", "HEAD").text.rstrip("\n")

    def update_refs(self, commands: Iterable[str]) -> None:
        """Run `git update-ref --stdin` commands as one transaction. Each names the old value."""
        self.git("update-ref", "--no-deref", "-m", "sweepkit", "--stdin", stdin=as_lines(commands))

    def existing(self, commits: Iterable[str]) -> set[str]:
        """Those that are the full id of a commit in this repository."""
        ids = as_lines(filter(COMMIT_ID.fullmatch, commits))
        listing = self.git("cat-file", "--batch-check=%(objectname) %(objecttype)", stdin=ids)
        found = set()
        for row in rows(listing):
            object_id, _, object_type = row.partition(" ")
            if object_type == "commit":  # it is "missing" for an unknown id
                found.add(object_id)
        return found

    def is_ancestor(self, older: str, newer: str) -> bool:
        if older == newer:
            return True
        return self.git.attempt("merge-base", "--is-ancestor", older, newer).code == 0

    def unreachable(self, commits: Iterable[str], *from_revisions: str) -> set[str]:
        """Those of `commits` that exist, and that `from_revisions` do not lead to."""
        candidates = set(commits)
        if not candidates:
            return set()
        command = ("rev-list", "--ignore-missing", "--stdin", "--not", *from_revisions)
        return candidates.intersection(rows(self.git(*command, stdin=as_lines(candidates))))

    def parents(self, commits: Iterable[str]) -> dict[str, list[str]]:
        """Of each of the commits that exists."""
        listing = self.git("rev-list", "--no-walk", "--parents", "--ignore-missing", "--stdin", stdin=as_lines(commits))
        found = {}
        for row in rows(listing):
            commit, *parents = row.split(" ")
            found[commit] = parents
        return found

    def count_commits(self, tips: Iterable[str], *but_from_revisions: str) -> int:
        """Of those that the tips lead to, and the revisions do not."""
        return int(self.git("rev-list", "--count", "--stdin", "--not", *but_from_revisions, stdin=as_lines(tips)))

    def subjects(self, commits: Collection[str]) -> dict[str, str]:
        """The first line of each commit's message. Empty if git cannot read them."""
        if not commits:
            return {}
        result = self.git.attempt(*_SHOW_COMMITS, "--format=%H %s", stdin=as_lines(commits))
        subjects = {}
        for row in rows(result.text):
            commit, _, subject = row.partition(" ")
            subjects[commit] = subject[:_LONGEST_SUBJECT]
        return subjects

    def authored_by_user(self, commits: Iterable[str], config: Config) -> set[str]:
        """Those whose author is `user.email`, after the mailmap."""
        candidates = set(commits)
        if not candidates or not config.get("user.email"):
            return set()
        own_email = self._mapped_email(config.get("user.name"), config.get("user.email"))
        authored = set()
        for row in rows(self.git(*_SHOW_COMMITS, "--format=%H %aE", stdin=as_lines(candidates))):
            commit, _, email = row.partition(" ")
            if email.lower() == own_email.lower():
                authored.add(commit)
        return authored

    def _mapped_email(self, name: str, email: str) -> str:
        """Git takes "NAME <EMAIL>", and answers in the same form."""
        contact = self.git("check-mailmap", "--stdin", stdin=as_lines([f"{name} <{email}>"]))
        return contact.rpartition("<")[2].rstrip(">\n")


def reflogs(git: Git, refs: Sequence[str]) -> dict[str, list[ReflogEntry]]:
    """Each ref's reflog, newest first. A ref with no reflog has an empty one."""
    if not refs:
        return {}
    entries: dict[str, list[ReflogEntry]] = {ref: [] for ref in refs}
    options = ("--walk-reflogs", "--no-show-signature", "--ignore-missing", "--date=unix")
    # Each row is "REF@{TIME} COMMIT MESSAGE".
    listing = git("log", *options, "--format=%gD %H %gs", "--stdin", stdin=as_lines(refs))
    for row in rows(listing):
        selector, commit, message = row.split(" ", 2)
        ref, _, moment = selector.rstrip("}").rpartition("@{")
        entries.setdefault(ref, []).append(ReflogEntry(commit, message, int(moment)))
    return entries


def checkout_top(folder: str) -> str | None:
    """The top of the worktree that holds `folder`, if any, as the list of worktrees spells it."""
    result = Git(folder).attempt("rev-parse", "--show-toplevel")
    if result.code != 0 or not result.out.strip():
        return None
    top = os.path.realpath(result.text[:-1])
    if not paths.ignores_case(top):
        return top
    admin_dir = linked_admin_dir(top)
    listed = registered_path(admin_dir) if admin_dir else Repo.containing(folder).root
    if listed and paths.is_same(listed, top):
        return listed
    return top
