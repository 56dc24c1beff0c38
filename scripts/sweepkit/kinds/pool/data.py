"""What a plan stores of a pool slot and of an output base."""

from dataclasses import dataclass
from typing import Optional, Sequence

from sweepkit.core.codec import absolute_path, volatile

TOOL = "pool"
IDLE_DAYS = 30
WHOLE_FOLDER = "."  # stands alone in `saved` when the slot's files cannot be told apart


@dataclass(frozen=True)
class Options:
    max_idle_days: float = IDLE_DAYS


@dataclass(frozen=True)
class SlotData:
    path: str = absolute_path()
    slot: str = volatile("")  # its id
    pool: str = volatile("")
    branch: str = volatile("")
    output_base: str = volatile("")  # empty if it has none
    idle_ms: int = volatile(0)
    lease_count: int = 0  # any lease since the scan raises it
    owner: str = volatile("")
    saved: Sequence[str] = volatile(())  # what goes to the trash, relative to the slot
    caches: Sequence[str] = volatile(())


@dataclass(frozen=True)
class BaseData:
    path: str = absolute_path()
    workspace: str = ""  # empty if the base does not name it
    idle_ms: int = volatile(0)
    found_from: Sequence[str] = volatile(())  # workspaces whose rc files lead to its root
    slot: str = volatile("")  # the id of the slot that holds its workspace, if one does
    # The rest describes that slot.
    pool: Optional[str] = volatile(None)
    state: Optional[str] = volatile(None)
    branch: Optional[str] = volatile(None)
    holder: Optional[str] = volatile(None)
    owner_gone: Optional[bool] = volatile(None)
