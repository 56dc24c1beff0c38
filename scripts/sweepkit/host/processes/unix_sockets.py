"""Linux's unix sockets and their peers, from sock_diag(7). /proc/net/unix still says connected when a peer has gone."""

from __future__ import annotations

import os
import socket
import struct
from typing import Iterator

from sweepkit.errors import SweepkitError
from sweepkit.host.processes.model import Channel

_NETLINK_SOCK_DIAG, _BY_FAMILY, _REQUEST_DUMP = 4, 20, 0x301
_ERROR, _DONE = 2, 3
_NAME, _PEER, _SHOW_NAME_AND_PEER = 0, 2, 0x5
_ESTABLISHED, _LISTEN, _ALL_STATES = 1, 10, 0xFFFFFFFF
_HEADER_SIZE = 16


def read_unix_sockets() -> dict[str, Channel]:
    """The keys are the names that /proc/PID/fd gives them."""
    # These are struct unix_diag_req and struct nlmsghdr.
    request = struct.pack("=BBHIIIII", socket.AF_UNIX, 0, 0, _ALL_STATES, 0, _SHOW_NAME_AND_PEER, 0, 0)
    header = struct.pack("=IHHII", _HEADER_SIZE + len(request), _BY_FAMILY, _REQUEST_DUMP, 1, 0)
    found: dict[str, Channel] = {}
    with socket.socket(getattr(socket, "AF_NETLINK", -1), socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as kernel:
        kernel.settimeout(10)
        kernel.send(header + request)
        while True:
            for kind, body in _records(kernel.recv(1 << 16), "=IH", _HEADER_SIZE):
                if kind == _ERROR or (kind == _DONE and any(body[:4])):
                    raise SweepkitError("this kernel does not tell the peers of unix sockets")
                if kind == _DONE:
                    return found
                channel = _channel(body)
                found[channel.end] = channel


def _records(data: bytes, header: str, header_size: int) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at + header_size <= len(data):
        length, kind = struct.unpack_from(header, data, at)
        yield kind, data[at + header_size : at + length]
        at += max((length + 3) & ~3, header_size)


def _channel(body: bytes) -> Channel:
    _, _, state, _, inode = struct.unpack_from("=BBBBI", body)
    attributes = dict(_records(body[16:], "=HH", 4))
    peer = struct.unpack("=I", attributes.get(_PEER, bytes(4)))[0]
    path = os.fsdecode(attributes.get(_NAME, b"").rstrip(b"\0").replace(b"\0", b"@"))
    is_closed = state == _ESTABLISHED and not peer
    return Channel(f"socket:[{inode}]", f"socket:[{peer}]" if peer else "", is_closed, path, state == _LISTEN)
