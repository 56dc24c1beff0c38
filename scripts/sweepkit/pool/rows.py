"""The rows of a listing. The tables show some of their fields, and the JSON has them all, by name."""

from __future__ import annotations

from typing import Any, NamedTuple, Sequence

from sweepkit.pool.head import detached_name


class Holder(NamedTuple):
    kind: str
    id: str
    pid: int
    pid_start: str
    cwd: str
    project: str
    source: str
    seen_ms: int
    harness_id: str


class PastHolder(NamedTuple):
    kind: str
    id: str
    cwd: str
    harness_id: str
    project: str


class LeaseRow(NamedTuple):
    name: str
    agent: PastHolder | None  # None for a person
    leased_ms: int
    released_ms: int


class SlotRow(NamedTuple):
    slot: str
    state: str
    name: str
    reserved_for: str
    reservation_abandoned: bool
    branch: str
    branch_verified: bool
    detached: str
    base: str
    base_sha: str
    agent: Holder | None  # None for a person, and in a free slot
    session_state: str
    process: str
    session_project: str
    resume: str
    path: str
    last_branch: str
    owner: str
    owned_here: bool
    ownership_known: bool
    adoptable: bool
    unlisted: bool
    stranded: bool
    idle_days: int
    idle_ms: int
    created_days: int
    age_ms: int
    lease_count: int
    history: Sequence[LeaseRow]
    had_base: bool
    output_base: str
    server_pid: int
    output_base_present: bool
    warmth: str
    caches: Sequence[str]
    lease_id: str
    used_ms: int
    notes: Sequence[str] = ()

    @property
    def shown_branch(self) -> str:
        if self.branch:
            return self.branch
        if self.detached:
            return detached_name(self.detached)
        return self.name


class PoolRow(NamedTuple):
    pool: str
    remote: str
    reconciled: bool  # its records were checked against git
    folder: str
    notices: Sequence[str]
    slots: Sequence[SlotRow]


class SessionLease(NamedTuple):
    repo: str
    slot: str
    path: str
    branch: str
    active: bool
    held: str
    held_ms: int
    ended_ms: int
    status: str


class SessionRow(NamedTuple):
    kind: str
    id: str
    current: bool  # it is the one that is asking
    project: str
    resume: str
    leases: list[SessionLease]


def as_json(value: Any) -> Any:
    """A row becomes an object, and so does a missing holder: an empty one."""
    if value is None:
        return {}
    if hasattr(value, "_asdict"):
        return {name: as_json(field) for name, field in value._asdict().items()}
    if isinstance(value, (list, tuple)):
        return list(map(as_json, value))
    return value
