"""Which later changes must be undone before an earlier one can be."""

from __future__ import annotations

from typing import Collection, Sequence

from sweepkit.core.journal import Entry, Record, Run
from sweepkit.core.reverser import Reversers
from sweepkit.host import fs
from sweepkit.host.paths import is_within
from sweepkit.host.repo import HEADS, Repo

_BRANCH_STEP = "branch"


def waits_for_runs(entries: Sequence[Entry], later_runs: Sequence[Run], reversers: Reversers) -> dict[Entry, str]:
    """The entries that a later run stands in the way of, with why. Each names the newest such run."""
    later_steps = []
    for run in reversed(later_runs):
        for entry in run.entries:
            if entry.is_held:
                later_steps += entry.pending
    waiting = {}
    for entry in entries:
        if entry.is_held and (why := _first_cause(entry, later_steps, reversers)):
            waiting[entry] = why + _saved_files(entry)
    return waiting


def waits_in_its_run(entry: Entry, restored: Collection[Entry]) -> str | None:
    """Why it needs a later entry of its own run, besides the `restored` ones."""
    steps = _steps_at_stake(entry)
    if not steps:
        return None
    for other in entry.run.entries[entry.number + 1 :]:
        if not other.done or not other.is_held or other in restored:
            continue
        for later in other.pending:
            for step in steps:
                if needed := _taken_away(step, later):
                    return f"{needed} must come back first: undo {other.item_id} too{_saved_files(entry)}"
    return None


def _first_cause(entry: Entry, later_steps: Sequence[Record], reversers: Reversers) -> str | None:
    steps = _steps_at_stake(entry)
    if not steps:
        return None
    for later in later_steps:
        for step in steps:
            first = f"undo run {later.entry.run.id} first"
            if needed := _taken_away(step, later):
                return f"{first}, since it removed {needed}"
            if _is_committed_on(step, later):
                return f"{first}, since it made a commit on top of this one"
            if step.type in reversers and reversers[step.type].is_built_on(step, later):
                return f"{first}, since it changed {step.place} again"
    return None


def _steps_at_stake(entry: Entry) -> list[Record]:
    """Those that need a folder or a branch, other than one that the entry itself brings back."""
    steps: list[Record] = []
    folders: list[str] = []
    for step in entry.pending:
        needs_something = step.place or "branch" in step.data
        if needs_something and not any(is_within(step.place, folder) for folder in folders):
            steps.append(step)
            if step.removed_path:
                folders.append(step.removed_path)
    return steps


def _taken_away(step: Record, later: Record) -> str | None:
    """What `step` needs and `later` removed. A file put back before its folder would stand in that folder's way."""
    removed = later.removed_path
    if removed and removed != step.removed_path and is_within(step.place, removed):
        return removed
    if later.type == _BRANCH_STEP and _needs_branch(step, later.data["repo"], later.data["name"]):
        return f"branch {later.data['name']}"
    return None


def _needs_branch(step: Record, git_dir: str, name: str) -> bool:
    if step.data.get("ref") == HEADS + name:
        return step.data.get("root") == Repo(git_dir).root
    if step.data.get("branch") != name or step.data.get("repo") != git_dir:
        return False
    return all(own.type != _BRANCH_STEP for own in step.entry.steps)


def _is_committed_on(step: Record, later: Record) -> bool:
    """A later commit that undo has failed to take back, such as a pushed one, is there to stay."""
    if "ref" not in step.data or "failed" in later.entry.marks:
        return False
    return bool(later.data.get("ref") == step.data["ref"] and later.data.get("root") == step.data.get("root"))


def _saved_files(entry: Entry) -> str:
    saved = entry.storage("files")
    return f"; its saved files are in {saved}" if fs.is_dir(saved) else ""
