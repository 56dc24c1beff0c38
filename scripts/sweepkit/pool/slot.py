"""A slot's record, as pool.json stores it.

The codec reads these annotations at run time, so they are spelled as Python 3.8 can.
"""

import json
import os
import re
import time
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import Any, Dict, Sequence

from sweepkit.core import codec
from sweepkit.host.agents.identity import Agent
from sweepkit.host.environment import random_hex
from sweepkit.host.processes.liveness import Mark

FREE = "free"
RESERVED = "reserved"  # an `add` is filling it
LEASED = "leased"

BY_HOOK = "hook"  # as an agent's `source`, which every release can read

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
DAY_MS = 24 * HOUR_MS

SLOT_ID = re.compile(r"[0-9a-f]{12}")
_LEASES_REMEMBERED = 10
_NO_AGENT = Agent()


def now_ms() -> int:
    return int(time.time() * 1000)


@dataclass(frozen=True)
class Lease:
    name: str = ""
    agent: Agent = _NO_AGENT
    leased_ms: int = 0
    released_ms: int = 0  # 0 while it lasts


@dataclass(frozen=True)
class Claimer:
    """The process of the `add` that has reserved a slot."""

    pid: int = 0
    start: str = ""
    scope: str = ""

    @property
    def mark(self) -> Mark:
        return Mark(self.pid, self.start, self.scope)


@dataclass(frozen=True)
class Slot:
    id: str = ""
    owner: str = ""  # the git folder of the clone that it belongs to
    state: str = FREE

    # These last as long as the lease, or the reservation.
    name: str = ""
    lease_id: str = ""
    agent: Agent = _NO_AGENT
    detached: str = ""
    base: str = ""
    base_sha: str = ""
    claimer: Claimer = Claimer()
    made_branch_at: str = ""  # so that an abandoned `add` can be taken back
    is_releasing: bool = False

    # These are carried from lease to lease.
    last_branch: str = ""
    last_commit: str = ""
    lockfiles: str = ""  # a digest
    caches: Sequence[str] = ()
    had_base: bool = False
    created_ms: int = 0
    used_ms: int = 0
    lease_count: int = 0
    history: Sequence[Lease] = ()

    @classmethod
    def new(cls, owner: str) -> "Slot":
        return cls(random_hex(6), owner, created_ms=now_ms())

    @property
    def is_by_hook(self) -> bool:
        return self.agent.source == BY_HOOK

    @cached_property
    def json_text(self) -> str:
        """It is kept, since a pool's file is written whole for each slot that changes."""
        return json.dumps(to_json(self))

    def held_by(self, agent: Agent) -> "Slot":
        """The record after a new lease, or a take-over."""
        now = now_ms()
        remembered = Agent(
            kind=agent.kind,
            id=agent.id,
            cwd=agent.cwd,
            harness_id=agent.harness_id,
            store=agent.store,
        )
        history = (*self._history_ended_at(now), Lease(self.name, remembered, now))
        return replace(
            self,
            state=LEASED,
            lease_id=random_hex(8),
            agent=_seen_at(agent, now),
            claimer=Claimer(),
            made_branch_at="",
            used_ms=now,
            history=history[-_LEASES_REMEMBERED:],
        )

    def renewed_by(self, agent: Agent) -> "Slot":
        """The record after its holder has asked for it again, perhaps from a new process."""
        now = now_ms()
        return replace(self, agent=_seen_at(agent, now), used_ms=now)

    def freed(self) -> "Slot":
        """The record after the lease, or the reservation, has ended."""
        free = replace(
            self,
            state=FREE,
            name="",
            lease_id="",
            agent=_NO_AGENT,
            detached="",
            base="",
            base_sha="",
            claimer=Claimer(),
            made_branch_at="",
            is_releasing=False,
        )
        if self.state != LEASED:
            return free
        now = now_ms()
        history = self._history_ended_at(now)
        return replace(free, last_branch=self.name, used_ms=now, history=history)

    def _history_ended_at(self, now: int) -> Sequence[Lease]:
        return tuple(replace(lease, released_ms=lease.released_ms or now) for lease in self.history)


def _seen_at(agent: Agent, now: int) -> Agent:
    """Nothing is recorded of a person."""
    if not agent.kind:
        return agent
    return replace(agent, seen_ms=now)


def to_json(slot: Slot) -> Dict[str, Any]:
    return codec.encode(slot, omit_defaults=True)


def slot_from(document: object) -> Slot:
    """Raises ValueError unless every field has its type, and the record can be acted on safely."""
    if not isinstance(document, dict):
        raise ValueError("slot has the wrong type")
    try:
        slot = codec.decode(Slot, document)
    except codec.WrongField as error:
        raise ValueError(f"{error.field_name} has the wrong type") from None
    _refuse_nulls(slot, document)
    if not (
        SLOT_ID.fullmatch(slot.id)
        and os.path.isabs(slot.owner)
        and slot.state in (FREE, RESERVED, LEASED)
        and all(map(_stays_inside, slot.caches))
    ):
        raise ValueError("a slot's id, owner, state or caches are wrong")
    return slot


def _refuse_nulls(record: Any, document: Dict[str, Any]) -> None:
    """The codec takes a null for the default, and by default a slot is free and has no holder."""
    for field in fields(record):
        if field.name not in document:
            continue
        value, stored = getattr(record, field.name), document[field.name]
        if stored is None:
            raise ValueError(f"{field.name} has the wrong type")
        if field.name == "history":
            for lease, stored_lease in zip(value, stored):
                _refuse_nulls(lease, stored_lease)
        elif is_dataclass(value):
            _refuse_nulls(value, stored)


def _stays_inside(path: str) -> bool:
    return bool(path) and not os.path.isabs(path) and ".." not in path.split("/")
