"""The ps and lsof back end: the only one on macOS."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from sweepkit.errors import SweepkitError
from sweepkit.host import programs
from sweepkit.host.processes.model import Process

_SECONDS = 60.0
_START = r"\w{3} +\w{3} +\d+ +\d\d:\d\d:\d\d +\d{4}"
_PS_ROW = re.compile(rf" *(\d+) +(\d+) +(-?\d+) +(\S+) +({_START}) *(.*)")
_LSOF_ESCAPE = re.compile(rb"\\x([0-9a-f]{2})|\\([bfnrt\\])")
_LSOF_LETTERS = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"\\": b"\\"}


class OpenFiles(NamedTuple):
    name: str
    cwd: str
    holds: tuple[str, ...]


def parse_ps(listing: str) -> list[Process]:
    processes = []
    for line in filter(None, listing.split("\n")):
        row = _PS_ROW.fullmatch(line)
        if not row:
            raise SweepkitError("ps printed a row in an unknown format")
        if not row[4].startswith("Z"):
            args = tuple(row[6].split(" "))
            name = os.path.basename(args[0])
            processes.append(Process(int(row[1]), int(row[2]), int(row[3]), " ".join(row[5].split()), name, args))
    return processes


def parse_lsof(listing: bytes) -> dict[int, OpenFiles]:
    """Read `lsof -F pcfatn`: one field a line, named by its first letter. `p` opens a process, and `f` a file."""
    found: dict[int, OpenFiles] = {}
    pid = 0
    file: dict[bytes, bytes] = {}
    for line in listing.split(b"\n"):
        field, value = line[:1], line[1:]
        if field == b"p" and value.isdigit():
            pid = int(value)
            found.setdefault(pid, OpenFiles("", "", ()))
        elif pid not in found:
            continue
        elif field == b"c":
            found[pid] = found[pid]._replace(name=_unescape(value))
        elif field == b"f":
            file = {field: value}
        elif field != b"n":
            file[field] = value
        elif file.get(b"f") == b"cwd" and file.get(b"t") in (b"DIR", b"VDIR"):
            found[pid] = found[pid]._replace(cwd=_unescape(value))
        elif file.get(b"t") in (b"REG", b"VREG") and (file.get(b"f") == b"txt" or file.get(b"a") in (b"w", b"u")):
            found[pid] = found[pid]._replace(holds=(*found[pid].holds, _unescape(value)))
    return found


def _unescape(name: bytes) -> str:
    return os.fsdecode(_LSOF_ESCAPE.sub(lambda m: bytes([int(m[1], 16)]) if m[1] else _LSOF_LETTERS[m[2]], name))


class PsLsof:
    def processes(self) -> list[Process]:
        result = _ps("-A")
        if result.code != 0:
            raise SweepkitError(f"ps failed: {result.complaint}")
        # lsof exits 1 when any one process cannot be read, so the test of its output is that we show in it.
        lsof = _lsof("-F", "pcfatn")
        files = parse_lsof(lsof.out)
        if os.getpid() not in files:
            raise SweepkitError(f"lsof cannot see this process: {lsof.complaint}")
        processes = []
        for process in parse_ps(result.text):
            name, cwd, holds = files.get(process.pid, OpenFiles("", "", ()))
            processes.append(process._replace(name=name or process.name, cwd=cwd, holds=holds))
        return processes

    def start_of(self, pid: int) -> str | None:
        result = _ps("-p", str(pid))
        if result.code != 0 and result.err.strip():
            raise SweepkitError(f"ps failed: {result.complaint}")
        return next((process.start for process in parse_ps(result.text)), None)

    def listening_ports(self) -> set[int]:
        result = _lsof("-iTCP", "-sTCP:LISTEN", "-F", "n")
        if result.code != 0 and result.err.strip():  # with no listener it exits 1 and says nothing
            raise SweepkitError(f"lsof failed: {result.complaint}")
        return {int(port) for port in re.findall(r"(?m)^n.*:(\d+)$", result.text)}


def _run(*argv: str) -> programs.Result:
    # lsof lives in /usr/sbin on macOS, which not every PATH holds. ps prints start times in the locale's words.
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin"])
    return programs.run(argv, {"PATH": path, "LC_ALL": "C", "TZ": "UTC"}, cwd="/", timeout=_SECONDS)


def _ps(*selection: str) -> programs.Result:
    columns = (word for column in ("pid", "ppid", "uid", "stat", "lstart", "args") for word in ("-o", f"{column}="))
    return _run("ps", "-ww", *selection, *columns)


def _lsof(*options: str) -> programs.Result:
    return _run("lsof", "-n", "-P", "-w", *options)
