"""Which processes a service manager or the desktop runs. Their parent is pid 1 or systemd, yet they are no orphans."""

from __future__ import annotations

import os
import re
import sys
from functools import cached_property, lru_cache

from sweepkit.errors import SweepkitError
from sweepkit.host.processes.model import Process
from sweepkit.host.processes.procfs import read_text

_PART_OF_MACOS = re.compile(
    r"(?!.*/Python\.app/)(?:/(?:System|Library|usr/libexec|usr/sbin|sbin)/|/.*\.(?:app|appex|xpc)/Contents/)"
)


class Services:
    def __init__(self) -> None:
        self._unit = lru_cache(maxsize=None)(_unit)

    def manages(self, process: Process) -> bool:
        """Raises if that cannot be read."""
        if sys.platform == "darwin":
            return process.pid in self._launchd_jobs
        # An agent may itself run inside a unit, such as a terminal's or a CI runner's, and its orphans stay there.
        unit = self._unit(process.pid)
        is_service = unit.endswith(".service") and not unit.startswith(("app-", "user@"))
        return is_service and unit != self._unit(os.getpid())

    def is_desktop(self, process: Process) -> bool:
        """A guess, which serves only to keep applications out of a list."""
        if sys.platform == "darwin":
            return bool(_PART_OF_MACOS.match(" ".join(process.args).partition(" -")[0]))
        unit = self._unit(process.pid)
        return unit.startswith("app-") and unit != self._unit(os.getpid())

    @cached_property
    def _launchd_jobs(self) -> set[int]:
        from sweepkit.host.processes.pslsof import run_tool

        result = run_tool("launchctl", "list")
        if result.code != 0:
            raise SweepkitError(f"launchctl failed: {result.complaint}")
        return {int(pid) for pid in re.findall(r"(?m)^(\d+)\s", result.text)}


def _unit(pid: int) -> str:
    try:
        return parse_unit(read_text(f"/proc/{pid}/cgroup"))
    except (FileNotFoundError, ProcessLookupError):
        return ""


@lru_cache(maxsize=None)
def parse_unit(cgroups: str) -> str:
    """The innermost systemd unit, under either version of cgroups."""
    unit = ""
    for path in re.findall(r"(?m)^\d+:(?:name=systemd)?:(.*)", cgroups):
        for name in path.split("/"):
            if name.endswith((".service", ".scope")):
                unit = name
    return unit
