"""Making the commit on the HEAD that it was built for, and taking back that commit and no other.

One record announces the commit. A second, written once git has answered, says what came of it.
"""

from __future__ import annotations

from sweepkit.core.journal import Entry, Record
from sweepkit.core.reverser import Branch, Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import fs, guarded_commit
from sweepkit.host.git import Git
from sweepkit.host.guarded_commit import Head as Head
from sweepkit.host.guarded_commit import current_ref, tip_of
from sweepkit.host.guarded_commit import read_head as read_head
from sweepkit.host.repo import HEADS, Repo, checkout_top, reflogs
from sweepkit.host.worktree_list import list_worktrees

RECORD_TYPE = "commit"
SUBJECT = "Settle loose notes"
_IT_STAYS = (
    "the commit has been pushed, built on or left behind, so it stays; the notes come back as uncommitted changes"
)


class NoCommit(SweepkitError):
    def __init__(self, why: str) -> None:
        super().__init__(f"the verdicts are applied, but there is no commit: {why}")


class HeadMoved(NoCommit):
    def __init__(self) -> None:
        super().__init__("someone committed or moved HEAD meanwhile; run the same command again")


def paused_operation(folder: str) -> str:
    """Such as "merge", else ""."""
    repo, root = Repo.containing(folder), checkout_top(folder)
    if root is None:
        raise SweepkitError(
            f"{fs.absolute_path(folder)} is not inside a checkout; pass one of its worktrees with --repo"
        )
    for worktree in list_worktrees(repo):
        if worktree.path == root:
            return worktree.paused
    return ""


def make(entry: Entry, root: str, head: Head, index_file: str, tree: str, message: str) -> str:
    """Commit `index_file`, which holds `tree`, on `head`. Returns the commit."""
    git = Git(root)
    _check_unmoved(git, head)
    marker = f"sweepkit {entry.run.id}"
    details = {"root": root, "ref": head.ref, "parent": head.commit, "marker": marker, "tree": tree}
    entry.record(RECORD_TYPE, f"{head.ref} without the commit", **details)

    answer = guarded_commit.commit_on(root, head, index_file, message, marker)
    if answer.short_id is None:
        if answer.succeeded:
            raise NoCommit("git did not say which commit it made")
        entry.record(RECORD_TYPE, "", **details, commit="")
        _check_unmoved(git, head)
        raise NoCommit(f"git commit failed: {answer.complaint}")

    commit, parents = guarded_commit.full_id_and_parents(git, answer.short_id)
    ref = head.ref
    if tip_of(git, ref) == head.commit and tip_of(git, "HEAD") == commit:
        ref = current_ref(git)  # the branch was switched after the guard
    details.update(ref=ref, parent=parents[0] if parents else "")
    entry.record(RECORD_TYPE, "", **details, commit=commit)
    if Head(ref, " ".join(parents)) != head:
        raise HeadMoved
    return commit


def _check_unmoved(git: Git, head: Head) -> None:
    paused = paused_operation(git.cwd)
    if paused:
        raise NoCommit(f"a {paused} was started meanwhile; finish it, and run the same command again")
    if read_head(git) != head:
        raise HeadMoved


def can_take_back(entry: Entry) -> bool:
    """Whether the entry made a commit, and rolling it back would remove that."""
    for record in reversed(entry.records):
        if record.type == RECORD_TYPE:
            return _our_commit(record) is not None and _obstacle(record) is None
    return False


def _is_superseded(record: Record) -> bool:
    later_records = record.entry.records[record.number + 1 :]
    return any(later.type == RECORD_TYPE for later in later_records)


def _our_commit(record: Record) -> str | None:
    """The branch's tip, if it is the commit of this record."""
    git = Git(record.data["root"])
    tip = tip_of(git, record.data["ref"])
    if not tip:
        return None
    if tip == record.data.get("commit"):
        return tip
    if "commit" not in record.data and _bears_our_marks(git, record, tip):
        return tip
    return None


def _bears_our_marks(git: Git, record: Record, commit: str) -> bool:
    """This is for when git's answer was lost.

    The tree proves nothing, since an amend or a commit of what we staged has it too.
    """
    parents, message = guarded_commit.parents_and_message(git, commit)
    if " ".join(parents) != record.data["parent"] or SUBJECT not in message:
        return False
    ref = record.data["ref"]
    for past in reflogs(git, [ref])[ref]:
        if past.commit == commit and past.message.startswith(record.data["marker"] + ":"):
            return True
    return False


def _obstacle(record: Record) -> str | None:
    if _is_superseded(record):
        return None
    git, ref = Git(record.data["root"]), record.data["ref"]
    commit = _our_commit(record)
    if commit is None:
        is_taken_back = tip_of(git, ref) == record.data["parent"]
        was_never_made = record.under_way and not record.data.get("commit")
        if is_taken_back or was_never_made:
            return None
        return _IT_STAYS
    if guarded_commit.is_pushed(git, commit) or current_ref(git) != ref or paused_operation(git.cwd):
        return _IT_STAYS
    return None


def _take_back(record: Record) -> None:
    if _is_superseded(record):
        return
    commit = _our_commit(record)
    if commit:
        git = Git(record.data["root"])
        guarded_commit.take_back(git, record.data["ref"], commit, record.data["parent"])


def _is_committed_on(record: Record, later: Record) -> bool:
    """A later commit that undo has failed to take back, such as a pushed one, is there to stay."""
    if later.type != RECORD_TYPE or "failed" in later.entry.marks:
        return False
    return later.place == record.place and bool(later.data["ref"] == record.data["ref"])


def _branch(record: Record) -> Branch | None:
    ref = record.data["ref"]
    if not ref.startswith(HEADS):
        return None
    return Branch(record.data["root"], ref[len(HEADS) :])


REVERSER = Reverser(
    _take_back,
    _obstacle,
    is_built_on=_is_committed_on,
    built_on_wording="made a commit on top of this one",
    needed_branch=_branch,
)
