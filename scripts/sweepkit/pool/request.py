"""What `add` is asked for."""

from __future__ import annotations

from typing import NamedTuple

from sweepkit.host.agents.identity import Agent


class Request(NamedTuple):
    name: str  # a branch, or with `detach`, any revision
    agent: Agent
    create_at: str | None = None  # the revision at which to start the branch
    detach: bool = False
    take_over: bool = False
    fresh: bool = False  # no free slot may be reused
