"""Reversing a run's entries, last step first."""

from __future__ import annotations

from contextlib import suppress
from pathlib import PurePath
from typing import Callable, Mapping, NamedTuple, Sequence

from sweepkit.core import pins, trash
from sweepkit.core.journal import Entry, Step
from sweepkit.core.outcome import DONE, FAILED, GONE, LOST, WOULD, Action, Outcome, Progress
from sweepkit.errors import EXPECTED, SweepkitError, explain
from sweepkit.host import disk

IRREVERSIBLE = "irreversible"
KEPT = "kept"  # undo cannot put it back, so it stays in the trash until the run expires


class Reverser(NamedTuple):
    """How to undo one type of step. After a crash the step may be half done, or not begun: both must work."""

    reverse: Callable[[Step], None]
    obstacle: Callable[[Step], str] = lambda _: ""  # what is in the way, else ""; it changes nothing


Reversers = Mapping[str, Reverser]

CORE_REVERSERS: Reversers = {
    trash.SAVE: Reverser(trash.put_back, trash.obstacle),
    trash.DISCARD: Reverser(trash.put_back_scrap),
    pins.STEP: Reverser(lambda _: None),  # released together, once everything is back
    IRREVERSIBLE: Reverser(lambda _: None),
    KEPT: Reverser(lambda _: None),
}


def undo(entries: Sequence[Entry], reversers: Reversers, for_real: bool, progress: Progress) -> list[Outcome]:
    outcomes, away = [], _removed_paths(entries[0].run.entries if entries else [])
    for number, entry in enumerate(reversed(entries), 1):
        progress(f"Restoring {number} of {len(entries)}: {entry.label}")
        outcome = Outcome(entry.item_id, entry.kind, entry.label, DONE if for_real else WOULD, actions=_actions(entry))
        try:
            if "purged" in entry.marks and "undone" not in entry.marks:
                outcome = outcome._replace(status=FAILED, message="it has been purged", actions=())
            elif is_final(entry):
                outcome = outcome._replace(status=LOST, message=f"cannot be undone: {entry.steps[0].text}")
            elif not entry.is_held:
                outcome = outcome._replace(status=GONE, message="already restored", actions=())
            else:
                _check_folders_are_back(entry, away)
                (restore if for_real else _check)(entry, reversers)
                for step in entry.steps:
                    away.pop(step.data.get("path", ""), None)
        except EXPECTED as error:
            outcome = outcome._replace(status=FAILED, message=explain(error), actions=())
        outcomes.append(outcome)
    if for_real and entries:
        release(entries)
        entries[0].run.note({"event": "end"})  # so that a later apply starts a run of its own
    return outcomes[::-1]


def _removed_paths(entries: Sequence[Entry]) -> dict[str, Entry]:
    held = (entry for entry in entries if entry.done and entry.is_held)
    return {step.data["path"]: entry for entry in held for step in _pending(entry) if "path" in step.data}


def _check_folders_are_back(entry: Entry, away: Mapping[str, Entry]) -> None:
    """A file put back before the folder that was removed after it would stand in that folder's way."""
    for step in _pending(entry):
        for folder in PurePath(step.data["path"]).parents if step.type == trash.SAVE else ():
            later = away.get(str(folder))
            if later and later.number > entry.number:
                saved = entry.storage("files")
                raise SweepkitError(f"{folder} must come back first: undo {later.item_id} too, or take it from {saved}")


def is_final(entry: Entry) -> bool:
    return entry.done and bool(entry.steps) and all(step.type == IRREVERSIBLE for step in entry.steps)


def restore(entry: Entry, reversers: Reversers) -> None:
    _check(entry, reversers)  # all first, so that an entry is not left half restored for a cause known in advance
    for step in _pending(entry):
        step.mark("restoring")
        reversers[step.type].reverse(step)
        step.mark("restored")
    entry.run.note({"event": "undone", "entry": entry.number})


def release(entries: Sequence[Entry]) -> None:
    """Let go of what restored entries no longer need. Whatever cannot go now goes when the run expires."""
    restored = [entry for entry in entries if "undone" in entry.marks]
    with suppress(*EXPECTED):
        pins.release(restored)
        for entry in restored:
            if all(step.type != KEPT for step in entry.steps):
                disk.remove(entry.storage())


def _pending(entry: Entry) -> list[Step]:
    return [step for step in reversed(entry.steps) if "restored" not in step.marks]


def _check(entry: Entry, reversers: Reversers) -> None:
    for step in _pending(entry):
        if step.type not in reversers:
            raise SweepkitError(f'a newer Sweepkit made this step ("{step.type}"); update to undo it')
        if obstacle := reversers[step.type].obstacle(step):
            raise SweepkitError(obstacle)


def _actions(entry: Entry) -> tuple[Action, ...]:
    lost = (IRREVERSIBLE, KEPT, trash.DISCARD)
    return tuple(Action(step.text, step.type not in lost) for step in _pending(entry) if step.text)
