"""The ps and lsof back end: the only one on macOS."""

from __future__ import annotations

import os
import re
import sys
from collections import defaultdict
from functools import cached_property
from typing import Collection, Sequence

from sweepkit.errors import SweepkitError
from sweepkit.host import programs
from sweepkit.host.processes import confinement, lsof
from sweepkit.host.processes.lsof import Listed
from sweepkit.host.processes.model import VARIABLES, Channel, Files, HiddenEnvironment, Network, Process, TcpSocket

_SECONDS = 60.0
_MOST_PIDS_TO_NAME = 100  # for more, ps lists every process
_COLUMNS = ("pid", "ppid", "uid", "pgid", "rss", "etime", "stat", "lstart", "args")
_START = r"\w{3} +\w{3} +\d+ +\d\d:\d\d:\d\d +\d{4}"
_PS_ROW = re.compile(
    r" *(?P<pid>\d+) +(?P<parent>\d+) +(?P<uid>-?\d+) +(?P<group>\d+) +(?P<kilobytes>\d+)"
    rf" +(?P<elapsed>[\d:-]+) +(?P<state>\S+) +(?P<start>{_START}) *(?P<args>.*)"
)
_NOTHING = Listed("", [])
# ps joins the variables with spaces, so a value runs up to the next name.
_VARIABLE = re.compile(rf" ({'|'.join(VARIABLES)})=(.*?)(?= [^\s=/]+=|$)")
# Where there is no /proc to ask: programs that change their ids, or shut out whoever would inspect them.
_PRIVATE_PROGRAMS = {"ssh-agent", "gpg-agent", "sshd", "sshd-session", "login", "su", "sudo"}


def parse_ps(listing: str) -> list[Process]:
    processes = []
    for line in filter(None, listing.split("\n")):
        row = _PS_ROW.fullmatch(line)
        if not row:
            raise SweepkitError("ps printed a row in an unknown format")
        if not row["state"].startswith("Z"):
            processes.append(_process(row))
    return processes


def _process(row: re.Match[str]) -> Process:
    args = tuple(row["args"].split(" "))
    return Process(
        pid=int(row["pid"]),
        parent=int(row["parent"]),
        uid=int(row["uid"]),
        start=" ".join(row["start"].split()),
        name=os.path.basename(args[0]),
        args=args,
        group=int(row["group"]),
        age=_seconds(row["elapsed"]),
        memory=int(row["kilobytes"]) * 1024,
    )


def _seconds(elapsed: str) -> int:
    """ps writes it as [[DAYS-]HOURS:]MINUTES:SECONDS."""
    seconds = 0
    for part, unit in zip(reversed(re.findall(r"\d+", elapsed)), (1, 60, 3600, 86400)):
        seconds += int(part) * unit
    return seconds


def parse_variables(listing: str, processes: dict[int, Process]) -> dict[int, dict[str, str] | None]:
    """Each row has a pid, a command line and an environment. None stands for a hidden environment."""
    found: dict[int, dict[str, str] | None] = {}
    for line in listing.split("\n"):
        number, _, rest = line.strip().partition(" ")
        if not number.isdecimal() or int(number) not in processes:
            continue
        command = " ".join(processes[int(number)].args).strip()
        environment = rest.lstrip()
        if environment.startswith(command):  # else it has become another program since
            environment = environment[len(command) :]
        found[int(number)] = dict(_VARIABLE.findall(environment)) if "=" in environment else None
    return found


class PsLsof:
    runs_programs = True
    splits_arguments = True

    def processes(self) -> list[Process]:
        table, listed = self._table, self._listed
        _ = self._variables  # now, so that a failure makes the whole table unreadable
        processes = []
        for process in table.values():
            name = listed.get(process.pid, _NOTHING).name or process.name
            processes.append(process._replace(name=name))
        return processes

    def concealed(self, processes: list[Process]) -> list[Process]:
        uid = os.geteuid()
        own = []
        omitted = []
        for process in processes:
            if process.uid == uid:
                own.append(process)
                if not self._listed.get(process.pid, _NOTHING).is_readable:
                    omitted.append(process)
        if sys.platform == "darwin":
            return _concealed_on_macos(omitted)
        missed = [process for process in omitted if confinement.shows_files_of(process.pid)]
        return missed or confinement.concealed(own)

    def find(self, pid: int) -> Process | None:
        return self._table.get(pid)

    @cached_property
    def _table(self) -> dict[int, Process]:
        return {process.pid: process for process in parse_ps(_ps_of_all(_COLUMNS))}

    def start_of(self, pid: int) -> str | None:
        return self.starts_of([pid]).get(pid)

    def starts_of(self, pids: Collection[int]) -> dict[int, str]:
        listing = _ps_of_all(_COLUMNS) if len(pids) > _MOST_PIDS_TO_NAME else _ps_of(pids)
        asked_for = set(pids)
        starts = {}
        for process in parse_ps(listing):
            if process.pid in asked_for:
                starts[process.pid] = process.start
        return starts

    def cwd(self, pid: int) -> str:
        return self._listed.get(pid, _NOTHING).cwd

    def files(self, pid: int) -> Files:
        return self._listed.get(pid, _NOTHING).plain_files

    def mapped_files(self, pid: int) -> list[str]:
        return self._listed.get(pid, _NOTHING).mapped_files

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
        return self.network(pid).sockets

    def network(self, pid: int) -> Network:
        return self._network

    def variables(self, pid: int) -> dict[str, str]:
        if pid not in self._variables:
            raise SweepkitError("ps no longer lists it")
        found = self._variables[pid]
        if found is None and sys.platform == "darwin":
            raise HiddenEnvironment("macOS hides its environment")
        return found or {}

    @cached_property
    def _variables(self) -> dict[int, dict[str, str] | None]:
        with_environment = "-E" if sys.platform == "darwin" else "e"
        return parse_variables(_ps_of_all(("pid", "args"), with_environment), self._table)

    @cached_property
    def _listed(self) -> dict[int, Listed]:
        return _lsof()

    @cached_property
    def _channels(self) -> dict[int, dict[int, Channel]]:
        listed = self._listed if sys.platform == "darwin" else _lsof("-E", "-d", "^mem")
        found = {}
        for pid, process in listed.items():
            if process.is_readable:
                found[pid] = process.channels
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
        """The end that each peer is connected from, by the peer's own end."""
        clients = {}
        for channels in self._channels.values():
            for channel in channels.values():
                clients[channel.far_end] = channel.end
        return clients

    @cached_property
    def _network(self) -> Network:
        sockets = []
        for process in self._listed.values():
            for file in process.files:
                socket = lsof.tcp_socket_of(file)
                if socket:
                    sockets.append(socket)
        return Network(sockets)


def _concealed_on_macos(omitted: list[Process]) -> list[Process]:
    """One that ran both before and after lsof was there to be seen."""
    suspects = [process for process in omitted if process.name.rstrip(":") not in _PRIVATE_PROGRAMS]
    if not suspects:
        return []
    still_running = _running_pids()
    return [process for process in suspects if process.pid in still_running]


def run_tool(*argv: str) -> programs.Result:
    path = os.environ.get("PATH", os.defpath)
    if sys.platform == "darwin":
        path += ":/usr/sbin"  # lsof and sysctl live there, and not every PATH holds it
    locale = {"LC_ALL": "C"}
    if argv[0] == "ps":
        # In the C locale it garbles all but ASCII, where lsof escapes it. In any other, its dates change.
        locale = {"LC_CTYPE": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8", "LC_TIME": "C"}
    return programs.run(argv, {"PATH": path, "TZ": "UTC", **locale}, cwd="/", timeout=_SECONDS)


def _ps(columns: Sequence[str], *options: str) -> programs.Result:
    argv = ["ps", *options, "-ww"]
    for column in columns:
        argv += ["-o", f"{column}="]
    return run_tool(*argv)


def _ps_of(pids: Collection[int]) -> str:
    result = _ps(_COLUMNS, "-p", ",".join(map(str, pids)))
    if result.code != 0 and result.err.strip():  # with no complaint, it only found none of them
        raise SweepkitError(f"ps failed: {result.complaint}")
    return result.text


def _ps_of_all(columns: Sequence[str], *options: str) -> str:
    result = _ps(columns, *options, "-A")
    if result.code != 0:
        raise SweepkitError(f"ps failed: {result.complaint}")
    return result.text


def _running_pids() -> set[int]:
    """This leaves out zombies, and those that macOS marks as exiting, which have closed their files."""
    pids = set()
    for line in _ps_of_all(_COLUMNS).split("\n"):
        row = _PS_ROW.fullmatch(line)
        if row and "Z" not in row["state"] and "E" not in row["state"]:
            pids.add(int(row["pid"]))
    return pids


def _lsof(*options: str) -> dict[int, Listed]:
    # lsof exits 1 when any one process cannot be read, so the test of its output is that we show in it.
    if sys.platform != "darwin":  # there it would list each file again for every thread
        options += ("-K", "i")
    result = run_tool("lsof", "-n", "-P", "-w", *options, "-F", lsof.FIELDS)
    listed = lsof.parse_lsof(result.out)
    if os.getpid() not in listed:
        raise SweepkitError(f"lsof cannot see this process: {result.complaint}")
    return listed
