"""What the judges are told."""

from __future__ import annotations

from typing import Mapping, NamedTuple, Sequence

from sweepkit.host.checkout import Contents
from sweepkit.host.forge.model import Dependents, PullRequest
from sweepkit.host.ignored import Ignored
from sweepkit.host.port_registry import HeldPort
from sweepkit.host.processes.table import ProcessTable
from sweepkit.host.worktree_list import Worktree
from sweepkit.kinds.worktrees.dashboards import Dashboards
from sweepkit.kinds.worktrees.landing.proof import Proof

PRESENT = "present"
MISSING = "missing"
UNLINKED = "unlinked"  # the folder is there without its .git file, as an interrupted removal leaves it
FOREIGN = "foreign"  # the folder is now another checkout


class TipFacts(NamedTuple):
    commit: str
    proof: Proof | None
    started: bool
    pulls: Sequence[PullRequest]  # ours, under the branch's name
    targets: str  # their names, for a message
    problem: str = ""  # why the history could not be read
    dependents: Mapping[str, Dependents] = {}  # by remote, for those that were asked


class Usage(NamedTuple):
    """Who is using a folder."""

    table: ProcessTable
    dashboards: Dashboards
    ports: Sequence[HeldPort]  # held for it, and with a listener
    problem: str = ""


class WorktreeFacts(NamedTuple):
    worktree: Worktree
    state: str
    tip: TipFacts
    usage: Usage
    also_used_by: Sequence[str]  # other worktrees that have, or need, its branch
    encloses: Sequence[str]  # other worktrees, the repository or Sweepkit's state
    include_detached: bool
    is_pool_slot: bool
    contents: Contents | None = None
    ignored: Ignored = Ignored([], [], [])
    staged: Sequence[str] = ()  # read from its index alone, when there is no checkout
    problem: str = ""


class StrayFacts(NamedTuple):
    path: str
    evidence: str
    moved: bool  # git still has an entry for it, under its old path
    usage: Usage
    encloses: Sequence[str]
    fingerprint: str = ""
    problem: str = ""
