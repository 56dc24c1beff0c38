"""What changes after the scan, at the last moment, or before an undo."""

import shutil

import pytest

from support.commands import undo
from support.project import git, write
from support.tools import just_before


@pytest.fixture
def tree(project):
    path = project.landed_worktree("fix")
    write(path, {".env": "SECRET=1\n"})
    return path


@pytest.mark.parametrize("moment", ["ls-files --stage", "update-ref"])
def test_a_lock_taken_at_the_last_moment_holds(project, tree, monkeypatch, moment):
    plan = project.scan("--offline")
    just_before(monkeypatch, moment, f'"$REAL" -C {project.root} worktree lock {tree}')
    assert "its lock changed at the last moment" in plan.apply(expect=1).out
    assert (tree / ".env").exists()


def test_a_folder_that_git_no_longer_lists_is_not_removed_as_a_worktree(project, tree):
    plan = project.scan("--offline")
    shutil.rmtree(project.root / ".git/worktrees")
    assert "git does not list it" in plan.apply(expect=1).out
    assert tree.exists()


def test_a_worktree_that_was_removed_by_hand_does_not_count_as_done_while_its_branch_stays(project, tree):
    plan = project.scan("--offline")
    project.git("worktree", "remove", tree)
    assert "the worktree is gone, but its branch is not" in plan.apply(expect=1).out
    assert "fix" in project.branches()


def test_a_branch_that_was_put_on_the_keep_list_since_the_scan_stays(project):
    project.landed_branch("fix")
    plan = project.scan("--offline")
    project.git("config", "sweepkit.keep", "fix")
    assert "it is on the keep list" in plan.apply(expect=1).out
    assert "fix" in project.branches()


def test_an_ask_is_not_approved_for_other_doubts_than_were_shown(project):
    project.git("branch", "fresh")
    plan = project.scan("--offline")
    plan.find("fresh")["doubts"] = ["no-change"]
    plan.save()
    assert "its doubts changed since the scan" in plan.apply(also=["fresh"], expect=1).out
    assert "fresh" in project.branches()


def test_a_plan_cannot_call_any_folder_abandoned(project, tree):
    plan = project.scan("--offline")
    plan.items[0].update(kind="stray-dir", abandoned=True)
    plan.save()
    assert "nothing shows that its repository was deleted" in plan.apply(expect=1).out


def test_a_remote_branch_that_has_moved_is_skipped_by_name(project):
    project.landed_branch("fix", push=True)
    plan = project.scan()
    git(project.origin, "branch", "-f", "fix", "main")
    assert "it has moved on origin" in plan.apply("--also", plan.find("fix", "remote-branch")["id"], expect=1).out


def test_undo_says_what_is_in_a_worktrees_way(project, home):
    tree = project.landed_worktree("fix")
    project.scan("--offline").apply()
    write(tree, {"newer": ""})
    assert "exists again; move it away, and undo again" in undo(expect=1).out
    shutil.rmtree(tree)
    shutil.rmtree(next((home / ".sweepkit").rglob("admin")))
    assert "the saved entry is missing" in undo(expect=1).out


def test_undo_of_a_cleared_entry_needs_its_branch_as_it_was(project, tree, home):
    shutil.rmtree(tree)
    project.scan("--offline").apply(also=["fix"])
    project.worktree("fix", home / "elsewhere")
    assert "is now checked out in" in undo(expect=1).out
    project.git("worktree", "remove", home / "elsewhere")
    project.git("branch", "-f", "fix", "main")
    assert "is no longer at" in undo(expect=1).out
