"""The journal of a run: one JSON event a line, each on disk before the change that it announces.

A run has an entry for each item acted on, and an entry has a record for each change. The file
calls a record a step. docs/reference/formats.md has the format.
"""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress
from typing import Any, Dict, Mapping, NamedTuple, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host import disk, fs, log_file, writing

JOURNAL_VERSION = 1
FILE_NAME = "journal.jsonl"
DISCARD = "discard"  # the one type of record whose path does not come back once its entry is done
LASTING = "lasting"  # the type of a record that keeps its entry from expiring
KEEP_RECORD = "keep"  # the type of the one record of an item that the user chose to keep
ROUTINE = "lease"  # stands for a kind, in the entries that are made when a pool slot changes hands
_PATH_KEYS = ("repo", "root", "path")
_CLOCK_SLACK_SECONDS = 86400

Event = Dict[str, Any]


class Subject(NamedTuple):
    """What an entry is about."""

    item_id: str
    kind: str
    label: str
    origin: Mapping[str, Any] | None = None
    data: Mapping[str, Any] | None = None


class Change(NamedTuple):
    """A record that is yet to be written."""

    entry: Entry
    type: str
    text: str  # what undo will bring back
    data: Mapping[str, Any]


class Record:
    """One change. Its `data` is its reverser's business, but these keys mean the same in all:

    `repo` is a git folder, and `root` a checkout. `path` is absolute, or below `root`. `stored`
    names its files in the trash. `branch` is one that it needs. `commit`, `parent` and `commits`
    are in its repository.
    """

    def __init__(self, entry: Entry, event: Event) -> None:
        self.entry = entry
        self.number = len(entry.records)
        self.type: str = event["type"]
        self.text: str = event["text"]
        self.data: dict[str, Any] = event["data"]
        self.marks: set[str] = set()

    @property
    def under_way(self) -> bool:
        """Whether what is on disk now may be this change, or its undoing, half done."""
        return not self.entry.done or "restoring" in self.marks

    @property
    def is_restored(self) -> bool:
        return "restored" in self.marks

    @property
    def place(self) -> str:
        """The file or folder that it changed, or "" if it changed only a repository."""
        root: str = self.data.get("root", "")
        path: str = self.data.get("path", "")
        if not path:
            return root
        return os.path.join(root, path)

    @property
    def removed_path(self) -> str:
        """The file or folder that it took away and that undo brings back, else ""."""
        if self.type == DISCARD or "root" in self.data:
            return ""
        return self.place

    @property
    def commits(self) -> set[str]:
        named = {self.data.get("commit", ""), self.data.get("parent", "")}
        return named.union(self.data.get("commits", ())) - {""}

    def mark(self, mark: str) -> None:
        self.entry.run.mark_records([self], mark)

    def relocate(self, moves: Mapping[str, str]) -> None:
        old_place = self.place
        for key in _PATH_KEYS:
            if key in self.data:
                self.data[key] = moved(self.data[key], moves)
        self.text = self.text.replace(old_place, self.place)


class Entry:
    """All that a run did to one item."""

    def __init__(self, run: Run, event: Event) -> None:
        self.run = run
        self.number = len(run.entries)
        self.item_id: str = event["id"]
        self.kind: str = event["kind"]
        self.label: str = event["label"]
        self.origin: dict[str, Any] = dict(event.get("origin", {}))  # identifies its repository
        self.item_data: dict[str, Any] | None = event.get("data")  # by which undo remembers what it restored
        self.unfinished = ""  # why it did not get to its end, once past the point of no return
        self.changed_at = run.started
        self.records: list[Record] = []
        self.marks: set[str] = set()

    @property
    def done(self) -> bool:
        return "done" in self.marks

    @property
    def is_undone(self) -> bool:
        return "undone" in self.marks

    @property
    def is_purged(self) -> bool:
        return "purged" in self.marks

    @property
    def is_held(self) -> bool:
        """Whether undo still has this entry to restore."""
        return not self.is_undone and not self.is_purged

    @property
    def is_owed(self) -> bool:
        """Whether the user has asked undo for it, and has not got it back."""
        return self.is_held and "wanted" in self.marks

    @property
    def lasting_contents(self) -> str:
        """What it holds that exists nowhere else, and so never expires. Empty for an ordinary entry."""
        record = self.first_record(LASTING)
        if record is None or not self.is_held:
            return ""
        return str(record.data["holds"])

    @property
    def is_shelved(self) -> bool:
        """Whether it is an item that was put away whole, and is still away."""
        record = self.first_record(LASTING)
        return record is not None and self.is_held and bool(record.data["shelved"])

    @property
    def undo_has_begun(self) -> bool:
        return any(record.marks for record in self.records)

    @property
    def half_done(self) -> bool:
        """Whether its apply, or its undo, was begun and not finished."""
        return self.is_held and (not self.done or self.undo_has_begun)

    @property
    def pending(self) -> list[Record]:
        """The records that are still to be reversed, last first."""
        return [record for record in reversed(self.records) if not record.is_restored]

    def first_record(self, record_type: str) -> Record | None:
        for record in self.records:
            if record.type == record_type:
                return record
        return None

    def storage(self, *names: str) -> str:
        """A path in this entry's part of the trash."""
        return os.path.join(self.run.folder, "trash", str(self.number), *names)

    def record(self, step_type: str, text: str, **data: Any) -> Record:
        """Announce a change. `text` says what undo will bring back."""
        return record_all([Change(self, step_type, text, data)])[0]

    def mark(self, mark: str) -> None:
        self.run.append(self.run.timed({"event": mark, "entry": self.number}))

    def conclude(self, unfinished: str) -> None:
        """Mark it done, with why it did not get to its end, or "" if it did."""
        event = {"event": "done", "entry": self.number, "unfinished": unfinished}
        self.run.note(self.run.timed(event))

    def relocate(self, moves: Mapping[str, str]) -> None:
        self.label = moved(self.label, moves)
        if "git_dir" in self.origin:
            self.origin["git_dir"] = moved(self.origin["git_dir"], moves)
        for record in self.records:
            record.relocate(moves)


class Run:
    """One journal. Its entries change only by the events that it is given."""

    def __init__(self, folder: str, header: Event, length: int) -> None:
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
        """Whether an agent made it in the course of its work, so that it is no clean-up."""
        return self.tool == "pool" and all(entry.kind == ROUTINE for entry in self.entries)

    @classmethod
    def create(cls, folder: str, started: float, tool: str, plan_digest: str) -> Run:
        """Raises FileExistsError if the folder is taken."""
        header = {
            "journal_version": JOURNAL_VERSION,
            "started": started,
            "tool": tool,
            "plan": plan_digest,
        }
        fs.make_folders(os.path.dirname(folder), mode=0o700)
        fs.make_folder(folder, 0o700)
        try:
            writing.write_atomically(os.path.join(folder, FILE_NAME), _line(header))
        except OSError:
            fs.remove_empty_folder(folder)
            raise
        writing.sync(folder)
        writing.sync(os.path.dirname(folder))
        return cls(folder, header, len(_line(header)))

    @classmethod
    def load(cls, folder: str) -> Run:
        path = os.path.join(folder, FILE_NAME)
        content = disk.read_bytes(path) or b""
        whole_lines = content.rpartition(b"\n")[0]
        try:
            header, *events = map(json.loads, whole_lines.split(b"\n"))
            if header["journal_version"] > JOURNAL_VERSION:
                run_id = os.path.basename(folder)
                raise SweepkitError(f"run {run_id} is from a newer Sweepkit; update to open it")
            run = cls(folder, header, len(whole_lines) + 1)
            written = fs.target_status(path).st_mtime
            if run.started < written < time.time() + _CLOCK_SLACK_SECONDS:
                run._last_written = written
            for event in events:
                run._absorb(event)
        except (ValueError, LookupError, TypeError, AttributeError):
            saved = os.path.join(folder, "trash")
            message = f"the journal {path} is damaged; its saved files are untouched in {saved}"
            raise SweepkitError(message) from None
        return run

    def begin(self, item_id: str, kind: str, label: str) -> Entry:
        return self.begin_all([Subject(item_id, kind, label)])[0]

    def begin_all(self, subjects: Sequence[Subject]) -> list[Entry]:
        events = []
        for subject in subjects:
            event: Event = {"event": "begin", "id": subject.item_id, "kind": subject.kind, "label": subject.label}
            if subject.origin:
                event["origin"] = subject.origin
            if subject.data:
                event["data"] = subject.data
            events.append(self.timed(event))
        first = len(self.entries)
        self.append(*events)
        return self.entries[first:]

    def finish_all(self, entries: Sequence[Entry]) -> None:
        """Mark them done. Raises if that cannot be written."""
        self.append(*[self.timed({"event": "done", "entry": entry.number}) for entry in entries])

    def end(self, wanted: Sequence[Entry] = (), failed: Sequence[Entry] = ()) -> None:
        """An undo names the entries that it did not restore, and those of them that it tried."""
        event: Event = {"event": "end"}
        if wanted:
            event["wanted"] = [entry.number for entry in wanted]
            event["failed"] = [entry.number for entry in failed]
        self.note(event)

    def mark_records(self, records: Sequence[Record], mark: str) -> None:
        events = []
        for record in records:
            events.append({"event": mark, "entry": record.entry.number, "step": record.number})
        self.note(*events)

    def mark_entries(self, entries: Sequence[Entry], mark: str) -> None:
        events = [{"event": mark, "entry": entry.number} for entry in entries]
        self.note(*events)

    def relocate(self, moves: Mapping[str, str]) -> None:
        """This changes nothing on disk. `moves` maps each old folder to its new one."""
        if not moves:
            return
        for entry in self.entries:
            entry.relocate(moves)

    def remember_moves(self, moves: Mapping[str, str]) -> None:
        """An undo that gets part of the way may use up the evidence that the next one needs."""
        with suppress(OSError):
            self._write([{"event": "end", "moved": moves}])

    def timed(self, event: Event) -> Event:
        return {**event, "elapsed": max(int(time.time() - self.started), 0)}

    def append(self, *events: Event) -> None:
        """Raises if the events cannot be written, so that their changes are not made."""
        self._write(events)
        for event in events:
            self._absorb(event)

    def note(self, *events: Event) -> None:
        """This is for progress that is safe to forget, so that a full disk does not stop an undo."""
        with suppress(OSError):
            self._write(events)
        for event in events:
            self._absorb(event)

    def _write(self, events: Sequence[Event]) -> None:
        if not events:
            return
        lines = b"".join(map(_line, events))
        log_file.write_durably(os.path.join(self.folder, FILE_NAME), self._length, lines)
        self._length += len(lines)

    def _absorb(self, event: Event) -> None:
        name = event["event"]
        if name == "begin":
            self.entries.append(Entry(self, event))
            self.ended = False
        elif name == "end":
            self._absorb_end(event)
        elif name == "step":
            entry = self.entries[event["entry"]]
            entry.records.append(Record(entry, event))
        elif name in ("restoring", "restored"):
            self.entries[event["entry"]].records[event["step"]].marks.add(name)
        elif name in ("done", "undone", "purged"):
            self.entries[event["entry"]].marks.add(name)
        else:
            raise ValueError(name)
        if name in ("begin", "step", "done"):
            entry = self.entries[event.get("entry", -1)]
            entry.unfinished = event.get("unfinished", entry.unfinished)
            entry.changed_at = max(entry.changed_at, self._time_of(event))

    def _absorb_end(self, event: Event) -> None:
        self.ended = True
        self.relocate(event.get("moved", {}))
        for mark in ("wanted", "failed"):
            for number in event.get(mark, ()):
                self.entries[number].marks.add(mark)

    def _time_of(self, event: Event) -> float:
        if "elapsed" in event:
            return float(self.started + event["elapsed"])
        # The first release wrote no times, and may have resumed a run weeks later.
        return self._last_written


def record_all(changes: Sequence[Change]) -> list[Record]:
    """Announce changes of one run, in one write."""
    if not changes:
        return []
    run = changes[0].entry.run
    known = {change.entry: len(change.entry.records) for change in changes}
    events = []
    for entry, record_type, text, data in changes:
        event = {"event": "step", "entry": entry.number, "type": record_type, "text": text, "data": data}
        events.append(run.timed(event))
    run.append(*events)
    return [record for entry, count in known.items() for record in entry.records[count:]]


def moved(path: str, moves: Mapping[str, str]) -> str:
    """Where the path is after these moves of folders."""
    for old in sorted(moves, key=len, reverse=True):
        if path == old or path.startswith(old + "/"):
            return moves[old] + path[len(old) :]
    return path


def _line(event: Event) -> bytes:
    return json.dumps(event).encode() + b"\n"
