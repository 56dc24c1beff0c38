"""The live members of a process group that we made."""

from __future__ import annotations

import os
import signal
import sys
from typing import NamedTuple

from sweepkit.errors import SweepkitError
from sweepkit.host import programs

# A shell starts a background job with both of these ignored.
_KEYBOARD_SIGNALS = 1 << (signal.SIGINT - 1) | 1 << (signal.SIGQUIT - 1)

# /proc/PID/stat is "PID (NAME) STATE PARENT GROUP ...". These count from the end of the name.
_STATE = 0
_GROUP = 2
_IGNORED_SIGNALS = 30


class Member(NamedTuple):
    pid: int
    is_background_job: bool  # known on Linux only


def members(group: int) -> list[Member]:
    """The group without its zombies. Raises where a sandbox keeps us from listing processes."""
    if sys.platform == "linux":
        return _from_proc(group)
    return _from_ps(group)


def _from_proc(group: int) -> list[Member]:
    if os.readlink("/proc/self") != str(os.getpid()):
        raise SweepkitError("/proc shows another pid namespace")
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/stat", "rb") as file:
                fields = file.read().rpartition(b")")[2].split()
        except OSError:
            continue  # it has exited, or is another user's
        if fields and fields[_STATE] != b"Z" and int(fields[_GROUP]) == group:
            ignored = int(fields[_IGNORED_SIGNALS]) & _KEYBOARD_SIGNALS
            found.append(Member(int(pid), is_background_job=ignored == _KEYBOARD_SIGNALS))
    return found


def _from_ps(group: int) -> list[Member]:
    env = {"PATH": "/bin:/usr/bin", "LC_ALL": "C"}
    listing = programs.run(["ps", "-A", "-o", "pid=,pgid=,stat="], env)
    if listing.code:
        raise SweepkitError(f"ps failed: {listing.complaint}")
    found = []
    for line in listing.text.splitlines():
        pid, its_group, state = line.split()
        if int(its_group) == group and not state.startswith("Z"):
            found.append(Member(int(pid), is_background_job=False))
    return found
