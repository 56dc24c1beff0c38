"""`--commit`: one commit with the decided files and the ledger, whatever else is staged or edited.

It is an item of its own, after the notes. It replays their journalled steps on HEAD's files, so it takes along none
of the user's uncommitted edits, and works after a crash too.
"""

from __future__ import annotations

import os
import tempfile
from collections import Counter, defaultdict
from functools import partial
from typing import Callable, Dict, Iterable, List, Optional, Sequence

from sweepkit.core import runs
from sweepkit.core.handler import Handler, Setting
from sweepkit.core.item import Item
from sweepkit.core.journal import Entry, Record
from sweepkit.core.outcome import Action
from sweepkit.core.plan_file import digest_of
from sweepkit.core.verdicts import SAFE, Finding, judged
from sweepkit.errors import SweepkitError
from sweepkit.host import checkout, disk, file_history, fs, index
from sweepkit.host.git import Git, as_lines, rows
from sweepkit.kinds.notes import commit_step, ledger, park, scan, steps
from sweepkit.kinds.notes.commit_step import Head, HeadMoved, NoCommit
from sweepkit.kinds.notes.handler import NoteHandler
from sweepkit.kinds.notes.textfile import decode
from sweepkit.text import printable, some_of

KIND = STEP = commit_step.STEP
REVERSER = commit_step.REVERSER
_PAST = {"delete": "deleted", "fold": "folded", "park": "parked", "keep": "kept"}

# Path -> the edits to its content, in order. None stands for no file.
Edits = Dict[str, List[Callable[[Optional[bytes]], Optional[bytes]]]]


def commit_items(items: Sequence[Item]) -> list[Item]:
    roots = dict.fromkeys(item.fields.path("scanned_from") for item in items if item.kind == scan.KIND)
    return [judged(KIND, [root], [Finding(SAFE, "asked", "--commit was given")], {"path": root}) for root in roots]


class CommitHandler(Handler):
    def __init__(self, notes: NoteHandler, setting: Setting) -> None:
        self._notes = notes
        self._plan = setting.plan
        self._progress = setting.progress

    def label(self, item: Item) -> str:
        return item.fields.path("path")

    def check(self, items: Sequence[Item]) -> None:
        for item in items:
            root = item.fields["path"]
            paused = commit_step.paused_operation(root)
            if paused:
                raise SweepkitError(f"a {paused} is under way in {root}; finish it, or leave out --commit")

    def observe(self, shown: Item) -> Item | None:
        return shown if shown.fields["path"] in self._notes.settled_in or self._owed(shown) else None

    def _owed(self, item: Item) -> list[Record]:
        """The steps that this plan has taken in the checkout since its last commit there."""
        digest = digest_of(self._plan)
        owed: list[Record] = []
        for entry in (entry for run in runs.load_all()[0] if run.plan_digest == digest for entry in run.entries):
            if entry.done and entry.is_held and entry.item_id == item.id:
                owed = []
            elif entry.done and entry.is_held and entry.kind == scan.KIND:
                owed += (step for step in entry.steps if step.data.get("root") == item.fields["path"])
        return owed

    def describe(self, item: Item) -> list[Action]:
        return [Action("commit the decided files and the ledger")]

    def act(self, batch: Sequence[tuple[Item, Entry]]) -> dict[str, str]:
        self._progress("")  # the hooks need the line
        for item, entry in batch:
            _commit(entry, item.fields["path"], self._owed(item))
        return {}


def _commit(entry: Entry, root: str, owed: Sequence[Record]) -> None:
    git = Git(root)
    head = commit_step.read_head(git)
    edits = _edits(git, owed, root)
    committed = _edited(git, edits, _entries_at(git, head.commit, edits))
    if not committed:
        raise NoCommit("nothing that changed belongs in a commit")
    with tempfile.TemporaryDirectory(prefix="sweepkit-") as scratch:
        index_file = os.path.join(scratch, "index")
        tree = _build_index(root, index_file, head, committed)
        steps.change_index(entry, root, _edited(git, edits, index.entries(git, edits)))
        try:
            commit = commit_step.make(entry, root, head, index_file, tree, _message(owed))
        except (HeadMoved, KeyboardInterrupt):
            _leave_staged_if_committed(entry, git, committed)
            raise
    _after_hooks(entry, git, tree, commit, committed)


def _entries_at(git: Git, commit: str, paths: Iterable[str]) -> dict[str, str]:
    """In the form of `index.entries`."""
    files = file_history.files_at(git, commit)
    return {path: " ".join(files.get(path, ())) for path in paths}


def _build_index(root: str, index_file: str, head: Head, committed: dict[str, str]) -> str:
    """Returns its tree."""
    only_ours = Git(root, env={"GIT_INDEX_FILE": index_file})
    only_ours("read-tree", head.commit or "--empty")
    index.set_entries(only_ours, committed)
    only_ours.attempt("update-index", "-q", "--refresh")
    return only_ours("write-tree").strip()


def _leave_staged_if_committed(entry: Entry, git: Git, committed: dict[str, str]) -> None:
    """Someone's `git commit` may have taken along what we staged. To unstage that would stage its reversal."""
    if commit_step.can_take_back(entry):
        return
    if _entries_at(git, file_history.head_commit(git), committed) == committed:
        for step in entry.steps:
            if step.type == steps.INDEX:
                step.mark("restored")


def _after_hooks(entry: Entry, git: Git, tree: str, commit: str, committed: dict[str, str]) -> None:
    """A hook may reformat our files. It may not bring others in."""
    touched = rows(git("diff-tree", "-r", "-z", "--name-only", tree, commit), "\0")
    others = [path for path in touched if path not in committed]
    if others and commit_step.can_take_back(entry):
        raise NoCommit(f"a hook added {some_of(others)} to it, so it was taken back")
    ours = [path for path, staged in index.entries(git, touched).items() if staged == committed.get(path)]
    if ours:
        steps.change_index(entry, git.cwd, _entries_at(git, file_history.head_commit(git), ours))
    git.attempt("update-index", "-q", "--refresh")
    if others:
        entry.mark("done")
        raise SweepkitError(f"a hook added {some_of(others)} to the commit, which is already pushed or built on")


def _edits(git: Git, owed: Sequence[Record], root: str) -> Edits:
    edits: Edits = defaultdict(list)
    for step in owed:
        if step.type == steps.INDEX:
            edits.update({path: [lambda _: None] for path in step.data["new"]})
        elif step.type in (steps.APPEND, steps.BANNER):
            edits[step.data["path"]].append(partial(_replay, step))
        elif step.type == steps.LEDGER:
            edits[ledger.PATH] = [lambda _: disk.read_bytes(os.path.join(root, ledger.PATH))]
    # Git calls a path ignored only if it is not tracked. One that is being deleted no longer is.
    kept = as_lines((f"./{path}" for path in edits if fs.exists(os.path.join(root, path))), "\0")
    ignored = rows(git.attempt("check-ignore", "-z", "--stdin", stdin=kept).text, "\0")
    return {path: each for path, each in edits.items() if f"./{path}" not in ignored}


def _replay(step: Record, content: bytes | None) -> bytes | None:
    """A file that the user has never committed stays that way."""
    if content is None and not step.data.get("created"):
        return None
    if step.type == steps.APPEND:
        is_there = step.data["block"] in decode(content or b"")  # the user has committed it meanwhile
        return content if is_there else steps.with_block(content, step.data["block"])
    return park.parked(content or b"", step.data["date"], step.data["reason"])


def _edited(git: Git, edits: Edits, entries: dict[str, str]) -> dict[str, str]:
    """The index entries that the edits change."""
    present = [path for path, entry in entries.items() if entry]
    contents = dict(zip(present, checkout.read_blobs(git, [entries[path].partition(" ")[2] for path in present])))
    changed, filtered = {}, index.filtered(git, entries)
    for path, entry in entries.items():
        is_filtered = path in filtered
        content = before = index.smudged(git, entry[7:], path) if entry and is_filtered else contents.get(path)
        try:
            for edit in edits[path]:
                content = edit(content)
        except ValueError as error:
            raise SweepkitError(f"git's copy of {path} cannot be edited ({error}); commit by hand") from None
        if content != before:
            blob = "" if content is None else index.store(git, content, path if is_filtered else "")
            changed[path] = blob and f"{entry[:6] or '100644'} {blob}"
    return changed


def _message(owed: Sequence[Record]) -> str:
    verdicts = [verdict for step in owed if step.type == steps.LEDGER for verdict in step.data["added"]]
    counts = Counter(verdict["verdict"] for verdict in verdicts)
    lines = [
        f"{commit_step.SUBJECT}: " + ", ".join(f"{counts[name]} {past}" for name, past in _PAST.items() if counts[name])
    ]
    for name, past in _PAST.items():
        group = [each for each in verdicts if each["verdict"] == name]
        lines += ["", f"{past.capitalize()}:"] if group else []
        lines += sorted(f"- {each['path']}" + (f" into {each['into']}" if "into" in each else "") for each in group)
    return "".join(printable(line) + "\n" for line in lines)
