"""The journal of a run: one JSON event a line, each on disk before the change that it announces.

A run has an entry for each item acted on, and an entry has a step for each change. docs/formats.md has the format.
"""

from __future__ import annotations

import json
import os
from contextlib import suppress
from typing import Any

from sweepkit.errors import SweepkitError
from sweepkit.host import disk

JOURNAL_VERSION = 1
FILE_NAME = "journal.jsonl"


class Step:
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

    def mark(self, mark: str) -> None:
        self.entry.run.note({"event": mark, "entry": self.entry.number, "step": self.number})


class Entry:
    def __init__(self, run: Run, event: dict[str, Any]) -> None:
        self.run = run
        self.number = len(run.entries)
        self.item_id: str = event["id"]
        self.kind: str = event["kind"]
        self.label: str = event["label"]
        self.steps: list[Step] = []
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

    def storage(self, *names: str) -> str:
        return os.path.join(self.run.folder, "trash", str(self.number), *names)

    def record(self, step_type: str, text: str, **data: Any) -> Step:
        self.run.append({"event": "step", "entry": self.number, "type": step_type, "text": text, "data": data})
        return self.steps[-1]

    def mark(self, mark: str) -> None:
        self.run.append({"event": mark, "entry": self.number})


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

    @classmethod
    def create(cls, folder: str, started: float, tool: str, plan_digest: str) -> Run:
        header = {"journal_version": JOURNAL_VERSION, "started": started, "tool": tool, "plan": plan_digest}
        os.makedirs(os.path.dirname(folder), mode=0o700, exist_ok=True)
        os.mkdir(folder, 0o700)
        try:
            disk.write_atomically(os.path.join(folder, FILE_NAME), _line(header))
        except OSError:
            os.rmdir(folder)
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
            for event in events:
                run._absorb(event)
        except (ValueError, LookupError, TypeError):
            saved = os.path.join(folder, "trash")
            raise SweepkitError(f"the journal {path} is damaged; its saved files are untouched in {saved}") from None
        return run

    def begin(self, item_id: str, kind: str, label: str) -> Entry:
        self.append({"event": "begin", "id": item_id, "kind": kind, "label": label})
        return self.entries[-1]

    def append(self, event: dict[str, Any]) -> None:
        line = _line(event)
        with open(os.path.join(self.folder, FILE_NAME), "r+b") as file:
            file.truncate(self._length)
            file.seek(self._length)
            file.write(line)
            file.flush()
            os.fsync(file.fileno())
        self._length += len(line)
        self._absorb(event)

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
        elif name == "step":
            entry = self.entries[event["entry"]]
            entry.steps.append(Step(entry, event))
        elif name in ("restoring", "restored"):
            self.entries[event["entry"]].steps[event["step"]].marks.add(name)
        elif name in ("done", "undone", "purged"):
            self.entries[event["entry"]].marks.add(name)
        else:
            raise ValueError(name)


def _line(event: dict[str, Any]) -> bytes:
    return json.dumps(event).encode() + b"\n"
