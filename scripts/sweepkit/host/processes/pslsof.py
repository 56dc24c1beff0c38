"""The ps and lsof back end: the only one on macOS."""

from __future__ import annotations

import os
import re
import sys
from collections import defaultdict
from functools import cached_property

from sweepkit.errors import SweepkitError
from sweepkit.host import programs
from sweepkit.host.processes import lsof
from sweepkit.host.processes.lsof import Listed
from sweepkit.host.processes.model import Channel, Files, Process, TcpSocket

_SECONDS = 60.0
_COLUMNS = ("pid", "ppid", "uid", "pgid", "rss", "etime", "stat", "lstart", "args")
_START = r"\w{3} +\w{3} +\d+ +\d\d:\d\d:\d\d +\d{4}"
_PS_ROW = re.compile(rf" *(\d+) +(\d+) +(-?\d+) +(\d+) +(\d+) +([\d:-]+) +(\S+) +({_START}) *(.*)")
_NOTHING = Listed("", [])


def parse_ps(listing: str) -> list[Process]:
    processes = []
    for line in filter(None, listing.split("\n")):
        row = _PS_ROW.fullmatch(line)
        if not row:
            raise SweepkitError("ps printed a row in an unknown format")
        if not row[7].startswith("Z"):
            pid, parent, uid, group, kilobytes = map(int, row.groups()[:5])
            start, args = " ".join(row[8].split()), tuple(row[9].split(" "))
            name = os.path.basename(args[0])
            processes.append(Process(pid, parent, uid, start, name, args, group, _seconds(row[6]), kilobytes * 1024))
    return processes


def _seconds(elapsed: str) -> int:
    """From [[DAYS-]HOURS:]MINUTES:SECONDS."""
    return sum(int(part) * unit for part, unit in zip(reversed(re.findall(r"\d+", elapsed)), (1, 60, 3600, 86400)))


class PsLsof:
    def processes(self) -> list[Process]:
        found, listed = self._table.values(), self._listed
        return [each._replace(name=listed.get(each.pid, _NOTHING).name or each.name) for each in found]

    def find(self, pid: int) -> Process | None:
        return self._table.get(pid)

    @cached_property
    def _table(self) -> dict[int, Process]:
        result = _ps("-A")
        if result.code != 0:
            raise SweepkitError(f"ps failed: {result.complaint}")
        return {process.pid: process for process in parse_ps(result.text)}

    def start_of(self, pid: int) -> str | None:
        result = _ps("-p", str(pid))
        if result.code != 0 and result.err.strip():
            raise SweepkitError(f"ps failed: {result.complaint}")
        return next((process.start for process in parse_ps(result.text)), None)

    def cwd(self, pid: int) -> str:
        return self._listed.get(pid, _NOTHING).cwd

    def files(self, pid: int) -> Files:
        return self._listed.get(pid, _NOTHING).plain_files

    def channels(self, pid: int) -> dict[int, Channel]:
        if pid not in self._channels:
            raise SweepkitError("lsof cannot see its files")
        return {number: self._completed(channel) for number, channel in self._channels[pid].items()}

    def _completed(self, channel: Channel) -> Channel:
        """Linux's lsof does not say that a pipe is widowed. That of macOS names a peer on one side only."""
        if sys.platform != "darwin" and channel.far_end.endswith(("r", "w")):
            return channel._replace(is_closed=not self.holders(channel.far_end))
        if channel.path and not channel.far_end and channel.end.startswith("0x"):
            client = self._clients.get(channel.end, "")
            return channel._replace(far_end=client, is_listening=not client)
        return channel

    def holders(self, end: str) -> set[int]:
        return self._holders.get(end, set())

    def tcp_sockets(self, pid: int) -> list[TcpSocket]:
        return self._tcp_sockets

    def variable(self, pid: int, name: str) -> str:
        flag = "-E" if sys.platform == "darwin" else "e"
        plain, extended = (run_tool("ps", *more, "-ww", "-p", str(pid), "-o", "args=") for more in ((), (flag,)))
        if plain.code or extended.code:
            raise SweepkitError(f"ps failed: {extended.complaint}")
        match = re.search(rf" {name}=(\S*)", extended.text[len(plain.text.rstrip()) :])
        return match[1] if match else ""

    @cached_property
    def _listed(self) -> dict[int, Listed]:
        return _lsof()

    @cached_property
    def _channels(self) -> dict[int, dict[int, Channel]]:
        listed = self._listed if sys.platform == "darwin" else _lsof("-E")
        found = {}
        for pid, process in listed.items():
            if process.cwd or any(file["f"].isdigit() for file in process.files):
                numbered = ((int(file["f"]), lsof.channel_of(file)) for file in process.files if file["f"].isdigit())
                found[pid] = {number: channel for number, channel in numbered if channel}
        return found

    @cached_property
    def _holders(self) -> dict[str, set[int]]:
        holders = defaultdict(set)
        for pid, channels in self._channels.items():
            for channel in channels.values():
                holders[channel.end].add(pid)
        return holders

    @cached_property
    def _clients(self) -> dict[str, str]:
        return {each.far_end: each.end for channels in self._channels.values() for each in channels.values()}

    @cached_property
    def _tcp_sockets(self) -> list[TcpSocket]:
        found = (lsof.tcp_socket_of(file) for process in self._listed.values() for file in process.files)
        return list(filter(None, found))


def run_tool(*argv: str) -> programs.Result:
    # lsof and sysctl live in /usr/sbin on macOS, which not every PATH holds. ps prints dates in the locale's words.
    path = os.environ.get("PATH", os.defpath) + (":/usr/sbin" if sys.platform == "darwin" else "")
    return programs.run(argv, {"PATH": path, "LC_ALL": "C", "TZ": "UTC"}, cwd="/", timeout=_SECONDS)


def _ps(*selection: str) -> programs.Result:
    return run_tool("ps", "-ww", *selection, *(word for column in _COLUMNS for word in ("-o", f"{column}=")))


def _lsof(*options: str) -> dict[int, Listed]:
    # lsof exits 1 when any one process cannot be read, so the test of its output is that we show in it.
    if sys.platform != "darwin":  # there it would list each file again for every thread, and every library
        options += ("-K", "i", "-d", "^mem")
    result = run_tool("lsof", "-n", "-P", "-w", *options, "-F", lsof.FIELDS)
    listed = lsof.parse_lsof(result.out)
    if os.getpid() not in listed:
        raise SweepkitError(f"lsof cannot see this process: {result.complaint}")
    return listed
