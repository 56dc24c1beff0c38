"""The journal of a run: one JSON event a line, each on disk before the change that it announces.

A run has an entry for each item acted on, and an entry has a step for each change. docs/formats.md has the format.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from typing import Any, Mapping, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host import disk, fs

JOURNAL_VERSION = 1
FILE_NAME = "journal.jsonl"
DISCARD = "discard"  # the one type of step whose path does not come back once its entry is done
ROUTINE = "lease"  # stands in place of a kind, in the entries that are made when a pool slot changes hands
_PATH_KEYS = ("repo", "root", "path")
_CLOCK_SLACK_SECONDS = 86400


class Record:
    def __init__(self, entry: Entry, event: dict[str, Any]) -> None:
        self.entry = entry
        self.number = len(entry.steps)
        self.type: str = event["type"]
        self.text: str = event["text"]
        self.data: dict[str, Any] = event["data"]
        self.marks: set[str] = set()

    @property
    def under_way(self) -> bool:
        """Whether what is on disk now may be this step, or its undoing, half done."""
        return not self.entry.done or "restoring" in self.marks

    @property
    def place(self) -> str:
        """The file or folder that it changed, or "" if it changed only a repository."""
        root, path = self.data.get("root", ""), self.data.get("path", "")
        return str(os.path.join(root, path) if path else root)

    @property
    def removed_path(self) -> str:
        """The file or folder that it took away and that undo brings back, else ""."""
        return "" if self.type == DISCARD or "root" in self.data else self.place

    def mark(self, mark: str) -> None:
        self.entry.run.note({"event": mark, "entry": self.entry.number, "step": self.number})


class Entry:
    def __init__(self, run: Run, event: dict[str, Any]) -> None:
        self.run = run
        self.number = len(run.entries)
        self.item_id: str = event["id"]
        self.kind: str = event["kind"]
        self.label: str = event["label"]
        self.origin: dict[str, Any] = dict(event.get("origin", {}))  # how to know its repository again
        self.unfinished = ""  # why an entry that is past the point of no return did not get to its end
        self.changed_at = run.started
        self.steps: list[Record] = []
        self.marks: set[str] = set()

    @property
    def done(self) -> bool:
        return "done" in self.marks

    @property
    def is_held(self) -> bool:
        """Whether undo still has this entry to restore."""
        return self.marks.isdisjoint(("undone", "purged"))

    @property
    def half_done(self) -> bool:
        """Whether its apply, or its undo, was begun and not finished."""
        return self.is_held and (not self.done or any(step.marks for step in self.steps))

    @property
    def pending(self) -> list[Record]:
        """The steps that are still to be reversed, last first."""
        return [step for step in reversed(self.steps) if "restored" not in step.marks]

    def storage(self, *names: str) -> str:
        return os.path.join(self.run.folder, "trash", str(self.number), *names)

    def record(self, step_type: str, text: str, **data: Any) -> Record:
        event = {"event": "step", "entry": self.number, "type": step_type, "text": text, "data": data}
        self.run.append(self.run.timed(event))
        return self.steps[-1]

    def mark(self, mark: str) -> None:
        self.run.append(self.run.timed({"event": mark, "entry": self.number}))

    def conclude(self, unfinished: str) -> None:
        """Mark it done, with why it did not get to its end, or "" if it did."""
        self.run.note(self.run.timed({"event": "done", "entry": self.number, "unfinished": unfinished}))

    def relocate(self, moves: Mapping[str, str]) -> None:
        self.label = moved(self.label, moves)
        if "git_dir" in self.origin:
            self.origin["git_dir"] = moved(self.origin["git_dir"], moves)
        for step in self.steps:
            before = step.place
            for key in _PATH_KEYS:
                if key in step.data:
                    step.data[key] = moved(step.data[key], moves)
            step.text = step.text.replace(before, step.place)


class Run:
    def __init__(self, folder: str, header: dict[str, Any], length: int) -> None:
        self.folder = folder
        self.id = os.path.basename(folder)
        self.started = float(header["started"])
        self.tool: str = header["tool"]
        self.plan_digest: str = header["plan"]
        self.entries: list[Entry] = []
        self.ended = False
        self._length = length  # of the whole lines; a crash may have left part of another
        self._last_written = self.started

    @property
    def is_routine(self) -> bool:
        """Whether an agent made it in the course of its work. That is no clean-up, and the user did not ask for it."""
        return self.tool == "pool" and all(entry.kind == ROUTINE for entry in self.entries)

    @classmethod
    def create(cls, folder: str, started: float, tool: str, plan_digest: str) -> Run:
        header = {"journal_version": JOURNAL_VERSION, "started": started, "tool": tool, "plan": plan_digest}
        fs.make_folders(os.path.dirname(folder), mode=0o700)
        fs.make_folder(folder, 0o700)
        try:
            disk.write_atomically(os.path.join(folder, FILE_NAME), _line(header))
        except OSError:
            fs.remove_empty_folder(folder)
            raise
        disk.sync(folder)
        disk.sync(os.path.dirname(folder))
        return cls(folder, header, len(_line(header)))

    @classmethod
    def load(cls, folder: str) -> Run:
        path = os.path.join(folder, FILE_NAME)
        whole = (disk.read_bytes(path) or b"").rpartition(b"\n")[0]
        try:
            header, *events = map(json.loads, whole.split(b"\n"))
            if header["journal_version"] > JOURNAL_VERSION:
                raise SweepkitError(f"run {os.path.basename(folder)} is from a newer Sweepkit; update to open it")
            run = cls(folder, header, len(whole) + 1)
            written = fs.target_status(path).st_mtime
            if run.started < written < time.time() + _CLOCK_SLACK_SECONDS:
                run._last_written = written
            for event in events:
                run._absorb(event)
        except (ValueError, LookupError, TypeError, AttributeError):
            saved = os.path.join(folder, "trash")
            raise SweepkitError(f"the journal {path} is damaged; its saved files are untouched in {saved}") from None
        return run

    def begin(self, item_id: str, kind: str, label: str, origin: Mapping[str, Any] | None = None) -> Entry:
        event: dict[str, Any] = {"event": "begin", "id": item_id, "kind": kind, "label": label}
        if origin:
            event["origin"] = origin
        self.append(self.timed(event))
        return self.entries[-1]

    def timed(self, event: Mapping[str, Any]) -> dict[str, Any]:
        return {**event, "elapsed": max(int(time.time() - self.started), 0)}

    def end(self, wanted: Sequence[Entry] = (), failed: Sequence[Entry] = ()) -> None:
        """An undo names the entries that it was asked for and did not restore, and those of them that it tried."""
        event: dict[str, Any] = {"event": "end"}
        if wanted:
            event["wanted"] = [entry.number for entry in wanted]
            event["failed"] = [entry.number for entry in failed]
        self.note(event)

    def relocate(self, moves: Mapping[str, str]) -> None:
        """In memory only. `moves` maps each old folder to its new one."""
        for entry in self.entries:
            entry.relocate(moves)

    def remember_moves(self, moves: Mapping[str, str]) -> None:
        """After `relocate`. A part-way undo may use up the evidence that the next one would need."""
        with suppress(OSError):
            self._write({"event": "end", "moved": moves})

    def append(self, event: dict[str, Any]) -> None:
        self._write(event)
        self._absorb(event)

    def _write(self, event: dict[str, Any]) -> None:
        line = _line(event)
        with open(os.path.join(self.folder, FILE_NAME), "r+b") as file:
            file.truncate(self._length)
            file.seek(self._length)
            file.write(line)
            file.flush()
            disk.sync_to_drive(file.fileno())
        self._length += len(line)

    def note(self, event: dict[str, Any]) -> None:
        """For progress that is safe to forget, so that a full disk does not stop an undo."""
        with suppress(OSError):
            self.append(event)
            return
        self._absorb(event)

    def _absorb(self, event: dict[str, Any]) -> None:
        name = event["event"]
        if name == "begin":
            self.entries.append(Entry(self, event))
            self.ended = False
        elif name == "end":
            self.ended = True
            self.relocate(event.get("moved", {}))
            for mark in ("wanted", "failed"):
                for number in event.get(mark, ()):
                    self.entries[number].marks.add(mark)
        elif name == "step":
            entry = self.entries[event["entry"]]
            entry.steps.append(Record(entry, event))
        elif name in ("restoring", "restored"):
            self.entries[event["entry"]].steps[event["step"]].marks.add(name)
        elif name in ("done", "undone", "purged"):
            self.entries[event["entry"]].marks.add(name)
        else:
            raise ValueError(name)
        if name in ("begin", "step", "done"):
            entry = self.entries[event.get("entry", -1)]
            entry.unfinished = event.get("unfinished", entry.unfinished)
            # The first release wrote no times, and may have resumed a run weeks later: go by its last write.
            moment = self.started + event["elapsed"] if "elapsed" in event else self._last_written
            entry.changed_at = max(entry.changed_at, moment)


def moved(path: str, moves: Mapping[str, str]) -> str:
    """Where the path is after these moves of folders."""
    for old in sorted(moves, key=len, reverse=True):
        if path == old or path.startswith(old + "/"):
            return moves[old] + path[len(old) :]
    return path


def _line(event: dict[str, Any]) -> bytes:
    return json.dumps(event).encode() + b"\n"
