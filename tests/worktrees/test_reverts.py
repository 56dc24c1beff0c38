"""A landing that was taken back is still in the target's history, so it stays safe. The reason tells of the revert."""

import pytest

from support.project import LINES, commit, edited, git


def land(project, how):
    """Two commits of the branch `fix`. Returns the target's commits from just before and just after."""
    project.branch("fix", {"app.txt": edited(5)}, {"lib.txt": edited(6)})
    before = project.advance()
    if how == "squash":
        project.git("merge", "-q", "--squash", "fix")
        commit(project.root, {}, "Fix both (#4)")
    elif how == "rebase":
        project.git("cherry-pick", "main..fix")
    else:
        project.git("merge", "-q", "--no-ff", "fix", "-m", "Merge pull request #4\n\nFix both")
    return before, project.publish()


def revert(project, *arguments):
    project.git("revert", "--no-edit", *arguments)
    return project.publish()[:10]


@pytest.mark.parametrize("how", ["squash", "rebase", "merge"])
def test_the_reason_says_that_a_landing_was_reverted(project, how):
    before, landing = land(project, how)
    project.advance({"app.txt": edited(5, 30)})
    arguments = {"squash": [landing], "rebase": [f"{before}..{landing}"], "merge": ["-m", "1", landing]}
    revert(project, *arguments[how])
    plan = project.scan("--offline")
    assert plan.verdict("fix")[0] == "safe"
    assert plan.text("fix").endswith(" later reverted it")
    assert plan.apply().summary["done"] == 1


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_one_of_its_commits_was_reverted(project, how):
    land(project, how)
    reverter = revert(project, "main~1" if how == "rebase" else "fix~1")
    assert project.scan("--offline").text("fix").endswith(f"but {reverter} later reverted some or all of it")


@pytest.mark.parametrize("how", ["squash", "merge"])
def test_a_forges_revert_names_only_the_title(project, how):
    land(project, how)
    project.advance({"app.txt": edited(5, 30)})
    commit(project.root, {"app.txt": edited(30), "lib.txt": LINES}, 'Revert "Fix both" (#5)\n\nReverts acme/app#4')
    assert f"but {project.publish()[:10]} later reverted it" in project.scan("--offline").text("fix")


def test_a_squash_taken_back_by_hand(project):
    land(project, "squash")
    reverter = project.advance({"app.txt": LINES, "lib.txt": LINES})
    assert f"but {reverter[:10]} later reverted it" in project.scan("--offline").text("fix")


def test_a_revert_that_was_reverted_is_not_mentioned(project):
    land(project, "merge")
    revert(project, revert(project, "-m", "1", "main"))
    assert project.scan("--offline").text("fix") == "merged into origin/main"


def test_reverts_of_other_work_and_within_the_branch_are_not_mentioned(project):
    project.branch("fix", {"app.txt": edited(5)}, {"lib.txt": edited(6)})
    project.git("checkout", "-q", "fix")
    project.git("revert", "--no-edit", "HEAD")
    project.git("checkout", "-q", "main")
    project.git("branch", "older")
    project.git("merge", "-q", "--no-ff", "fix")
    revert(project, project.advance({"app.txt": edited(5, 30)}))
    assert project.scan("--offline").text("fix") == "merged into origin/main"


def test_a_clone_without_old_trees_still_proves_a_merge(project, home):
    land(project, "merge")
    project.git("push", "-q", "origin", "fix")
    revert(project, project.advance())
    git(project.origin, "config", "uploadpack.allowFilter", "true")
    git(home, "clone", "-q", "--filter=tree:0", f"file://{project.origin}", "treeless")
    treeless = type(project)(home / "treeless")
    treeless.git("branch", "fix", "origin/fix")
    assert treeless.scan("--offline").verdict("fix") == ("safe", "merged")
