"""Looking up one worktree gives what the whole list says of it, whatever state it is in."""

import os
import shutil
import subprocess

import pytest

from support import project as projects
from support.project import Project, commit, git, write
from support.tools import unavailable
from sweepkit.host import git as git_program
from sweepkit.host.git import Git
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import find_worktree, list_worktrees

NEW_GIT = os.environ.get("SWEEPKIT_NEW_GIT") or shutil.which("git")

# Shell commands, run in the worktree `task`. $ADMIN is its administrative folder.
ORDINARY = {
    "untouched": "true",
    "new commit": "git commit -q --allow-empty -m more",
    "detached": "git checkout -q --detach",
    "locked": "git worktree lock --reason mine .",
    "bisecting": "git bisect start",
    "picking": "git update-ref CHERRY_PICK_HEAD HEAD",
    "missing": "rm -r ../task",
    "unlinked": "rm .git",
    "moved": "git worktree move . ../moved",
    "removed": "git worktree remove .",
    "no link back": 'rm "$ADMIN/gitdir"',
    "linked to another entry": "cp ../other/.git .git",
    "on an alias": "git symbolic-ref refs/heads/a refs/heads/task; git symbolic-ref HEAD refs/heads/a",
    "in another case": "git config core.ignorecase true; git branch TASK2; git checkout -q TASK2",
}
UNUSUAL = {
    "no commit": "git checkout -q --orphan fresh",
    "spelled otherwise": "git config core.ignorecase true; git symbolic-ref HEAD refs/heads/TASK",
    "a tag named HEAD": "git update-ref refs/tags/HEAD HEAD",
    "a branch named HEAD": "git update-ref refs/heads/HEAD HEAD; git checkout -q --orphan fresh",
    "damaged HEAD": 'echo nonsense >"$ADMIN/HEAD"',
    "two entries": 'cp -R "$ADMIN" "$ADMIN-again"',
    "two spellings": 'cp -R "$ADMIN" "$ADMIN-2"; ln -s task ../link; echo "${PWD%/*}/link/.git" >"$ADMIN-2/gitdir"',
    "moved and linked back": "cd ..; mv task moved; ln -s moved task",
    "linked to nothing": "cd ..; rm -r task; ln -s moved task",
    "relative": 'echo ../../../../task/.git >"$ADMIN/gitdir"',
    "no suffix": 'echo "$PWD" >"$ADMIN/gitdir"',
    "empty link": ': >"$ADMIN/gitdir"',
}


@pytest.fixture(params=["files", "reftable"])
def app(request, home, monkeypatch):
    options = []
    if request.param == "reftable":
        options = ["--ref-format=reftable"]
        if subprocess.run([NEW_GIT, "init", *options, home / "trial"], capture_output=True).returncode:
            unavailable("git 2.45, on PATH or named by SWEEPKIT_NEW_GIT,")
        (home / "bin").mkdir()
        (home / "bin/git").symlink_to(NEW_GIT)
        monkeypatch.setenv("PATH", f"{home}/bin{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setattr(projects, "_GIT", NEW_GIT)
    git_program.version.cache_clear()
    root = Project.local(home / "app", *options).root
    commit(root)
    for name in ("task", "other"):
        git(root, "worktree", "add", "-q", home / name)
    yield root
    git_program.version.cache_clear()


def change_task(app, script):
    env = {**os.environ, "ADMIN": str(app / ".git/worktrees/task")}
    subprocess.run(["sh", "-ec", script], cwd=app.parent / "task", env=env, check=True)


@pytest.mark.parametrize("state", [*ORDINARY, *UNUSUAL])
def test_finding_a_worktree_agrees_with_the_list(app, home, state):
    find_worktree(Repo.containing(str(app)), str(home / "task"))  # an earlier answer must not stick
    change_task(app, {**ORDINARY, **UNUSUAL}[state])
    repo = Repo.containing(str(app))
    listed = {worktree.path: worktree for worktree in reversed(list_worktrees(repo))}
    for name in ("app", "task", "other", "moved", "link", "task/", "never"):
        path = f"{home}/{name}"
        assert find_worktree(repo, path) == listed.get(path)


@pytest.mark.parametrize("state", ORDINARY)
def test_an_ordinary_worktree_is_found_without_listing_the_others(app, home, state):
    change_task(app, ORDINARY[state])
    write(home, {".gitconfig": f"[trace2]\nnormalTarget = {home}/commands\n"})
    repo = Repo.containing(str(app))
    find_worktree(repo, str(home / "task"))
    assert "worktree list" not in (home / "commands").read_text()
    list_worktrees(repo)
    assert "worktree list" in (home / "commands").read_text()


def test_each_git_sees_the_environment_of_its_time(home, monkeypatch):
    for name in ("First", "Second"):
        monkeypatch.setenv("GIT_AUTHOR_NAME", name)
        assert Git(str(home))("var", "GIT_AUTHOR_IDENT").startswith(name)
