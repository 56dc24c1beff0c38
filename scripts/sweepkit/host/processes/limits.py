"""The limits on processes and terminals, and how near they are."""

from __future__ import annotations

import os
import re
import resource
import sys
from contextlib import suppress
from typing import Iterator, NamedTuple

from sweepkit.errors import EXPECTED
from sweepkit.host.processes.procfs import read_text
from sweepkit.host.processes.table import ProcessTable


class Limit(NamedTuple):
    name: str
    used: int
    limit: int | None  # None for no limit


def read_limits(table: ProcessTable) -> list[Limit]:
    """Those that cannot be read are left out."""
    uid = os.geteuid()
    used = 0
    for process in table.by_pid.values():
        if process.uid == uid:
            used += process.threads  # Linux counts threads
    read = _macos_limits if sys.platform == "darwin" else _linux_limits
    found = []
    with suppress(*EXPECTED, ValueError):
        for limit in read(used):
            found.append(limit)
    return found


def _macos_limits(processes: int) -> Iterator[Limit]:
    from sweepkit.host.processes.pslsof import run_tool

    terminals = [name for name in os.listdir("/dev") if re.fullmatch(r"ttys\d{3,}", name)]
    for name, used in (("kern.maxprocperuid", processes), ("kern.tty.ptmx_max", len(terminals))):
        yield Limit(name, used, int(run_tool("sysctl", "-n", name).text))


def _linux_limits(threads: int) -> Iterator[Limit]:
    most_threads, _ = resource.getrlimit(resource.RLIMIT_NPROC)
    if most_threads == resource.RLIM_INFINITY:
        yield Limit("RLIMIT_NPROC", threads, None)
    else:
        yield Limit("RLIMIT_NPROC", threads, most_threads)
    terminals = int(read_text("/proc/sys/kernel/pty/nr"))
    yield Limit("kernel.pty.max", terminals, int(read_text("/proc/sys/kernel/pty/max")))
