"""The notes of one run share a ledger and an index, and undo takes them out of both together."""

import pytest

from support import faults
from support.commands import undo
from support.notes import Notes, committed, note
from support.project import write
from support.tools import shim

NAMES = ["a-plan.md", "b-plan.md", "c-plan.md"]


@pytest.fixture
def plan(project):
    committed(project.root, {name: note(name[0]) for name in NAMES})
    return Notes.scan(project.root)


def delete_all(plan):
    plan.settle(dict.fromkeys(NAMES, "delete"))


def test_the_index_is_written_once(project, plan, home, monkeypatch):
    before = project.state()
    delete_all(plan)
    shim(monkeypatch, "git", f'echo "$*" >>{home}/calls; exec "$REAL" "$@"')
    undo()
    assert (home / "calls").read_text().count("update-index") == 1
    assert project.state() == before


def test_a_conflict_holds_back_only_its_own_note(project, plan):
    before = project.state()
    delete_all(plan)
    write(project.root, {"b-plan.md": "newer"})
    results = undo("--json", expect=1).json["results"]
    assert {result["label"]: result["status"] for result in results} == dict(zip(NAMES, ["done", "failed", "done"]))
    ledger = (project.root / ".loose-ends/ledger.json").read_text()
    assert [name for name in NAMES if name in ledger] == ["b-plan.md"]
    (project.root / "b-plan.md").unlink()
    undo()
    assert project.state() == before


def test_the_notes_wait_for_a_locked_index(project, plan):
    before = project.state()
    delete_all(plan)
    (project.root / ".git/index.lock").touch()
    assert undo(expect=1).summary["failed"] == 3
    assert list(project.root.glob("*.md")) == []
    (project.root / ".git/index.lock").unlink()
    undo()
    assert project.state() == before


def test_what_was_only_staged_comes_back_through_any_state_folder(project, home, monkeypatch):
    monkeypatch.setenv("SWEEPKIT_HOME", str(home / 'a "b"\\c\nd'))
    write(project.root, {name: note(name[0]) for name in NAMES})
    project.git("add", *NAMES)
    delete_all(Notes.scan(project.root))
    project.collect_garbage()
    undo()
    assert project.git("show", ":b-plan.md") == note("b").rstrip("\n")


def test_a_note_that_was_parked_and_then_folded_into(project, plan):
    before = project.state()
    plan.settle({"a-plan.md": "park", "b-plan.md": "fold:a-plan.md", "c-plan.md": "fold:NEW.md"})
    undo()
    assert project.state() == before


@pytest.mark.exhaustive
def test_a_second_undo_finishes_after_a_crash(project, plan):
    before = project.state()

    def crashing_undo(moment):
        plan.settle(dict(zip(NAMES, ["delete", "fold", "fold"])))
        return undo(prefix=faults.prefix("crash", moment), expect=None)

    for _ in faults.moments(crashing_undo):
        undo()
        assert project.state() == before
