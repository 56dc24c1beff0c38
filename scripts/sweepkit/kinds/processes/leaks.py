"""Judging the trees that match a rule, and listing the orphans that match none."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import suppress
from typing import Iterator, NamedTuple, Sequence

from sweepkit.core.item import Item
from sweepkit.core.verdicts import ASK, BLOCKED, UNKNOWN, Finding
from sweepkit.errors import EXPECTED
from sweepkit.host import fs
from sweepkit.host.processes.model import Process
from sweepkit.kinds.processes import chromium
from sweepkit.kinds.processes.census import KILL, TERM, Census
from sweepkit.kinds.processes.command import Command
from sweepkit.kinds.processes.links import Links
from sweepkit.kinds.processes.rules import DEV_SERVER, FOLDER_GONE, STDIO, UNKNOWN_ORPHAN, Rule
from sweepkit.text import counted, some_of

_STDIN_AND_STDOUT = (0, 1)
_GRACE_SECONDS = 2


class Options(NamedTuple):
    include: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    force: bool = False


class Leaks:
    def __init__(self, census: Census, rules: Sequence[Rule], options: Options) -> None:
        self._census, self._table, self._rules, self._options = census, census.table, rules, options
        self._by_program: dict[str, list[Rule]] = {}
        self._by_command: dict[Command, list[Rule]] = {}

    def items(self) -> list[Item]:
        census = self._census
        matched = {process.pid: rule for process in census.own if (rule := self._rule_for(process))}
        leaks: dict[Process, Rule] = {}
        for pid, rule in matched.items():
            top = census.top_of(self._table.by_pid[pid], lambda above: above.pid in matched)
            leaks.setdefault(top, matched.get(top.pid, rule))
        items = list(self._matching(leaks, set(matched)))
        taken = {item.fields["pids"][0] for item in items}
        items += (self._other_orphan(each) for each in census.own if each.pid not in taken and self._is_stray(each))
        return [item for item in items if item.fields["category"] in (self._options.only or [item.fields["category"]])]

    def _rule_for(self, process: Process) -> Rule | None:
        command = self._census.command(process)
        if command not in self._by_command:
            if command.program not in self._by_program:
                self._by_program[command.program] = [r for r in self._rules if _fits(r.program, command.program)]
            self._by_command[command] = [rule for rule in self._by_program[command.program] if _runs(rule, command)]
        for rule in self._by_command[command]:
            is_in_place = not rule.cwd or _fits(rule.cwd, self._table.system.cwd(process.pid))
            if is_in_place and (rule.proof != FOLDER_GONE or self._has_lost_its_folder(process)):
                return rule
        return None

    def _has_lost_its_folder(self, process: Process) -> bool:
        cwd = self._table.system.cwd(process.pid)
        return bool(cwd) and not fs.is_present(cwd)

    def _matching(self, leaks: dict[Process, Rule], servers: set[int]) -> Iterator[Item]:
        piles = defaultdict(list)
        for top, rule in leaks.items():
            tree, parent = self._table.tree(top), self._census.parent(top)
            if self._census.is_orphan(top) or self._is_cut_off(tree, rule):
                yield self._leak(tree, rule, [member for member in tree if member.pid in servers])
            elif parent and rule.category != DEV_SERVER:
                piles[parent, rule.category].append(tree)
        for (owner, category), trees in piles.items():
            yield self._pile(owner, category, trees)

    def _is_cut_off(self, tree: Sequence[Process], rule: Rule) -> bool:
        """Dead stdio, under a parent that may be its launcher or a subreaper."""
        parent = self._census.parent(tree[0])
        if rule.proof == STDIO and parent and not self._census.is_agent(parent):
            with suppress(*EXPECTED):
                channels = self._table.system.channels(tree[0].pid)
                return all(number in channels and channels[number].is_closed for number in _STDIN_AND_STDOUT)
        return False

    def _leak(self, tree: Sequence[Process], rule: Rule, servers: Sequence[Process]) -> Item:
        def judge() -> list[Finding]:
            return [*self._census.guards(tree), *self._in_use(tree, rule, servers)] or self._proof(tree, rule)

        signal = KILL if self._options.force else rule.signal
        return self._census.item(tree, rule.category, judge, signals=[signal], grace_seconds=_GRACE_SECONDS)

    def _in_use(self, tree: Sequence[Process], rule: Rule, servers: Sequence[Process]) -> Iterator[Finding]:
        links = Links(self._table.system, tree)
        members = [each for each in tree if not chromium.is_helper(each)]
        if clients := links.clients(members):
            yield Finding(BLOCKED, "client-connected", f"a client is connected on {some_of(clients)}")
        if rule.proof != STDIO:
            return
        if ports := [f"port {port}" for each in members if not self._browser(each) for port in links.ports(each)]:
            yield Finding(BLOCKED, "listening", f"it serves on {some_of(ports)}, so it needs no launcher")
        elif not all(links.are_dead(each, _STDIN_AND_STDOUT) for each in (tree[0], *servers[:1])):
            yield Finding(BLOCKED, "stdio-open", "its stdin and stdout are not both dead, so someone may be using it")

    def _browser(self, process: Process) -> chromium.Browser | None:
        return chromium.browser_of(process, self._census.command(process))

    def _proof(self, tree: Sequence[Process], rule: Rule) -> list[Finding]:
        proofs = {STDIO: "its stdin and stdout are dead", FOLDER_GONE: "its working directory was deleted"}
        proof, parent = proofs.get(rule.proof, "no client is connected"), self._census.parent(tree[0])
        if parent and not self._census.is_orphan(tree[0]):
            text = f"{proof}, but its parent, {self._census.name(parent)}, may be what launched it"
            return [Finding(ASK, "parent-alive", text)]
        findings = [Finding(rule.verdict, "orphaned", f"its launcher is gone, and {proof}")]
        if rule.is_opt_in and rule.category not in (*self._options.include, *self._options.only):
            findings.append(Finding(ASK, "opt-in", f"it may be a dev session; --include {rule.category} takes it"))
        if any(not browser.is_headless for browser in filter(None, map(self._browser, tree))):
            findings.append(Finding(ASK, "browser-window", "a browser window of its own would close"))
        return [*findings, *self._census.doubts(tree), *(self._side_work(tree) if rule.proof == STDIO else ())]

    def _side_work(self, tree: Sequence[Process]) -> Iterator[Finding]:
        """Dead stdio says nothing about a socket that it serves, or a job that it has started."""
        system, links = self._table.system, Links(self._table.system, tree)
        for member in (each for each in tree if not (chromium.is_helper(each) or self._browser(each))):
            if paths := links.socket_paths(member):
                yield Finding(ASK, "unix-listener", f"it listens on {some_of(paths)}, where a client may yet call")
            if member.group != tree[0].group or 1 not in system.channels(member.pid):
                yield Finding(ASK, "own-job", f"{self._census.name(member)} under it may be a job that you want")

    def _pile(self, owner: Process, category: str, trees: Sequence[Sequence[Process]]) -> Item:
        text = (
            f"{counted(len(trees), 'tree')} under {self._census.name(owner)}, which still runs; restart it to end them"
        )
        members = [member for tree in trees for member in tree]
        finding = Finding(BLOCKED, "launcher-alive", text)
        return self._census.item(members, category, lambda: [finding], owner=owner.pid, count=len(trees))

    def _is_stray(self, process: Process) -> bool:
        census = self._census
        if not census.is_orphan(process) or process.pid in self._table.our_lineage:
            return False
        with suppress(*EXPECTED):
            if census.services.manages(process) or census.services.is_desktop(process):
                return False
        return not (census.is_daemon(process) or census.is_init(process))

    def _other_orphan(self, top: Process) -> Item:
        tree = self._table.tree(top)
        if self._has_lost_its_folder(top):
            with suppress(*EXPECTED):
                if any(map(Links(self._table.system, tree).ports, tree)):  # whatever its name, it is a server
                    return self._leak(tree, next(rule for rule in self._rules if rule.category == DEV_SERVER), [])
        hint = "; chromes.py kill-orphans judges browsers" if any(map(self._browser, tree)) else ""
        finding = Finding(UNKNOWN, "no-rule", f"it is orphaned, but no rule knows it{hint}")
        return self._census.item(tree, UNKNOWN_ORPHAN, lambda: [finding], signals=[TERM])


def _fits(pattern: str, text: str) -> bool:
    return pattern == ".*" or bool(re.fullmatch(pattern, text))


def _runs(rule: Rule, command: Command) -> bool:
    parts = (command.subject, command.script, command.path, " ".join(command.rest)[:4000])
    return all(map(_fits, (rule.subject, rule.script, rule.path, rule.arguments), parts))
