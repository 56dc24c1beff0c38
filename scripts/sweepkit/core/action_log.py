"""A lasting record of what cannot be undone. Runs expire; this does not."""

from __future__ import annotations

import json
import os
import time
from contextlib import suppress

from sweepkit.core.state import state_dir
from sweepkit.host import log_file


def record(action: str, **details: object) -> None:
    """A full disk is a reason to clean up, so failing to log stops nothing."""
    line = json.dumps({"time": time.strftime("%Y-%m-%dT%H:%M:%S%z"), "action": action, **details})
    with suppress(OSError):
        log_file.append(os.path.join(state_dir(), "cleanup.log"), f"{line}\n".encode("ascii"))
