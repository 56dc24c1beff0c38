"""Which agent's sandbox this command runs in, so that a refusal by the system can be explained."""

from __future__ import annotations

import os

# Each sets its variable only for the commands that it confines.
_VARIABLES = {
    "CODEX_SANDBOX": "Codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "Codex",
    "SANDBOX_RUNTIME": "Claude Code",
}


def name() -> str | None:
    """The agent whose sandbox this seems to be. Use it to word a failure, never to predict one."""
    for variable, agent in _VARIABLES.items():
        if os.environ.get(variable):
            return agent
    return None


def way_out() -> str:
    """A clause to end a message with, once the system has refused something that a sandbox may forbid."""
    agent = name()
    if agent is None:
        return "if this is a sandbox, run the command outside it"
    return f"this looks like {agent}'s sandbox; run the command outside it"
