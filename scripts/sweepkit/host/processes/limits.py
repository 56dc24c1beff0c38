"""The limits on processes and terminals, and how near they are."""

from __future__ import annotations

import os
import re
import resource
import sys
from contextlib import suppress
from typing import NamedTuple

from sweepkit.errors import EXPECTED
from sweepkit.host.processes.procfs import read_text
from sweepkit.host.processes.table import ProcessTable


class Limit(NamedTuple):
    name: str
    used: int
    limit: int | None  # None for no limit


def read_limits(table: ProcessTable) -> list[Limit]:
    """Leaves out those that cannot be read."""
    uid = os.geteuid()
    used = sum(process.threads for process in table.by_pid.values() if process.uid == uid)  # Linux counts threads
    found = []
    with suppress(*EXPECTED, ValueError):
        if sys.platform == "darwin":
            from sweepkit.host.processes.pslsof import run_tool

            terminals = sum(bool(re.fullmatch(r"ttys\d{3,}", name)) for name in os.listdir("/dev"))
            for name, count in (("kern.maxprocperuid", used), ("kern.tty.ptmx_max", terminals)):
                found.append(Limit(name, count, int(run_tool("sysctl", "-n", name).text)))
        else:
            soft = resource.getrlimit(resource.RLIMIT_NPROC)[0]
            found.append(Limit("RLIMIT_NPROC", used, None if soft == resource.RLIM_INFINITY else soft))
            terminals, most = (int(read_text(f"/proc/sys/kernel/pty/{name}")) for name in ("nr", "max"))
            found.append(Limit("kernel.pty.max", terminals, most))
    return found
