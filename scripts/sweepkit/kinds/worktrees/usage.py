"""Who is using which folder, from one reading of the process table and the port registry."""

from __future__ import annotations

from functools import cached_property
from typing import Collection

from sweepkit.core.occupancy import blind_notices
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk, environment, port_registry
from sweepkit.host.paths import is_within
from sweepkit.host.port_registry import HeldPort
from sweepkit.host.processes.table import ProcessTable, read_table
from sweepkit.kinds.worktrees.dashboards import Dashboards, read_dashboards
from sweepkit.kinds.worktrees.facts import Usage


class UsageProbe:
    def __init__(self, table: ProcessTable | None = None, ending: Collection[int] = ()) -> None:
        """`ending` are the pids that a dry run would have ended by now."""
        self._table, self._ending = table, ending

    @cached_property
    def table(self) -> ProcessTable:
        self._table = self._table or read_table()
        return self._table.without(self._ending) if self._ending else self._table

    @cached_property
    def _held(self) -> list[HeldPort]:
        return port_registry.read_held_ports()

    @cached_property
    def _listening(self) -> set[int]:
        if self.table.blind:
            return set()
        return {each.port for each in self.table.system.tcp_sockets(environment.own_pid()) if not each.far_port}

    def of(self, folder: str) -> Usage:
        try:
            ports = [held for held in self._held if is_within(held.workspace, folder) and held.port in self._listening]
            return Usage(self.table, read_dashboards(folder, self.table), ports)
        except EXPECTED as error:
            return Usage(self.table, Dashboards(), (), explain(error))

    def notices(self) -> list[str]:
        """The notes for a scan: on held ports, and on the process table if it was needed and could not be read."""
        ports = self._port_notices()
        return [*blind_notices(self._table), *ports] if self._table else ports

    def _port_notices(self) -> list[str]:
        try:
            return [
                f"port {held.port} is held by {held.session} for {held.workspace}, which is gone"
                + ("; its server still listens" if held.port in self._listening else "")
                for held in self._held
                if disk.is_absent(held.workspace)
            ]
        except EXPECTED as error:
            return [f"the port registry cannot be checked: {explain(error)}"]
