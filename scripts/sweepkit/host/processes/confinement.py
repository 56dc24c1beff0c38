"""On Linux, Landlock or a user namespace lets us list other processes, yet not see their files."""

from __future__ import annotations

import os
from contextlib import suppress

from sweepkit.host.processes.model import Process


def concealed(processes: list[Process]) -> list[Process]:
    """This user's processes that the kernel keeps from us for no reason of their own.

    Our own ancestors do not count: they are waiting for this command.
    """
    uid = os.geteuid()
    denied = []
    for process in processes:
        if process.uid == uid and _is_denied_without_cause(process.pid):
            denied.append(process)
    if not denied:
        return []
    ancestors = _ancestors(processes)
    strangers = [process for process in denied if process.pid not in ancestors]
    # To root, an undumpable process looks like any other. But a sandbox also hides whatever started it.
    if strangers == denied and os.stat("/proc/uptime").st_uid == uid:
        return []
    return strangers


def shows_files_of(pid: int) -> bool:
    try:
        os.readlink(f"/proc/{pid}/cwd")
    except OSError:
        return False
    return True


def _is_denied_without_cause(pid: int) -> bool:
    try:
        os.readlink(f"/proc/{pid}/cwd")
    except PermissionError:
        with suppress(FileNotFoundError, ProcessLookupError, PermissionError):  # it has exited, or hidepid hides it
            return not _is_privileged(pid)
    except OSError:
        pass
    return False


def _is_privileged(pid: int) -> bool:
    """Undumpable as ssh-agent is, setuid, or with a capability that we lack. See "access mode" in ptrace(2)."""
    if os.lstat(f"/proc/{pid}/cwd").st_uid != os.geteuid():  # the files of an undumpable process belong to root
        return True
    theirs, ours = _status(pid), _status(os.getpid())
    if theirs["Uid"] != ours["Uid"] or theirs["Gid"] != ours["Gid"]:
        return True
    return bool(int(theirs["CapPrm"], 16) & ~int(ours["CapPrm"], 16))


def _status(pid: int) -> dict[str, str]:
    fields = {}
    with open(f"/proc/{pid}/status", encoding="latin-1") as file:
        for line in file:
            name, _, value = line.partition(":")
            fields[name] = value.strip()
    return fields


def _ancestors(processes: list[Process]) -> set[int]:
    parents = {process.pid: process.parent for process in processes}
    found = set()
    pid = os.getppid()
    while pid in parents and pid not in found:
        found.add(pid)
        pid = parents[pid]
    return found
