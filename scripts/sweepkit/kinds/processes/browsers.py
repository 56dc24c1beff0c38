"""Finding and observing automation browsers, each with the launchers above it."""

from __future__ import annotations

import json
import os
import re
from contextlib import suppress
from typing import NamedTuple, Sequence

from sweepkit.errors import EXPECTED, explain
from sweepkit.host import disk, folders, fs
from sweepkit.host.processes.model import KILL, TERM, Process
from sweepkit.kinds.processes.chromium import Browser
from sweepkit.kinds.processes.command import Command
from sweepkit.kinds.processes.connections import STDERR, STDIN, STDOUT, Connections
from sweepkit.kinds.processes.data import BROWSER
from sweepkit.kinds.processes.facts import (
    BY_PORT,
    BY_SOCKET,
    BY_STDIO,
    BrowserRoot,
    LaunchedBrowser,
    Launcher,
    OrphanedBrowser,
    Situation,
    TreeFacts,
    Unreadable,
)
from sweepkit.kinds.processes.guards import observe_guards
from sweepkit.kinds.processes.user_processes import UserProcesses

_GRACE_SECONDS = 5
_DEBUGGING_PIPE = (3, 4)  # its descriptors
_TOOLS = re.compile(r"(?i)rebrowser|playwright|puppeteer|chrome-devtools|selenium|cypress|agent-browser")
_DAEMON = re.compile(r"(?:.*/)?cliDaemon\.js|agent-browser/.*daemon\.js|agent-browser(?:-(?:darwin|linux)-\w+)?")
_MCP_SERVER = re.compile(r"(?:\.bin/)?(?:@playwright/mcp|playwright-mcp|mcp-server-playwright|chrome-devtools-mcp)\b.*")
_WEBDRIVER = re.compile(r"(?:chrome|msedge)driver")


class _Tree(NamedTuple):
    """A tree's members, sorted by their part in it."""

    members: Sequence[Process]  # the top comes first
    launchers: Sequence[Process]  # all that is neither a browser nor below one
    helpers: Sequence[Process]
    browsers: dict[Process, Browser]


class BrowserFinder:
    def __init__(self, processes: UserProcesses) -> None:
        self._processes = processes
        self._table = processes.table

    def find(self) -> list[TreeFacts]:
        found = {}
        for process in self._processes.candidates:
            browser = self._processes.browser(process)
            if browser and _is_automation(browser):
                top = self._processes.top_of(process, self._is_known_launcher)
                if top.pid not in found:
                    found[top.pid] = self._observe(top)
        return list(found.values())

    def _is_known_launcher(self, process: Process) -> bool:
        return _reached_by(self._processes.command(process)) is not None

    def _observe(self, top: Process) -> TreeFacts:
        tree = self._tree(top)
        situation: Situation
        try:
            situation = self._situation(tree)
        except EXPECTED as error:
            situation = Unreadable(explain(error))
        # The launchers go first, so that nothing starts the browser again.
        kill_order = [*tree.launchers, *tree.helpers, *tree.browsers]
        return TreeFacts(top, kill_order, BROWSER, situation, [TERM, KILL], _GRACE_SECONDS, self._tool(tree))

    def _tree(self, top: Process) -> _Tree:
        members = self._table.tree(top)
        browsers = {}
        for member in members:
            browser = self._processes.browser(member)
            if browser:
                browsers[member] = browser
        helpers = {}
        for root in browsers:
            for member in self._table.tree(root):
                if member not in browsers:
                    helpers[member.pid] = member
        launchers = []
        for member in members:
            if member not in browsers and member.pid not in helpers:
                launchers.append(member)
        return _Tree(members, launchers, list(helpers.values()), browsers)

    def _tool(self, tree: _Tree) -> str:
        """The automation tool that made it, by the most telling clue. Empty if there is none."""
        browsers = tree.browsers.values()
        clues = []
        for browser in browsers:
            clues.append(os.path.basename(browser.profile.rstrip("/")))
        for launcher in tree.launchers:
            if self._is_known_launcher(launcher):
                command = self._processes.command(launcher)
                clues.append(command.script or command.program)
        for browser in browsers:
            if browser.value("test-type") == "webdriver":
                clues.append("selenium")
        for browser in browsers:
            clues.append(browser.path)
        for browser in browsers:
            clues.append(os.path.basename(os.path.dirname(browser.profile)))
        match = _TOOLS.search("\n".join(clues))
        return match[0].lower() if match else ""

    def _situation(self, tree: _Tree) -> LaunchedBrowser | OrphanedBrowser:
        connections = Connections(self._table.system, tree.members)
        live_launcher = self._live_launcher(tree.members[0], connections)
        if live_launcher:
            return LaunchedBrowser(live_launcher)

        guards = observe_guards(self._processes, tree.members)
        debugging_ports = set()
        browsers = []
        for root, browser in tree.browsers.items():
            port = _debugging_port(browser)
            if port:
                debugging_ports.add(port)
            browsers.append(_observe_browser(root, browser, port, connections))
        clients = connections.clients([*tree.launchers, *tree.browsers], debugging_ports)
        launchers = []
        for process in tree.launchers:
            reached_by = _reached_by(self._processes.command(process))
            if reached_by:
                launchers.append(self._observe_launcher(process, reached_by, connections))
        return OrphanedBrowser(browsers, launchers, guards, clients)

    def _live_launcher(self, top: Process, connections: Connections) -> str | None:
        processes = self._processes
        parent = processes.parent(top)
        if not processes.is_orphan(top):
            return processes.name(parent) if parent else f"pid {top.parent}"
        if parent and not processes.is_init(parent) and processes.browser(top):
            # In a container, pid 1 can be the launcher itself. It then reads the browser's stderr.
            with suppress(*EXPECTED):
                if parent.pid in connections.readers(top, STDERR):
                    return processes.name(parent)
        return None

    def _observe_launcher(self, process: Process, reached_by: str, connections: Connections) -> Launcher:
        processes = self._processes
        launcher = Launcher(processes.name(process), reached_by, process.age)
        if reached_by != BY_SOCKET:
            return launcher._replace(
                has_port=bool(connections.ports(process)),
                is_stdin_dead=connections.are_dead(process, STDIN),
                is_stdout_dead=connections.are_dead(process, STDOUT),
            )
        has_owner = processes.owner_pid(process) is not None
        sockets = _control_sockets(processes.command(process).rest, connections.socket_paths(process))
        return launcher._replace(
            is_owner_dead=has_owner and processes.live_owner(process) is None,
            is_socket_gone=bool(sockets) and all(disk.is_absent(path) for path in sockets),
        )


def _reached_by(command: Command) -> str | None:
    """None unless it is a known launcher."""
    if _DAEMON.fullmatch(command.subject):
        return BY_SOCKET
    if command.subject.endswith("cli.js") and "playwright" in command.script and "run-driver" in command.rest:
        return BY_STDIO
    if _MCP_SERVER.fullmatch(command.subject):  # some take that name as their title
        return BY_STDIO
    if _WEBDRIVER.fullmatch(command.program):
        return BY_PORT
    return None


def _is_automation(browser: Browser) -> bool:
    if not browser.is_headless or not os.path.isabs(browser.profile):
        return False
    return folders.is_temporary(browser.profile)


def _observe_browser(root: Process, browser: Browser, port: int | None, connections: Connections) -> BrowserRoot:
    return BrowserRoot(
        is_automation=_is_automation(browser),
        age=root.age,
        asks_for_pipe=browser.has("remote-debugging-pipe"),
        is_pipe_dead=connections.are_dead(root, *_DEBUGGING_PIPE),
        asks_for_port=browser.has("remote-debugging-port"),
        has_port=bool(port or connections.ports(root)),
        is_stdin_dead=connections.are_dead(root, STDIN),
    )


def _debugging_port(browser: Browser) -> int | None:
    port = browser.value("remote-debugging-port")
    if port == "0":  # it was told to pick one, and writes that into its profile
        written = disk.read_bytes(os.path.join(browser.profile, "DevToolsActivePort"), 1000) or b""
        port = written.decode("latin-1").partition("\n")[0]
    if not re.fullmatch(r"[0-9]{1,5}", port):
        return None
    return int(port) or None


def _control_sockets(arguments: Sequence[str], socket_paths: Sequence[str]) -> list[str]:
    """Sessions in different workspaces may share a name, so what the daemon itself listens on comes first."""
    recorded = []
    named = []
    for session, path in _playwright_sessions():
        recorded.append(path)
        if session in arguments:
            named.append(path)
    listening = []
    of_a_session = []
    for path in socket_paths:
        if path.startswith("/"):
            listening.append(path)
            if path in recorded or "/cli/" in path:
                of_a_session.append(path)
    return of_a_session or listening or named


def _playwright_sessions() -> list[tuple[str, str]]:
    """The name and the control socket of each session that Playwright's CLI has recorded."""
    sessions = []
    for file in fs.matching(folders.cache(), "ms-playwright/daemon/*/*.session"):
        with suppress(*EXPECTED, ValueError, LookupError, TypeError):
            record = json.loads(disk.read_bytes(file, 1_000_000) or b"")
            name, _ = os.path.splitext(os.path.basename(file))
            sessions.append((name, str(record["socketPath"])))
    return sessions
