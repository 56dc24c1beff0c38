"""`undo --purge --all`, and what undo says of a run that is gone."""

import shutil

import pytest

from support.commands import argv, sweepkit, undo
from support.project import write
from support.terminal import Pty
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


@pytest.fixture
def older_run(project):
    """The run that is left when the last one has been purged."""
    write(project.landed_worktree("old"), {".env": "only here"})
    first = project.scan().apply().summary["run"]
    project.landed_branch("fix")
    project.scan().apply()
    undo("--purge")
    return first


def test_at_a_terminal_a_repeated_purge_reaches_no_older_run(older_run):
    for words, message, exit_code in (
        ([], f"undo.py {older_run} --purge", 1),
        (["--only", "kind:worktree"], "only by its id", 1),
        ([""], "RUN is empty", 2),
    ):
        with Pty(*argv("undo", *words, "--purge", "--apply"), size=(400, 30)) as terminal:
            assert terminal.shows(message)
            assert terminal.exit_code() == exit_code
    assert "with the saved .env" in sweepkit("undo", older_run, "--purge").out
    assert undo(older_run).summary["done"] == 1


@pytest.mark.parametrize("words", [[], [""]])
def test_a_program_that_names_no_run_purges_the_last_that_is_left(older_run, words):
    purged = undo(*words, "--purge")
    assert (purged.summary["run"], purged.summary["done"]) == (older_run, 1)
    assert "this is the last one that is left" in " ".join(purged.out.split())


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
