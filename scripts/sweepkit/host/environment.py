"""What this process was given: its variables, its user and its pid."""

from __future__ import annotations

import os

from sweepkit.errors import UsageError

NETWORK_SECONDS = "SWEEPKIT_NETWORK_SECONDS"
_USUAL_NETWORK_SECONDS = 10
_MOST_NETWORK_SECONDS = 3600


def variable(name: str) -> str:
    """Empty if it is not set."""
    return os.environ.get(name, "")


def state_folder() -> str:
    return os.path.realpath(os.path.expanduser(variable("SWEEPKIT_HOME") or "~/.sweepkit"))


def network_seconds() -> float:
    """How long a host may take to answer."""
    text = variable(NETWORK_SECONDS)
    try:
        seconds = float(text or _USUAL_NETWORK_SECONDS)
    except ValueError:
        seconds = 0
    if not 0 < seconds <= _MOST_NETWORK_SECONDS:
        raise UsageError(
            f"{NETWORK_SECONDS} is {text!r}; set it to a number of seconds above 0 and up to {_MOST_NETWORK_SECONDS}, "
            f"or unset it for {_USUAL_NETWORK_SECONDS}"
        )
    return seconds


def user_id() -> int:
    return os.geteuid()


def own_pid() -> int:
    return os.getpid()


def random_hex(byte_count: int) -> str:
    return os.urandom(byte_count).hex()
