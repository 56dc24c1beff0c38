"""Reading the port registry that some agent set-ups keep. It is a markdown file like this:

## Held
| Port | Session | Workspace   | ...
| 3000 | login   | ~/code/task | ...
"""

from __future__ import annotations

import json
import os
import re
from typing import NamedTuple

from sweepkit.host import disk
from sweepkit.host.agents.places import folders_of
from sweepkit.host.paths import distinct

_MOST_BYTES = 10_000_000
_PORT = re.compile(r"[0-9]{1,5}")


class HeldPort(NamedTuple):
    port: int
    session: str
    workspace: str


def read_held_ports() -> list[HeldPort]:
    """The rows of every registry, each with the real path of its workspace."""
    held_ports = []
    for path in _registry_files():
        for held in parse_held_ports(_read_text(path)):
            workspace = os.path.realpath(os.path.expanduser(held.workspace))
            held_ports.append(held._replace(workspace=workspace))
    return held_ports


def parse_held_ports(text: str) -> list[HeldPort]:
    held_ports = []
    heading = ""
    for line in map(str.strip, text.splitlines()):
        if line.startswith("#"):
            heading = line.strip("# \t").lower()
        elif heading.startswith("held"):
            held = _parse_row(line)
            if held:
                held_ports.append(held)
    return held_ports


def _parse_row(line: str) -> HeldPort | None:
    cells = [cell.strip().strip("`") for cell in line.lstrip("|").split("|")]
    if len(cells) < 3:
        return None
    port, session, workspace = cells[:3]
    if not _PORT.fullmatch(port) or not workspace.startswith(("/", "~")) or "\0" in workspace:
        return None
    return HeldPort(int(port), session, workspace)


def _registry_files() -> list[str]:
    chosen = os.environ.get("PORT_REGISTRY_FILE")
    if chosen == os.devnull:
        return []
    if chosen:
        return [chosen]
    folders = folders_of("claude-code")
    return distinct(os.path.join(folder, "port-registry.md") for folder in folders)


def _read_text(path: str) -> str:
    """People edit the file by hand, and a workspace that is misread would lose its protection."""
    data = disk.read_bytes(path, _MOST_BYTES) or b""
    encoding: str = json.detect_encoding(data)  # it tells UTF-8 from UTF-16, marked or not
    try:
        return data.decode(encoding)
    except UnicodeDecodeError:
        if encoding == "utf-8":
            encoding = "cp1252"
        return data.decode(encoding, errors="replace")
