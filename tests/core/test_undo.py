import json

import pytest

from support.commands import sweepkit, undo
from support.project import files_in, write


@pytest.fixture
def applied(project):
    """A worktree with a .env and a branch, both removed."""
    write(project.landed_worktree("tree"), {".env": "SECRET=1\n"})
    project.landed_branch("branch")
    plan = project.scan()
    plan.run = plan.apply().summary["run"]
    return plan


def journal(home, run):
    return home / ".sweepkit/runs" / run / "journal.jsonl"


def change_header(path, change):
    first, rest = path.read_text().split("\n", 1)
    header = json.loads(first)
    path.write_text(json.dumps({**header, **change(header)}) + "\n" + rest)


def age(home, run, days):
    change_header(journal(home, run), lambda header: {"started": header["started"] - days * 86400})


def pins(project):
    return project.git("for-each-ref", "refs/sweepkit").splitlines()


def test_with_no_runs(home):
    assert sweepkit("undo").summary["run"] == "none"
    assert sweepkit("undo", "--list").summary["runs"] == 0
    assert sweepkit("undo", "../..", expect=1).refused("there is no run")
    assert not (home / ".sweepkit").exists()


def test_a_dry_run_changes_nothing(project, applied, home):
    before = files_in(home)
    ran = sweepkit("undo")
    assert ran.summary["would"] == 2
    assert ".env" in ran.out
    assert sweepkit("undo", "--purge").summary["would"] == 2
    assert files_in(home) == before
    assert project.branches() == ["main"]
    assert len(pins(project)) == 2


def test_a_saved_file_that_has_left_the_trash_is_named(project, applied, home):
    next(home.glob(".sweepkit/runs/*/trash/**/.env")).unlink()
    assert "/.env is missing from" in undo(expect=1).out


def test_a_branch_whose_pin_was_deleted_and_collected_is_named(project, applied):
    for pin in pins(project):
        project.git("update-ref", "-d", pin.split()[-1])
    project.collect_garbage()
    assert "is no longer in the repository" in undo("--only", "branch", expect=1).out
    assert project.branches() == ["main"]


def test_it_takes_the_last_run_and_repeating_it_goes_no_further(project, applied):
    project.landed_branch("later")
    project.scan().apply()
    undo()
    assert undo().summary["already"] == 1
    assert project.branches() == ["later", "main"]
    undo(applied.run)
    assert project.branches() == ["branch", "later", "main", "tree"]
    assert pins(project) == []


def test_one_item_and_the_list(project, applied):
    undo("--only", applied.find("branch")["id"])
    assert project.branches() == ["branch", "main"]
    assert undo("--only", "nope", expect=2).refused("has no item nope")
    assert "2 items: 1 restorable, 1 restored" in sweepkit("undo", "--list").out
    (run,) = sweepkit("undo", "--list", applied.run, "--json").json["runs"]
    assert [item["state"] for item in run["items"]] == ["restorable", "restored"]
    assert (run["expires"] - run["started"]) // 86400 == 30
    assert run["bytes"] > 0


def test_purge(project, applied, home):
    undo("--purge", "--only", applied.find("tree")["id"])
    assert len(pins(project)) == 1
    assert not any(name.endswith(".env") for name in files_in(home))
    assert "it has been purged" in sweepkit("undo", expect=1).out
    undo("--purge")
    assert pins(project) == []
    assert not journal(home, applied.run).parent.exists()


@pytest.mark.parametrize(("days", "expired"), [(29, False), (31, True)])
def test_runs_expire_at_the_next_apply(project, applied, home, days, expired):
    age(home, applied.run, days)
    plan = project.scan()
    sweepkit("apply", "--plan", plan.path)
    assert len(pins(project)) == 2
    assert ("has been purged" in plan.apply().out) == expired
    assert (pins(project) == []) == expired == (not journal(home, applied.run).exists())


def test_an_overdue_run_can_still_be_restored(project, applied, home):
    age(home, applied.run, 90)
    assert undo().summary["done"] == 2


def test_a_torn_last_line_is_ignored(project, applied, home):
    with journal(home, applied.run).open("a") as file:
        file.write('{"event": "beg')
    assert undo().summary["done"] == 2
    assert undo().summary["already"] == 2


@pytest.mark.parametrize("fault", ["damaged", "newer"])
def test_a_journal_that_cannot_be_read_is_left_alone(project, applied, home, fault):
    path = journal(home, applied.run)
    age(home, applied.run, 90)
    if fault == "newer":
        change_header(path, lambda _: {"journal_version": 2})
    else:
        path.write_text(path.read_text().replace('"step"', "step", 1))
    before = files_in(path.parent)
    assert undo(expect=1).refused(fault)
    assert undo("--purge", expect=1).refused(fault)
    project.landed_branch("later")
    assert fault in project.scan().apply().out
    assert files_in(path.parent) == before


def test_a_repository_that_has_moved(project, applied, home):
    project.root.rename(home / "moved")
    assert "is gone; put it back" in undo(expect=1).out
    (home / "moved").rename(project.root)
    assert undo().summary["done"] == 2
