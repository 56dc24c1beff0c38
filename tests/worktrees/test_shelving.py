"""Unfinished work is put away whole, and comes back by name exactly as it was."""

import hashlib
import json
import os
import shutil

import pytest

from support import faults
from support.commands import sweepkit, undo
from support.idle import leave, sweep
from support.installs import small_node_modules
from support.project import commit, edited, files_in, git, write

SHELVE_ALL = ("--decide", "offers:shelve=shelve")


def make_untidy(path):
    """Every sort of work that a worktree can hold."""
    commit(path, {"gone.txt": "x", "moved.txt": "y", "hidden.txt": "z", "deep/er/clean.txt": "clean"})
    write(path, {"app.txt": edited(1), "only-staged": "in the index alone"})
    git(path, "add", "app.txt", "only-staged")
    git(path, "mv", "moved.txt", "renamed.txt")
    git(path, "write-tree")  # the index now names trees that no commit has
    git(path, "update-index", "--assume-unchanged", "hidden.txt")
    write(path, {"app.txt": edited(1, 2), "only-staged": None, "gone.txt": None, "hidden.txt": "hidden edit"})
    write(path, {"new/draft.txt": "draft", "meant.txt": "to add", ".env": "SECRET", "notes/plan.md": "- [ ] go on"})
    git(path, "add", "--intent-to-add", "meant.txt")
    (path / "empty").mkdir(0o750)
    (path / "link").symlink_to("/nowhere")
    (path / "lib.txt").chmod(0o600)
    (path / "deep/er").chmod(0o710)


def whole_state(project, path):
    times = {name: (path / name).lstat().st_mtime_ns for name in files_in(path) if not (path / name).is_dir()}
    diffs = [git(path, "diff", *flags) for flags in ([], ["--cached"])]
    return project.state(), times, diffs, git(path, "ls-files", "--stage", "-v"), git(path, "reflog")


@pytest.fixture
def unfinished(project):
    path = project.worktree("login")
    make_untidy(path)
    return path


def test_a_shelved_worktree_comes_back_exactly_after_gc_and_other_runs(project, unfinished):
    before = whole_state(project, unfinished)
    plan = project.scan("--offline")
    assert (plan.find("login")["verdict"], plan.find("login")["offers"]) == ("blocked", ["shelve"])
    assert plan.apply().summary["selected"] == 0
    assert plan.apply(also=["login"], expect=1).refused("blocked")
    plan.apply("--decide", "login=shelve")
    assert not unfinished.exists()
    assert "login" in project.branches()
    write(project.root, {".claude/worktrees/stray/file": "x"})
    project.scan("--offline").apply(also=["stray"])
    project.collect_garbage()
    assert "login" in sweepkit("undo", "--list").out
    undo("--only", "login")
    assert whole_state(project, unfinished) == before
    project.git("fsck", "--full")


def test_lfs_files_that_were_never_pushed_outlast_git_lfs_prune(project):
    store = project.root / ".git/lfs/objects"

    def pointer(content):
        digest = hashlib.sha256(content.encode()).hexdigest()
        write(store, {f"{digest[:2]}/{digest[2:4]}/{digest}": content})
        return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(content)}\n"

    art, login = project.worktree("art"), project.worktree("login")
    commit(art, {"logo.psd": pointer("first draft")})
    commit(art, {"logo.psd": pointer("second draft")})
    project.git("worktree", "remove", art)
    write(login, {"icon.psd": pointer("only staged")})
    git(login, "add", "icon.psd")
    before = files_in(store)
    pointer("no commit needs this")
    assert project.scan("--offline").apply(*SHELVE_ALL).summary["done"] == 2
    shutil.rmtree(store)
    undo()
    assert files_in(store) == before


def test_undo_says_when_the_shelved_folder_is_missing(project, home):
    write(project.worktree("art"), {"draft.txt": "draft"})
    project.scan("--offline").apply(*SHELVE_ALL)
    shutil.rmtree(next(home.glob(".sweepkit/runs/*/trash/*/*/draft.txt")).parent)
    assert "its saved folder is missing" in undo(expect=1).out
    assert not (project.root / ".claude/worktrees/art").exists()


def test_only_what_git_lacks_is_stored(project, unfinished, home):
    commit(unfinished, {"big.bin": os.urandom(2_000_000)})
    write(unfinished, {"draft.txt": "draft"})
    plan = project.scan("--offline")
    applied = plan.apply(*SHELVE_ALL).summary
    assert applied["freed_bytes"] == pytest.approx(plan.find("login")["frees"], rel=0.05)
    assert applied["trashed_bytes"] < 500_000 < applied["freed_bytes"]
    assert [path.read_text() for path in (home / ".sweepkit").rglob("draft.txt") if path.parent.name != "new"] == [
        "draft"
    ]


def test_a_conflict_in_the_index_and_a_detached_commit_come_back(project):
    path = project.worktree("spike")
    git(path, "switch", "-q", "--detach")
    write(path, {"app.txt": "stashed\n"})
    git(path, "stash", "-q")
    commit(path, {"app.txt": "committed\n"})
    git(path, "stash", "pop", check=False)
    git(path, "stash", "drop", "-q")
    before = whole_state(project, path)
    assert "UU app.txt" in git(path, "status", "--porcelain")
    project.scan("--offline").apply("--only", "kind:worktree", *SHELVE_ALL)
    project.collect_garbage()
    undo("--only", path)
    assert whole_state(project, path) == before
    assert git(path, "show", ":3:app.txt") == "stashed"


def test_a_landed_branch_and_the_build_output_go_with_it(project):
    path = project.landed_worktree("done")
    small_node_modules(path)
    write(path, {"debug.txt": "x", "node_modules/mine.js": "mine"})
    project.scan("--offline").apply(*SHELVE_ALL)
    assert project.branches() == ["main"]
    undo("--only", "done")
    assert os.listdir(path / "node_modules") == ["mine.js"]
    assert git(path, "status", "--porcelain", "--branch") == "## done\n?? debug.txt"


def test_a_branch_leaves_refs_heads_and_no_remote_is_touched(project):
    project.branch("idea", None, None)
    project.git("push", "-q", "-u", "origin", "idea")
    project.branch("idea")
    before = project.state()
    plan = project.scan("--offline")
    assert "3 commits ahead, 1 not pushed" in plan.text("idea")
    plan.apply(*SHELVE_ALL)
    assert project.branches() == ["main"]
    assert project.state()["origin"] == before["origin"]
    project.collect_garbage()
    undo("--only", "idea")
    assert project.state() == before


def test_the_row_says_how_idle_and_how_unfinished_it_is(project):
    path = project.worktree("task")
    commit(path)
    git(path, "push", "-q", "origin", "task")
    write(path, {"app.txt": "edited", "new.txt": "new"})
    leave(path, 15)
    commit(project.worktree("today"))
    plan = sweep(project)
    assert "idle for 15 days, 1 commit ahead, pushed, 2 files changed" in plan.text("task")
    assert plan.apply("--decide", "offers:shelve,idle:14=shelve").summary["done"] == 1
    assert not path.exists()


NEVER = {
    "locked": lambda path: git(path, "worktree", "lock", path),
    "locked by an agent that has exited": lambda path: git(
        path, "worktree", "lock", "--reason", "claude agent a (pid 999999999)", path
    ),
    "paused": lambda path: git(path, "bisect", "start"),
    "nested, ignored": lambda path: git(path, "init", "-q", "build/clone"),
    "nested, untracked": lambda path: git(path, "init", "-q", "new/clone"),
}


@pytest.mark.parametrize("obstacle", NEVER)
def test_only_work_may_be_in_the_way(project, unfinished, obstacle):
    earlier = project.scan("--offline")
    NEVER[obstacle](unfinished)
    assert earlier.apply(*SHELVE_ALL, expect=1).summary["skipped"] == 1
    plan = project.scan("--offline")
    assert "offers" not in plan.find("login")
    assert plan.apply("--decide", "login=shelve", expect=None).refused()
    plan.find("login")["offers"] = ["shelve"]
    plan.save()
    assert plan.apply(*SHELVE_ALL, expect=1).summary["skipped"] == 1
    assert (unfinished / "new/draft.txt").exists()


def test_a_worktree_in_use_is_not_shelved(project, unfinished, processes):
    plan = project.scan("--offline")
    processes.python(unfinished)
    assert "in use by" in plan.apply(*SHELVE_ALL, expect=1).out


def test_an_edited_plan_cannot_shelve_a_finished_worktree_or_approve_an_unfinished_one(project, unfinished):
    project.landed_worktree("done")
    plan = project.scan("--offline")
    plan.find("done").update(offers=["shelve"], decision="shelve")
    plan.find("login").update(offers=["approve"], decision="approve")
    plan.save()
    assert plan.apply(expect=1).summary["skipped"] == 2


def test_work_that_was_taken_up_again_is_not_shelved(project, unfinished):
    leave(unfinished)
    plan = project.scan("--offline")
    write(unfinished, {"new/draft.txt": "going on"})
    assert "used since the scan" in plan.apply(*SHELVE_ALL, expect=1).out


def test_a_branch_that_has_landed_since_the_scan_is_not_deleted_unseen(project):
    path = project.worktree("task")
    commit(path)
    write(path, {"draft.txt": "draft"})
    plan = project.scan("--offline")
    project.squash("task")
    assert "branch task would be deleted" in plan.apply(*SHELVE_ALL, expect=1).out


def test_it_never_expires(project, unfinished, home):
    project.branch("idea")
    run = project.scan("--offline").apply(*SHELVE_ALL).summary["run"]
    journal = home / ".sweepkit/runs" / run / "journal.jsonl"
    header, *events = journal.read_text().splitlines()
    journal.write_text("\n".join([json.dumps({**json.loads(header), "started": 1e9}), *events, ""]))
    project.landed_branch("later")
    project.scan("--offline").apply()
    sweepkit("undo", run, "--purge", "--apply")
    project.collect_garbage()
    undo("--only", "login")
    undo("--only", "idea")
    assert (unfinished / "new/draft.txt").read_text() == "draft"
    assert "idea" in project.branches()


TAKEN = {
    "its folder": (lambda project, path: write(path, {"other": "newer"}), "exists again"),
    "its folder, by a worktree": (lambda project, path: project.worktree("other", path), "newer worktree"),
    "its branch, checked out": (lambda project, path: project.worktree("login", path.with_name("x")), "checked out in"),
    "its branch, moved": (lambda project, path: project.git("branch", "-f", "login", "main"), "git branch -m login"),
}


@pytest.mark.parametrize("what", TAKEN)
def test_what_was_taken_again_is_named_and_nothing_is_lost(project, unfinished, what):
    before = files_in(unfinished), git(unfinished, "status", "--porcelain", "--branch")
    project.scan("--offline").apply(*SHELVE_ALL)
    take, message = TAKEN[what]
    take(project, unfinished)
    meanwhile = project.state()
    assert message in undo("--only", "login", expect=1).out
    assert project.state() == meanwhile
    shutil.rmtree(unfinished.parent)
    project.git("worktree", "prune")
    project.git("branch", "-m", "login", "login-new")
    undo("--only", "login")
    assert (files_in(unfinished), git(unfinished, "status", "--porcelain", "--branch")) == before


def test_it_comes_back_when_its_entrys_name_is_taken_and_its_repository_has_moved(project, unfinished, home):
    status = git(unfinished, "status", "--porcelain", "--branch")
    project.scan("--offline").apply(*SHELVE_ALL)
    moved = project.root.rename(home / "code/renamed")
    git(moved, "worktree", "add", "-q", "--detach", home / "login")
    undo("--only", "login", "--repo", moved)
    assert git(moved / ".claude/worktrees/login", "status", "--porcelain", "--branch") == status
    assert git(home / "login", "status", "--porcelain") == ""


def test_two_shelves_from_one_place_are_not_purged_by_their_shared_id(project, unfinished):
    project.scan("--offline").apply(*SHELVE_ALL)
    write(project.worktree("other", unfinished), {"newer.txt": "newer"})
    plan = project.scan("--offline")
    plan.apply("--decide", "other=shelve")
    assert undo("--purge", "--only", plan.find("other")["id"], expect=2).refused("ambiguous")


def test_a_purge_says_which_commits_only_the_shelf_holds(project, unfinished):
    project.scan("--offline").apply(*SHELVE_ALL)
    project.git("branch", "-D", "login")
    assert "1 commit that no branch or tag holds" in sweepkit("undo", "--purge", "--only", "login").out


def test_a_new_clone_gets_it_back_once_it_has_the_commit(project, home):
    path = project.worktree("task", home / "task")
    commit(path)
    git(path, "push", "-q", "origin", "task")
    write(path, {"staged.txt": "staged"})
    git(path, "add", "staged.txt")
    project.scan("--offline").apply(*SHELVE_ALL)
    shutil.rmtree(project.root)
    git(home, "clone", "-q", "--no-local", "--single-branch", project.origin, project.root)
    assert "fetch it" in undo("--only", "task", expect=1).out
    project.git("fetch", "-q", "origin", "task")
    undo("--only", "task")
    assert (path / "staged.txt").read_text() == "staged"


def test_output_that_a_symlink_needs_is_not_deleted_with_its_worktree(project, unfinished):
    small_node_modules(unfinished)
    plan = project.scan("--offline")
    (project.root / "node_modules").symlink_to(unfinished / "node_modules")
    assert "a symlink from outside" in plan.apply(*SHELVE_ALL, expect=1).out


def test_a_branch_that_was_checked_out_today_is_not_idle(project, monkeypatch):
    with monkeypatch.context() as long_ago:
        long_ago.setenv("GIT_COMMITTER_DATE", "1700000000 +0000")
        project.branch("old")
        project.branch("visited")
    project.git("switch", "-q", "visited")
    project.git("switch", "-q", "main")
    project.scan("--offline").apply("--decide", "idle:14=shelve")
    assert project.branches() == ["main", "visited"]


@pytest.mark.exhaustive
@pytest.mark.parametrize("fault", ["crash", "full"])
def test_a_fault_at_any_step_of_shelving_or_of_its_undo_loses_nothing(project, unfinished, fault):
    project.branch("idea")
    before = whole_state(project, unfinished)
    plan = project.scan("--offline")

    def broken_apply(moment):
        return plan.apply(*SHELVE_ALL, prefix=faults.prefix(fault, moment), expect=None)

    def broken_undo(moment):
        plan.apply(*SHELVE_ALL)
        return undo(prefix=faults.prefix(fault, moment), expect=None)

    def check_it_all_comes_back():
        project.git("prune", "--expire=now")
        undo()
        assert whole_state(project, unfinished) == before

    for number, _ in enumerate(faults.moments(broken_apply)):
        if number % 2:
            plan.apply(*SHELVE_ALL)
            assert not unfinished.exists()
            for run in sweepkit("undo", "--list", "--json").json["runs"][:2]:
                undo(run["id"])
        check_it_all_comes_back()
    check_it_all_comes_back()
    for _ in faults.moments(broken_undo):
        check_it_all_comes_back()
