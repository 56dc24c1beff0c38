"""A slot's record."""

from __future__ import annotations

import os
import time
from typing import Any, NamedTuple

from sweepkit.host.agents.identity import Agent
from sweepkit.host.processes.liveness import Mark

FREE, RESERVED, LEASED = "free", "reserved", "leased"
MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS
_HISTORY = 10


def now_ms() -> int:
    return int(time.time() * 1000)


class Lease(NamedTuple):
    name: str = ""
    agent: Agent = Agent()
    leased_ms: int = 0
    released_ms: int = 0


class Slot(NamedTuple):
    id: str = ""
    owner: str = ""  # the git folder of the clone that it belongs to
    state: str = FREE
    name: str = ""  # of the lease, or of what it is reserved for
    lease_id: str = ""
    agent: Agent = Agent()
    detached: str = ""
    base: str = ""
    base_sha: str = ""
    claimer: Mark = Mark()  # the `add` that has reserved it
    made_branch_at: str = ""  # so that an abandoned `add` can be taken back
    is_releasing: bool = False
    last_branch: str = ""
    last_commit: str = ""
    lockfiles: str = ""  # a digest
    caches: tuple[str, ...] = ()
    had_base: bool = False
    created_ms: int = 0
    used_ms: int = 0
    lease_count: int = 0
    history: tuple[Lease, ...] = ()

    def held_by(self, agent: Agent) -> Slot:
        """A new lease, or a take-over."""
        now = now_ms()
        lease = Lease(self.name, Agent(agent.kind, agent.id, cwd=agent.cwd, harness_id=agent.harness_id), now)
        held = self._replace(state=LEASED, lease_id=os.urandom(8).hex(), claimer=Mark(), made_branch_at="")
        history = (*self._ended(now), lease._replace(agent=lease.agent._replace(store=agent.store)))[-_HISTORY:]
        return held._replace(agent=agent._replace(seen_ms=now) if agent.kind else agent, used_ms=now, history=history)

    def freed(self) -> Slot:
        blank = Slot()._asdict()
        lease_fields = ("state", "name", "lease_id", "agent", "detached", "base", "base_sha", "claimer")
        slot = self._replace(**{name: blank[name] for name in (*lease_fields, "made_branch_at", "is_releasing")})
        if self.state != LEASED:
            return slot
        return slot._replace(last_branch=self.name, used_ms=now_ms(), history=self._ended(now_ms()))

    def _ended(self, now: int) -> tuple[Lease, ...]:
        return tuple(lease._replace(released_ms=lease.released_ms or now) for lease in self.history)


def to_json(value: Any) -> Any:
    """Leaves out the fields that have their default."""
    if hasattr(value, "_asdict"):
        defaults = value._field_defaults
        return {name: to_json(each) for name, each in value._asdict().items() if each != defaults[name]}
    return [to_json(each) for each in value] if isinstance(value, tuple) else value


def slot_from(document: Any) -> Slot:
    """Raises ValueError unless every field has its type."""
    slot: Slot = _typed(Slot(), document, "slot")
    inside = all(not os.path.isabs(path) and ".." not in path.split("/") and path for path in slot.caches)
    is_named = len(slot.id) == 12 and set(slot.id) <= set("0123456789abcdef") and os.path.isabs(slot.owner)
    if not (is_named and inside and slot.state in (FREE, RESERVED, LEASED)):
        raise ValueError("a slot's id, owner, state or caches are wrong")
    return slot


def _typed(default: Any, value: Any, name: str) -> Any:
    if hasattr(default, "_asdict") and isinstance(value, dict):
        known = (field for field in value if field in default._fields)
        return default._replace(**{field: _typed(getattr(default, field), value[field], field) for field in known})
    if type(default) is tuple and isinstance(value, list):
        return tuple(_typed(Lease() if name == "history" else "", each, "item") for each in value)
    if type(value) is not type(default) or (isinstance(value, str) and "\0" in value):
        raise ValueError(f"{name} has the wrong type")
    return value
