"""Who is using which folder, from one reading of the process table and the port registry."""

from __future__ import annotations

import re
from functools import cached_property
from typing import Callable

from sweepkit.core.occupancy import blind_notices, occupancy
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk, environment, port_registry
from sweepkit.host.paths import is_within
from sweepkit.host.port_registry import HeldPort
from sweepkit.host.processes.table import ProcessTable, read_table
from sweepkit.kinds.worktrees.dashboards import read_dashboards
from sweepkit.kinds.worktrees.facts import Usage

_AGENT_LOCK = re.compile(r"claude (?:agent|session) .+ \(pid (\d+)\b[^)]*\)")


class UsageProbe:
    def __init__(self, read: Callable[[], ProcessTable] = read_table) -> None:
        """The probe calls `read` at most once, and only if it is asked about a folder."""
        self._read = read
        self._table: ProcessTable | None = None

    def table(self) -> ProcessTable:
        if self._table is None:
            self._table = self._read()
        return self._table

    def of(self, folder: str) -> Usage:
        table = self.table()
        try:
            ports = self._ports_in_use(folder)
            dashboards = read_dashboards(folder, table)
        except EXPECTED as error:
            return Usage(occupancy(table, folder), problem=explain(error))
        viewers = [viewer.pid for viewer in dashboards.viewers]
        return Usage(occupancy(table, folder, except_pids=viewers), dashboards, ports)

    def is_stale_lock(self, reason: str | None) -> bool:
        """Whether a worktree's lock names an agent that has certainly exited."""
        agent = _AGENT_LOCK.fullmatch((reason or "").strip())
        if agent is None or self.table().blind:
            return False
        return int(agent[1]) not in self.table().by_pid

    def notices(self) -> list[str]:
        """A scan's notes on held ports, and on a process table that was needed and unreadable."""
        try:
            notices = self._port_notices()
        except EXPECTED as error:
            notices = [f"the port registry cannot be checked: {explain(error)}"]
        if self._table is None:
            return notices
        return blind_notices(self._table) + notices

    @cached_property
    def _held_ports(self) -> list[HeldPort]:
        return port_registry.read_held_ports()

    @cached_property
    def _listening_ports(self) -> set[int]:
        if self.table().blind:
            return set()
        sockets = self.table().system.tcp_sockets(environment.own_pid())
        return {socket.port for socket in sockets if not socket.far_port}

    def _ports_in_use(self, folder: str) -> list[HeldPort]:
        ports = []
        for held in self._held_ports:
            if is_within(held.workspace, folder) and held.port in self._listening_ports:
                ports.append(held)
        return ports

    def _port_notices(self) -> list[str]:
        notices = []
        for held in self._held_ports:
            if not disk.is_absent(held.workspace):
                continue
            text = f"port {held.port} is held by {held.session} for {held.workspace}, which is gone"
            if held.port in self._listening_ports:
                text += "; its server still listens"
            notices.append(text)
        return notices
