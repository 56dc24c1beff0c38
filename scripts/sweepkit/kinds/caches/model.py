"""A folder that a browser tool left, before anyone has looked at who uses it."""

from __future__ import annotations

from typing import NamedTuple, Sequence

from sweepkit.core.verdicts import ASK, BLOCKED, Finding
from sweepkit.host.browser_pins import Build
from sweepkit.host.paths import short_path
from sweepkit.text import some_of

KIND = "cache"
REFUSED = "refused"
INSTALLED = "installed"  # a download that some project may still need, whether or not we can name one
UNNEEDED = "unneeded"


class Target(NamedTuple):
    path: str
    tool: str
    finding: Finding
    reinstall: str = ""
    users: tuple[str, ...] = ()  # patterns for the command lines that may need it without having it open
    app: str = ""  # the bundle id of an application that must not be running
    is_apparent: bool = False  # it shares its blocks, so its size is not what deleting frees
    build: Build | None = None  # what a project would pin to need it


def refused(path: str, tool: str, why: str) -> Target:
    return Target(path, tool, Finding(BLOCKED, REFUSED, why))


def pinned(target: Target, projects: Sequence[str]) -> Target:
    """The reason's code is the same with or without names, so an approval holds for a judge that knows of none."""
    if not projects or target.finding.verdict == BLOCKED:
        return target
    names = some_of([short_path(project) for project in projects])
    return target._replace(finding=Finding(ASK, INSTALLED, f"it is pinned by {names}"))
