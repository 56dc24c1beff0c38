"""Looking loses nothing."""

import pytest

from support.commands import sweepkit
from support.project import Project, git
from support.tools import just_before


def colleague_pushes(project, name):
    """A commit that only the origin has."""
    tip = git(project.origin, "commit-tree", "-p", "main", "-m", f"Work on {name}", "main^{tree}")
    git(project.origin, "update-ref", f"refs/heads/{name}", tip)
    return tip


def fetched_branch(project, name):
    tip = colleague_pushes(project, name)
    project.git("fetch", "-q")
    return tip


def survives(project, commit):
    project.collect_garbage()
    return project.git("cat-file", "-t", commit, check=False) == "commit"


def pins(project):
    return project.git("for-each-ref", "--format=%(refname)", "refs/sweepkit").splitlines()


@pytest.mark.parametrize("setting", ["fetch.prune", "remote.origin.prune"])
def test_a_branch_deleted_on_the_remote_keeps_its_commits(project, setting):
    tip = fetched_branch(project, "idea")
    git(project.origin, "branch", "-D", "idea")
    project.git("config", setting, "true")
    project.scan()
    assert project.git("rev-parse", "origin/idea") == tip


def test_a_branch_deleted_on_the_remote_is_not_offered_there(project):
    project.landed_branch("fix", push=True)
    project.git("branch", "-f", "fix", "main")  # so that origin/fix alone holds the old commit, and stays
    project.landed_branch("fix")
    assert project.scan().verdict("fix", "remote-branch") == ("ask", "shared-remote")
    git(project.origin, "branch", "-D", "fix")
    assert [item["kind"] for item in project.scan().items] == ["branch"]
    assert "origin/fix" in project.git("branch", "-r")


@pytest.mark.parametrize("when", ["before", "during"])
def test_the_old_tip_of_a_force_pushed_branch_is_pinned(project, monkeypatch, when):
    old = fetched_branch(project, "idea")
    if when == "before":
        git(project.origin, "update-ref", "refs/heads/idea", "main")
    else:
        just_before(monkeypatch, " fetch ", f'"$REAL" -C {project.origin} update-ref refs/heads/idea main')
    assert "the fetch replaced origin/idea" in project.scan().notices
    assert project.git("rev-parse", "origin/idea") == project.git("rev-parse", "main")
    assert pins(project) == [f"refs/sweepkit/fetched/{old}/origin/idea"]
    assert survives(project, old)
    project.git("branch", "rescued", old)
    assert project.scan().notices == ""
    assert pins(project) == []


def test_a_rewritten_default_branch_in_a_bare_clone(project, home):
    git(home, "clone", "-q", "--bare", project.origin, "bare.git")
    bare = Project(home / "bare.git")
    old = colleague_pushes(project, "main")
    bare.scan()
    git(project.origin, "update-ref", "refs/heads/main", "main~1")
    bare.scan()
    assert survives(bare, old)


def test_an_ordinary_fetch_leaves_no_pin_and_spares_fetch_head(project):
    fetched_branch(project, "idea")
    newer = git(project.origin, "commit-tree", "-p", "idea", "-m", "More", "main^{tree}")
    git(project.origin, "update-ref", "refs/heads/idea", newer)
    fetch_head = project.root / ".git/FETCH_HEAD"
    before = fetch_head.read_text()
    assert project.scan().notices == ""
    assert project.git("rev-parse", "origin/idea") == newer
    assert pins(project) == []
    assert fetch_head.read_text() == before


@pytest.mark.parametrize(("old_name", "new_name"), [("a", "a/b"), ("a/b/c", "a")])
def test_a_deleted_branch_in_the_way_of_a_new_one(project, old_name, new_name):
    old = fetched_branch(project, old_name)
    git(project.origin, "branch", "-D", old_name)
    new = colleague_pushes(project, new_name)
    assert "could not be fetched" not in project.scan().notices
    assert project.git("rev-parse", f"origin/{new_name}") == new
    assert survives(project, old)


def test_a_default_branch_that_the_remote_dropped_is_no_target(project):
    git(project.origin, "branch", "trunk", "main")
    project.landed_branch("fix")
    git(project.origin, "symbolic-ref", "HEAD", "refs/heads/trunk")
    git(project.origin, "branch", "-D", "main")
    plan = project.scan()
    assert [target["name"] for target in plan.data["targets"]] == ["origin/trunk"]
    assert plan.verdict("fix") == ("blocked", "not-landed")


def test_a_configured_target_that_the_remote_dropped_is_no_target(project):
    tip = fetched_branch(project, "next")
    project.git("config", "sweepkit.target", "next")
    git(project.origin, "branch", "-D", "next")
    assert sweepkit("worktrees", cwd=project.root, expect=1).refused("sweepkit.target names next")
    assert survives(project, tip)
