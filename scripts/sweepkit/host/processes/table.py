"""One reading of the process table, and whether it can be believed."""

from __future__ import annotations

import os
import sys
from typing import Iterable, Iterator

from sweepkit.errors import EXPECTED, explain
from sweepkit.host.paths import is_within
from sweepkit.host.processes.model import Backend, Process
from sweepkit.host.processes.procfs import Procfs
from sweepkit.host.processes.pslsof import PsLsof

# As pid 1, these mean a sandbox that hides the rest of the machine. The kernel cuts names to 15 characters.
_SANDBOXES = ("bwrap", "firejail", "nsjail", "minijail", "codex-linux-san", "apply-seccomp", "linux-sandbox")


class ProcessTable:
    def __init__(self, processes: Iterable[Process], blind: str = "") -> None:
        self.by_pid = {process.pid: process for process in processes}
        self.blind = blind  # why the table cannot be believed, else ""
        self._parents = {process.parent for process in self.by_pid.values()}

    def has_children(self, process: Process) -> bool:
        return process.pid in self._parents

    def lineage(self, process: Process) -> Iterator[Process]:
        """The process, then each of its ancestors."""
        seen = set()
        current: Process | None = process
        while current and current.pid not in seen:
            seen.add(current.pid)
            yield current
            current = self.by_pid.get(current.parent)

    def using(self, folder: str) -> list[Process]:
        """Those that work in the folder, run from it or write to it. Our own helpers do not count."""
        return [
            process
            for process in self.by_pid.values()
            if any(is_within(path, folder) for path in (process.cwd, *process.holds, *_named_paths(process)) if path)
            and all(ancestor.pid != os.getpid() for ancestor in self.lineage(process))
        ]


def _named_paths(process: Process) -> list[str]:
    """The program and its script, where they are given as paths. An interpreter keeps neither open."""
    operands = [word for word in process.args if not word.startswith("-")][:2]
    return [os.path.normpath(os.path.join(process.cwd, word)) for word in operands if "/" in word]


def backend() -> Backend:
    has_procfs = sys.platform.startswith("linux")
    return Procfs() if has_procfs and os.environ.get("SWEEPKIT_PROBE") != "ps" else PsLsof()


def read_table() -> ProcessTable:
    try:
        processes = backend().processes()
    except EXPECTED as error:
        return ProcessTable([], blind=explain(error))
    return ProcessTable(processes, blind=blindness(processes))


def blindness(processes: list[Process]) -> str:
    if all(process.pid != os.getpid() for process in processes):
        return "it does not show this process"
    for process in processes:
        if process.pid == 1 and process.name.startswith(_SANDBOXES):
            return f"a sandbox ({process.name}) hides other processes"
    return ""
