"""One reading of the process table, and whether it can be believed."""

from __future__ import annotations

import os
import sys
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from typing import Collection, Iterable, Iterator

from sweepkit.errors import EXPECTED, explain
from sweepkit.host.processes.model import Backend, Process
from sweepkit.host.processes.uses import Uses

# As pid 1, these mean a sandbox that hides the rest of the machine. The kernel cuts names to 15 characters.
_SANDBOXES = ("bwrap", "firejail", "nsjail", "minijail", "codex-linux-san", "apply-seccomp", "linux-sandbox")


class ProcessTable:
    def __init__(self, processes: Iterable[Process], system: Backend, blind: str = "") -> None:
        self.by_pid = {process.pid: process for process in processes}
        self.system = system
        self.blind = blind  # why the table cannot be believed, else ""
        self._own_pid = os.getpid()  # a sweep's scans use the table in forks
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
        own = self.by_pid.get(self._own_pid)
        return {each.pid for each in self.lineage(own)} if own else set()

    @cached_property
    def callers(self) -> set[int]:
        """This process, its ancestors, and the other commands of its pipeline."""
        found = set(self.our_lineage)
        groups = {self.by_pid[pid].group for pid in self.our_lineage}
        beside: set[int] = set()
        for pid in self.our_lineage - {self._own_pid}:
            beside.update(each.pid for each in self.children(pid) if each.group in groups)
        beside -= self.our_lineage
        for descriptors in ((0,), (1, 2)):  # those before us, then those after
            for pid in self._piped(beside, descriptors):
                found.update(each.pid for each in self.tree(self.by_pid[pid]))
        return found

    def _piped(self, candidates: set[int], descriptors: tuple[int, ...]) -> list[int]:
        """The candidates that are reached from this process by following these descriptors."""
        if not candidates:
            return []
        reached = [self._own_pid]
        for pid in reached:
            with suppress(*EXPECTED):
                for number, channel in self.system.channels(pid).items():
                    if number in descriptors and channel.far_end:
                        reached += candidates.intersection(self.system.holders(channel.far_end)).difference(reached)
        return reached[1:]

    @cached_property
    def others(self) -> list[Process]:
        """All but this process and its helpers."""
        own = self.by_pid.get(self._own_pid)
        ours = {each.pid for each in self.tree(own)} if own else set()
        return [process for process in self.by_pid.values() if process.pid not in ours]

    def without(self, pids: Collection[int]) -> ProcessTable:
        """As it will be once those have exited. What uses which folder is read now, and shared."""
        later = ProcessTable((each for each in self.by_pid.values() if each.pid not in pids), self.system, self.blind)
        later.others = [each for each in self.others if each.pid not in pids]
        later.our_lineage, later.callers, later._uses = self.our_lineage, self.callers, self._uses
        return later

    def using(self, folder: str) -> dict[Process, list[str]]:
        """The processes that use the folder, each with the ways in which it does."""
        return {process: ways for process, ways in self._uses.of(folder).items() if process.pid in self.by_pid}

    @cached_property
    def _uses(self) -> Uses:
        return Uses(self.system, self.others, self.callers)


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
        return ProcessTable(processes, system, blind=_blindness(processes, system))
    except EXPECTED as error:
        return ProcessTable([], system, blind=explain(error))


def is_sandbox(process: Process) -> bool:
    return process.pid == 1 and process.name.startswith(_SANDBOXES)


def _blindness(processes: list[Process], system: Backend) -> str:
    if all(process.pid != os.getpid() for process in processes):
        return "it does not show this process"
    for process in processes:
        if is_sandbox(process):
            return f"a sandbox ({process.name}) hides other processes"
    if system.concealed(processes):
        return "the files of some of your own processes are hidden"
    return ""
