"""Reftable needs git 2.45. SWEEPKIT_NEW_GIT names such a git, where the one on PATH is older."""

import os
import shutil
import subprocess

import pytest

from support import project as projects
from support.commands import undo
from support.project import Project, edited, git
from support.tools import unavailable

NEW_GIT = os.environ.get("SWEEPKIT_NEW_GIT") or shutil.which("git")


@pytest.fixture
def reftable(home, monkeypatch):
    trial = subprocess.run([NEW_GIT, "init", "--ref-format=reftable", home / "trial"], capture_output=True)
    if trial.returncode:
        unavailable("git 2.45, on PATH or named by SWEEPKIT_NEW_GIT,")
    (home / "bin").mkdir()
    (home / "bin/git").symlink_to(NEW_GIT)
    monkeypatch.setenv("PATH", f"{home}/bin{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(projects, "_GIT", NEW_GIT)
    return Project.local(home / "code/app", "--ref-format=reftable")


@pytest.mark.parametrize("operation", ["cherry-pick", "revert"])
def test_a_paused_operation_blocks_though_no_file_shows_it(reftable, operation):
    first = reftable.advance({"app.txt": edited(5)})
    reftable.advance({"app.txt": edited(5).replace("edited", "reworded")})
    tree = reftable.landed_worktree("paused")
    reftable.landed_worktree("done")
    earlier = reftable.scan()
    git(tree, operation, first, check=False)
    git(tree, "checkout", "HEAD", "--", ".")  # the conflict is settled, and nothing is left to commit
    assert git(tree, "status", "--porcelain") == ""
    plan = reftable.scan()
    assert plan.verdict("paused") == ("blocked", "paused")
    assert f"a {operation} is paused" in plan.text("paused")
    assert earlier.apply(expect=1).summary["done"] == 1
    assert tree.exists()
    git(tree, operation, "--abort")
    assert reftable.scan().verdict("paused") == ("safe", "squash-merged")


def test_branches_go_and_come_back_together(reftable):
    for name in ("a", "b"):
        reftable.landed_branch(name)
        reftable.git("config", f"branch.{name}.description", "Mine")
    before = reftable.state()
    assert reftable.scan().apply().summary["done"] == 2
    assert reftable.branches() == ["main"]
    assert undo().summary["partly_lost"] == 2  # their reflogs
    assert reftable.state() == before
