"""A fault just before each change in turn. Whenever it strikes, nothing is lost."""

import shlex
import shutil
import sys

import pytest

from support import faults
from support.commands import argv, sweepkit, undo
from support.installs import small_node_modules
from support.project import files_in, write
from support.tools import need_to_run, shim


@pytest.fixture
def tree(project):
    path = project.landed_worktree("fix")
    write(path, {".env": "SECRET=1\n"})
    project.git("config", "branch.fix.description", "mine")
    return path


@pytest.mark.exhaustive
def test_a_second_apply_finishes_the_rest_and_one_undo_reverses_both(project, tree):
    project.landed_branch("other")
    before, plan = project.state(), project.scan("--offline")
    for _ in faults.moments(lambda moment: plan.apply(prefix=faults.prefix("crash", moment), expect=None)):
        plan.apply()
        assert project.branches() == ["main"]
        assert not tree.exists()
        undo()
        assert project.state() == before


def test_a_crash_around_a_remote_deletion(project):
    project.landed_branch("fix", push=True)
    before, plan = project.state(), project.scan()
    also = ("--also", plan.find("fix", "remote-branch")["id"])
    for _ in faults.moments(lambda moment: plan.apply(*also, prefix=faults.prefix("crash", moment), expect=None)):
        undo()
        assert project.state() == before


def test_git_killed_halfway_through_the_removal(project, tree, monkeypatch):
    small_node_modules(tree)
    before, plan = project.state(), project.scan()
    halfway = f'rm {tree}/.git {tree}/app.txt; kill -9 "$PPID"; exit 1'
    fake_git = shim(monkeypatch, "git", f'case "$*" in *"worktree remove"*) {halfway};; esac; exec "$REAL" "$@"')
    plan.apply(expect=-9)
    fake_git.unlink()
    assert "has not finished with" in project.scan().notices
    assert "half done" in sweepkit("undo", "--purge", "--apply", expect=1).out
    undo()
    assert project.state() == before


def on_a_small_disk(home, size, *commands):
    """Run commands with SWEEPKIT_HOME on a file system of their own."""
    # From a user namespace, the files of outside processes are hidden, so it gets a process table of its own too.
    private = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]
    need_to_run(*private, "true")
    (home / ".sweepkit").mkdir()
    script = " && ".join([f"mount -t tmpfs -o size={size} tmpfs {home}/.sweepkit", *map(shlex.join, commands), '"$@"'])
    return [*private, "sh", "-c", script, "sh"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_a_really_full_disk(project, tree, home):
    write(tree, {"notes/big.bin": b"x" * 500_000})
    project.landed_branch("other")
    before = project.state()
    ran = project.scan().apply(prefix=on_a_small_disk(home, "200k"), expect=1)
    assert ran.out.count("the disk is full") == 1
    assert "1 more left untouched" in ran.out
    assert project.state() == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_a_trash_on_another_file_system(project, tree, home):
    write(tree, {"notes/deep/plan.md": "# Plan\n"})
    small_node_modules(tree)
    (tree / "notes/link").symlink_to("deep")
    plan = project.scan()
    shutil.move(tree / "node_modules", home / "aside")
    before = files_in(tree)
    shutil.move(home / "aside", tree / "node_modules")
    apply = argv("apply", "--plan", plan.path, "--apply")
    undo(prefix=on_a_small_disk(home, "20m", apply, ["test", "!", "-e", str(tree)]))
    assert files_in(tree) == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_a_failure_after_caches_were_deleted_in_place(project, tree, home):
    small_node_modules(tree)
    plan = project.scan()
    (project.root / ".git/refs/heads/fix.lock").touch()
    assert "has been put back" in plan.apply(prefix=on_a_small_disk(home, "20m"), expect=1).out
    assert (tree / ".env").exists()
