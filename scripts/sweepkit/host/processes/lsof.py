"""Reading `lsof -F`: one field a line, named by its first letter. `p` opens a process, and `f` a file."""

from __future__ import annotations

import os
import re
from typing import Dict, NamedTuple

from sweepkit.host.processes.model import Channel, Files, TcpSocket

FIELDS = "pcfatdinPT"
_ESCAPE = re.compile(rb"\\x([0-9a-f]{2})|\\([bfnrt\\])")
_LETTERS = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"\\": b"\\"}
_PORTS = re.compile(r"[^>]*:(\d+)(?:->.*:(\d+))?")

File = Dict[str, str]


class Listed(NamedTuple):
    name: str
    files: list[File]

    @property
    def cwd(self) -> str:
        return next((file["n"] for file in self.files if file["f"] == "cwd" and file["t"] in ("DIR", "VDIR")), "")

    @property
    def is_readable(self) -> bool:
        """lsof may name a process, and give only errors for its files."""
        return bool(self.cwd) or any(file["f"].isdigit() for file in self.files)

    @property
    def plain_files(self) -> Files:
        plain = [file for file in self.files if file["t"] in ("REG", "VREG", "DIR", "VDIR")]
        program = next((file["n"] for file in plain if file["f"] == "txt"), "")
        opened = [file for file in plain if file["f"].isdigit()]
        written = tuple(file["n"] for file in opened if file["a"] in ("w", "u"))
        read = tuple(file["n"] for file in opened if file["a"] not in ("w", "u"))
        return Files(program, written, read)

    @property
    def mapped_files(self) -> list[str]:
        """macOS lists them as `txt`, after the program."""
        return [file["n"] for file in self.files if file["f"] in ("txt", "mem")]


def parse_lsof(listing: bytes) -> dict[int, Listed]:
    found: dict[int, Listed] = {}
    pid = -1
    for line in listing.split(b"\n"):
        field, value = line[:1].decode("latin-1"), line[1:]
        if field == "p" and value.isdigit():
            pid = int(value[:10])
            found.setdefault(pid, Listed("", []))
        elif pid not in found:
            continue
        elif field == "c":
            found[pid] = found[pid]._replace(name=_unescape(value))
        elif field == "f":
            found[pid].files.append({**dict.fromkeys(FIELDS, ""), "f": _unescape(value)})
        elif found[pid].files and (field != "T" or value.startswith(b"ST=")):
            found[pid].files[-1][field] = _unescape(value)
    return found


def _unescape(name: bytes) -> str:
    if b"\\" in name:
        name = _ESCAPE.sub(lambda match: bytes([int(match[1], 16)]) if match[1] else _LETTERS[match[2]], name)
    return os.fsdecode(name)


def channel_of(file: File) -> Channel | None:
    kind, name, end = file["t"], file["n"], file["i"] or file["d"]
    if kind in ("IPv4", "IPv6"):
        return Channel(file["d"])
    if kind == "FIFO" and name.startswith("pipe"):  # Linux gives both ends one inode
        return Channel(end + file["a"], end + ("r" if file["a"] == "w" else "w"))
    if kind == "unix" and "type=" in name:  # Linux, where -E adds the peer
        peer, path = re.search(r"->INO=(\d+)", name), name.partition("type=")[0].strip()
        is_closed = not peer and file["T"] == "ST=CONNECTED"
        return Channel(end, peer[1] if peer else "", is_closed, path, file["T"] == "ST=LISTEN")
    if kind in ("PIPE", "unix"):  # macOS names the peer's address, or else the socket's own path
        peer = re.match(r"->(0x[0-9a-f]+)", name)
        is_closed = name == "->(none)" if kind == "unix" else not name or name.startswith(", cnt=")
        return Channel(file["d"], peer[1] if peer else "", is_closed, name if name.startswith("/") else "")
    return None


def tcp_socket_of(file: File) -> TcpSocket | None:
    ports = _PORTS.fullmatch(file["n"]) if file["P"] == "TCP" and file["T"] in ("ST=LISTEN", "ST=ESTABLISHED") else None
    return TcpSocket(file["d"], int(ports[1]), int(ports[2] or 0)) if ports else None
