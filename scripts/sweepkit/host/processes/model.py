"""What both back ends report."""

from __future__ import annotations

from typing import NamedTuple, Protocol


class Process(NamedTuple):
    pid: int
    parent: int
    uid: int
    start: str  # opaque; with the pid it identifies the process
    name: str
    args: tuple[str, ...]  # ps joins arguments with spaces, so there one argument may arrive as several
    cwd: str = ""  # "" when it cannot be read
    holds: tuple[str, ...] = ()  # its executable, and the files that it has open for writing


class Backend(Protocol):
    """Zombies are dead, and left out. Each call raises if the answer cannot be read."""

    def processes(self) -> list[Process]: ...

    def start_of(self, pid: int) -> str | None:
        """None if no such process runs."""

    def listening_ports(self) -> set[int]: ...
