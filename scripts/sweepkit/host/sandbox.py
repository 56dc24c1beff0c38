"""Which agent's sandbox this command runs in, so that the system's refusals can be explained."""

from __future__ import annotations

import os

# Each sets its variable only for the commands that it confines.
_VARIABLES = {
    "CODEX_SANDBOX": "Codex",
    "CODEX_SANDBOX_NETWORK_DISABLED": "Codex",
    "SANDBOX_RUNTIME": "Claude Code",
}


def name() -> str | None:
    """The agent whose sandbox this seems to be. It may word a failure, but never predict one."""
    for variable, agent in _VARIABLES.items():
        if os.environ.get(variable):
            return agent
    return None


def way_out() -> str:
    """The clause that ends a message about a refusal which a sandbox may have caused."""
    agent = name()
    if agent is None:
        return "if this is a sandbox, run the command outside it"
    return f"this looks like {agent}'s sandbox; run the command outside it"
