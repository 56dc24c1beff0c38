"""What the user's ssh config makes of a host's name."""

from __future__ import annotations

import functools
import os

from sweepkit.errors import EXPECTED
from sweepkit.host import programs

_SECONDS = 10.0


@functools.lru_cache(maxsize=None)
def real_host(name: str) -> str:
    """The host that ssh would connect to, or the name itself if ssh does not say.

    `ssh -G` connects to nothing. It prints its settings for the name, as lines of "KEY VALUE".
    """
    if name.startswith("-"):  # ssh would take it for an option
        return name
    try:
        result = programs.run(["ssh", "-G", name], os.environ, timeout=_SECONDS)
    except EXPECTED:
        return name
    if result.code != 0:
        return name
    for line in result.text.splitlines():
        key, _, value = line.partition(" ")
        if key == "hostname":
            return value.strip()
    return name
