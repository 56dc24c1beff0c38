"""The one apply loop: judge each item again, journal, act, and put back whatever fails halfway."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Mapping, NamedTuple, Sequence

from sweepkit.core import access, codec, expiry, keeping, relocation, rollback, runs, undo
from sweepkit.core.cleaner import Cleaner, NotOffered
from sweepkit.core.freed import Meter
from sweepkit.core.item import KEEP, LATER, AnyItem
from sweepkit.core.journal import Entry, Run, Subject
from sweepkit.core.kind import AnyKind
from sweepkit.core.memory import Memory, how_to_see_keeps, why_kept
from sweepkit.core.occupancy import IDLE_SHELL
from sweepkit.core.outcome import DONE, FAILED, GONE, SKIPPED, WOULD, Action, Outcome
from sweepkit.core.plan_file import digest_of
from sweepkit.core.recheck import judge_again
from sweepkit.core.reverser import IRREVERSIBLE
from sweepkit.core.scrap import ScrapDeleter
from sweepkit.core.setting import Setting
from sweepkit.core.steps import FinalStep
from sweepkit.errors import EXPECTED, Conflict, UsageError, explain, is_disk_full
from sweepkit.host.sizes import Measured
from sweepkit.text import some_of


class Applied(NamedTuple):
    run_id: str  # empty when nothing was changed
    outcomes: list[Outcome]
    notices: list[str]
    advice: list[str]
    totals: dict[str, int]
    put_back: Sequence[str] = ()  # the ids of the failed items that are wholly as they were
    freed_bytes: int = 0
    trashed_bytes: int = 0


class ApplyLoop:
    """Items are taken in the order of their `kinds`. To run for real, the caller must hold the state lock."""

    def __init__(self, setting: Setting, kinds: Sequence[AnyKind], for_real: bool) -> None:
        self._setting = setting
        self._kinds = kinds
        self._for_real = for_real
        self._reversers = undo.reversers_of(kinds)
        self._memory = Memory.load(kinds)
        self._digest = digest_of(setting.plan)
        self._cleaners: dict[str, Cleaner[Any, Any]] = {}
        self._run: Run | None = None
        self._origins: dict[str, dict[str, Any]] = {}
        self._outcomes: dict[str, Outcome] = {}
        self._finished: list[AnyItem] = []
        self._put_back: list[str] = []
        self._notices: list[str] = []
        self._advice: list[str] = []
        self._meter = Meter(setting)
        self._scrap = ScrapDeleter(setting.progress, self._notices.append)
        self._disk_is_full = False

    def apply(self, items: Sequence[AnyItem]) -> Applied:
        """The plan's keeps are carried out too. They come last, since settling a note changes its checkout."""
        keeps = self._setting.plan.keeps
        items = [item for item in items if not item.is_kept]
        self.prepare(items)
        stored, problems = runs.load_all()
        self._notices += problems
        self._take_up_earlier_runs(stored, items)
        self._skip_kept(items)
        for kind in self._kinds:
            waiting = [item for item in kind.among(items) if item.id not in self._outcomes]
            if waiting:
                with self._scrap.finishing():
                    self._apply_kind(self._cleaners[kind.name], waiting, len(items))
        kept = keeping.keep(keeps, self._begin, self._for_real)
        if self._run:
            self._run.end()
        self._check_afterwards()

        outcomes = [self._outcomes[item.id] for item in items if item.id in self._outcomes]
        if len(outcomes) < len(items):
            self._notices.append(f"stopped there, with {len(items) - len(outcomes)} more left untouched")
        self._notices += runs.interruptions(stored)
        totals = {}
        for cleaner in self._cleaners.values():
            self._notices += [notice for notice in cleaner.notices() if notice not in self._notices]
            totals.update(cleaner.totals())
        run_id = self._run.id if self._run else ""
        freed = max(self._meter.freed_bytes - self._scrap.undeleted_bytes, 0)
        trashed = self._meter.trashed_bytes + self._scrap.undeleted_bytes
        return Applied(run_id, outcomes + kept, self._notices, self._advice, totals, self._put_back, freed, trashed)

    def prepare(self, items: Sequence[AnyItem]) -> None:
        """Raises, before any change, if the run cannot be carried out as asked."""
        for item in items:
            _check_decision(item)
            if item.kind.name not in self._cleaners:
                self._cleaners[item.kind.name] = item.kind.cleaner(self._setting)
        written = []
        for kind in self._kinds:
            own = kind.among(items)
            if own:
                self._cleaners[kind.name].check(own)
            for item in own:
                written += self._cleaners[kind.name].writes_to(item)
        if items:
            self._notices += access.check(written, self._for_real)

    def _take_up_earlier_runs(self, stored: Sequence[Run], items: Sequence[AnyItem]) -> None:
        resumed = self._run_to_resume(stored)
        expired = expiry.expire([run for run in stored if run is not resumed], self._for_real)
        self._notices += expired.notices
        self._meter.freed_bytes += expired.freed_bytes
        by_id = {item.id: item for item in items}
        half_done = runs.half_done_entries(stored, by_id)
        if self._for_real:
            rollback.put_back_in_bulk(half_done, self._reversers)
        for entry in half_done:
            self._recover(by_id[entry.item_id], entry)
        if resumed and self._for_real:
            self._run = resumed
            keeping.close_cut_off_keeps(resumed)
        if self._for_real:
            self._meter.freed_bytes += self._scrap.delete_left_by(stored)

    def _skip_kept(self, items: Sequence[AnyItem]) -> None:
        """The plan may be older than a keep."""
        for item in items:
            keeper = self._memory.keeper_of(item)
            if keeper and item.id not in self._outcomes:
                self._stop(item, SKIPPED, f"{why_kept(keeper, item)}; {how_to_see_keeps()}")

    def _run_to_resume(self, stored: Sequence[Run]) -> Run | None:
        """The same plan continues the run that it was cut off in."""
        clean_ups = [run for run in stored if not run.is_routine]
        if clean_ups and not clean_ups[-1].ended and clean_ups[-1].plan_digest == self._digest:
            return clean_ups[-1]
        return None

    def _recover(self, item: AnyItem, entry: Entry) -> None:
        """Put back what a crash left half done, so that the item is judged whole."""
        if not self._for_real:
            self._stop(item, WOULD, f"run {entry.run.id} left it half done; it is put back, then judged again")
            return
        try:
            rollback.put_back(entry, self._reversers)
        except Conflict:
            pass  # newer files stand where the rest would go, so the item is whole; the run keeps the older ones
        except EXPECTED as error:
            self._stop(item, FAILED, f"it is half done, and {rollback.not_put_back(entry, error)}")

    def _apply_kind(self, cleaner: Cleaner[Any, Any], items: Sequence[AnyItem], total: int) -> None:
        for batch in cleaner.batches(items):
            if self._disk_is_full:
                return
            self._setting.progress(f"{len(self._outcomes) + 1} of {total}: {_label(batch[0])}")
            cleaner.begin_batch(batch)
            ready = []
            for shown in batch:
                fresh = self._judge_again(cleaner, shown)
                if fresh:
                    ready.append(fresh)
            if not ready:
                continue
            if not self._for_real:
                cleaner.rehearse(ready)
                for item in ready:
                    self._succeed(item, WOULD)
                continue
            entries: dict[str, Entry] = {}
            with self._meter.watching(ready, entries, self._scrap) as measured:
                if all(map(_is_final, ready)):
                    self._act_for_good(cleaner, ready, entries)
                else:
                    self._act(cleaner, ready, entries, measured)

    def _judge_again(self, cleaner: Cleaner[Any, Any], shown: AnyItem) -> AnyItem | None:
        """None if the item's turn ends here, with its outcome recorded."""
        unsettled = []
        for awaited_id in shown.links.waits_for:
            awaited = self._outcomes.get(awaited_id)
            if awaited and awaited.status in (SKIPPED, FAILED):
                unsettled.append(awaited.label)
        if unsettled:
            self._stop(shown, SKIPPED, f"it waits for {some_of(unsettled)}, which was not settled")
            return None
        try:
            fresh = judge_again(cleaner, shown)
        except NotOffered as refusal:
            self._stop(shown, SKIPPED, str(refusal))
            return None
        except EXPECTED as error:
            self._stop(shown, SKIPPED, f"it cannot be checked: {explain(error)}")
            self._disk_is_full |= is_disk_full(error)
            return None
        if fresh is None:
            self._stop(shown, GONE, "already gone")
        return fresh

    def _begin(self, item: AnyItem) -> Entry:
        return self._started_run().begin_all([self._subject(item)])[0]

    def _started_run(self) -> Run:
        if self._run is None:
            self._run = runs.start(self._setting.plan.tool, self._digest)
        return self._run

    def _subject(self, item: AnyItem) -> Subject:
        footprint = item.kind.footprint(item.data)
        if footprint.repo and not footprint.repo_is_gone and footprint.repo not in self._origins:
            self._origins[footprint.repo] = relocation.origin_of(footprint.repo)
        origin = self._origins.get(footprint.repo)
        return Subject(item.id, item.kind.name, _label(item), origin, codec.stable_fields(item.data))

    def _act_for_good(self, cleaner: Cleaner[Any, Any], items: Sequence[AnyItem], entries: dict[str, Entry]) -> None:
        """Nothing can be put back, so the journal only tells undo what to list. A full disk does not stop this."""
        with suppress(OSError):
            for item in items:
                entry = entries[item.id] = self._begin(item)
                for step in item.kind.steps(item):
                    entry.record(IRREVERSIBLE, step.text())
                entry.conclude("the apply was cut off, or could not record its end")
        try:
            failures = cleaner.finish(items)
        except EXPECTED as error:
            failures = {item.id: explain(error) for item in items}
        for item in items:
            if item.id in entries:
                entries[item.id].conclude(failures.get(item.id, ""))
            if item.id in failures:
                self._stop(item, FAILED, failures[item.id])
            else:
                self._succeed(item, DONE)

    def _act(
        self, cleaner: Cleaner[Any, Any], items: Sequence[AnyItem], entries: dict[str, Entry], measured: Measured
    ) -> None:
        try:
            run = self._started_run()
            for entry in run.begin_all([self._subject(item) for item in items]):
                entries[entry.item_id] = entry
            failures = cleaner.act([(item, entries[item.id]) for item in items])
            run.finish_all([entries[item.id] for item in items if item.id not in failures])
        except EXPECTED as error:
            failures = {item.id: explain(error) for item in items}
            self._disk_is_full |= is_disk_full(error)
        except KeyboardInterrupt:
            raise KeyboardInterrupt(*self._abandon(entries)) from None
        rollback.put_back_in_bulk([entry for entry in entries.values() if not entry.done], self._reversers)
        for item in reversed(items):  # a later item may have built on an earlier one, so it is put back first
            if item.id in failures:
                self._fail(item, entries.get(item.id), failures[item.id])
            else:
                self._scrap.delete_soon(entries[item.id], measured)
        for item in items:
            if item.id not in failures:
                self._finished.append(item)
                self._succeed(item, DONE)

    def _fail(self, item: AnyItem, entry: Entry | None, failure: str) -> None:
        """Record the failure, and put back what can go back."""
        if entry is None:
            self._stop(item, FAILED, failure)
        elif entry.unfinished:  # its step has said how it stands
            self._stop(item, FAILED, f"{failure}; {entry.unfinished}")
        elif entry.done:
            entry.conclude(failure)
            self._stop(item, FAILED, f"it is only partly done: {failure}")
        else:
            remark, lost = rollback.roll_back(entry, self._reversers)
            if remark is None:
                self._put_back.append(item.id)
            self._stop(item, FAILED, f"{failure}; {remark}" if remark else failure, lost)

    def _abandon(self, entries: Mapping[str, Entry]) -> list[str]:
        """Put back the unfinished items. Returns a remark on each that is not as it was."""
        remarks = []
        rollback.put_back_in_bulk(list(entries.values()), self._reversers)
        for entry in reversed(list(entries.values())):
            remark = entry.unfinished if entry.done else rollback.roll_back(entry, self._reversers).remark
            if remark:
                remarks.append(f"{entry.label}; {remark}")
        return remarks

    def _check_afterwards(self) -> None:
        """Each step looks at whether it really happened. Only then is the user advised on what to do next."""
        gone = [item for item in self._finished if self._is_really_gone(item)]
        for kind in self._kinds:
            own = kind.among(gone)
            if own:
                self._advice += self._cleaners[kind.name].advice(own)

    def _is_really_gone(self, item: AnyItem) -> bool:
        leftovers = []
        try:
            for step in item.kind.steps(item):
                leftovers += step.leftovers(self._setting)
        except EXPECTED as error:
            self._stop(item, FAILED, f"it could not be checked afterwards: {explain(error)}")
            return False
        if leftovers:
            self._stop(item, FAILED, f"it was removed, but {some_of(leftovers)} is there again")
        return not leftovers

    def _succeed(self, item: AnyItem, status: str) -> None:
        steps = [step for step in item.kind.steps(item) if step.text()]
        actions = tuple(Action(step.text(), reversible=step.loss() is None) for step in steps)
        warnings = tuple(reason.text for reason in item.reasons if reason.code == IDLE_SHELL)
        self._advice += self._cleaners[item.kind.name].left_to_user(item)
        self._outcomes[item.id] = Outcome(item.id, item.kind.name, _label(item), status, "", actions, warnings)

    def _stop(self, item: AnyItem, status: str, message: str, lost: tuple[str, ...] = ()) -> None:
        self._outcomes[item.id] = Outcome(item.id, item.kind.name, _label(item), status, message, lost=lost)


def _label(item: AnyItem) -> str:
    return item.kind.label(item.data)


def _is_final(item: AnyItem) -> bool:
    return all(isinstance(step, FinalStep) for step in item.kind.steps(item))


def _check_decision(item: AnyItem) -> None:
    decision, kind = item.decision.name, item.kind
    if decision and decision not in kind.decisions and not item.takes_an_offer:
        allowed = ", ".join(dict.fromkeys((*kind.decisions, KEEP, LATER)))
        raise UsageError(f'"{decision}" is not a decision for a {kind.name} ({item.id}); use {allowed}')
