"""What stands in the way of releasing a slot."""

from __future__ import annotations

import os
import re
from typing import Sequence

from sweepkit.core.occupancy import occupancy
from sweepkit.core.unsaved import unsaved_work
from sweepkit.core.verdicts import BLOCKED, Finding
from sweepkit.host import checkout, disk
from sweepkit.host.paths import is_within, relative_to
from sweepkit.host.processes.table import ProcessTable
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import Worktree
from sweepkit.text import shell_command, some_of

# They are what keeps a slot hot, and do nothing unless a client runs.
_BUILD_SERVER = re.compile(
    r"bazel\(.*|\S*java .*(?:A-server\.jar|\.GradleDaemon|KotlinCompileDaemon|mvnd).*"
    r"|\S*(?:watchman|sccache)(?: .*)?|\S*git fsmonitor--daemon.*|\S*turbo .*daemon.*"
)


def users_of(table: ProcessTable, folder: str) -> list[Finding]:
    """The caller's own shell and pipeline may stand in the slot."""
    servers = (each for each in table.using(folder) if _BUILD_SERVER.fullmatch(" ".join(each.args)))
    harmless = table.callers.union(each.pid for top in servers for each in table.tree(top))
    return [finding for finding in occupancy(table, folder, harmless) if finding.verdict == BLOCKED]


def work_in(repo: Repo, worktree: Worktree, is_gone: bool, scrap: Sequence[str]) -> list[Finding]:
    findings = []
    if is_gone and (staged := checkout.staged_paths(worktree)):
        recover = shell_command("git", f"--git-dir={worktree.admin_dir}", "diff", "--cached")
        findings.append(Finding(BLOCKED, "staged", f"git keeps staged changes to {some_of(staged)}; see `{recover}`"))
    elif not is_gone:
        contents = checkout.read_contents(worktree)
        findings += unsaved_work(contents._replace(untracked=[p for p in contents.untracked if p not in scrap]))
    if is_gone and (modules := disk.names_in(os.path.join(worktree.admin_dir, "modules"))):
        text = f"git keeps the submodules {some_of(modules)} in {worktree.admin_dir}/modules"
        findings.append(Finding(BLOCKED, "submodules", text))
    if worktree.paused:
        findings.append(Finding(BLOCKED, "paused", f"a {worktree.paused} is paused; finish or abort it"))
    elif not worktree.branch and repo.unreachable([worktree.commit], "--branches", "--tags", "--remotes"):
        keep = shell_command("git", "branch", "NAME", worktree.commit[:12])
        findings.append(Finding(BLOCKED, "detached", f"its detached HEAD is on no branch; keep it with `{keep}`"))
    return [finding for finding in findings if finding.verdict == BLOCKED]


def nested_in(folder: str, worktrees: Sequence[str]) -> list[str]:
    return [relative_to(path, folder) for path in worktrees if path != folder and is_within(path, folder)]
