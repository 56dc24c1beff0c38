"""`undo --purge --all`, and what undo says of a run that is gone."""

import shutil

import pytest

from support.commands import sweepkit, undo
from support.project import write
from support.tools import ROOT
from support.writes import nothing_written


def test_it_purges_every_run_but_what_is_shelved(project, home):
    project.landed_branch("fix")
    first = project.scan().apply().summary["run"]
    project.landed_branch("other")
    draft = project.landed_worktree("draft")
    write(draft, {"draft.txt": "only here"})
    assert "replace it with a new clone" in project.scan().apply("--decide", "draft=shelve").out

    with nothing_written(home):
        dry_run = sweepkit("undo", "--purge", "--all")
    assert "This ends undo" in dry_run.out
    assert (dry_run.summary["would"], dry_run.summary["spared"], dry_run.summary["runs"]) == (2, 1, 2)
    purged = undo("--purge", "--all").summary
    assert (purged["done"], purged["freed_bytes"]) == (2, dry_run.summary["frees"])

    assert undo(first, expect=1).refused(f"run {first} was purged on")
    assert "was purged on" in sweepkit("undo", "--list", first).out
    listed = sweepkit("undo", "--list", "--json").json
    assert ([run["id"] for run in listed["purged"]], len(listed["runs"])) == ([first], 1)
    undo("--only", "draft")
    assert "what undo brought back stays" in undo("--purge", "--all").out
    assert (draft / "draft.txt").read_text() == "only here"


def test_a_repeated_purge_reaches_no_older_run(project):
    write(project.landed_worktree("old"), {".env": "only here"})
    first = project.scan().apply().summary["run"]
    project.landed_branch("fix")
    project.scan().apply()
    undo("--purge")
    assert undo("--purge", expect=1).refused(f"undo.py {first} --purge")
    assert undo("--purge", "--only", "kind:worktree", expect=1).refused("only by its id")
    assert "RUN is empty" in undo("", "--purge", expect=2).err
    assert "with the saved .env" in sweepkit("undo", first, "--purge").out
    assert undo(first).summary["done"] == 1


@pytest.mark.parametrize("flags", ["--all", "--purge --all 20260104-171500", "--purge --all --only x", "--list --all"])
def test_all_goes_with_purge_alone(flags):
    assert "error: --all" in sweepkit("undo", *flags.split(), expect=2).err


def test_a_stored_list_of_purged_runs_opens_and_a_damaged_one_does_no_harm(home):
    (home / ".sweepkit").mkdir()
    shutil.copy(ROOT / "fixtures/v1/purged.json", home / ".sweepkit")
    assert sweepkit("undo", "20260104-171500", expect=1).refused("expired, and was purged on 2026-02")
    assert "the last run, 20260104-171500, expired" in sweepkit("undo").out
    write(home, {".sweepkit/purged.json": "["})
    assert sweepkit("undo", "--list").summary["runs"] == 0
