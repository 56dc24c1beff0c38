"""The port registry that some agent set-ups keep: a markdown table of the ports that workspaces hold. Read only."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from sweepkit.host import disk
from sweepkit.textfile import decode

_LARGEST = 10_000_000


class HeldPort(NamedTuple):
    port: int
    session: str
    workspace: str


def read_held_ports() -> list[HeldPort]:
    path = os.environ.get("PORT_REGISTRY_FILE") or os.path.expanduser("~/.claude/port-registry.md")
    data = None if path == os.devnull else disk.read_bytes(path, _LARGEST)
    rows = parse_held_ports(decode(data or b""))
    return [row._replace(workspace=os.path.realpath(os.path.expanduser(row.workspace))) for row in rows]


def parse_held_ports(text: str) -> list[HeldPort]:
    held = []
    section = ""
    for line in map(str.strip, text.splitlines()):
        if line.startswith("#"):
            section = line.strip("# \t").lower()
        elif section.startswith("held"):
            cells = [cell.strip().strip("`") for cell in line.lstrip("|").split("|")]
            has_workspace = len(cells) >= 3 and cells[2].startswith(("/", "~")) and "\0" not in cells[2]
            if has_workspace and re.fullmatch(r"[0-9]{1,5}", cells[0]):
                held.append(HeldPort(int(cells[0]), cells[1], cells[2]))
    return held
