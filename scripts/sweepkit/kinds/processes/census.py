"""The user's processes, and what holds for every tree of them: who adopted it, who owns it, and what is never ended."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import lru_cache
from typing import Any, Callable, Sequence

from sweepkit.core.item import Item
from sweepkit.core.verdicts import ASK, BLOCKED, Finding, judged
from sweepkit.errors import EXPECTED, explain
from sweepkit.host import environment
from sweepkit.host.processes.model import OWNER_VARIABLE, HiddenEnvironment, Process
from sweepkit.host.processes.services import Services
from sweepkit.host.processes.table import ProcessTable
from sweepkit.kinds.processes import chromium
from sweepkit.kinds.processes.command import RUNNERS, SHELL, Command, command_of
from sweepkit.text import redact_command

KIND = "process"
TERM, KILL = "SIGTERM", "SIGKILL"

_CONTAINER_INITS = {"tini", "tini-static", "docker-init", "dumb-init", "catatonit", "podman-init"}
_INITS = {"systemd", "init", "launchd", *_CONTAINER_INITS}
_AGENTS = re.compile(r"claude|codex|gemini|cursor-agent|opencode|aider|goose|amp|copilot|@anthropic-ai/claude-code/.*")
# Meant to outlive whatever started them.
DAEMONS = re.compile(
    r"tmux.*|screen|SCREEN|zellij|dtach|abduco|mosh-server|ssh|sshd.*|ssh-agent|autossh|gpg-agent|dirmngr|keyboxd"
    r"|scdaemon|watchman|bazel.*|.*GradleDaemon|.*KotlinCompileDaemon|gradlew?|mvnd|sccache|adb|emacs.*|n?vim?|PM2.*"
    r"|supervisord|dbus-.*|git-credential-.*|.*crashpad_handler|dockerd|containerd.*|postgres.*|mysqld|redis-server.*"
)
_LONGEST_COMMAND = 300


class Census:
    def __init__(self, table: ProcessTable) -> None:
        self.table, self.services, uid = table, Services(), environment.user_id()
        self.own = [each for each in table.others if each.uid == uid and each.args and each.pid > 1]
        self._is_agent = lru_cache(maxsize=None)(self.is_agent)  # one parent may have thousands of children
        self._eldest = lru_cache(maxsize=None)(
            lambda pid: max(table.children(pid), key=lambda child: (child.age, -child.pid))
        )
        self._commands: dict[tuple[str, ...], Command] = {}

    def command(self, process: Process) -> Command:
        if process.args not in self._commands:
            self._commands[process.args] = command_of(process, self.table.system.splits_arguments)
        return self._commands[process.args]

    def parent(self, process: Process) -> Process | None:
        return self.table.by_pid.get(process.parent)

    def name(self, process: Process) -> str:
        return f"{os.path.basename(self.command(process).subject) or process.name} (pid {process.pid})"

    def is_agent(self, process: Process) -> bool:
        command = self.command(process)
        is_wrapper = SHELL.fullmatch(command.program)
        return bool(_AGENTS.fullmatch(command.subject)) and not is_wrapper and "mcp" not in command.rest[:3]

    def is_init(self, process: Process) -> bool:
        return process.name in _INITS or self.command(process).program in _INITS

    def is_daemon(self, process: Process) -> bool:
        command = self.command(process)
        return bool(DAEMONS.fullmatch(command.program) or DAEMONS.fullmatch(command.subject))

    def is_orphan(self, process: Process) -> bool:
        """Whether its parent adopted it rather than started it."""
        parent = self.parent(process)
        if parent is None:
            return process.parent == 1
        if self._is_agent(parent):
            return False
        if parent.name in _CONTAINER_INITS:  # these exit with the one command that they started
            return process is not self._eldest(parent.pid)
        if parent.pid == 1 or self.is_init(parent):
            return True
        # Any program can be a subreaper, and nothing shows it. But only a shell puts a child in another's group.
        is_stranger = process.group not in (parent.group, 0) and process.group not in self.table.by_pid
        return is_stranger and not SHELL.fullmatch(self.command(parent).program)

    def top_of(self, process: Process, belongs: Callable[[Process], bool]) -> Process:
        """Climb past wrappers such as `npm exec`, and past whatever else `belongs` with it."""
        top = process
        for above in list(self.table.lineage(process))[1:]:
            if above.pid == 1 or above.uid != process.uid or not (belongs(above) or self._is_wrapper(above)):
                break
            top = above
        return top

    def _is_wrapper(self, process: Process) -> bool:
        command = self.command(process)
        return (command.program in RUNNERS or command.is_inline_shell) and len(self.table.children(process.pid)) == 1

    def owner(self, process: Process) -> tuple[int, Process | None]:
        """The pid of the agent that it was started under, else 0; and that agent, if it still runs."""
        try:
            value = self.table.system.variables(process.pid).get(OWNER_VARIABLE, "")
        except HiddenEnvironment:  # `doubts` asks about it
            return 0, None
        pid = int(value) if re.fullmatch(r"[0-9]{1,10}", value) else 0
        holder = self.table.by_pid.get(pid)
        # A younger process has only inherited the number. ps gives ages in whole seconds.
        return pid, holder if holder and holder is not process and holder.age + 2 >= process.age else None

    def guards(self, tree: Sequence[Process]) -> list[Finding]:
        """What forbids ending a tree, whichever rule it matches."""
        top, vetoes = tree[0], []
        if not self.table.our_lineage.isdisjoint(member.pid for member in tree):
            vetoes.append(("ancestor", "this command runs under it"))
        if self.services.manages(top):
            vetoes.append(("service", "a service manager runs it; stop it there"))
        for member in tree:
            if member.uid != environment.user_id():
                vetoes.append(("other-user", f"{self.name(member)} belongs to another user"))
            elif self.is_agent(member) or (self.is_daemon(member) and "crashpad" not in member.args[0]):
                vetoes.append(("protected", f"{self.name(member)} is in its tree, and is never ended"))
        if owner := self._live_owner(tree):
            vetoes.append(("owner-alive", f"its owner, {self.name(owner)}, still runs"))
        return [Finding(BLOCKED, code, text) for code, text in vetoes]

    def _live_owner(self, tree: Sequence[Process]) -> Process | None:
        """The others are asked too, since a process that sets its title can hide its own environment."""
        owner = self.owner(tree[0])[1]
        for member in (each for each in tree[1:] if each.uid == environment.user_id() and not chromium.is_helper(each)):
            with suppress(*EXPECTED):  # it may have exited
                owner = owner or self.owner(member)[1]
        return owner

    def doubts(self, tree: Sequence[Process]) -> list[Finding]:
        findings = []
        if any(path.endswith("/nohup.out") for path in self.table.system.files(tree[0].pid).written):
            findings.append(Finding(ASK, "nohup", "it was started with nohup, to outlive its launcher"))
        if not any(self._shows_environment(each) for each in tree if not chromium.is_helper(each)):
            text = "the system hides its environment, so the agent that started it may still be running"
            findings.append(Finding(ASK, "owner-unknown", text))
        return findings

    def _shows_environment(self, process: Process) -> bool:
        try:
            self.table.system.variables(process.pid)
        except EXPECTED:
            return False
        return True

    def item(self, tree: Sequence[Process], category: str, judge: Callable[[], list[Finding]], **fields: Any) -> Item:
        """`tree` is in kill order."""
        try:
            findings = judge()
        except EXPECTED as error:
            findings = [Finding(BLOCKED, "unreadable", f"it cannot be checked ({explain(error)})")]
        members = [
            {"pid": each.pid, "parent": each.parent, "start": each.start, "command": _shown(each)} for each in tree
        ]
        pids = {each.pid for each in tree}
        top, shown = next((pair for pair in zip(tree, members) if pair[0].parent not in pids), (tree[0], members[0]))
        described = {
            "root": top.pid,
            "pids": [each.pid for each in tree],
            "category": category,
            "command": shown["command"],
            "age_seconds": int(max(each.age for each in tree)),
            "memory": sum(each.memory for each in tree),
            "tree": members,
        }
        return judged(KIND, [str(top.pid), top.start], findings, {**described, **fields})


def _shown(process: Process) -> str:
    return redact_command(process.args)[:_LONGEST_COMMAND]
