"""Who is asking: flags, then Sweepkit's variables, then a harness's own, then ancestry, then AI_AGENT."""

from __future__ import annotations

import os
import re
from typing import NamedTuple, Sequence

from sweepkit.host.agents.sessions import store_of
from sweepkit.host.paths import current_directory
from sweepkit.host.processes.liveness import Liveness, Mark
from sweepkit.host.processes.model import Process


class Agent(NamedTuple):
    """With no `kind`, a person."""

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
    store: str = ""

    @property
    def mark(self) -> Mark:
        return Mark(self.pid, self.pid_start, self.pid_scope)

    @property
    def session(self) -> str:
        return self.harness_id or self.id

    def is_same(self, other: Agent) -> bool:
        if self.kind != other.kind:
            return False
        if not self.id and not other.id:
            return self.mark == other.mark or not (self.pid_start and other.pid_start)
        is_one_process = bool(self.pid_start) and self.mark == other.mark  # /clear gives it a new session
        if self.id == self.harness_id and other.id == other.harness_id:
            return self.id == other.id or is_one_process
        are_strangers = self.harness_id and other.harness_id and self.harness_id != other.harness_id
        return self.id == other.id and (is_one_process or not are_strangers)

    def __str__(self) -> str:
        return f"{self.kind} {self.id}".strip() or "a person"


class _Harness(NamedTuple):
    kind: str
    program: str
    present: tuple[str, ...]
    id: str = ""
    root_id: str = ""
    pid: str = ""


_HARNESSES = (
    _Harness("claude-code", "claude", ("CLAUDECODE",), "CLAUDE_CODE_SESSION_ID", pid="CLAUDE_PID"),
    _Harness("codex", "codex", ("CODEX_SESSION_ID",), "CODEX_THREAD_ID", "CODEX_SESSION_ID"),
    _Harness("copilot", "copilot", ("COPILOT_CLI",), "COPILOT_AGENT_SESSION_ID"),
    _Harness("cursor", "cursor-agent", ("CURSOR_AGENT",)),
    _Harness("gemini", "gemini", ("GEMINI_CLI",)),
    _Harness("opencode", "opencode", ("OPENCODE",), pid="OPENCODE_PID"),
)


def identify(kind: str | None, agent_id: str | None, liveness: Liveness) -> Agent:
    found = _detected(liveness)
    given = (kind, agent_id, "flag"), (_variable("SWEEPKIT_AGENT_KIND"), _variable("SWEEPKIT_AGENT_ID"), "env")
    kind, agent_id = (next((each[part] for each in given if each[part]), "") for part in (0, 1))
    if kind and found.kind and kind != found.kind:  # another harness's session is not this one's
        found = found._replace(id="", harness_id="", project="")
    if kind or agent_id:
        source = next(each[2] for each in given if each[0] or each[1])
        found = found._replace(kind=kind or found.kind or "agent", id=agent_id or found.id, source=source)
    return found._replace(cwd=current_directory(), store=store_of(found.kind)) if found.kind else found


def _detected(liveness: Liveness) -> Agent:
    ancestors = liveness.ancestors()
    marked = [each for each in _HARNESSES if any(map(_variable, (*each.present, each.id)))]
    placed = [(place, each) for each in marked or _HARNESSES if (place := _place(each, ancestors)) is not None]
    if not marked and not placed:
        return Agent(re.split(r"[_@/]", _variable("AI_AGENT"))[0], source="env") if _variable("AI_AGENT") else Agent()
    place, harness = min(placed) if placed else (None, marked[0])
    pid = _pid(harness) or (0 if place is None else ancestors[place].pid)
    mark, own_id = liveness.mark(pid) if pid else Mark(), _variable(harness.id) or _variable(harness.root_id)
    agent = Agent(harness.kind, own_id, mark.pid, mark.start, pid_scope=mark.scope)
    return agent._replace(source="env" if marked else "ancestry", harness_id=_variable(harness.root_id) or own_id)


def _place(harness: _Harness, ancestors: Sequence[Process]) -> int | None:
    """How far up its process is."""
    for place, process in enumerate(ancestors):
        words = " ".join(process.args[:2]).split(" ")[:2]
        names = [os.path.basename(word) for word in words]
        runs = names[-1] if re.fullmatch(r"node|bun|python[\d.]*|(?:ba)?sh", names[0]) else names[0]
        if process.pid == _pid(harness) or harness.program in (process.name, runs):
            return place
    return None


def _pid(harness: _Harness) -> int:
    value = _variable(harness.pid)
    return int(value) if re.fullmatch(r"[0-9]{1,9}", value) else 0


def _variable(name: str) -> str:
    return os.environ.get(name, "") if name else ""
