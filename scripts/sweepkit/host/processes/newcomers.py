"""Noticing that a process has started, without reading the table. Linux and macOS hand out pids in order."""

from __future__ import annotations

import os
import subprocess


def newest_pid() -> int:
    """The pid of a process that is started for the purpose, and has exited."""
    with subprocess.Popen(["/bin/sh", "-c", ":"]) as shell:
        return shell.pid


def any_since(pid: int) -> bool:
    """Whether a process that started after the one with this pid may still be running."""
    newest = newest_pid()
    if newest < pid:  # the numbers have wrapped round
        return True
    return any(_exists(later) for later in range(pid + 1, newest))


def _exists(pid: int) -> bool:
    try:
        os.getpgid(pid)
    except ProcessLookupError:
        return False
    except PermissionError:
        return True
    return True
