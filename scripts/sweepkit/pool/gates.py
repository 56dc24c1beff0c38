"""What stands in the way of releasing a slot."""

from __future__ import annotations

import os
import re
from typing import Iterable, Sequence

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
    """Build servers may stay in the slot, and so may the caller's own shell and pipeline."""
    harmless = set(table.callers)
    for process in table.using(folder):
        if _BUILD_SERVER.fullmatch(" ".join(process.args)):
            harmless.update(member.pid for member in table.tree(process))
    return _blocking(occupancy(table, folder, harmless))


def work_in(repo: Repo, worktree: Worktree, is_gone: bool, scrap: Sequence[str]) -> list[Finding]:
    """The work that would be lost with the worktree. `is_gone` says that its folder is."""
    if is_gone:
        findings = _work_that_git_keeps(worktree)
    else:
        contents = checkout.read_contents(worktree)
        untracked = [path for path in contents.untracked if path not in scrap]
        findings = unsaved_work(contents._replace(untracked=untracked))
    if worktree.paused:
        text = f"a {worktree.paused} is paused; finish or abort it"
        findings.append(Finding(BLOCKED, "paused", text))
    elif _is_on_no_branch(repo, worktree):
        keep = shell_command("git", "branch", "NAME", worktree.commit[:12])
        text = f"its detached HEAD is on no branch; keep it with `{keep}`"
        findings.append(Finding(BLOCKED, "detached", text))
    return _blocking(findings)


def nested_in(folder: str, worktree_paths: Iterable[str]) -> list[str]:
    """The worktrees inside the folder, relative to it."""
    nested = []
    for path in worktree_paths:
        if path != folder and is_within(path, folder):
            nested.append(relative_to(path, folder))
    return nested


def _work_that_git_keeps(worktree: Worktree) -> list[Finding]:
    findings = []
    staged = checkout.staged_paths(worktree)
    if staged:
        recover = shell_command("git", f"--git-dir={worktree.admin_dir}", "diff", "--cached")
        text = f"git keeps staged changes to {some_of(staged)}; see `{recover}`"
        findings.append(Finding(BLOCKED, "staged", text))
    modules = disk.names_in(os.path.join(worktree.admin_dir, "modules"))
    if modules:
        text = f"git keeps the submodules {some_of(modules)} in {worktree.admin_dir}/modules"
        findings.append(Finding(BLOCKED, "submodules", text))
    return findings


def _is_on_no_branch(repo: Repo, worktree: Worktree) -> bool:
    if worktree.branch:
        return False
    return bool(repo.unreachable([worktree.commit], "--branches", "--tags", "--remotes"))


def _blocking(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.verdict == BLOCKED]
