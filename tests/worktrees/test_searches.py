"""Apply asks about one branch or worktree at a time. The answers must be those of git's whole lists."""

import shutil
import time

import pytest

from support.commands import undo
from support.project import git, write
from support.tools import shim
from sweepkit.host import ref_search
from sweepkit.host.ref_search import RefSearch, branch_tip, clashing_branches
from sweepkit.host.repo import HEADS, Repo
from sweepkit.host.worktree_list import list_worktrees, needs_branch, registered_path
from sweepkit.host.worktree_search import registered_paths, worktrees_around, worktrees_needing


@pytest.fixture
def repo(project):
    return Repo.containing(str(project.root))


@pytest.mark.parametrize("packed", [False, True])
def test_a_search_finds_just_the_refs_that_it_was_asked_for(project, repo, packed):
    tip = project.branch("alice/fix")
    project.git("push", "-q", "origin", "alice/fix")
    project.git("tag", "refs/heads/gone")
    if packed:
        project.git("pack-refs", "--all")
    present = ["refs/heads/alice/fix", "refs/remotes/origin/alice/fix"]
    absent = ["refs/heads/gone", "refs/heads/alice", "refs/heads/main~1"]
    assert RefSearch(repo).around(present + absent) == dict.fromkeys(present, (tip, ""))
    assert [branch_tip(repo, name) for name in ("alice/fix", "alice", "gone")] == [tip, None, None]
    assert clashing_branches(repo, "alice") == ["alice/fix"]
    assert clashing_branches(repo, "alice/fix/2") == ["alice/fix"]
    assert clashing_branches(repo, "alice/fix") == []


@pytest.mark.parametrize("asked", ["fix", "other"])
def test_a_search_sees_a_branch_become_a_symbolic_ref(project, repo, asked):
    project.git("branch", "fix")
    project.git("branch", "other")
    search = RefSearch(repo)
    assert list(search.around([HEADS + asked])) == [HEADS + asked]
    project.git("symbolic-ref", HEADS + "other", HEADS + "fix")
    assert search.around([HEADS + asked])[HEADS + "other"].alias_of == HEADS + "fix"


CHANGES = {
    "none": lambda project, tree: None,
    "a second checkout": lambda project, tree: project.git("worktree", "add", "-f", f"{tree}-again", "fix"),
    "the main checkout": lambda project, tree: project.git("checkout", "--ignore-other-worktrees", "fix"),
    "detached": lambda project, tree: git(tree, "checkout", "--detach"),
    "locked": lambda project, tree: project.git("worktree", "lock", tree),
    "missing": lambda project, tree: shutil.rmtree(tree),
    "linked back": lambda project, tree: tree.symlink_to(shutil.move(str(tree), f"{tree}-moved")),
    "parent linked back": lambda project, tree: tree.parent.symlink_to(
        shutil.move(str(tree.parent), f"{tree.parent}-moved")
    ),
    "two entries": lambda project, tree: write(project.root, {".git/worktrees/other/gitdir": f"{tree}/.git\n"}),
    "a damaged HEAD": lambda project, tree: write(project.root, {".git/worktrees/other/HEAD": "damaged\n"}),
    "a paused rebase": lambda project, tree: write(
        project.root, {".git/worktrees/other/rebase-merge/update-refs": "refs/heads/fix\n"}
    ),
}


@pytest.mark.parametrize("change", CHANGES)
def test_the_worktrees_around_one_are_as_git_lists_them(project, repo, change):
    project.worktree("other")
    tree = project.worktree("fix")
    CHANGES[change](project, tree)
    path = str(tree.resolve())
    listed, around = list_worktrees(repo), worktrees_around(repo, "fix", path)
    assert sorted(worktree.path for worktree in around) == sorted(worktree.path for worktree in listed)
    assert [tree for tree in around if tree.path == path] == [tree for tree in listed if tree.path == path]
    assert worktrees_needing(repo, "fix") == [tree for tree in listed if needs_branch(repo, tree, "fix")]
    admin_dirs = map(str, (project.root / ".git/worktrees").iterdir())
    assert registered_paths(repo.git_dir) == {folder: registered_path(folder) for folder in admin_dirs}


def test_more_items_do_not_mean_more_whole_listings(project, monkeypatch, tmp_path):
    log = tmp_path / "git-calls"

    def listings_for(numbers):
        strays = []
        for number in numbers:
            project.landed_worktree(f"tree{number}")
            project.landed_branch(f"branch{number}")
            write(project.root, {f".claude/worktrees/stray{number}/file": "x"})
        plan = project.scan("--offline")
        for item in plan.items:
            if item["kind"] == "stray-dir":
                strays += ["--also", item["id"]]
        log.write_text("")
        plan.apply(*strays)
        undo()
        calls = log.read_text()
        return calls.count("worktree list"), calls.count("%(symref) refs/heads/")

    shim(monkeypatch, "git", f'echo "$*" >>{log}; exec "$REAL" "$@"')
    assert listings_for([1]) == listings_for([2, 3])


def test_a_branch_that_is_checked_out_through_a_chain_of_aliases_stays(project, home):
    project.landed_branch("fix")
    plan = project.scan("--offline")
    project.git("symbolic-ref", "refs/aliases/current", "refs/heads/fix")
    project.git("symbolic-ref", "refs/heads/current", "refs/aliases/current")
    project.git("worktree", "add", "-q", home / "current", "current")
    assert plan.apply(expect=1).summary["skipped"] == 1
    assert "fix" in project.branches()


def test_a_search_sees_a_change_in_a_folder_that_had_long_stood_still(project, repo, monkeypatch):
    project.git("branch", "alice/fix")
    project.git("branch", "alice/other")
    monkeypatch.setattr(ref_search, "_COARSEST_CLOCK_SECONDS", 0.05)
    time.sleep(0.1)
    search = RefSearch(repo)
    assert list(search.around([HEADS + "alice/fix"])) == [HEADS + "alice/fix"]
    project.git("symbolic-ref", HEADS + "alice/other", HEADS + "alice/fix")
    assert search.around([HEADS + "alice/fix"])[HEADS + "alice/other"].alias_of == HEADS + "alice/fix"
