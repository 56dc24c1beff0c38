"""`--commit`: one commit with the decided files and the ledger, whatever else is staged or edited.

It is an item of its own, after the notes. It replays their journalled steps on HEAD's files, so it takes along none
of the user's uncommitted edits, and works after a crash too.
"""

from __future__ import annotations

import os
import tempfile
from collections import Counter, defaultdict
from functools import partial
from typing import Callable, Dict, List, Optional, Sequence

from sweepkit.core import runs
from sweepkit.core.handler import Handler
from sweepkit.core.journal import Entry, Run, Step
from sweepkit.core.outcome import Action
from sweepkit.core.plan import SAFE, Finding, Item, judged
from sweepkit.core.undo import Reverser
from sweepkit.errors import SweepkitError
from sweepkit.host import checkout, disk, file_history, index
from sweepkit.host.git import Git, as_lines, rows
from sweepkit.host.worktree_list import list_worktrees
from sweepkit.notes import ledger, park, scan, steps
from sweepkit.notes.handler import NoteHandler
from sweepkit.notes.survey import find_checkout
from sweepkit.text import printable

KIND = STEP = "commit"
_PAST = {"delete": "deleted", "fold": "folded", "park": "parked", "keep": "kept"}

# Path -> the edits to its content, in order. None stands for no file.
Edits = Dict[str, List[Callable[[Optional[bytes]], Optional[bytes]]]]


def commit_items(items: Sequence[Item]) -> list[Item]:
    roots = dict.fromkeys(item.fields.path("scanned_from") for item in items if item.kind == scan.KIND)
    return [judged(KIND, [root], [Finding(SAFE, "asked", "--commit was given")], {"path": root}) for root in roots]


class CommitHandler(Handler):
    def __init__(self, notes: NoteHandler) -> None:
        self._notes = notes

    def label(self, item: Item) -> str:
        return item.fields.path("path")

    def check(self, items: Sequence[Item]) -> None:
        for item in items:
            repo, root = find_checkout(item.fields["path"])
            for worktree in list_worktrees(repo):
                if worktree.path == root and worktree.paused:
                    raise SweepkitError(f"a {worktree.paused} is under way in {root}; finish it, or leave out --commit")

    def observe(self, shown: Item) -> Item | None:
        root = shown.fields["path"]
        if root in self._notes.settled_in:
            return shown
        cut_off = [run for run in runs.load_all()[0][-1:] if not run.ended and _ledger_steps(run, root)]
        is_owed = any(not any(each.item_id == shown.id and each.is_held for each in run.entries) for run in cut_off)
        return shown if is_owed else None

    def describe(self, item: Item) -> list[Action]:
        return [Action("commit the decided files and the ledger")]

    def act(self, batch: Sequence[tuple[Item, Entry]]) -> dict[str, str]:
        refusals = {item.id: _commit(entry, item.fields["path"]) for item, entry in batch}
        return {
            item_id: f"the verdicts are applied, but there is no commit: {why}"
            for item_id, why in refusals.items()
            if why
        }


def _ledger_steps(run: Run, root: str) -> list[Step]:
    return [step for step in _steps_in(run, root) if step.type == steps.LEDGER]


def _steps_in(run: Run, root: str) -> list[Step]:
    settled = (entry for entry in run.entries if entry.kind == scan.KIND and entry.done and entry.is_held)
    return [step for entry in settled for step in entry.steps if step.data.get("root") == root]


def _commit(entry: Entry, root: str) -> str:
    """Why git refused, else ""."""
    marker = f"sweepkit {entry.run.id}"
    git = Git(root)
    parent, edits = file_history.head_commit(git), _edits(git, entry.run, root)
    on_head = {path: " ".join(found) for path, found in file_history.files_at(git, parent).items()}
    committed = _edited(git, edits, {path: on_head.get(path, "") for path in edits})
    if not committed:
        return "nothing that changed belongs in a commit"
    steps.change_index(entry, root, _edited(git, edits, index.entries(git, edits)))
    branch = git.attempt("symbolic-ref", "-q", "HEAD").text.strip() or "HEAD"
    entry.record(STEP, f"{branch} without the commit", root=root, ref=branch, parent=parent, marker=marker)
    with tempfile.TemporaryDirectory(prefix="sweepkit-") as scratch:
        only_ours = Git(root, env={"GIT_INDEX_FILE": os.path.join(scratch, "index"), "GIT_REFLOG_ACTION": marker})
        only_ours("read-tree", parent or "--empty")
        index.set_entries(only_ours, committed)
        only_ours.attempt("update-index", "-q", "--refresh")
        result = only_ours.attempt("commit", "-q", "-F", "-", stdin=_message(entry.run, root).encode(), network=True)
    return f"git commit failed: {result.complaint}" if result.code else ""


def _edits(git: Git, run: Run, root: str) -> Edits:
    edits: Edits = defaultdict(list)
    for step in _steps_in(run, root):
        if step.type == steps.INDEX:
            edits.update({path: [lambda _: None] for path in step.data["new"]})
        elif step.type in (steps.APPEND, steps.BANNER):
            edits[step.data["path"]].append(partial(_replay, step))
        elif step.type == steps.LEDGER:
            edits[ledger.PATH] = [lambda _: disk.read_bytes(os.path.join(root, ledger.PATH))]
    # Git calls a path ignored only if it is not tracked. One that is being deleted no longer is.
    kept = as_lines((f"./{path}" for path in edits if os.path.exists(os.path.join(root, path))), "\0")
    ignored = rows(git.attempt("check-ignore", "-z", "--stdin", stdin=kept).text, "\0")
    return {path: each for path, each in edits.items() if f"./{path}" not in ignored}


def _replay(step: Step, content: bytes | None) -> bytes | None:
    """A file that the user has never committed stays that way."""
    if content is None and not step.data.get("created"):
        return None
    if step.type == steps.APPEND:
        return steps.with_block(content, step.data["block"])
    return park.parked(content or b"", step.data["date"], step.data["reason"])


def _edited(git: Git, edits: Edits, entries: dict[str, str]) -> dict[str, str]:
    """The index entries that the edits change."""
    present = [path for path, entry in entries.items() if entry]
    contents = dict(zip(present, checkout.read_blobs(git, [entries[path].partition(" ")[2] for path in present])))
    changed = {}
    for path, entry in entries.items():
        content = contents.get(path)
        for edit in edits[path]:
            content = edit(content)
        if content != contents.get(path):
            changed[path] = "" if content is None else f"{entry[:6] or '100644'} {index.store(git, content)}"
    return changed


def _message(run: Run, root: str) -> str:
    verdicts = [verdict for step in _ledger_steps(run, root) for verdict in step.data["added"]]
    counts = Counter(verdict["verdict"] for verdict in verdicts)
    lines = [
        "Settle loose notes: " + ", ".join(f"{counts[name]} {past}" for name, past in _PAST.items() if counts[name])
    ]
    for name, past in _PAST.items():
        group = [each for each in verdicts if each["verdict"] == name]
        lines += ["", f"{past.capitalize()}:"] if group else []
        lines += sorted(f"- {each['path']}" + (f" into {each['into']}" if "into" in each else "") for each in group)
    return "".join(printable(line) + "\n" for line in lines)


def _our_commit(step: Step) -> str:
    """The branch's tip, if this step made it and nothing has moved it since."""
    newest = Git(step.data["root"]).attempt(
        "log", "-g", "-1", "--no-show-signature", "--format=%H %gs", step.data["ref"], "--"
    )
    commit, _, message = newest.text.partition(" ")
    return commit if message.startswith(step.data["marker"] + ":") else ""


def _obstacle(step: Step) -> str:
    git, commit = Git(step.data["root"]), _our_commit(step)
    tip = git.attempt("rev-parse", "-q", "--verify", step.data["ref"]).text.strip()
    if not commit and (step.under_way or tip == step.data["parent"]):
        return ""
    is_current = (git.attempt("symbolic-ref", "-q", "HEAD").text.strip() or "HEAD") == step.data["ref"]
    if commit and is_current and not rows(git("for-each-ref", "--contains", commit, "refs/remotes")):
        return ""
    return (
        "the commit has been pushed, built on or left behind, so it stays; the notes come back as uncommitted changes"
    )


def _take_back(step: Step) -> None:
    if commit := _our_commit(step):
        ref, parent = step.data["ref"], step.data["parent"]
        change = ("-m", "sweepkit: undo", ref, parent, commit) if parent else ("-d", ref, commit)
        Git(step.data["root"])("update-ref", *change)


REVERSER = Reverser(_take_back, _obstacle)
