"""The four gates that an automation browser must pass before it counts as an orphan."""

from __future__ import annotations

import glob
import json
import os
import re
from contextlib import suppress
from typing import Iterator, Sequence

from sweepkit.core.item import Item
from sweepkit.core.verdicts import ASK, BLOCKED, SAFE, UNKNOWN, Finding
from sweepkit.errors import EXPECTED
from sweepkit.host import disk, folders
from sweepkit.host.processes.model import Process
from sweepkit.kinds.processes import chromium
from sweepkit.kinds.processes.census import KILL, TERM, Census
from sweepkit.kinds.processes.chromium import Browser
from sweepkit.kinds.processes.links import Links
from sweepkit.kinds.processes.rules import BROWSER
from sweepkit.text import some_of

ABANDONED_SECONDS = 3600
_GRACE_SECONDS = 5
_NO_DRIVER = Finding(SAFE, "no-driver", "its launcher is gone, and nothing drives it")
_FINGERPRINT = re.compile(r"(?i)rebrowser|playwright|puppeteer|chrome-devtools|selenium|cypress|agent-browser")

# How each known launcher is reached, which says what would prove that nobody uses it.
_BY_SOCKET, _BY_STDIO, _BY_PORT = "socket", "stdio", "port"
_DAEMON = re.compile(r"(?:.*/)?cliDaemon\.js|agent-browser/.*daemon\.js|agent-browser(?:-(?:darwin|linux)-\w+)?")
_MCP_SERVER = re.compile(r"(?:\.bin/)?(?:@playwright/mcp|playwright-mcp|mcp-server-playwright|chrome-devtools-mcp)\b.*")
_WEBDRIVER = re.compile(r"(?:chrome|msedge)driver")


class Browsers:
    def __init__(self, census: Census) -> None:
        self._census, self._table = census, census.table

    def items(self) -> list[Item]:
        tops = {
            self._census.top_of(process, lambda above: bool(self._reached_by(above))): None
            for process in self._census.own
            if (browser := self._browser(process)) and _is_automation(browser)
        }
        return [self._item(top) for top in tops]

    def _browser(self, process: Process) -> Browser | None:
        return chromium.browser_of(process, self._census.command(process))

    def _reached_by(self, process: Process) -> str:
        command = self._census.command(process)
        if _DAEMON.fullmatch(command.subject):
            return _BY_SOCKET
        is_driver = (
            command.subject.endswith("cli.js") and "playwright" in command.script and "run-driver" in command.rest
        )
        if is_driver or _MCP_SERVER.fullmatch(command.subject):  # some take that name as their title
            return _BY_STDIO
        return _BY_PORT if _WEBDRIVER.fullmatch(command.program) else ""

    def _item(self, top: Process) -> Item:
        tree = self._table.tree(top)
        browsers = {member: browser for member in tree if (browser := self._browser(member))}
        below = {each: None for root in browsers for each in self._table.tree(root)[1:] if each not in browsers}
        launchers = [member for member in tree if member not in browsers and member not in below]
        marks = [
            *(os.path.basename(each.profile.rstrip("/")) for each in browsers.values()),
            *(
                self._census.command(each).script or self._census.command(each).program
                for each in launchers
                if self._reached_by(each)
            ),
            *("selenium" for each in browsers.values() if each.value("test-type") == "webdriver"),
            *(each.path for each in browsers.values()),
            *(os.path.basename(os.path.dirname(each.profile)) for each in browsers.values()),
        ]
        match = _FINGERPRINT.search("\n".join(marks))
        tool = match[0].lower() if match else ""

        def judge() -> list[Finding]:
            findings = self._launcher_alive(tree) or [
                *self._census.guards(tree),
                *self._gates(tree, launchers, browsers),
            ]
            unknown = Finding(UNKNOWN, "unrecognized", "no known automation tool made it; look at it yourself")
            return findings if tool or any(each.verdict == BLOCKED for each in findings) else [unknown, *findings]

        # The launchers go first, so that nothing starts the browser again.
        order = [*launchers, *below, *browsers]
        return self._census.item(order, BROWSER, judge, signals=[TERM, KILL], grace_seconds=_GRACE_SECONDS, tool=tool)

    def _launcher_alive(self, tree: Sequence[Process]) -> list[Finding]:
        top, parent = tree[0], self._census.parent(tree[0])
        is_orphan = self._census.is_orphan(top)
        if is_orphan and parent and not self._census.is_init(parent) and self._browser(top):
            # In a container, pid 1 can be the launcher itself. It then reads the browser's stderr.
            with suppress(*EXPECTED):
                is_orphan = parent.pid not in Links(self._table.system, tree).readers(top, 2)
        name = self._census.name(parent) if parent else f"pid {top.parent}"
        return [] if is_orphan else [Finding(BLOCKED, "launcher-alive", f"its launcher, {name}, still runs")]

    def _gates(
        self, tree: Sequence[Process], launchers: Sequence[Process], browsers: dict[Process, Browser]
    ) -> Iterator[Finding]:
        links = Links(self._table.system, tree)
        if not all(map(_is_automation, browsers.values())):
            yield Finding(
                BLOCKED, "real-browser", "its launcher also runs a browser with a window or a lasting profile"
            )
        yield from self._census.doubts(tree)
        ports = {root: _debugging_port(browser) for root, browser in browsers.items()}
        if clients := links.clients([*launchers, *browsers], set(ports.values()) - {0}):
            yield Finding(BLOCKED, "client-connected", f"a client is connected on {some_of(clients)}")
        for root, browser in browsers.items():
            if browser.has("remote-debugging-pipe") and not links.are_dead(root, (3, 4)):
                yield Finding(BLOCKED, "driver-connected", "something may still hold its debugging pipe")
            elif browser.has("remote-debugging-pipe"):
                yield _NO_DRIVER
            elif ports[root] or links.ports(root):
                yield self._unused_port(root, launchers, links)
            elif browser.has("remote-debugging-port"):
                yield Finding(BLOCKED, "port-unknown", "its debugging port cannot be found, so it may have a driver")
            else:
                yield Finding(ASK, "undriven", "it has no debugging channel, so it may be on a job of its own")
        for launcher in launchers:
            yield from self._launcher_gate(launcher, links)

    def _unused_port(self, root: Process, launchers: Sequence[Process], links: Links) -> Finding:
        """A client may connect for each call, so having none just now proves little."""
        has_known_launcher = any(self._reached_by(each) for each in launchers)  # whose own gate then decides
        # A launcher that means to stay holds its stdin. Dead output shows nothing: `chrome &` can have that too.
        if has_known_launcher or root.age > ABANDONED_SECONDS or links.are_dead(root, (0,)):
            return _NO_DRIVER
        text = "it is under an hour old and may be detached on purpose, with a client that connects for each call"
        return Finding(ASK, "between-calls", text)

    def _launcher_gate(self, launcher: Process, links: Links) -> Iterator[Finding]:
        reached_by, name = self._reached_by(launcher), self._census.name(launcher)
        if reached_by == _BY_STDIO and (links.ports(launcher) or not links.are_dead(launcher, (0, 1))):
            yield Finding(BLOCKED, "launcher-in-use", f"{name} can still be reached, on a port or by its stdio")
        elif reached_by == _BY_PORT and not links.are_dead(launcher, (0,)):
            yield Finding(ASK, "webdriver", f"{name} may have a client that connects only to send a command")
        elif reached_by == _BY_SOCKET:
            owner_pid, owner = self._census.owner(launcher)
            sockets = _control_sockets(self._census.command(launcher).rest, links.socket_paths(launcher))
            if sockets and all(map(disk.is_absent, sockets)):
                yield Finding(SAFE, "socket-gone", f"the control socket of {name} is gone")
            elif owner_pid and not owner and launcher.age > ABANDONED_SECONDS:
                yield Finding(SAFE, "owner-dead", f"the owner of {name} is dead, and it is over an hour old")
            else:
                yield Finding(ASK, "daemon", f"{name} is detached by design, and may be waiting for its next command")


def _is_automation(browser: Browser) -> bool:
    return browser.is_headless and os.path.isabs(browser.profile) and folders.is_temporary(browser.profile)


def _debugging_port(browser: Browser) -> int:
    """0 if there is none. A browser that was told to pick one writes it into its profile."""
    port = browser.value("remote-debugging-port")
    if port == "0":
        written = disk.read_bytes(os.path.join(browser.profile, "DevToolsActivePort"), 1000) or b""
        port = written.decode("latin-1").partition("\n")[0]
    return int(port) if re.fullmatch(r"[0-9]{1,5}", port) else 0


def _control_sockets(arguments: Sequence[str], listening: Sequence[str]) -> list[str]:
    """Sessions in different workspaces may share a name, so what the daemon itself listens on comes first."""
    listening, recorded, named = [path for path in listening if path.startswith("/")], [], []
    for file in glob.glob(os.path.join(glob.escape(folders.cache()), "ms-playwright/daemon/*/*.session")):
        with suppress(*EXPECTED, ValueError, LookupError, TypeError):
            recorded.append(str(json.loads(disk.read_bytes(file, 1_000_000) or b"")["socketPath"]))
            named += recorded[-1:] if os.path.basename(file)[: -len(".session")] in arguments else []
    return [path for path in listening if path in recorded or "/cli/" in path] or listening or named
