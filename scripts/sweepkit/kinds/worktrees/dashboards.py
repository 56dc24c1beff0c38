"""Plan dashboards in a worktree's .context folder, and which of their viewers provably belong to it."""

from __future__ import annotations

import json
import os
from typing import Any, NamedTuple, Sequence

from sweepkit.errors import EXPECTED
from sweepkit.host import disk, environment, fs
from sweepkit.host.paths import is_within
from sweepkit.host.processes.model import Process
from sweepkit.host.processes.table import ProcessTable

_FOLDER = ".context"
_RECEIPT = "-dashboard.runtime.json"
_PAGE = "-dashboard.html"
_SCRIPT = "workflow-dashboard.py"
_LARGEST_RECEIPT = 1_000_000


class Dashboards(NamedTuple):
    """Paths are relative to the worktree."""

    pages: Sequence[str] = ()
    viewers: Sequence[Process] = ()  # verified, so they may be stopped
    strangers: Sequence[tuple[str, int]] = ()  # receipts that name a live process which is not verified
    unreadable: Sequence[str] = ()


def read_dashboards(root: str, table: ProcessTable) -> Dashboards:
    paths = [f"{_FOLDER}/{name}" for name in disk.names_in(os.path.join(root, _FOLDER))]
    viewers, strangers, unreadable = {}, [], []
    for path in (path for path in paths if path.endswith(_RECEIPT)):
        try:
            receipt = json.loads(disk.read_bytes(os.path.join(root, path), _LARGEST_RECEIPT) or b"")
            process = table.by_pid.get(int(receipt["pid"]))
            if process and _is_owned(root, receipt, process, table.system.cwd(process.pid)):
                viewers[process.pid] = process
            elif process:
                strangers.append((path, process.pid))
        except (*EXPECTED, ValueError, TypeError, KeyError, OverflowError, RecursionError):
            unreadable.append(path)
    return Dashboards([path for path in paths if path.endswith(_PAGE)], list(viewers.values()), strangers, unreadable)


def _is_owned(root: str, receipt: Any, process: Process, cwd: str) -> bool:
    """A receipt with no `output`, such as the gauntlet's, names a server that all worktrees share."""
    named = (receipt.get("plan"), receipt.get("output"))
    if process.uid != environment.user_id() or not all(isinstance(path, str) and os.path.isabs(path) for path in named):
        return False
    plan, output = map(fs.real_path, named)
    if not (is_within(plan, root) and is_within(output, root) and fs.is_file(plan) and cwd):
        return False
    return any(fs.real_path(os.path.join(cwd, word)) == plan for word in _plan_arguments(process.args))


def _plan_arguments(args: Sequence[str]) -> list[str]:
    """The readings of `[python] workflow-dashboard.py serve PLAN`. From ps, a path with spaces is several words."""
    position = next((i for i, word in enumerate(args) if os.path.basename(word) == _SCRIPT), None)
    if position is None or tuple(args[position + 1 : position + 2]) != ("serve",):
        return []
    if position and not any(os.path.basename(word).lower().startswith(("python", "pypy")) for word in args[:position]):
        return []
    words = list(args[position + 2 :])
    while words and words[0].startswith("-"):
        has_value = "=" not in words[0] and len(words) > 2 and not words[0].startswith(("--no-", "--open"))
        del words[: 2 if has_value else 1]
    return [" ".join(words[:end]) for end in range(1, len(words) + 1)]
