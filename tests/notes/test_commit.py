"""`--commit`."""

import pytest

from support.commands import undo
from support.notes import Notes, committed, note
from support.project import write
from sweepkit.core.item import item_id

VERDICTS = {"a-plan.md": "delete", "b-plan.md": "fold", "c-plan.md": "park"}


@pytest.fixture
def notes(project):
    committed(project.root, {"TODO.md": "# To do\n", **{path: note(path[0]) for path in VERDICTS}})
    return Notes.scan(project.root)


def hook(project, script):
    write(project.root, {".git/hooks/pre-commit": f"#!/bin/sh\n{script}\n"})
    (project.root / ".git/hooks/pre-commit").chmod(0o755)


def test_the_commit_holds_the_decided_files_and_the_ledger_alone(project, notes):
    write(project.root, {"app.txt": "staged\n", "TODO.md": "# To do\n\n- [ ] private\n"})
    project.git("add", "app.txt")
    before = project.state()
    notes.settle(VERDICTS, "--commit")
    changed = project.git("show", "--format=", "--name-only").split()
    assert changed == [".loose-ends/ledger.json", "TODO.md", *VERDICTS]
    assert project.git("log", "-1", "--format=%s") == "Settle loose notes: 1 deleted, 1 folded, 1 parked"
    assert "private" not in project.git("show")
    assert "private" in (project.root / "TODO.md").read_text()
    assert project.git("status", "--porcelain").split("\n") == [" M TODO.md", "M  app.txt"]
    undo()
    assert project.state() == before


def test_a_note_that_was_never_committed_is_not_committed_by_parking_it(project):
    write(project.root, {"new-plan.md": note("new"), "notes/secret-plan.md": note("secret")})
    Notes.scan(project.root).settle({"new-plan.md": "park", "notes/secret-plan.md": "park"}, "--commit")
    assert project.git("show", "--format=", "--name-only") == ".loose-ends/ledger.json"


def test_a_rejected_commit_loses_nothing(project, notes):
    hook(project, "echo not today >&2; exit 1")
    before = project.state()
    ran = notes.settle(VERDICTS, "--commit", expect=1)
    assert "not today" in ran.out
    assert ran.summary["done"] == 3
    assert project.state()["refs"] == before["refs"]
    undo()
    assert project.state() == before


def test_the_same_command_commits_once_the_hook_allows_it(project, notes):
    hook(project, "exit 1")
    notes.settle(VERDICTS, "--commit", expect=1)
    hook(project, "echo formatted >> TODO.md; git add TODO.md")
    notes.settle(VERDICTS, "--commit")
    assert project.git("show", "HEAD:TODO.md").endswith("b step 0\nformatted")
    assert not project.git("status", "-s")


def test_a_hook_cannot_bring_other_work_into_the_commit(project, notes):
    hook(project, "git add -u")
    write(project.root, {"app.txt": "mine\n"})
    before = project.state()
    assert "a hook added app.txt" in notes.settle(VERDICTS, "--commit", expect=1).out
    assert project.state()["refs"] == before["refs"]
    undo()
    assert project.state() == before


def test_what_is_committed_goes_through_the_filters(project):
    project.git("config", "filter.pack.clean", "gzip -n")
    project.git("config", "filter.pack.smudge", "gzip -d")
    committed(project.root, {".gitattributes": "*.md filter=pack\n", **{path: note(path[0]) for path in VERDICTS}})
    Notes.scan(project.root).settle(VERDICTS, "--commit")
    for path in ("TODO.md", "c-plan.md"):
        assert project.git("cat-file", "--filters", f"HEAD:{path}") + "\n" == (project.root / path).read_text()


def test_two_commits_are_undone_newest_first(project, notes):
    before = project.state()
    runs = [notes.settle({path: "delete"}, "--commit").summary["run"] for path in ("a-plan.md", "b-plan.md")]
    for run in reversed(runs):
        undo(run)
    assert project.state() == before


def test_undo_leaves_a_pushed_commit_and_still_brings_the_notes_back(project, notes):
    notes.settle(VERDICTS, "--commit")
    tip = project.publish()
    assert "pushed" in undo(expect=1).out
    assert project.git("rev-parse", "HEAD") == tip
    assert all((project.root / path).read_text() == note(path[0]) for path in VERDICTS)


def test_no_commit_is_made_in_the_middle_of_a_merge(project, notes):
    project.branch("other")
    project.git("merge", "-q", "--no-ff", "--no-commit", "other")
    assert notes.settle(VERDICTS, "--commit", expect=1).refused("merge is under way")


def test_a_plan_cannot_ask_for_a_commit(project, notes):
    tip = project.git("rev-parse", "HEAD")
    smuggled = {"id": item_id("commit", [str(project.root)]), "kind": "commit", "verdict": "safe"}
    notes.items.append({**smuggled, "path": str(project.root), "paths": []})
    notes.save()
    assert "cannot ask for a commit" in notes.settle(VERDICTS, expect=1).out
    assert project.git("rev-parse", "HEAD") == tip


def test_an_ignored_list_is_committed_only_if_it_is_tracked(project, notes):
    committed(project.root, {".gitignore": "TODO.md\nprivate.md\n", "d-plan.md": note("d")})
    Notes.scan(project.root).settle({"b-plan.md": "fold:TODO.md", "d-plan.md": "fold:private.md"}, "--commit")
    changed = project.git("show", "--format=", "--name-only").split()
    assert changed == [".loose-ends/ledger.json", "TODO.md", "b-plan.md", "d-plan.md"]
