"""What this process was given: its variables, its user and its pid."""

from __future__ import annotations

import os


def variable(name: str) -> str:
    """Empty if it is not set."""
    return os.environ.get(name, "")


def state_folder() -> str:
    return os.path.realpath(os.path.expanduser(variable("SWEEPKIT_HOME") or "~/.sweepkit"))


def user_id() -> int:
    return os.geteuid()


def own_pid() -> int:
    return os.getpid()


def random_hex(byte_count: int) -> str:
    return os.urandom(byte_count).hex()
