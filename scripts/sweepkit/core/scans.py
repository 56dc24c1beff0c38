"""What a sweep gives each kind to look at, and what it gets back."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Callable, Collection, Mapping, NamedTuple, Sequence

from sweepkit.core.item import AnyItem
from sweepkit.errors import SweepkitError
from sweepkit.host.checkout_reader import CheckoutReader
from sweepkit.host.inbound_links import Links
from sweepkit.host.paths import is_same
from sweepkit.host.processes.table import ProcessTable
from sweepkit.host.repo import Repo
from sweepkit.host.sizes import Tally

MACHINE = "this machine"
IDLE_DAYS = 7


class Project(NamedTuple):
    """A repository that a sweep covers."""

    git_dir: str
    checkout: str  # the one by which it was found
    is_named: bool  # the user pointed at that checkout

    def open(self) -> Repo:
        return _opened(self)


@lru_cache(maxsize=1)  # the scans of one repository follow each other
def _opened(project: Project) -> Repo:
    repo = Repo.containing(project.checkout)
    if not is_same(repo.git_dir, project.git_dir):  # git climbs past a damaged repository, into any that encloses it
        raise SweepkitError(f"git does not take {project.git_dir} for a repository")
    return repo


@dataclass(frozen=True)
class Scope:
    projects: Sequence[Project] = ()
    offline: bool = False
    current: Sequence[str] = ()  # the checkouts that the user named, then the working directory
    keep: Sequence[str] = ()
    idle_days: float = IDLE_DAYS

    @cached_property
    def links(self) -> Links:
        return Links(project.git_dir for project in self.projects)

    @cached_property
    def readers(self) -> Mapping[Project, CheckoutReader]:
        return {project: CheckoutReader(self.links, remembers=True) for project in self.projects}


class Tables(NamedTuple):
    """One reading of the process table serves a whole sweep."""

    now: ProcessTable
    later: ProcessTable  # as it will be once the processes that a folder may wait for have been ended


@dataclass(frozen=True)
class Found:
    """The result of one scan. A kind may extend it with what its own `holds` needs to know."""

    items: Sequence[AnyItem] = ()
    notices: Sequence[str] = ()
    failure: str = ""  # why part of the scan failed, though the rest stands
    # The pids that will be gone once its safe items are, and the asks that a folder may follow.
    ending: Collection[int] = ()
    needed_checkouts: Sequence[str] = ()  # its items are applied from these, so nothing may offer them
    keep_patterns_used: Collection[str] = ()
    counted: Mapping[str, Tally] = field(default_factory=dict)  # the folders that it has walked, with their sizes
    hints: Sequence[str] = ()  # a report gives each once, however many scans have it


class Scan(NamedTuple):
    place: str  # a checkout, or MACHINE
    name: str
    run: Callable[[Tables], Found]
    ends_processes: bool = False  # it then runs before the others, which are told what it would end
    shares_reader: bool = False  # such scans of one place run one after the other, so that nothing is read twice
    load: Callable[[], object] | None = None  # imports what is slow to load, once, while other scans are at work
