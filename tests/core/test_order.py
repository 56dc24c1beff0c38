"""Runs undone in any order, and the run that a bare undo takes."""

import shutil

import pytest

from support.commands import sweepkit, undo
from support.notes import Notes, committed, note
from support.pool import Pool
from support.project import write


def settle(project, path, verdict, *arguments):
    return Notes.scan(project.root, "--all", "--no-ledger").settle({path: verdict}, *arguments).summary["run"]


def note_then_its_worktree(project):
    write(project.landed_worktree("fix"), {"notes/plan.md": note("a"), ".env": "SECRET"})
    yield
    yield settle(project, "notes/plan.md", "delete")
    yield project.scan("--offline").apply().summary["run"]


def commit_on_a_commit(project):
    committed(project.root, {"a-plan.md": note("a"), "b-plan.md": note("b")})
    yield
    yield settle(project, "a-plan.md", "delete", "--commit")
    yield settle(project, "b-plan.md", "delete", "--commit")


def entry_then_its_branch(project):
    shutil.rmtree(project.landed_worktree("fix"))
    yield
    yield project.scan("--offline").apply(also=["fix"]).summary["run"]
    yield project.scan("--offline").apply().summary["run"]


def parked_then_deleted(project):
    write(project.root, {"a-plan.md": note("a")})
    yield
    yield settle(project, "a-plan.md", "park")
    yield settle(project, "a-plan.md", "delete")


def kept_then_deleted(project):
    write(project.root, {"a-plan.md": note("a")})
    yield
    yield settle(project, "a-plan.md", "keep")
    yield settle(project, "a-plan.md", "delete")


@pytest.mark.parametrize(
    "history",
    [note_then_its_worktree, commit_on_a_commit, entry_then_its_branch, parked_then_deleted, kept_then_deleted],
)
def test_the_wrong_order_changes_nothing_and_names_the_run_to_undo_first(project, history):
    steps = history(project)
    next(steps)
    before = project.state()
    first, second = steps
    after = project.state()
    assert f"undo run {second} first" in undo(first, expect=1).out
    assert project.state() == after
    undo(second)
    undo(first)
    assert project.state() == before


def test_unrelated_runs_are_undone_oldest_first(project):
    write(project.root, {"a-plan.md": note("a"), "b-plan.md": note("b"), "TODO.md": "# To do\n"})
    before = project.state()
    for run in [settle(project, path, "fold") for path in ("a-plan.md", "b-plan.md")]:
        undo(run)
    assert project.state() == before


def test_a_later_commit_that_was_pushed_does_not_hold_the_notes_for_ever(project):
    _, first, second = commit_on_a_commit(project)
    project.publish()
    undo(second, expect=1)
    assert "so it stays" in undo(first, expect=1).out
    assert (project.root / "a-plan.md").read_text() == note("a")


def test_a_bare_undo_takes_the_last_clean_up_and_not_a_release(project):
    pool = Pool(project.root)

    def release(name):
        write(pool.new(name), {".env": name})
        return pool.json("release", name)["runs"][0]

    only_run = release("one")
    assert sweepkit("undo", expect=None).summary["run"] == only_run
    project.landed_branch("fix")
    clean_up = project.scan("--offline").apply().summary["run"]
    release("two")
    assert [undo().summary["run"], undo().summary["run"]] == [clean_up, clean_up]
    assert "fix" in project.branches()
