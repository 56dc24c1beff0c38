"""How a scan was asked for. The plan records it, so that apply judges by the same rules."""

from __future__ import annotations

from typing import Any, NamedTuple

from sweepkit.core.plan import Plan

DETACHED = "detached"


class Options(NamedTuple):
    offline: bool = False
    keep: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    current: tuple[str, ...] = ()  # the folders that the user is in or pointed at; their worktrees are never offered

    def to_json(self) -> dict[str, Any]:
        return {name: list(value) if isinstance(value, tuple) else value for name, value in self._asdict().items()}

    @classmethod
    def of(cls, plan: Plan) -> Options:
        fields = plan.options
        return cls(bool(fields.get("offline")), *(tuple(fields.texts(name)) for name in ("keep", "include", "current")))
