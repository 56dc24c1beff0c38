"""A folder that a browser tool left, before anyone has looked at who uses it."""

from __future__ import annotations

from typing import NamedTuple

from sweepkit.core.plan import BLOCKED, Finding

KIND = "cache"
REFUSED = "refused"
INSTALLED = "installed"


class Target(NamedTuple):
    path: str
    tool: str
    finding: Finding
    reinstall: str = ""
    users: tuple[str, ...] = ()  # patterns for the command lines that may need it without having it open
    app: str = ""  # the bundle id of an application that must not be running
    is_apparent: bool = False  # it shares its blocks, so its size is not what deleting frees


def refused(path: str, tool: str, why: str) -> Target:
    return Target(path, tool, Finding(BLOCKED, REFUSED, why))
