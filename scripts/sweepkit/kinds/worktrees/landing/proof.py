"""What can be shown about a commit's fate."""

from __future__ import annotations

from typing import NamedTuple

MERGED = "merged"
SQUASHED = "squash-merged"
REBASED = "rebase-merged"
PULL_MERGED = "pr-merged"
NO_CHANGE = "no-change"
CANCELS_OUT = "cancels-out"
PARTLY_UNDONE = "partly-undone"
ONLY_PUSHED = "only-pushed"


class Target(NamedTuple):
    name: str  # as people write it: origin/main
    commit: str
    branch: str  # the local branch of the same name, which is never offered
    is_side: bool = False  # a remote that may be a deployment or a peer, where a push is no landing


class Revert(NamedTuple):
    commit: str
    is_whole: bool  # it is known that all of the work was taken back


class Proof(NamedTuple):
    code: str
    target: str
    commit: str = ""  # the target's commit that it landed as
    on_mainline: bool = False  # the tip is itself on the target's first-parent line
    revert: Revert | None = None  # what took it back afterwards

    @property
    def is_firm(self) -> bool:
        return self.code in (MERGED, SQUASHED, REBASED, PULL_MERGED)
