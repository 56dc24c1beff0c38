"""Finding and observing the trees that match a rule, and the orphans that match none."""

from __future__ import annotations

from collections import defaultdict
from contextlib import suppress
from typing import Sequence

from sweepkit.errors import EXPECTED, explain
from sweepkit.host.processes.model import KILL, TERM, Process
from sweepkit.kinds.processes import chromium
from sweepkit.kinds.processes.connections import STDIN, STDOUT, Connections
from sweepkit.kinds.processes.data import DEV_SERVER, UNKNOWN_ORPHAN, Options
from sweepkit.kinds.processes.facts import Leak, Pile, Situation, TreeFacts, Unmatched, Unreadable, Worker
from sweepkit.kinds.processes.guards import observe_guards
from sweepkit.kinds.processes.matching import Matcher, has_lost_its_folder
from sweepkit.kinds.processes.rule_table import DEV_SERVER_RULE, STDIO, Rule
from sweepkit.kinds.processes.user_processes import UserProcesses

_GRACE_SECONDS = 2


class LeakFinder:
    def __init__(self, processes: UserProcesses, rules: Sequence[Rule], options: Options) -> None:
        self._processes = processes
        self._table = processes.table
        self._system = processes.table.system
        self._options = options
        self._rule_by_pid = Matcher(processes, rules).rule_by_pid()

    def find(self) -> list[TreeFacts]:
        found = self._matching_trees()
        known = {facts.top.pid for facts in found}
        for process in self._processes.candidates:
            if process.pid not in known and self._is_stray(process):
                found.append(self._stray(process))
        if self._options.only:
            return [facts for facts in found if facts.category in self._options.only]
        return found

    def _matching_trees(self) -> list[TreeFacts]:
        found = []
        piles = defaultdict(list)
        for top, rule in self._rule_by_top().items():
            parent = self._processes.parent(top)
            if self._processes.is_orphan(top) or self._is_cut_off(top, rule):
                found.append(self._leak(self._table.tree(top), rule))
            elif parent and rule.category != DEV_SERVER:
                piles[parent, rule.category].append(top)
        for (owner, category), tops in piles.items():
            found.append(self._pile(owner, category, tops))
        return found

    def _rule_by_top(self) -> dict[Process, Rule]:
        """A tree goes by its top's own rule, or else by that of the first match below it."""
        rules: dict[Process, Rule] = {}
        for pid, rule in self._rule_by_pid.items():
            top = self._processes.top_of(self._table.by_pid[pid], self._matches_a_rule)
            rules.setdefault(top, self._rule_by_pid.get(top.pid, rule))
        return rules

    def _matches_a_rule(self, process: Process) -> bool:
        return process.pid in self._rule_by_pid

    def _is_cut_off(self, top: Process, rule: Rule) -> bool:
        """Whether its stdio is dead, under a parent that may be its launcher or a subreaper."""
        parent = self._processes.parent(top)
        if rule.proof != STDIO or parent is None or self._processes.is_agent(parent):
            return False
        try:
            channels = self._system.channels(top.pid)
        except EXPECTED:
            return False
        if STDIN not in channels or STDOUT not in channels:
            return False
        return channels[STDIN].is_closed and channels[STDOUT].is_closed

    def _pile(self, owner: Process, category: str, tops: Sequence[Process]) -> TreeFacts:
        members = []
        for top in tops:
            members += self._table.tree(top)
        pile = Pile(owner.pid, self._processes.name(owner), len(tops))
        return TreeFacts(tops[0], members, category, pile)

    def _leak(self, tree: Sequence[Process], rule: Rule) -> TreeFacts:
        situation: Situation
        try:
            situation = self._observe_leak(tree, rule)
        except EXPECTED as error:
            situation = Unreadable(explain(error))
        signal = KILL if self._options.force else rule.signal
        return TreeFacts(tree[0], tree, rule.category, situation, [signal], _GRACE_SECONDS)

    def _observe_leak(self, tree: Sequence[Process], rule: Rule) -> Leak:
        connections = Connections(self._system, tree)
        members = chromium.without_helpers(tree)
        leak = Leak(
            rule,
            guards=observe_guards(self._processes, tree),
            clients=connections.clients(members),
            possible_launcher=self._possible_launcher(tree[0]),
            is_included=rule.category in (*self._options.include, *self._options.only),
            has_browser_window=any(not browser.is_headless for browser in self._browsers_in(tree)),
        )
        if rule.proof != STDIO:
            return leak

        ports: list[int] = []
        workers = []
        for member in members:
            if not self._processes.browser(member):
                ports += connections.ports(member)
                workers.append(self._worker(member, tree[0], connections))
        is_stdio_dead = self._is_stdio_dead(tree, connections)
        return leak._replace(ports=ports, is_stdio_dead=is_stdio_dead, workers=workers)

    def _possible_launcher(self, top: Process) -> str | None:
        parent = self._processes.parent(top)
        if parent is None or self._processes.is_orphan(top):
            return None
        return self._processes.name(parent)

    def _is_stdio_dead(self, tree: Sequence[Process], connections: Connections) -> bool:
        """The top may be only a wrapper, so the first server in the tree is asked as well."""
        if not connections.are_dead(tree[0], STDIN, STDOUT):
            return False
        for member in tree:
            if self._matches_a_rule(member):
                return connections.are_dead(member, STDIN, STDOUT)
        return True

    def _worker(self, member: Process, top: Process, connections: Connections) -> Worker:
        is_own_job = member.group != top.group or not connections.has_channel(member, STDOUT)
        return Worker(self._processes.name(member), connections.socket_paths(member), is_own_job)

    def _browsers_in(self, tree: Sequence[Process]) -> list[chromium.Browser]:
        browsers = []
        for member in tree:
            browser = self._processes.browser(member)
            if browser:
                browsers.append(browser)
        return browsers

    def _is_stray(self, process: Process) -> bool:
        """Whether it is an orphan, and not one of those that are meant to be."""
        processes = self._processes
        if not processes.is_orphan(process) or process.pid in self._table.our_lineage:
            return False
        with suppress(*EXPECTED):
            if processes.services.manages(process) or processes.services.is_desktop(process):
                return False
        return not processes.is_daemon(process) and not processes.is_init(process)

    def _stray(self, top: Process) -> TreeFacts:
        tree = self._table.tree(top)
        if has_lost_its_folder(self._system, top) and self._listens_on_a_port(tree):
            return self._leak(tree, DEV_SERVER_RULE)  # whatever its name, it is a server
        orphan = Unmatched(has_browser=bool(self._browsers_in(tree)))
        return TreeFacts(top, tree, UNKNOWN_ORPHAN, orphan, [TERM])

    def _listens_on_a_port(self, tree: Sequence[Process]) -> bool:
        connections = Connections(self._system, tree)
        try:
            return any(connections.ports(member) for member in tree)
        except EXPECTED:
            return False
