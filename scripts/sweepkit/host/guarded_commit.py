"""Making a commit only on the HEAD that it was built for, and taking one back."""

from __future__ import annotations

import re
import shlex
from typing import NamedTuple

from sweepkit.host import file_history
from sweepkit.host.git import Git, rows

# The first line that `git commit` prints, such as "[main 1a2b3c4] Subject".
_SUMMARY = re.compile(r"^\[.*? ([0-9a-f]{4,})\] ", re.MULTILINE)


class Head(NamedTuple):
    ref: str  # "HEAD" when detached
    commit: str  # "" before the first commit


class Answer(NamedTuple):
    """What `git commit` said."""

    short_id: str | None  # of the commit that it made
    succeeded: bool
    complaint: str


def read_head(git: Git) -> Head:
    return Head(current_ref(git), file_history.head_commit(git))


def current_ref(git: Git) -> str:
    return git.attempt("symbolic-ref", "-q", "HEAD").text.rstrip("\n") or "HEAD"


def tip_of(git: Git, ref: str) -> str:
    """Empty if there is no such ref."""
    return git.attempt("rev-parse", "-q", "--verify", ref).text.strip()


def commit_on(root: str, head: Head, index_file: str, message: str, reflog_marker: str) -> Answer:
    """Commit `index_file` with the user's hooks, unless HEAD has moved from `head`."""
    variables = {
        "GIT_INDEX_FILE": index_file,
        "GIT_REFLOG_ACTION": reflog_marker,
        "GIT_EDITOR": _guard(head),
    }
    command = ["-c", "advice.waitingForEditor=false", "commit"]
    command += ["--edit", "--no-status", "--cleanup=whitespace", "-F", "-"]
    result = Git(root, env=variables).attempt(*command, stdin=message.encode(), network=True)
    summary = _SUMMARY.search(result.text)
    short_id = summary[1] if summary else None
    return Answer(short_id, result.code == 0, result.complaint)


def _guard(head: Head) -> str:
    """A shell command that fails if HEAD has moved, for git to run as its editor.

    Git reads HEAD, runs the pre-commit hook, runs the editor, and moves HEAD only if it is still
    as it was read. So a check made here leaves no moment in which another commit could become the
    parent of our tree.
    """
    checks = [
        f'test "$(git rev-parse -q --verify HEAD)" = {shlex.quote(head.commit)}',
        f'test "$(git symbolic-ref -q HEAD || echo HEAD)" = {shlex.quote(head.ref)}',
    ]
    for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"):  # a commit would conclude these
        checks.append(f"! git rev-parse -q --verify {name} >/dev/null")
    return " && ".join([*checks, "true"])  # `true` takes the file name that git adds


def full_id_and_parents(git: Git, short_id: str) -> tuple[str, list[str]]:
    listing = git("rev-list", "--no-walk", "--parents", f"{short_id}^{{commit}}", "--")
    commit, *parents = listing.split()
    return commit, parents


def parents_and_message(git: Git, commit: str) -> tuple[list[str], str]:
    listing = git("log", "-1", "--no-show-signature", "--format=%P%n%B", commit, "--")
    parents, _, message = listing.partition("\n")
    return parents.split(), message


def is_pushed(git: Git, commit: str) -> bool:
    return bool(rows(git("for-each-ref", "--contains", commit, "refs/remotes")))


def take_back(git: Git, ref: str, commit: str, parent: str) -> None:
    """Git refuses if the ref is no longer at `commit`. With no `parent`, the ref is deleted."""
    if parent:
        git("update-ref", "--no-deref", "-m", "sweepkit: undo", ref, parent, commit)
    else:
        git("update-ref", "-d", ref, commit)
