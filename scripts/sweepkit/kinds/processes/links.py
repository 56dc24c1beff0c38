"""Is anyone on the other end? Each question raises if its answer cannot be read."""

from __future__ import annotations

import re
from typing import Collection, Iterable, Sequence

from sweepkit.host.processes.model import Backend, Channel, Process, TcpSocket

# Linux gives such a name even to a socket pair, if it passes credentials as Chromium's do. See autobind in unix(7).
_AUTOMATIC_NAME = re.compile(r"@[0-9a-f]{5}")


class Links:
    """The pipes and sockets of one tree. What stays inside the tree connects it to nobody."""

    def __init__(self, system: Backend, tree: Sequence[Process]) -> None:
        self._system = system
        self._pids = {process.pid for process in tree}

    def are_dead(self, process: Process, descriptors: Iterable[int]) -> bool:
        """A file, a terminal or /dev/null is not dead: it shows that nobody was meant to be there."""
        channels = self._system.channels(process.pid)
        return all(number in channels and self._is_dead(channels[number]) for number in descriptors)

    def _is_dead(self, channel: Channel) -> bool:
        if channel.is_closed or not channel.far_end:
            return channel.is_closed
        holders = self._system.holders(channel.far_end)
        return bool(holders) and holders <= self._pids

    def readers(self, process: Process, descriptor: int) -> set[int]:
        channel = self._system.channels(process.pid).get(descriptor)
        return self._system.holders(channel.far_end) if channel and channel.far_end and not channel.is_closed else set()

    def ports(self, process: Process) -> set[int]:
        """Those that it listens on."""
        return {each.port for each in self._own_sockets([process]) if not each.far_port}

    def socket_paths(self, process: Process) -> list[str]:
        return [channel.path for channel in self._system.channels(process.pid).values() if channel.is_listening]

    def clients(self, members: Sequence[Process], more_ports: Collection[int] = ()) -> list[str]:
        """The ports and socket paths on which someone outside the tree is connected to one of `members`."""
        own = self._own_sockets(members)
        ports = {each.port for each in own if not each.far_port}.union(more_ports)
        inner = {(each.far_port, each.port) for each in own if each.far_port in ports}
        used = set()
        for each in self._system.tcp_sockets(members[0].pid) if ports else ():
            # A connection that a hung server has not accepted may show on the client's side alone.
            for served, client in ((each.port, each.far_port), (each.far_port, each.port)):
                if served in ports and client and (served, client) not in inner:
                    used.add(f"port {served}")
        used.update(each.path for each in self._accepted(members) if not self._is_dead(each))
        return sorted(used)

    def _accepted(self, members: Sequence[Process]) -> list[Channel]:
        """The unix connections that came in through a listener, and so bear its name."""
        named = [each for member in members for each in self._system.channels(member.pid).values() if each.path]
        served = {each.path for each in named if each.is_listening or not _AUTOMATIC_NAME.fullmatch(each.path)}
        return [each for each in named if each.path in served and not each.is_listening]

    def _own_sockets(self, members: Sequence[Process]) -> list[TcpSocket]:
        ends = {each.end for member in members for each in self._system.channels(member.pid).values()}
        return [each for each in self._system.tcp_sockets(members[0].pid) if each.end in ends]
