"""Applying the kind `process`."""

from __future__ import annotations

from collections import Counter
from functools import cached_property
from typing import Any, Sequence

from sweepkit.core import action_log
from sweepkit.core.handler import FinalHandler, Setting
from sweepkit.core.item import Item
from sweepkit.core.outcome import Action
from sweepkit.core.plan import Fields, blocked
from sweepkit.errors import SweepkitError
from sweepkit.host import sandbox
from sweepkit.host.processes import signals
from sweepkit.host.processes.table import ProcessTable, read_table
from sweepkit.kinds.processes import chromium
from sweepkit.kinds.processes.census import KILL, Census
from sweepkit.kinds.processes.ending import Target, end
from sweepkit.kinds.processes.leaks import Leaks, Options
from sweepkit.kinds.processes.rules import BROWSER, load_rules
from sweepkit.kinds.processes.scan import going_with, scan_browsers
from sweepkit.text import some_of

_FOLLOWER_SECONDS = 0.5


class ProcessHandler(FinalHandler):
    """All trees are judged from one fresh reading, then signalled together, so that they share one grace period."""

    identity = ("category", "signals")

    def __init__(self, setting: Setting) -> None:
        self._given, self._ending = setting.plan.options, setting.ending
        self._totals = Counter(killed=0, grace_killed=0)

    def label(self, item: Item) -> str:
        _starts(item)
        return f"{item.fields.text('category')}, pid {item.fields.get('root')}"

    def batches(self, items: Sequence[Item]) -> list[list[Item]]:
        return [list(items)]

    @cached_property
    def _table(self) -> ProcessTable:
        return read_table()

    @cached_property
    def _leaks(self) -> dict[str, Item]:
        include = (*self._given.texts("include"), *self._given.texts("only"))
        options = Options(include, force=self._given.get("force") is True)
        return {item.id: item for item in Leaks(Census(self._table), load_rules(), options).items()}

    @cached_property
    def _browsers(self) -> dict[str, Item]:
        return {item.id: item for item in scan_browsers(self._table).items}

    def observe(self, shown: Item) -> Item | None:
        if self._table.blind:
            raise SweepkitError(f"the process table cannot be read ({self._table.blind}); {sandbox.way_out()}")
        running = [pid for pid, start in _starts(shown).items() if self._start_now(pid) == start]
        fresh = (self._browsers if shown.fields["category"] == BROWSER else self._leaks).get(shown.id)
        if fresh is None and not running:
            return None
        if fresh is None or not set(running) <= set(fresh.fields["pids"]):
            return blocked(shown, "changed", f"{_pids(running)} no longer make up the tree that was shown")
        # A browser's new helpers were not shown, so they get no signal. They exit with it.
        by_pid = self._table.by_pid
        tree = [
            each
            for each in fresh.fields["tree"]
            if each["pid"] in running or not chromium.is_helper(by_pid[each["pid"]])
        ]
        return fresh._replace(fields=Fields(fresh.fields, tree=tree, pids=[each["pid"] for each in tree]))

    def _start_now(self, pid: int) -> str | None:
        return self._table.by_pid[pid].start if pid in self._table.by_pid else None

    def unshown(self, shown: Item, fresh: Item) -> list[str]:
        seen = _starts(shown)
        return [f"pid {pid}" for pid, start in _starts(fresh).items() if seen.get(pid) != start]

    def describe(self, item: Item) -> list[Action]:
        first, *later = item.fields["signals"]
        then = f", and {later[0]} after {item.fields['grace_seconds']} seconds" if later else ""
        return [Action(f"send {first} to {_pids(item.fields['pids'])}{then}", reversible=False)]

    def rehearse(self, items: Sequence[Item]) -> None:
        self._ending.update(going_with(self._table, items))

    def finish(self, items: Sequence[Item]) -> dict[str, str]:
        refused, followers = {}, going_with(self._table, items)
        ended = end(
            [
                Target(pid, start, item.fields["signals"], item.fields["grace_seconds"])
                for item in items
                for pid, start in _starts(item).items()
            ]
        )
        for pid in followers.difference(*(item.fields["pids"] for item in items)):  # so that their folder is free
            signals.wait_for_exit(pid, self._table.by_pid[pid].start, _FOLLOWER_SECONDS)
        for item in items:
            pids, sent = item.fields["pids"], item.fields["signals"]
            left = [pid for pid in pids if pid not in ended]
            self._totals["killed"] += len(pids) - len(left)
            self._totals["grace_killed"] += sum(ended.get(pid, sent[0]) != sent[0] for pid in pids)
            action_log.record(
                "kill", category=item.fields["category"], root=item.fields["root"], pids=pids, survived=left
            )
            if left:
                way_out = "" if KILL in sent else f"; reap.py with --force sends {KILL}"
                refused[item.id] = f"{_pids(left)} outlived {sent[-1]}{way_out}"
        return refused

    def totals(self) -> dict[str, int]:
        return dict(self._totals)


def _starts(item: Item) -> dict[int, str]:
    """In kill order."""
    tree: Any = item.fields.get("tree")
    try:
        starts = {int(each["pid"]): str(each["start"]) for each in tree}
        if starts and list(starts) == item.fields["pids"]:
            return starts
    except (TypeError, KeyError, ValueError, OverflowError):
        pass
    raise SweepkitError(f'the plan is damaged: the "pids" of {item.id} are not those of its "tree"; scan again')


def _pids(pids: Sequence[int]) -> str:
    return ("pids " if len(pids) > 1 else "pid ") + some_of(list(map(str, pids)), 20)
