"""Plan dashboards in a worktree's .context folder, and which of their viewers provably belong to it.

A *viewer* is the server that shows a dashboard. It leaves a *receipt*: a JSON file with its pid,
its plan and its output. A pid can be reused, so the process must also bear the receipt out.
"""

from __future__ import annotations

import json
import os
from typing import Mapping, NamedTuple, Sequence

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
_BAD_RECEIPT = (*EXPECTED, ValueError, TypeError, KeyError, OverflowError, RecursionError)


class Dashboards(NamedTuple):
    """Paths are relative to the worktree."""

    pages: Sequence[str] = ()
    viewers: Sequence[Process] = ()  # verified, so they may be stopped
    strangers: Sequence[tuple[str, int]] = ()  # receipts that name a live, unverified process
    unreadable: Sequence[str] = ()


def read_dashboards(root: str, table: ProcessTable) -> Dashboards:
    pages, strangers, unreadable = [], [], []
    viewers = {}  # by pid, since several receipts may name one process
    for name in disk.names_in(os.path.join(root, _FOLDER)):
        path = f"{_FOLDER}/{name}"
        if name.endswith(_PAGE):
            pages.append(path)
        if not name.endswith(_RECEIPT):
            continue
        try:
            receipt = json.loads(disk.read_bytes(os.path.join(root, path), _LARGEST_RECEIPT) or b"")
            process = table.by_pid.get(int(receipt["pid"]))
            if process is None:
                continue
            if _is_viewer_of(root, receipt, process, table.system.cwd(process.pid)):
                viewers[process.pid] = process
            else:
                strangers.append((path, process.pid))
        except _BAD_RECEIPT:
            unreadable.append(path)
    return Dashboards(pages, list(viewers.values()), strangers, unreadable)


def _is_viewer_of(root: str, receipt: Mapping[str, object], process: Process, cwd: str) -> bool:
    """The process must be the user's, and serve the receipt's plan, which lies in the worktree."""
    if process.uid != environment.user_id():
        return False
    plan, output = receipt.get("plan"), receipt.get("output")
    # A receipt with no output, such as the gauntlet's, names a server that all worktrees share.
    if not isinstance(plan, str) or not isinstance(output, str):
        return False
    if not os.path.isabs(plan) or not os.path.isabs(output):
        return False
    plan, output = fs.real_path(plan), fs.real_path(output)
    if not is_within(plan, root) or not is_within(output, root):
        return False
    if not fs.is_file(plan) or not cwd:
        return False
    served = _possible_plans(_arguments_of_serve(process.args))
    return any(fs.real_path(os.path.join(cwd, path)) == plan for path in served)


def _arguments_of_serve(args: Sequence[str]) -> Sequence[str]:
    """These are the words after `[python] workflow-dashboard.py serve`, if that is the command."""
    follows_python = False
    for position, word in enumerate(args):
        name = os.path.basename(word)
        if name == _SCRIPT:
            is_being_run = position == 0 or follows_python
            rest = args[position + 1 :]
            if is_being_run and rest and rest[0] == "serve":
                return rest[1:]
            break
        if name.lower().startswith(("python", "pypy")):
            follows_python = True
    return []


def _possible_plans(arguments: Sequence[str]) -> list[str]:
    """The plan follows the options. From ps, a path with spaces comes as several words."""
    words = list(arguments)
    while words and words[0].startswith("-"):
        option = words.pop(0)
        stands_alone = "=" in option or option.startswith(("--no-", "--open"))
        if not stands_alone and len(words) > 1:
            del words[0]  # its value
    return [" ".join(words[:end]) for end in range(1, len(words) + 1)]
