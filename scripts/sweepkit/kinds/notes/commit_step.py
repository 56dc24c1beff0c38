"""Making the commit on the HEAD that it was built for, and taking back that commit and no other."""

from __future__ import annotations

import re
import shlex
from typing import NamedTuple

from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import file_history
from sweepkit.host.git import Git, rows
from sweepkit.host.repo import reflogs
from sweepkit.host.worktree_list import list_worktrees
from sweepkit.kinds.notes.survey import find_checkout

STEP = "commit"
SUBJECT = "Settle loose notes"

# The first line that `git commit` prints, such as "[main 1a2b3c4] Subject".
_SUMMARY = re.compile(r"^\[.*? ([0-9a-f]{4,})\] ", re.MULTILINE)


class NoCommit(SweepkitError):
    def __init__(self, why: str) -> None:
        super().__init__(f"the verdicts are applied, but there is no commit: {why}")


class HeadMoved(NoCommit):
    def __init__(self) -> None:
        super().__init__("someone committed or moved HEAD meanwhile; run the same command again")


class Head(NamedTuple):
    ref: str  # "HEAD" when detached
    commit: str  # "" before the first commit


def read_head(git: Git) -> Head:
    return Head(_current_ref(git), file_history.head_commit(git))


def _current_ref(git: Git) -> str:
    return git.attempt("symbolic-ref", "-q", "HEAD").text.rstrip("\n") or "HEAD"


def paused_operation(folder: str) -> str:
    """Such as "merge", else ""."""
    repo, root = find_checkout(folder)
    for worktree in list_worktrees(repo):
        if worktree.path == root:
            return worktree.paused
    return ""


def _check_unmoved(git: Git, head: Head) -> None:
    paused = paused_operation(git.cwd)
    if paused:
        raise NoCommit(f"a {paused} was started meanwhile; finish it, and run the same command again")
    if read_head(git) != head:
        raise HeadMoved


def _guard(head: Head) -> str:
    """A shell command that fails if HEAD has moved, for git to run as its editor.

    Git reads HEAD, runs the pre-commit hook, runs the editor, and moves HEAD only if it is still as it was read.
    So a check made here leaves no moment in which another commit could become the parent of our tree.
    """
    checks = [
        f'test "$(git rev-parse -q --verify HEAD)" = {shlex.quote(head.commit)}',
        f'test "$(git symbolic-ref -q HEAD || echo HEAD)" = {shlex.quote(head.ref)}',
    ]
    for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD"):  # a commit would conclude these
        checks.append(f"! git rev-parse -q --verify {name} >/dev/null")
    return " && ".join([*checks, "true"])  # `true` takes the file name that git adds


def make(entry: Entry, root: str, head: Head, index_file: str, tree: str, message: str) -> str:
    """Commit `index_file`, which holds `tree`, on `head`. Returns the commit."""
    git = Git(root)
    _check_unmoved(git, head)
    marker = f"sweepkit {entry.run.id}"
    details = {"root": root, "ref": head.ref, "parent": head.commit, "marker": marker, "tree": tree}
    entry.record(STEP, f"{head.ref} without the commit", **details)

    committer = Git(root, env={"GIT_INDEX_FILE": index_file, "GIT_REFLOG_ACTION": marker, "GIT_EDITOR": _guard(head)})
    options = ("--edit", "--no-status", "--cleanup=whitespace", "-F", "-")
    result = committer.attempt(
        "-c", "advice.waitingForEditor=false", "commit", *options, stdin=message.encode(), network=True
    )
    summary = _SUMMARY.search(result.text)
    if not summary:
        if result.code == 0:
            raise NoCommit("git did not say which commit it made")
        entry.record(STEP, "", **details, commit="")
        _check_unmoved(git, head)
        raise NoCommit(f"git commit failed: {result.complaint}")

    commit, *parents = git("rev-list", "--no-walk", "--parents", f"{summary[1]}^{{commit}}", "--").split()
    ref = head.ref
    if _tip(git, ref) == head.commit and _tip(git, "HEAD") == commit:  # the branch was switched after the guard
        ref = _current_ref(git)
    details.update(ref=ref, parent=parents[0] if parents else "")
    entry.record(STEP, "", **details, commit=commit)
    if Head(ref, " ".join(parents)) != head:
        raise HeadMoved
    return commit


def _tip(git: Git, ref: str) -> str:
    return git.attempt("rev-parse", "-q", "--verify", ref).text.strip()


def _is_superseded(step: Record) -> bool:
    """One step announces the commit. A second, written once git has answered, says what came of it."""
    return any(later.type == STEP for later in step.entry.steps[step.number + 1 :])


def _our_commit(step: Record) -> str | None:
    """The branch's tip, if this step made it."""
    git, data = Git(step.data["root"]), step.data
    tip = _tip(git, data["ref"])
    if not tip:
        return None
    if "commit" in data:
        return tip if tip == data["commit"] else None
    # Git's answer was lost. The tree proves nothing, since an amend or a commit of what we staged has it too.
    parents, _, message = git("log", "-1", "--no-show-signature", "--format=%P%n%B", tip, "--").partition("\n")
    if parents != data["parent"] or SUBJECT not in message:
        return None
    for past in reflogs(git, [data["ref"]])[data["ref"]]:
        if past.commit == tip and past.message.startswith(data["marker"] + ":"):
            return tip
    return None


def _obstacle(step: Record) -> str:
    if _is_superseded(step):
        return ""
    git, data = Git(step.data["root"]), step.data
    commit = _our_commit(step)
    if commit:
        is_pushed = rows(git("for-each-ref", "--contains", commit, "refs/remotes"))
        if _current_ref(git) == data["ref"] and not is_pushed and not paused_operation(data["root"]):
            return ""
    elif _tip(git, data["ref"]) == data["parent"] or (step.under_way and not data.get("commit")):
        return ""
    return (
        "the commit has been pushed, built on or left behind, so it stays; the notes come back as uncommitted changes"
    )


def can_take_back(entry: Entry) -> bool:
    """Whether the entry made a commit, and rolling it back would remove that."""
    made = [step for step in entry.steps if step.type == STEP]
    return bool(made and _our_commit(made[-1]) and not _obstacle(made[-1]))


def _take_back(step: Record) -> None:
    commit = None if _is_superseded(step) else _our_commit(step)
    if not commit:
        return
    git, ref, parent = Git(step.data["root"]), step.data["ref"], step.data["parent"]
    # Naming the commit makes git refuse if the branch has moved since we looked.
    if parent:
        git("update-ref", "--no-deref", "-m", "sweepkit: undo", ref, parent, commit)
    else:
        git("update-ref", "-d", ref, commit)


REVERSER = Reverser(_take_back, _obstacle)
