"""The Linux back end."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import NamedTuple

from sweepkit.errors import SweepkitError
from sweepkit.host.processes.model import Process

_LISTEN = "0A"


class Stat(NamedTuple):
    name: str
    parent: int
    start: str
    dead: bool


def parse_stat(text: str) -> Stat:
    before, _, after = text.rpartition(")")  # the name may itself hold spaces and parentheses
    fields = after.split()
    # A process whose first thread has exited shows as a zombie while its other threads run on.
    dead = fields[0] in "ZX" and int(fields[17]) <= 1
    return Stat(before.partition("(")[2], int(fields[1]), fields[19], dead)


class Procfs:
    def processes(self) -> list[Process]:
        if os.readlink("/proc/self") != str(os.getpid()):
            raise SweepkitError("/proc belongs to another pid namespace")
        found = (_process(int(name)) for name in os.listdir("/proc") if name.isdigit())
        return [process for process in found if process]

    def start_of(self, pid: int) -> str | None:
        stat = _stat(pid)
        return stat.start if stat else None

    def listening_ports(self) -> set[int]:
        lines = _read("/proc/net/tcp").splitlines()[1:]
        with suppress(FileNotFoundError):  # IPv6 may be switched off
            lines += _read("/proc/net/tcp6").splitlines()[1:]
        sockets = (line.split() for line in lines)
        return {int(fields[1].rpartition(":")[2], 16) for fields in sockets if fields[3] == _LISTEN}


def _read(path: str) -> str:
    with open(path, "rb", buffering=0) as file:
        return os.fsdecode(file.readall())


def _stat(pid: int) -> Stat | None:
    try:
        text = _read(f"/proc/{pid}/stat")
    except (FileNotFoundError, ProcessLookupError):
        return None
    stat = parse_stat(text) if text else None
    return None if stat is None or stat.dead else stat


def _process(pid: int) -> Process | None:
    folder = f"/proc/{pid}"
    try:
        stat = _stat(pid)
        if stat is None:
            return None
        uid = os.stat(folder).st_uid
        command = _read(f"{folder}/cmdline").rstrip("\0")
    except (FileNotFoundError, ProcessLookupError, PermissionError):  # it has exited, or hidepid hides another user's
        return None
    args = tuple(command.split("\0")) if command else ()
    holds = (_link(f"{folder}/exe"), *_open_for_writing(folder))
    return Process(
        pid, stat.parent, uid, stat.start, stat.name, args, _link(f"{folder}/cwd"), tuple(filter(None, holds))
    )


def _link(path: str) -> str:
    try:
        return os.readlink(path)
    except OSError:
        return ""


def _open_for_writing(folder: str) -> list[str]:
    paths = []
    with suppress(OSError):
        for descriptor in os.listdir(f"{folder}/fd"):
            link = f"{folder}/fd/{descriptor}"
            path = _link(link)
            with suppress(OSError):
                # The link's own permissions mirror the mode that the file was opened in.
                if path.startswith("/") and not path.startswith("/dev/pts/") and os.lstat(link).st_mode & 0o200:
                    paths.append(path)
    return paths
