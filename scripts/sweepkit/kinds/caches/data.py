"""What a plan stores about a folder that a browser tool left, and about how the scan was asked."""

from dataclasses import dataclass
from typing import Sequence

from sweepkit.core.codec import absolute_path, volatile

# Reason codes that more than the judge reads.
REFUSED = "refused"
INSTALLED = "installed"  # a download that some project may still need, whether or not we can name one


@dataclass(frozen=True)
class CacheData:
    """The path says what is deleted. The rest only describes it."""

    path: str = absolute_path()
    tool: str = volatile("")
    reinstall: str = volatile("")  # the command that brings it back
    apparent: bool = volatile(False)  # it shares its blocks, so its size is not what deleting frees
    pinned_by: Sequence[str] = volatile(())  # the projects that need this very build


@dataclass(frozen=True)
class Options:
    include: Sequence[str] = ()
