"""Undo and purge after a repository was renamed, moved or replaced."""

import json
import shutil

import pytest

from support.commands import sweepkit, undo
from support.notes import Notes, committed, note
from support.pool import Pool
from support.project import Project, files_in, git, write


@pytest.fixture
def cleaned(project):
    """One worktree inside the repository and one beside it, both removed."""
    write(project.landed_worktree("inside"), {".env": "inside"})
    write(project.landed_worktree("beside", path=project.root.parent / "beside"), {".env": "beside"})
    project.scan("--offline").apply()


def strip_origins(home):
    """As the first release wrote its journals."""
    (journal,) = (home / ".sweepkit").rglob("journal.jsonl")
    events = [json.loads(line) for line in journal.read_text().splitlines()]
    for event in events:
        event.pop("origin", None)
    journal.write_text("".join(json.dumps(event) + "\n" for event in events))


@pytest.mark.parametrize("how", ["from inside", "by --repo", "with its parent"])
def test_worktrees_follow_a_renamed_repository(project, cleaned, home, how):
    if how == "with its parent":
        new = (home / "code").rename(home / "src") / "app"
    else:
        new = project.root.rename(home / "code/renamed")
    ran = undo("--repo", new) if how == "by --repo" else undo(cwd=new)
    assert ran.summary["done"] == 2
    for tree in (new / ".claude/worktrees/inside", new.parent / "beside"):
        assert (tree / ".env").read_text() == tree.name
        assert git(tree, "status", "--porcelain", "--branch") == f"## {tree.name}"
        assert f"worktree {tree}\n" in git(new, "worktree", "list", "--porcelain")
    assert git(new, "for-each-ref", "refs/sweepkit") == ""
    assert not project.root.exists()
    assert (home / "code").exists() == (how != "with its parent")


def test_a_fresh_clone_at_the_old_path_is_passed_over(project, cleaned, home):
    new = project.root.rename(home / "code/renamed")
    git(home, "clone", "-q", project.origin, project.root)
    undo(cwd=new)
    assert (new / ".claude/worktrees/inside/.env").exists()
    assert not (project.root / ".claude").exists()


@pytest.mark.parametrize("is_old_journal", [False, True])
def test_notes_follow_a_copied_repository_and_enter_no_other(project, home, is_old_journal):
    committed(project.root, {"a-plan.md": note("a"), "b-plan.md": note("b")})
    before = files_in(project.root)
    Notes.scan(project.root).settle({"a-plan.md": "fold", "b-plan.md": "park"})
    if is_old_journal:
        strip_origins(home)
    new = shutil.copytree(project.root, home / "elsewhere")
    other = Project.local(home / "other").root
    shutil.rmtree(project.root)
    assert "say where it is with --repo" in undo(cwd=other, expect=1).out
    assert undo("--repo", other, expect=2).refused("nothing shows")
    undo(cwd=new)
    assert files_in(new) == before
    assert git(new, "status", "--porcelain") == git(other, "status", "--porcelain") == ""
    assert not project.root.exists()


def test_nothing_goes_into_an_unrelated_repository_at_the_old_path(project, home):
    write(project.root, {"a-plan.md": note("a"), ".claude/worktrees/lost/file": "x"})
    project.advance({"a-plan.md": note("a")})
    project.scan("--offline").apply(also=["lost"])
    new = project.root.rename(home / "renamed")
    assert "is gone" in undo(expect=1).out
    Project.local(project.root)
    assert "is now another repository" in undo(expect=1).out
    assert not (project.root / ".claude").exists()
    undo(cwd=new)
    assert (new / ".claude/worktrees/lost/file").exists()


def test_a_releases_files_follow_a_renamed_repository(project, home):
    pool = Pool(project.root)
    write(pool.new("job"), {".env": "mine"})
    pool.run("release", "job")
    new = project.root.rename(home / "renamed")
    git(new, "worktree", "add", "-q", home / "job", "job")
    undo(cwd=new)
    assert (home / "job/.env").read_text() == "mine"


def test_purge_drops_the_pins_of_a_renamed_repository(project, cleaned, home):
    new = project.root.rename(home / "renamed")
    assert "pins" not in undo("--purge", cwd=new).out.replace(str(home), "")
    assert git(new, "for-each-ref", "refs/sweepkit") == ""


def test_purge_says_when_it_cannot_reach_the_pins(project, cleaned, home):
    project.root.rename(home / "renamed")
    assert "its pins would be left" in sweepkit("undo", "--purge").out
    assert "its pins are left" in undo("--purge").out
