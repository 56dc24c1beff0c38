"""The port registry that some agent set-ups keep: a markdown table of the ports that workspaces hold. Read only."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from sweepkit.host import disk
from sweepkit.host.agents.places import folders_of
from sweepkit.host.paths import distinct

_LARGEST = 10_000_000


class HeldPort(NamedTuple):
    port: int
    session: str
    workspace: str


def read_held_ports() -> list[HeldPort]:
    rows = []
    for path in _registry_files():
        rows += parse_held_ports((disk.read_bytes(path, _LARGEST) or b"").decode("utf-8-sig", "replace"))
    return [row._replace(workspace=os.path.realpath(os.path.expanduser(row.workspace))) for row in rows]


def _registry_files() -> list[str]:
    chosen = os.environ.get("PORT_REGISTRY_FILE")
    if chosen:
        return [] if chosen == os.devnull else [chosen]
    return distinct(os.path.join(folder, "port-registry.md") for folder in folders_of("claude-code"))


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
