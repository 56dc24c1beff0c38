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
_FOLDER_TYPES = ("DIR", "VDIR")
_PLAIN_TYPES = ("REG", "VREG", *_FOLDER_TYPES)

# The letters of a file's fields.
_DESCRIPTOR = "f"  # a number, or a role such as `cwd`
_ACCESS = "a"
_TYPE = "t"
_DEVICE = "d"  # for a pipe or a socket, its address in the kernel
_INODE = "i"
_NAME = "n"
_PROTOCOL = "P"
_STATE = "T"

File = Dict[str, str]


class Listed(NamedTuple):
    """What lsof says about one process."""

    name: str
    files: list[File]

    @property
    def cwd(self) -> str:
        for file in self.files:
            if file[_DESCRIPTOR] == "cwd" and file[_TYPE] in _FOLDER_TYPES:
                return file[_NAME]
        return ""

    @property
    def is_readable(self) -> bool:
        """lsof may name a process, and give only errors for its files."""
        return bool(self.cwd) or any(file[_DESCRIPTOR].isdigit() for file in self.files)

    @property
    def plain_files(self) -> Files:
        program = None
        written = []
        read = []
        for file in self.files:
            if file[_TYPE] not in _PLAIN_TYPES:
                continue
            if file[_DESCRIPTOR].isdigit():
                if file[_ACCESS] in ("w", "u"):
                    written.append(file[_NAME])
                else:
                    read.append(file[_NAME])
            elif file[_DESCRIPTOR] == "txt" and program is None:
                program = file[_NAME]
        return Files(program or "", tuple(written), tuple(read))

    @property
    def mapped_files(self) -> list[str]:
        """macOS lists them as `txt`, after the program."""
        return [file[_NAME] for file in self.files if file[_DESCRIPTOR] in ("txt", "mem")]

    @property
    def channels(self) -> dict[int, Channel]:
        found = {}
        for file in self.files:
            if file[_DESCRIPTOR].isdigit():
                channel = channel_of(file)
                if channel:
                    found[int(file[_DESCRIPTOR])] = channel
        return found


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
        elif field == _DESCRIPTOR:
            found[pid].files.append({**dict.fromkeys(FIELDS, ""), _DESCRIPTOR: _unescape(value)})
        elif field == _STATE and not value.startswith(b"ST="):
            continue  # the lengths of a socket's queues come under the same letter
        elif found[pid].files:
            found[pid].files[-1][field] = _unescape(value)
    return found


def _unescape(name: bytes) -> str:
    if b"\\" in name:
        name = _ESCAPE.sub(_escaped_byte, name)
    return os.fsdecode(name)


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    hexadecimal, letter = escape.groups()
    if hexadecimal:
        return bytes([int(hexadecimal, 16)])
    return _LETTERS[letter]


def channel_of(file: File) -> Channel | None:
    file_type, name = file[_TYPE], file[_NAME]
    if file_type in ("IPv4", "IPv6"):
        return Channel(file[_DEVICE])
    if file_type == "FIFO" and name.startswith("pipe"):
        return _linux_pipe(file)
    if file_type == "unix" and "type=" in name:
        return _linux_socket(file)
    if file_type == "unix":
        return _macos_channel(file, is_closed=name == "->(none)")
    if file_type == "PIPE":
        return _macos_channel(file, is_closed=not name or name.startswith(", cnt="))
    return None


def _linux_pipe(file: File) -> Channel:
    """Both ends have one inode, so the access mode tells them apart."""
    inode = file[_INODE] or file[_DEVICE]
    far_access = "r" if file[_ACCESS] == "w" else "w"
    return Channel(inode + file[_ACCESS], inode + far_access)


def _linux_socket(file: File) -> Channel:
    """The option -E adds the peer to the name."""
    peer = _first_group(r"->INO=(\d+)", file[_NAME])
    return Channel(
        end=file[_INODE] or file[_DEVICE],
        far_end=peer,
        is_closed=not peer and file[_STATE] == "ST=CONNECTED",
        path=file[_NAME].partition("type=")[0].strip(),
        is_listening=file[_STATE] == "ST=LISTEN",
    )


def _macos_channel(file: File, is_closed: bool) -> Channel:
    """The name is the peer's address, or else the socket's own path."""
    name = file[_NAME]
    if name.startswith("/"):
        return Channel(file[_DEVICE], path=name)
    return Channel(file[_DEVICE], _first_group(r"^->(0x[0-9a-f]+)", name), is_closed)


def _first_group(pattern: str, text: str) -> str:
    match = re.search(pattern, text)
    return match[1] if match else ""


def tcp_socket_of(file: File) -> TcpSocket | None:
    if file[_PROTOCOL] != "TCP" or file[_STATE] not in ("ST=LISTEN", "ST=ESTABLISHED"):
        return None
    ports = _PORTS.fullmatch(file[_NAME])
    if ports is None:
        return None
    return TcpSocket(file[_DEVICE], int(ports[1]), int(ports[2] or 0))
