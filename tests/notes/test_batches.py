"""Many notes share one write of the ledger, the index and a list. Each still stands or falls alone."""

import itertools
import json

import pytest

from support import faults
from support.commands import undo
from support.meanwhile import before_moving
from support.notes import OPEN, Notes, committed, note
from support.project import files_in, write
from support.tools import shim

LEDGER = ".loose-ends/ledger.json"
PLANS = ("a-plan.md", "b-plan.md", "c-plan.md")


def in_ledger(root):
    return [entry["path"] for entry in json.loads((root / LEDGER).read_text())["entries"]]


def git_runs_to_settle(repo, home, count, decision):
    names = [f"{decision}{count}x{number}-plan.md" for number in range(count)]
    committed(repo.root, {name: note(name[:-8]) for name in names})
    notes = Notes.scan(repo.root)
    write(home, {"git.log": ""})
    notes.settle(dict.fromkeys(names, decision), "--commit")
    return len((home / "git.log").read_text())


@pytest.mark.parametrize("decision", ["delete", "fold", "park"])
def test_more_notes_take_no_more_runs_of_git(repo, home, monkeypatch, decision):
    committed(repo.root, {"TODO.md": "# Mine\n", LEDGER: '{"version": 1, "entries": []}'})
    shim(monkeypatch, "git", 'printf . >> ~/git.log; exec "$REAL" "$@"')
    assert git_runs_to_settle(repo, home, 2, decision) == git_runs_to_settle(repo, home, 20, decision)


def test_each_entry_has_its_own_records(repo):
    committed(repo.root, {name: note(name[0]) for name in PLANS})
    notes = Notes.scan(repo.root)
    notes.settle(dict.fromkeys(PLANS, "delete"))
    undo("--only", notes.row("b-plan.md")["id"])
    assert repo.git("diff", "--cached", "--name-only").split() == ["a-plan.md", "c-plan.md"]
    assert in_ledger(repo.root) == ["a-plan.md", "c-plan.md"]


@pytest.mark.parametrize("first", [None, "# Mine\n\n- [ ] no line end", "# Mine\n\n```\nan open fence\n"])
def test_folds_are_undone_in_any_order(repo, first):
    write(repo.root, {name: note(name[0]) for name in PLANS[:2]})
    if first:
        write(repo.root, {"TODO.md": first})
    before, notes = repo.state(), Notes.scan(repo.root)
    for order in itertools.permutations(PLANS[:2]):
        notes.settle(dict.fromkeys(order, "fold"))
        for name in order:
            undo("--only", notes.row(name)["id"])
        assert repo.state() == before


@pytest.mark.parametrize("decision", ["delete", "fold", "park"])
def test_a_note_edited_at_the_last_moment_fails_alone(repo, home, monkeypatch, decision):
    tree = repo.worktree("lane", home / "lane")
    committed(tree, {name: note(name[0]) for name in PLANS})
    notes = Notes.scan(repo.root)
    # The worktree's index is looked at just after the first note has been found unchanged.
    edit = f'case "$PWD $*" in "{tree} "*diff-files*) echo more >> a-plan.md;; esac'
    shim(monkeypatch, "git", f'{edit}; exec "$REAL" "$@"')
    ran = notes.settle(dict.fromkeys(PLANS, decision), expect=1)
    assert "a-plan.md was edited at the last moment" in ran.out
    assert (tree / "a-plan.md").read_text() == note("a") + "more\n"
    assert in_ledger(repo.root) == ["b-plan.md", "c-plan.md"]
    if decision == "fold":
        assert (repo.root / "TODO.md").read_text().count("step 0") == 2


def test_a_locked_index_fails_only_the_notes_that_are_in_it(repo):
    committed(repo.root, {"a-plan.md": note("a")})
    write(repo.root, {"b-plan.md": note("b")})
    notes = Notes.scan(repo.root)
    write(repo.root, {".git/index.lock": ""})
    notes.settle({"a-plan.md": "delete", "b-plan.md": "delete"}, expect=1)
    assert (repo.root / "a-plan.md").exists()
    assert in_ledger(repo.root) == ["b-plan.md"]


def test_a_fold_goes_back_with_the_twin_that_was_to_add_its_items(repo):
    committed(repo.root, {"a-plan.md": OPEN})
    write(repo.root, {"b-plan.md": OPEN})
    before, notes = repo.state(), Notes.scan(repo.root)
    notes.items.sort(key=lambda item: item["paths"])
    notes.save()
    write(repo.root, {".git/index.lock": ""})
    ran = notes.settle({"a-plan.md": "fold:TODO.md", "b-plan.md": "fold:TODO.md"}, expect=1)
    (repo.root / ".git/index.lock").unlink()
    assert "with a-plan.md, which failed" in ran.out
    assert repo.state() == before


@pytest.mark.exhaustive
def test_a_second_apply_finishes_a_batch_that_crashed(repo):
    committed(repo.root, {name: note(name[0]) for name in PLANS[:2]})
    before, notes = repo.state(), Notes.scan(repo.root)
    folds = dict.fromkeys(PLANS[:2], "fold")
    notes.settle(folds)
    finished = files_in(repo.root)
    undo()
    for _ in faults.moments(lambda moment: notes.settle(folds, prefix=faults.prefix("crash", moment), expect=None), 3):
        notes.settle(folds)
        assert files_in(repo.root) == finished
        undo()
        assert repo.state() == before


def test_a_fold_that_adds_nothing_fails_if_its_items_leave_the_list_meanwhile(repo):
    write(repo.root, {"a-plan.md": note("a")})
    notes = Notes.scan(repo.root)
    notes.settle({"a-plan.md": "fold"})
    with_its_items = (repo.root / "TODO.md").read_text()
    undo()
    write(repo.root, {"TODO.md": with_its_items})
    emptying = before_moving(repo.root / "a-plan.md", f"echo emptied > {repo.root}/TODO.md")
    ran = notes.settle({"a-plan.md": "fold"}, prefix=emptying, expect=1)
    assert "TODO.md was edited at the last moment" in ran.out
    assert (repo.root / "a-plan.md").read_text() == note("a")


def test_a_file_that_is_made_and_staged_again_during_the_batch_stays_staged(repo):
    committed(repo.root, {name: note(name[0]) for name in PLANS[:2]})
    staging = before_moving(repo.root / "b-plan.md", f"cd {repo.root}; echo new > a-plan.md; git add a-plan.md")
    Notes.scan(repo.root).settle(dict.fromkeys(PLANS[:2], "delete"), prefix=staging)
    assert repo.git("show", ":a-plan.md") == "new"
