"""What the judges are told. Facts are plain values: nothing in them can ask the system."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from sweepkit.core.verdicts import Finding
from sweepkit.host.checkout import Contents
from sweepkit.host.forge.model import Dependents, PullRequest
from sweepkit.host.ignored import Ignored
from sweepkit.host.port_registry import HeldPort
from sweepkit.host.worktree_list import Worktree
from sweepkit.kinds.worktrees.dashboards import Dashboards
from sweepkit.kinds.worktrees.data import PRESENT, UpperTip
from sweepkit.kinds.worktrees.landing.proof import Proof


class TipFacts(NamedTuple):
    """What became of the last commit of a branch or a worktree."""

    commit: str
    proof: Proof | None
    has_own_work: bool
    pulls: Sequence[PullRequest]  # ours, under the branch's name
    targets: str  # their names, for a message
    problem: str = ""  # why the history could not be read
    dependents: Mapping[str, Dependents] = {}  # by remote, for those that were asked

    @property
    def upper(self) -> UpperTip | None:
        return self.proof.upper if self.proof else None


class Usage(NamedTuple):
    """Who is using a folder."""

    occupancy: Sequence[Finding] = ()  # about every process but its own viewers
    dashboards: Dashboards = Dashboards()
    ports: Sequence[HeldPort] = ()  # held for it, and with a listener
    problem: str = ""


class Ahead(NamedTuple):
    commits: int = 0  # that no target has
    unpushed: int = 0  # those of them that no remote-tracking ref leads to


class Standing(NamedTuple):
    """What helps the user to tell abandoned work from live work. None where it was not read."""

    last_used: int | None = None
    idle_days: int | None = None
    ahead: Ahead | None = None
    tracked_by: Sequence[str] = ()  # the apps that still list the worktree


class BranchFacts(NamedTuple):
    repo: str
    name: str
    tip: TipFacts
    used_by: Sequence[str] = ()  # the worktrees that have it checked out, or need it
    twins: Sequence[str] = ()  # other branches whose names git cannot keep apart from this one
    standing: Standing = Standing()


class RemoteBranchFacts(NamedTuple):
    repo: str
    remote: str
    name: str
    tip: TipFacts
    is_own: bool  # the user wrote its last commit


class WorktreeFacts(NamedTuple):
    repo: str
    worktree: Worktree
    tip: TipFacts
    state: str = PRESENT
    moved_to: str = ""  # where its folder was found, though git thinks that it is missing
    usage: Usage = Usage()
    also_used_by: Sequence[str] = ()  # other worktrees that have, or need, its branch
    twins: Sequence[str] = ()  # of its branch
    encloses: Sequence[str] = ()  # other worktrees, the repository or Sweepkit's state
    include_detached: bool = False
    is_pool_slot: bool = False
    lock_is_stale: bool = False  # an agent locked it, and has exited
    contents: Contents | None = None
    ignored: Ignored = Ignored([], [], [])
    staged: Sequence[str] = ()  # read from its index alone, when there is no checkout
    fingerprint: str = ""
    problem: str = ""
    submodules_with_work: Sequence[str] = ()
    untracked_foreign: Sequence[str] = ()  # repositories and mounts among its untracked files
    links: Sequence[str] = ()  # the symlinks from outside that need its build output
    filtered: Sequence[str] = ()
    standing: Standing = Standing()


class StrayFacts(NamedTuple):
    repo: str
    path: str
    evidence: str  # what shows that it was a worktree
    moved: bool = False  # git still has an entry for it, under its old path
    abandoned: bool = False  # its repository is gone
    usage: Usage = Usage()
    encloses: Sequence[str] = ()
    fingerprint: str = ""
    note_files: Sequence[str] = ()  # the fingerprint leaves these out
    problem: str = ""
