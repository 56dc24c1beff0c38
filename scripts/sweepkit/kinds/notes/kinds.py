"""The kinds `note` and `commit`."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Callable, Mapping, Sequence

from sweepkit.core.cleaner import Cleaner
from sweepkit.core.footprint import Checkout, Footprint, Hold
from sweepkit.core.item import AnyItem, Item
from sweepkit.core.kind import AnyKind, Kind
from sweepkit.core.plan import Plan
from sweepkit.core.reverser import Reversers
from sweepkit.core.scans import Found, Project, Scan, Scope, Tables
from sweepkit.core.setting import Setting
from sweepkit.core.steps import Step
from sweepkit.core.verdicts import SAFE, Finding, Judged, judged
from sweepkit.core.view import View
from sweepkit.kinds.notes import labels, view
from sweepkit.kinds.notes.data import (
    COMMIT,
    COMMITTED,
    DELETE,
    FOLD,
    KEEP,
    NOTE,
    PARK,
    TOOL,
    CommitData,
    NoteData,
    SweepOptions,
)

if TYPE_CHECKING:  # the rules and their word tables are slow to load, and many commands meet no note
    from sweepkit.kinds.notes.facts import NoteFacts


class NoteKind(Kind["NoteFacts", NoteData]):
    name = noun = NOTE
    plural = "notes"
    data_type = NoteData
    tool = TOOL
    report_rank = 50
    decisions = (DELETE, FOLD, PARK, KEEP)
    removing_decisions = (DELETE, FOLD)
    destination_decisions = (FOLD,)

    def scans(self, scope: Scope) -> list[Scan]:
        scans = []
        for project in scope.projects:
            scans.append(Scan(project.checkout, "notes", partial(self._scan, project), load=_load_scan))
        return scans

    def _scan(self, project: Project, tables: Tables) -> Found:
        return _load_scan()(self, project, tables)

    def sweep_options(self, scope: Scope) -> SweepOptions:
        return SweepOptions(scope.current)

    def judge(self, facts: NoteFacts) -> Judged[NoteData]:
        from sweepkit.kinds.notes.judge import judge

        return judge(facts)

    def label(self, data: NoteData) -> str:
        return labels.label_of(data)

    def names(self, data: NoteData) -> list[str]:
        return labels.paths_of(data)

    def footprint(self, data: NoteData) -> Footprint:
        if data.files and all(file.tracking == COMMITTED for file in data.files):
            # A note that is committed in a finished worktree has landed with it.
            return Footprint(data.repo, goes_with=data.checkout)
        return Footprint(data.repo)

    def steps(self, item: Item[NoteData]) -> list[Step]:
        from sweepkit.kinds.notes.settling import steps_for

        return steps_for(item.data, item.decision)

    def view(self, item: Item[NoteData], plan: Plan) -> View:
        return view.view_of(item, plan)

    def cleaner(self, setting: Setting) -> Cleaner[NoteFacts, NoteData]:
        from sweepkit.kinds.notes.cleaner import NoteCleaner

        return NoteCleaner(setting)

    def reversers(self) -> Reversers:
        from sweepkit.kinds.notes.reversing import REVERSERS

        return REVERSERS

    def for_review(self, data: NoteData) -> NoteData:
        return replace(data, files=None)

    def holds(self, checkouts: Sequence[Checkout], found: Sequence[Found]) -> dict[str, Hold]:
        from sweepkit.kinds.notes.holds import holds_in_sweep

        return holds_in_sweep(checkouts, found)

    def holds_now(self, checkouts: Sequence[Checkout], plan: Plan) -> dict[str, Hold]:
        from sweepkit.kinds.notes.holds import holds_at_apply

        return holds_at_apply(self, checkouts, plan)


def _load_scan() -> Callable[[NoteKind, Project, Tables], Found]:
    from sweepkit.kinds.notes.scan import scan_project

    return scan_project


class CommitKind(Kind[str, CommitData]):
    """The commit that `--commit` asks for. No scan finds one, and its only fact is the checkout."""

    name = noun = COMMIT
    plural = "commits"
    data_type = CommitData
    tool = TOOL
    report_rank = 50

    def scans(self, scope: Scope) -> list[Scan]:
        return []

    def requested(self, flags: Mapping[str, Any], selected: Sequence[AnyItem]) -> list[Item[CommitData]]:
        if not flags.get("commit"):
            return []
        roots = dict.fromkeys(note.data.scanned_from for note in NOTE_KIND.among(selected))
        return list(map(self.item, roots))

    def judge(self, facts: str) -> Judged[CommitData]:
        return judged([facts], [Finding(SAFE, "asked", "--commit was given")], CommitData(facts))

    def label(self, data: CommitData) -> str:
        return data.path

    def footprint(self, data: CommitData) -> Footprint:
        return Footprint()

    def steps(self, item: Item[CommitData]) -> list[Step]:
        from sweepkit.kinds.notes.commit import Commit

        return [Commit(item.data.path)]

    def view(self, item: Item[CommitData], plan: Plan) -> View:
        return View(item.data.path, "Commit", "The decided files and the ledger are committed.")

    def cleaner(self, setting: Setting) -> Cleaner[str, CommitData]:
        from sweepkit.kinds.notes.commit import CommitCleaner

        return CommitCleaner(setting)


NOTE_KIND = NoteKind()
KINDS: list[AnyKind] = [NOTE_KIND, CommitKind()]
