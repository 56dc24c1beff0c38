"""Under `core.ignorecase`, on any disk."""

import os

import pytest

from support.commands import undo
from support.project import write
from support.tools import just_before
from sweepkit.host import paths
from sweepkit.host.checkout_reader import CheckoutReader
from sweepkit.host.inbound_links import Links
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import list_worktrees
from sweepkit.kinds.worktrees.data import Options
from sweepkit.kinds.worktrees.evidence import Evidence
from sweepkit.kinds.worktrees.survey import Listing, Survey
from sweepkit.kinds.worktrees.usage import UsageProbe


@pytest.fixture
def caseless(project):
    project.git("config", "core.ignorecase", "true")
    return project


def kept(plan):
    return {each["branch"]: each["why"] for each in plan.data["kept"]}


def test_keep_lists_and_long_lived_names_hold_in_any_case(caseless):
    for name in ("Develop", "Alice/one", "caf\u00e9", "other"):
        caseless.git("branch", name)
    caseless.git("config", "sweepkit.keep", "CAFE\u0301")
    plan = caseless.scan("--offline", "--keep", "alice/*")
    assert sorted(kept(plan)) == ["Alice/one", "Develop", "caf\u00e9", "main"]
    assert [item["branch"] for item in plan.items] == ["other"]


def test_a_target_is_protected_in_any_case(caseless):
    caseless.git("push", "-q", "origin", "main:integration")
    caseless.git("config", "sweepkit.target", "origin/integration")
    caseless.git("branch", "Integration")
    assert kept(caseless.scan("--offline"))["Integration"] == "a branch that work lands on"


def test_a_paused_operation_needs_its_branch_in_any_case(caseless):
    caseless.landed_branch("fix")
    write(caseless.root, {".git/BISECT_LOG": "", ".git/BISECT_START": "FIX\n"})
    assert caseless.scan("--offline").verdict("fix") == ("blocked", "branch-in-use")


def test_the_last_check_sees_a_checkout_in_another_case(caseless, monkeypatch):
    caseless.landed_branch("fix")
    plan = caseless.scan("--offline")
    just_before(monkeypatch, "--local --list", f"echo 'ref: refs/heads/FIX' >'{caseless.root}/.git/HEAD'")
    assert "has just been checked out" in plan.apply(expect=1).out
    assert "fix" in caseless.branches()


def test_the_last_check_sees_a_new_branch_in_another_case(caseless, monkeypatch):
    caseless.landed_branch("fix")
    caseless.git("pack-refs", "--all")
    plan = caseless.scan("--offline")
    just_before(monkeypatch, "--local --list", f"\"$REAL\" -C '{caseless.root}' branch FIX fix")
    assert "could delete FIX too" in plan.apply(expect=1).out
    assert caseless.branches() == ["FIX", "fix", "main"]


@pytest.mark.parametrize("newer", ["FIX", "Fix/again"])
def test_undo_names_a_newer_branch_in_another_case(caseless, newer):
    caseless.landed_branch("fix")
    caseless.scan("--offline").apply()
    caseless.git("branch", newer)
    assert f"a newer branch is named {newer};" in undo(expect=1).out
    assert caseless.branches() == [newer, "main"]


def test_a_pull_request_is_looked_for_under_the_name_that_was_pushed(caseless, monkeypatch):
    caseless.landed_branch("alice/task")
    caseless.git("config", "branch.Alice/task.merge", "refs/heads/Alice/task")
    asked = []
    monkeypatch.setattr(Evidence, "gather", lambda self, commits, branches: asked.extend(branches))
    repo = Repo.containing(str(caseless.root))
    reader = CheckoutReader(Links([]))
    listing = Listing(repo.config(), list_worktrees(repo), repo.refs("refs/heads/"))
    survey = Survey(repo, listing, Options(), Evidence(repo, [], []), UsageProbe(), reader)
    survey.branch_facts("alice/task")
    assert asked == ["alice/task", "Alice/task"]


def test_where_case_counts_names_and_folders_stay_apart(project, home):
    if os.path.exists(home / "CODE"):
        pytest.skip("this disk ignores case")
    project.landed_branch("Fix")
    project.worktree("fix", home / "Code/tree")
    assert project.scan("--offline", "--keep", "FIX").verdict("Fix") == ("safe", "squash-merged")
    assert not paths.is_within(f"{home}/Code/tree", f"{home}/code")
    assert not paths.is_within(f"{home}/Gone/tree", f"{home}/gone")
