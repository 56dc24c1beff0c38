"""One reading of the process table, and whether it can be believed."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from functools import cached_property
from typing import Collection, Iterable, Iterator

from sweepkit.errors import EXPECTED, explain
from sweepkit.host.paths import is_within
from sweepkit.host.processes.model import Backend, Process

# As pid 1, these mean a sandbox that hides the rest of the machine. The kernel cuts names to 15 characters.
_SANDBOXES = ("bwrap", "firejail", "nsjail", "minijail", "codex-linux-san", "apply-seccomp", "linux-sandbox")


class ProcessTable:
    def __init__(self, processes: Iterable[Process], system: Backend, blind: str = "") -> None:
        self.by_pid = {process.pid: process for process in processes}
        self.system = system
        self.blind = blind  # why the table cannot be believed, else ""
        self._children: dict[int, list[Process]] = defaultdict(list)
        for process in self.by_pid.values():
            self._children[process.parent].append(process)

    def children(self, pid: int) -> list[Process]:
        return self._children.get(pid, [])

    def tree(self, top: Process) -> list[Process]:
        """The process and its descendants, each after its parent."""
        members = [top]
        for member in members:
            members += (child for child in self.children(member.pid) if child is not top)
        return members

    def lineage(self, process: Process) -> Iterator[Process]:
        """The process, then each of its ancestors."""
        seen = set()
        current: Process | None = process
        while current and current.pid not in seen:
            seen.add(current.pid)
            yield current
            current = self.by_pid.get(current.parent)

    @cached_property
    def our_lineage(self) -> set[int]:
        return {each.pid for each in self.lineage(self.by_pid[os.getpid()])} if os.getpid() in self.by_pid else set()

    @cached_property
    def others(self) -> list[Process]:
        """All but this process and its helpers."""
        ours = {each.pid for each in self.tree(self.by_pid[os.getpid()])} if os.getpid() in self.by_pid else set()
        return [process for process in self.by_pid.values() if process.pid not in ours]

    def without(self, pids: Collection[int]) -> ProcessTable:
        """As it will be once those have exited. What uses which folder is read now, and shared."""
        later = ProcessTable((each for each in self.by_pid.values() if each.pid not in pids), self.system, self.blind)
        later._paths = {process: paths for process, paths in self._paths.items() if process.pid not in pids}
        later.others, later.our_lineage = list(later._paths), self.our_lineage
        return later

    def using(self, folder: str, readers: bool = False) -> list[Process]:
        """Those that work in the folder, run from it or write to it; with `readers`, also those that read it."""
        name = os.path.basename(folder).casefold() if folder.isascii() else ""  # a quick way to pass over most paths
        return [
            process
            for process, (used, read) in self._paths.items()
            if any(name in path.casefold() and is_within(path, folder) for path in (*used, *(read if readers else ())))
        ]

    @cached_property
    def _paths(self) -> dict[Process, tuple[list[str], tuple[str, ...]]]:
        paths = {}
        for process in self.others:
            cwd, files = self.system.cwd(process.pid), self.system.files(process.pid)
            used = (cwd, files.program, *files.written, *_named_paths(process, cwd))
            paths[process] = list(filter(None, used)), files.read
        return paths


def _named_paths(process: Process, cwd: str) -> list[str]:
    """The program and its script, where they are given as paths. An interpreter keeps neither open."""
    operands = [word for word in process.args if not word.startswith("-")][:2]
    return [os.path.normpath(os.path.join(cwd, word)) for word in operands if "/" in word]


def backend() -> Backend:
    if sys.platform.startswith("linux") and os.environ.get("SWEEPKIT_PROBE") != "ps":
        from sweepkit.host.processes.procfs import Procfs

        return Procfs()
    from sweepkit.host.processes.pslsof import PsLsof

    return PsLsof()


def read_table() -> ProcessTable:
    system = backend()
    try:
        processes = system.processes()
    except EXPECTED as error:
        return ProcessTable([], system, blind=explain(error))
    return ProcessTable(processes, system, blind=blindness(processes))


def is_sandbox(process: Process) -> bool:
    return process.pid == 1 and process.name.startswith(_SANDBOXES)


def blindness(processes: list[Process]) -> str:
    if all(process.pid != os.getpid() for process in processes):
        return "it does not show this process"
    for process in processes:
        if is_sandbox(process):
            return f"a sandbox ({process.name}) hides other processes"
    return ""
