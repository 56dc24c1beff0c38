import json
import shutil
import subprocess

import pytest

from support.commands import sweepkit, undo
from support.project import Project, files_in, git, write


def make_stray(project, path):
    project.worktree("old", path)
    shutil.rmtree(git(path, "rev-parse", "--git-dir"))
    return path


def strays(project):
    return {item["path"]: item["verdict"] for item in project.scan().items if item["kind"] == "stray-dir"}


@pytest.mark.parametrize(
    "place",
    [
        "code/app/.claude/worktrees/old",
        "conductor/workspaces/app/old",
        ".codex/worktrees/a1b2/app",
        ".cursor/worktrees/app/old",
        ".superset/worktrees/app/old",
        "code/app.old",
    ],
)
def test_a_folder_whose_git_file_points_here_is_found(project, home, place):
    path = make_stray(project, home / place)
    assert strays(project) == {str(path): "ask"}


def test_it_goes_to_the_trash_only_when_named(project):
    path = make_stray(project, project.root / ".claude/worktrees/gone")
    write(path, {"unsaved.txt": "nobody can tell\n"})
    before, plan = files_in(path), project.scan()
    plan.apply()
    assert path.exists()
    plan.apply(also=["gone"])
    assert not path.exists()
    undo()
    assert files_in(path) == before


def test_a_plain_folder_among_only_our_worktrees(project, home):
    project.landed_worktree("fix", path=home / "conductor/workspaces/app/lisbon")
    write(home, {"conductor/workspaces/app/oslo/node_modules/x.js": ""})
    assert strays(project) == {str(home / "conductor/workspaces/app/oslo"): "ask"}
    assert project.scan().apply(also=["oslo"]).summary["done"] == 2


def test_sibling_projects_are_never_offered(project, home):
    project.worktree("fix", home / "code/app.fix")
    write(home, {"code/thesis/draft.tex": "x", "worktrees/plain/file": "x", "trees/plain/file": "x"})
    project.worktree("mine", home / "worktrees/mine")
    project.worktree("alone", home / "trees/alone")
    other = Project.local(home / "projects/other")
    make_stray(other, home / "worktrees/theirs")
    assert strays(project) == {}


def test_tracked_folders_and_folders_of_worktrees_are_not_strays(project):
    project.advance({"worktrees/docs/readme.txt": "tracked\n"})
    project.worktree("one", project.root / "worktrees/one")
    project.worktree("feature/two")
    assert strays(project) == {}


def test_a_moved_worktree_is_blocked(project, home):
    project.worktree("fix", home / "code/app.fix").rename(home / "code/app.moved")
    plan = project.scan()
    assert plan.verdict("app.moved") == ("blocked", "moved")
    assert "git worktree repair" in plan.text("app.moved")


@pytest.mark.parametrize(
    ("old", "new", "root", "folder"),
    [
        ("code/app/.claude/worktrees/fix", "code/app.fix", "code/app", "code/app.fix"),
        ("code/app", "code/shop", "code/shop", "code/shop/.claude/worktrees/fix"),
        ("code", "dev", "dev/app", "dev/app/.claude/worktrees/fix"),
    ],
)
def test_gits_entry_stays_while_its_folder_is_only_moved(project, home, old, new, root, folder):
    write(project.worktree("fix", project.root / ".claude/worktrees/fix"), {"new.txt": "not committed\n"})
    (home / old).rename(home / new)
    plan = json.loads(sweepkit("worktrees", "--repo", home / root, "--offline", "--json").out)
    (entry,) = [item for item in plan["items"] if item["kind"] == "worktree"]
    assert entry["verdict"] == "blocked"
    subprocess.run(entry["reasons"][0]["text"].split("`")[1], shell=True, check=True, cwd=home)
    assert git(home / folder, "status", "--short") == "?? new.txt"


def test_a_process_or_a_repository_inside_blocks(project, processes):
    busy, holder = project.root / ".claude/worktrees/busy", project.root / ".claude/worktrees/holder"
    busy.mkdir(parents=True)
    processes.python(busy)
    Project.local(holder / "clone")
    assert strays(project) == {str(busy): "blocked", str(holder): "blocked"}


def test_one_that_changed_since_the_scan_is_skipped(project):
    path = make_stray(project, project.root / ".claude/worktrees/gone")
    plan = project.scan()
    write(path, {"src/new.txt": "written after the scan\n"})
    assert plan.apply(also=["gone"], expect=1).summary["skipped"] == 1
    assert path.exists()


def test_a_general_folder_of_worktrees_is_no_evidence(project, home):
    project.worktree("fix", home / "worktrees/app-fix")
    project.worktree("more", home / "code/app-worktrees/more")
    write(home, {"worktrees/other-project/.hg/store": "x", "code/app-worktrees/left/file": "x"})
    assert strays(project) == {str(home / "code/app-worktrees/left"): "ask"}


def test_undo_does_not_pour_it_into_a_newer_folder(project):
    path = make_stray(project, project.root / ".claude/worktrees/gone")
    project.scan().apply(also=["gone"])
    write(path, {"newer.txt": "x"})
    assert "exists again" in undo(expect=1).out
    assert list(files_in(path)) == ["newer.txt"]


def test_one_put_on_the_keep_list_after_the_scan_stays(project):
    path = make_stray(project, project.root / ".claude/worktrees/gone")
    plan = project.scan()
    project.git("config", "sweepkit.keep", "gone")
    assert "on the keep list" in plan.apply(also=["gone"], expect=1).out
    assert path.exists()
