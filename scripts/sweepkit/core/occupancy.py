"""Is anyone working in this folder?"""

from __future__ import annotations

import re
from typing import Collection, Sequence

from sweepkit.core.plan import BLOCKED, SAFE, Finding
from sweepkit.host.processes.model import Process
from sweepkit.host.processes.table import ProcessTable
from sweepkit.text import some_of

_SHELLS = {"sh", "ash", "bash", "csh", "dash", "fish", "ksh", "mksh", "nu", "tcsh", "zsh"}
_OPTIONS_WITH_A_VALUE = {"--rcfile", "--init-file", "-o", "-O"}


def occupancy(table: ProcessTable, folder: str, except_pids: Collection[int] = ()) -> list[Finding]:
    if table.blind:
        return [unreadable(table)]
    present = [process for process in table.using(folder) if process.pid not in except_pids]
    idle = [process for process in present if _is_idle_shell(table, process)]
    busy = [process for process in present if process not in idle]
    findings = []
    if busy:
        findings.append(Finding(BLOCKED, "in-use", f"in use by {names_of(busy)}; end that first"))
    if idle:
        findings.append(Finding(SAFE, "idle-shell", f"warning: an idle shell, {names_of(idle)}, will lose its folder"))
    return findings


def unreadable(table: ProcessTable) -> Finding:
    text = f"the process table cannot be read ({table.blind}), so it may be in use; run this where it can"
    return Finding(BLOCKED, "processes-unreadable", text)


def _is_idle_shell(table: ProcessTable, process: Process) -> bool:
    """A shell at its prompt: no child, no script and no `-c`."""
    if process.name.lstrip("-") not in _SHELLS or table.children(process.pid):
        return False
    arguments = iter(process.args[1:])
    for argument in arguments:
        if argument in _OPTIONS_WITH_A_VALUE:
            next(arguments, None)
        elif not argument.startswith("-") or re.match(r"--command|-[^-]*c", argument):
            return False
    return True


def names_of(processes: Sequence[Process]) -> str:
    return some_of([f"{process.name} (pid {process.pid})" for process in processes])
