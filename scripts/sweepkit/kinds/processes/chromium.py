"""Reading the command line of a browser of the Chromium family."""

from __future__ import annotations

import re
from typing import NamedTuple, Sequence

from sweepkit.host.processes.model import Process
from sweepkit.kinds.processes.command import Command

_PROGRAM = re.compile(
    r"(?i)(?:google[ -])?chrom(?:e|ium)(?:[ -](?:browser|stable|beta|dev|canary|unstable|for testing|headless-shell))?"
    r"|headless[_-]shell|msedge|microsoft[ -]edge(?:[ -]\w+)?|brave(?:[ -]browser)?"
)
_HELPER = re.compile(r"(?i)(?:chrom|headless|msedge|edge|brave|^/proc/self/exe).* --type=")
# Its arguments arrive as one string, so a value runs up to the next flag or address.
_VALUE_END = r"(?= --| about:| \w+://| data:|$)"


class Browser(NamedTuple):
    """The root process of a browser."""

    path: str
    line: str

    def has(self, flag: str) -> bool:
        return bool(re.search(rf" --{flag}(?:[= ]|$)", self.line))

    def value(self, flag: str) -> str:
        """The last one counts, as it does for the browser."""
        values = re.findall(rf" --{flag}=(.*?){_VALUE_END}", self.line)
        return str(values[-1]) if values else ""

    @property
    def is_headless(self) -> bool:
        return self.has("headless") or "headless" in self.path.rpartition("/")[2]

    @property
    def profile(self) -> str:
        return self.value("user-data-dir")


def is_helper(process: Process) -> bool:
    """A renderer or the like. These come and go, and exit with their browser."""
    line = " ".join(process.args)[:1000]
    return " --type=" in line and bool(_HELPER.search(line))


def without_helpers(tree: Sequence[Process]) -> list[Process]:
    return [member for member in tree if not is_helper(member)]


def browser_of(process: Process, command: Command) -> Browser | None:
    if not _PROGRAM.fullmatch(command.program):
        return None
    browser = Browser(command.path, " ".join(process.args).rstrip())
    return None if browser.has("type") else browser
