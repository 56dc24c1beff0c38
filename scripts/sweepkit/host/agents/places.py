"""Where each agent keeps its worktrees and sessions. The layouts are from documentation, source and public reports."""

from __future__ import annotations

import os
from typing import Collection, Iterator, NamedTuple

from sweepkit.host import disk
from sweepkit.host.paths import distinct, folded, home, identity, is_same


class Layout(NamedTuple):
    folder: str  # its own, in the home folder
    variable: str = ""  # names another folder in place of that
    worktrees: str | None = None  # relative to its folder
    depth: int = 2  # how far below that a worktree may lie
    by_project: bool = False  # each project has a folder there, which holds nothing but its worktrees
    sessions: tuple[str, ...] = ()  # patterns, relative to its folder, with {} for the id
    resume: str = ""


LAYOUTS = {
    "claude-code": Layout(
        ".claude", "CLAUDE_CONFIG_DIR", "worktrees", sessions=("projects/*/{}.jsonl",), resume="claude --resume {}"
    ),
    "claude-desktop": Layout(".claude-worktrees", worktrees="."),
    "codex": Layout(
        ".codex",
        "CODEX_HOME",
        "worktrees",
        sessions=("sessions/*/*/*/rollout-*-{}.jsonl*", "archived_sessions/rollout-*-{}.jsonl*"),
        resume="codex resume {}",
    ),
    "conductor": Layout("conductor", worktrees="workspaces", by_project=True),
    "copilot": Layout(".copilot", "COPILOT_HOME", sessions=("session-state/{}",), resume="copilot --resume={}"),
    "cursor": Layout(".cursor", worktrees="worktrees", by_project=True),
    # A project's name or id, then the branch, where each slash makes a folder.
    "superset": Layout(".superset", worktrees="worktrees", depth=8, by_project=True),
}


def folders_of(agent: str) -> list[str]:
    """The one in force comes first. The usual one still counts, since an app may not see a shell's variables."""
    layout = LAYOUTS[agent]
    usual = os.path.join(home(), layout.folder)
    chosen = os.environ.get(layout.variable) if layout.variable else None
    if not chosen:
        return [usual]
    return distinct([os.path.abspath(os.path.expanduser(chosen)), usual])


def worktree_roots(agent: str) -> list[str]:
    below = LAYOUTS[agent].worktrees
    if below is None:
        return []
    return [os.path.realpath(os.path.join(folder, below)) for folder in folders_of(agent)]


def project_folders(project: str) -> list[str]:
    """Where agents would put the worktrees of a project of this name."""
    found = []
    for agent, layout in LAYOUTS.items():
        if layout.by_project:
            found += [os.path.join(root, project) for root in worktree_roots(agent)]
    return found


def owner_of(project_folder: str) -> str | None:
    """The agent that keeps one project's worktrees directly in this folder."""
    parent = os.path.dirname(project_folder)
    for agent, layout in LAYOUTS.items():
        if not layout.by_project:
            continue
        has_usual_name = folded(parent).endswith(f"/{layout.folder}/{layout.worktrees}")
        if has_usual_name or any(is_same(parent, root) for root in worktree_roots(agent)):
            return agent
    return None


def all_checkouts(known: Collection[tuple[int, int]] = ()) -> list[str]:
    """The checkouts, living or dead, in every agent's folder of worktrees."""
    found: list[str] = []
    for agent, layout in LAYOUTS.items():
        for root in worktree_roots(agent):
            found += checkouts_below(root, layout.depth, known)
    return distinct(found)


def checkouts_below(folder: str, depth: int, known: Collection[tuple[int, int]] = ()) -> Iterator[str]:
    """Folders with a `.git`. It never looks inside one, nor inside those whose identities are `known`."""
    try:
        names = disk.names_in(folder) if depth > 0 else []
    except OSError:  # a folder that cannot be read offers nothing
        return
    for name in names:
        path = os.path.join(folder, name)
        if name.startswith(".") or name == "node_modules" or os.path.islink(path) or not os.path.isdir(path):
            continue
        if os.path.lexists(os.path.join(path, ".git")):
            yield path
        elif identity(path) not in known:
            yield from checkouts_below(path, depth - 1, known)


def repository_around(path: str) -> str | None:
    """The top of the repository in whose own folder of agents' worktrees the path lies, going by its name alone."""
    top, found, _ = path.partition("/.claude/worktrees/")
    if found and os.path.isabs(path):
        return top
    return None
