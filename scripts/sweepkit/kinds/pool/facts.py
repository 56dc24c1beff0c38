"""What the judges are told about a slot and about an output base."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple, Sequence

from sweepkit.core.verdicts import Finding, Judged
from sweepkit.kinds.pool.data import BaseData, SlotData


class BaseUse(NamedTuple):
    """Who, besides us, has a claim on an output base."""

    blindness: Finding | None = None  # why the process table cannot be believed
    server_pid: int = 0
    is_another_users: bool = False
    users: Sequence[Finding] = ()


class Workspace(Enum):
    """What stands at the path that a base names as its workspace."""

    UNNAMED = auto()
    PRESENT = auto()
    EMPTY = auto()
    DELETED = auto()
    MAYBE_UNMOUNTED = auto()
    UNREADABLE = auto()


class BaseFacts(NamedTuple):
    data: BaseData
    max_idle_days: float
    workspace: Workspace
    workspace_error: str = ""  # why it is unreadable
    use: BaseUse = BaseUse()
    # If a delete was stopped just before its last step: how the base was judged while it had files.
    before_emptying: Judged[BaseData] | None = None


class SlotFacts(NamedTuple):
    data: SlotData
    max_idle_days: float
    state: str
    lease_name: str = ""
    has_folder: bool = True
    has_clone: bool = True  # the clone that owns it is still there
    is_worktree: bool = False  # git has an entry for it
    is_foreign: bool = False  # something that the pool did not make stands at its path
    base_use: BaseUse = BaseUse()
    users: Sequence[Finding] = ()  # of its own folder
