"""The one apply loop: judge each item again, journal, act, and put back whatever fails halfway."""

from __future__ import annotations

import os
from contextlib import suppress
from typing import Any, Mapping, NamedTuple, Sequence

from sweepkit.core import access, expiry, relocation, restore, runs, trash, undo
from sweepkit.core.handler import FinalHandler, Handler, Setting
from sweepkit.core.journal import Entry, Run
from sweepkit.core.outcome import DONE, FAILED, GONE, SKIPPED, WOULD, Outcome, file_counter
from sweepkit.core.plan import BLOCKED, Item
from sweepkit.core.plan_file import digest_of
from sweepkit.errors import EXPECTED, Conflict, SweepkitError, UsageError, explain, is_disk_full
from sweepkit.text import some_of

_WARNING_CODES = ("idle-shell",)


class Applied(NamedTuple):
    run_id: str  # "" when nothing was changed
    outcomes: list[Outcome]
    notices: list[str]
    advice: list[str]
    totals: dict[str, int]
    put_back: Sequence[str] = ()  # the ids of the failed items that are wholly as they were


class ApplyLoop:
    """Kinds are taken in the order of `handlers`. To run for real, the caller must hold the state lock."""

    def __init__(self, setting: Setting, handlers: Mapping[str, Handler], reversers: undo.Reversers) -> None:
        self._setting = setting
        self._handlers = handlers
        self._reversers = reversers
        self._digest = digest_of(setting.plan)
        self._run: Run | None = None
        self._outcomes: dict[str, Outcome] = {}
        self._finished: list[Item] = []
        self._notices: list[str] = []
        self._manual_steps: list[str] = []
        self._put_back: list[str] = []
        self._origins: dict[str, dict[str, Any]] = {}
        self._disk_is_full = False

    def apply(self, items: Sequence[Item], for_real: bool) -> Applied:
        self._check_input(items)
        stored, notices = runs.load_all()
        if items:
            folders = [folder for item in items for folder in self._handlers[item.kind].writes_to(item)]
            notices += access.check(folders, for_real)
        resumed = self._run_to_resume(stored)
        notices += expiry.expire([run for run in stored if run is not resumed], for_real)
        self._recover(stored, items, for_real)
        if for_real and resumed:
            self._resume(resumed)
        for kind, handler in self._handlers.items():
            waiting = [item for item in items if item.kind == kind and item.id not in self._outcomes]
            for batch in handler.batches(waiting) if waiting else []:
                if not self._disk_is_full:
                    self._setting.progress(f"{len(self._outcomes) + 1} of {len(items)}: {handler.label(batch[0])}")
                    self._apply_batch(handler, batch, for_real)
        if self._run:
            self._run.end()
        advice = self._manual_steps + self._check_afterwards()
        if untried := len(items) - len(self._outcomes):
            notices.append(f"stopped there, with {untried} more left untouched")
        notices += self._notices + runs.interruptions(stored)
        outcomes = [self._outcomes[item.id] for item in items if item.id in self._outcomes]
        used = (self._handlers[kind] for kind in dict.fromkeys(item.kind for item in items))
        totals = {name: total for handler in used for name, total in handler.totals().items()}
        return Applied(self._run.id if self._run else "", outcomes, notices, advice, totals, self._put_back)

    def _check_input(self, items: Sequence[Item]) -> None:
        for item in items:
            handler = self._handlers.get(item.kind)
            if handler is None:
                raise SweepkitError(
                    f'item {item.id} has an unknown kind, "{item.kind}"; update Sweepkit, or scan again'
                )
            if item.decision and item.decision not in handler.decisions:
                allowed = ", ".join((*handler.decisions, "later"))
                raise UsageError(f'"{item.decision}" is not a decision for a {item.kind} ({item.id}); use {allowed}')
            handler.label(item)
            item.fields.texts("waits_for")
        for kind in dict.fromkeys(item.kind for item in items):
            self._handlers[kind].check([item for item in items if item.kind == kind])

    def _recover(self, stored: Sequence[Run], items: Sequence[Item], for_real: bool) -> None:
        """Put back what a crash left half done, so that it is judged whole."""
        wanted = {item.id: item for item in items}
        for entry in runs.cut_off(stored, wanted):
            item = wanted[entry.item_id]
            if not for_real:
                self._conclude(item, WOULD, f"run {entry.run.id} left it half done; it is put back, then judged again")
                continue
            try:
                self._roll_back(entry)
            except Conflict:
                pass  # newer files stand where the rest would go, so the item is whole; the run keeps the older ones
            except EXPECTED as error:
                self._conclude(item, FAILED, f"it is half done, and {_not_put_back(entry, error)}")

    def _run_to_resume(self, stored: Sequence[Run]) -> Run | None:
        """The same plan continues the run that it was cut off in."""
        clean_ups = [run for run in stored if not runs.is_release(run)]
        if clean_ups and not clean_ups[-1].ended and clean_ups[-1].plan_digest == self._digest:
            return clean_ups[-1]
        return None

    def _resume(self, run: Run) -> None:
        self._run = run
        for entry in run.entries:
            if entry.done and entry.is_held:
                self._empty_scrap(entry)

    def _apply_batch(self, handler: Handler, batch: Sequence[Item], for_real: bool) -> None:
        ready = [fresh for fresh in (self._judge_again(handler, item) for item in batch) if fresh]
        if not for_real:
            handler.rehearse(ready)
            for item in ready:
                self._conclude(item, WOULD)
        elif ready and isinstance(handler, FinalHandler):
            self._act_for_good(handler, ready)
        elif ready:
            self._act(handler, ready)

    def _judge_again(self, handler: Handler, shown: Item) -> Item | None:
        awaited = filter(None, map(self._outcomes.get, shown.fields.texts("waits_for")))
        if unsettled := [each.label for each in awaited if each.status in (SKIPPED, FAILED)]:
            self._conclude(shown, SKIPPED, f"it waits for {some_of(unsettled)}, which was not settled")
            return None
        try:
            fresh = handler.observe(shown)
            if fresh is None:
                self._conclude(shown, GONE, "already gone")
            elif difference := _difference(handler, shown, fresh):
                self._conclude(shown, SKIPPED, difference)
            else:
                return fresh._replace(decision=shown.decision)
        except EXPECTED as error:
            self._conclude(shown, SKIPPED, f"it cannot be checked: {explain(error)}")
            self._disk_is_full |= is_disk_full(error)
        return None

    def _begin(self, handler: Handler, item: Item) -> Entry:
        self._run = self._run or runs.start(self._setting.plan.tool, self._digest)
        return self._run.begin(item.id, item.kind, handler.label(item), self._origin(item))

    def _origin(self, item: Item) -> dict[str, Any] | None:
        root = item.fields.get("repo")
        if not root or item.fields.get("abandoned"):
            return None
        if root not in self._origins:
            self._origins[root] = relocation.origin_of(root)
        return self._origins[root]

    def _act_for_good(self, handler: FinalHandler, items: Sequence[Item]) -> None:
        """Nothing can be put back, so the journal only tells undo what to list. A full disk does not stop this."""
        entries: dict[str, Entry] = {}
        with suppress(OSError):
            for item in items:
                entry = entries[item.id] = self._begin(handler, item)
                for action in handler.describe(item):
                    entry.record(undo.IRREVERSIBLE, action.text)
                entry.conclude("the apply was cut off, or could not record its end")
        try:
            refused = handler.finish(items)
        except EXPECTED as error:
            refused = {}
            for item in items:
                is_folder = os.path.isabs(handler.label(item))
                refused[item.id] = f"it may be partly deleted: {explain(error)}" if is_folder else explain(error)
        for item in items:
            if item.id in entries:
                entries[item.id].conclude(refused.get(item.id, ""))
            self._conclude(item, FAILED if item.id in refused else DONE, refused.get(item.id, ""))

    def _act(self, handler: Handler, items: Sequence[Item]) -> None:
        entries: dict[str, Entry] = {}
        try:
            for item in items:
                entries[item.id] = self._begin(handler, item)
            refused = handler.act([(item, entries[item.id]) for item in items])
            for item_id, entry in entries.items():
                if item_id not in refused:
                    entry.mark("done")
        except EXPECTED as error:
            refused = dict.fromkeys((item.id for item in items), explain(error))
            self._disk_is_full |= is_disk_full(error)
        except KeyboardInterrupt:
            raise KeyboardInterrupt(*self._abandon(items, entries)) from None
        for item in items:
            begun = entries.get(item.id)
            if begun and begun.done and item.id in refused:
                begun.conclude(refused[item.id])
                self._conclude(item, FAILED, f"it is only partly done: {refused[item.id]}")
            elif begun and begun.done:
                self._empty_scrap(begun)
                self._finished.append(item)
                self._conclude(item, DONE)
            elif begun:
                self._fail(item, begun, refused[item.id])
            else:
                self._conclude(item, FAILED, refused[item.id])

    def _abandon(self, items: Sequence[Item], entries: Mapping[str, Entry]) -> list[str]:
        """Put back the unfinished items. Returns a remark on each that is not as it was."""
        remarks = []
        for item in items:
            entry = entries.get(item.id)
            if entry and not entry.done:
                outcome = self._fail(item, entry, entry.label)
                if item.id not in self._put_back:
                    remarks.append(outcome.message)
        return remarks

    def _fail(self, item: Item, entry: Entry, opening: str) -> Outcome:
        """Put the item back. Its message adds to `opening` whatever is not as it was."""
        lost: tuple[str, ...] = ()
        with suppress(*EXPECTED):
            lost = undo.losses(entry)
        try:
            self._roll_back(entry)
        except EXPECTED as error:
            message = f"{opening}; {_not_put_back(entry, error)}"
            if lost:
                message += f"; it has lost {some_of(lost, 5)}"
        else:
            message = f"{opening}; it has been put back, except for {some_of(lost, 5)}" if lost else opening
            if not lost:
                self._put_back.append(item.id)
        self._conclude(item, FAILED, message)
        self._outcomes[item.id] = self._outcomes[item.id]._replace(lost=lost)
        return self._outcomes[item.id]

    def _roll_back(self, entry: Entry) -> None:
        restore.restore(entry, self._reversers)
        restore.release([entry])

    def _empty_scrap(self, entry: Entry) -> None:
        try:
            trash.empty_scrap(entry, file_counter(self._setting.progress, f"Deleting the caches of {entry.label}"))
        except EXPECTED as error:
            self._notices.append(f"{explain(error)}; to free the space, delete {entry.storage('scrap')} by hand")

    def _check_afterwards(self) -> list[str]:
        advice = []
        for kind, handler in self._handlers.items():
            finished = [item for item in self._finished if item.kind == kind]
            if not finished:
                continue
            try:
                left = handler.leftovers(finished)
                advice += handler.advice([item for item in finished if item.id not in left])
            except EXPECTED as error:
                left = {item.id: f"it could not be checked afterwards: {explain(error)}" for item in finished}
            for item in finished:
                if item.id in left:
                    self._conclude(item, FAILED, left[item.id])
        return advice

    def _conclude(self, item: Item, status: str, message: str = "") -> None:
        handler = self._handlers[item.kind]
        actions = () if message else tuple(handler.describe(item))
        self._manual_steps += [] if message else handler.needs_user(item)
        warnings = () if message else tuple(each.text for each in item.reasons if each.code in _WARNING_CODES)
        self._outcomes[item.id] = Outcome(item.id, item.kind, handler.label(item), status, message, actions, warnings)


def _not_put_back(entry: Entry, error: BaseException) -> str:
    return f"it could not all be put back ({explain(error)}); to finish, undo run {entry.run.id}"


def _difference(handler: Handler, shown: Item, fresh: Item) -> str:
    if fresh.verdict != shown.verdict:
        return (
            fresh.explanation
            if fresh.verdict == BLOCKED
            else f"its verdict is now {fresh.verdict}: {fresh.explanation}"
        )
    if fresh.id != shown.id:
        return "its id does not match it, so the plan was edited"
    for name in (*handler.identity, "doubts"):
        if fresh.fields.get(name) != shown.fields.get(name):
            return f"its {name} changed since the scan; now: {fresh.explanation}"
    if unshown := handler.unshown(shown, fresh):
        return f"the plan did not show {some_of(unshown)}"
    return ""
