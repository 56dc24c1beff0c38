"""Who is asking.

Flags count first, then Sweepkit's variables, a harness's own, the ancestors, and last AI_AGENT.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from sweepkit.host.agents.sessions import store_of
from sweepkit.host.environment import variable
from sweepkit.host.paths import current_directory
from sweepkit.host.processes.liveness import Liveness, Mark
from sweepkit.host.processes.model import Process


@dataclass(frozen=True)
class Agent:
    """With no `kind`, it is a person. The pool stores these fields under their names."""

    kind: str = ""
    id: str = ""
    pid: int = 0
    pid_start: str = ""
    cwd: str = ""
    project: str = ""
    source: str = ""
    seen_ms: int = 0
    harness_id: str = ""  # the session; a subagent has an `id` of its own under it
    pid_scope: str = ""
    store: str = ""  # the folder in which its harness keeps its sessions

    @property
    def mark(self) -> Mark:
        return Mark(self.pid, self.pid_start, self.pid_scope)

    @property
    def session(self) -> str:
        return self.harness_id or self.id

    def is_same(self, other: Agent) -> bool:
        if self.kind != other.kind:
            return False
        if not self.id and not other.id:  # only their processes can tell them apart
            are_both_known = bool(self.pid_start and other.pid_start)
            return self.mark == other.mark or not are_both_known
        # One process may have several sessions, since /clear starts a new one.
        is_one_process = bool(self.pid_start) and self.mark == other.mark
        if self.id == self.harness_id and other.id == other.harness_id:  # neither is a subagent
            return self.id == other.id or is_one_process
        if self.harness_id and other.harness_id and self.harness_id != other.harness_id:
            return self.id == other.id and is_one_process
        return self.id == other.id

    def __str__(self) -> str:
        return f"{self.kind} {self.id}".strip() or "a person"


class _Harness(NamedTuple):
    kind: str
    program: str
    # The rest are names of variables.
    marker: str  # it is set inside the harness
    id: str = ""
    root_id: str = ""  # the session above a subagent's
    pid: str = ""


_HARNESSES = (
    _Harness("claude-code", "claude", "CLAUDECODE", "CLAUDE_CODE_SESSION_ID", pid="CLAUDE_PID"),
    _Harness("codex", "codex", "CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SESSION_ID"),
    _Harness("copilot", "copilot", "COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"),
    _Harness("cursor", "cursor-agent", "CURSOR_AGENT"),
    _Harness("gemini", "gemini", "GEMINI_CLI"),
    _Harness("opencode", "opencode", "OPENCODE", pid="OPENCODE_PID"),
)
_INTERPRETER = re.compile(r"node|bun|python[\d.]*|(?:ba)?sh")


def identify(kind: str | None, agent_id: str | None, liveness: Liveness) -> Agent:
    """`kind` and `agent_id` are the flags, if they were given."""
    agent = _detect(liveness)
    source = "flag" if kind or agent_id else "env"
    kind = kind or variable("SWEEPKIT_AGENT_KIND")
    agent_id = agent_id or variable("SWEEPKIT_AGENT_ID")
    if kind and agent.kind and kind != agent.kind:  # another harness's session is not this one's
        agent = replace(agent, id="", harness_id="", project="")
    if kind or agent_id:
        kind = kind or agent.kind or "agent"
        agent = replace(agent, kind=kind, id=agent_id or agent.id, source=source)
    if not agent.kind:
        return agent
    return replace(agent, cwd=current_directory(), store=store_of(agent.kind))


def _detect(liveness: Liveness) -> Agent:
    """Where one harness runs inside another, the nearer one is asking."""
    ancestors = liveness.ancestors()
    marked = [harness for harness in _HARNESSES if variable(harness.marker) or variable(harness.id)]
    for ancestor in ancestors:
        for harness in marked or _HARNESSES:
            if _is_harness(ancestor, harness):
                source = "env" if marked else "ancestry"
                return _agent_of(harness, _pid_of(harness) or ancestor.pid, source, liveness)
    if marked:
        return _agent_of(marked[0], _pid_of(marked[0]), "env", liveness)
    if variable("AI_AGENT"):
        return Agent(kind=re.split(r"[_@/]", variable("AI_AGENT"))[0], source="env")
    return Agent()


def _agent_of(harness: _Harness, pid: int, source: str, liveness: Liveness) -> Agent:
    mark = liveness.mark(pid) if pid else Mark()
    own_id = variable(harness.id) or variable(harness.root_id)
    return Agent(
        kind=harness.kind,
        id=own_id,
        pid=mark.pid,
        pid_start=mark.start,
        pid_scope=mark.scope,
        source=source,
        harness_id=variable(harness.root_id) or own_id,
    )


def _is_harness(process: Process, harness: _Harness) -> bool:
    if process.pid == _pid_of(harness):
        return True
    return harness.program in (process.name, _program_or_script(process))


def _program_or_script(process: Process) -> str:
    words = " ".join(process.args[:2]).split(" ")[:2]
    program = os.path.basename(words[0])
    if _INTERPRETER.fullmatch(program):
        return os.path.basename(words[-1])
    return program


def _pid_of(harness: _Harness) -> int:
    """0 unless its variable gives one."""
    value = variable(harness.pid)
    if re.fullmatch(r"[0-9]{1,9}", value):
        return int(value)
    return 0
