"""One item's build output is deleted while the next item has its turn."""

import os

import pytest

from support import at_scrap
from support.commands import sweepkit, undo
from support.installs import small_node_modules
from support.project import write

MEGABYTES_EACH = 3


@pytest.fixture
def trees(project):
    paths = [project.landed_worktree(name) for name in ("a", "b")]
    for path in paths:
        write(path, {".env": "only here", "node_modules/a/big.js": os.urandom(MEGABYTES_EACH * 500_000).hex()})
        small_node_modules(path)
    return paths


def megabytes(ran, key):
    return ran.summary[key] // 1_000_000


def scrap_in(home):
    return list(home.glob(".sweepkit/runs/*/trash/*/scrap"))


def test_the_next_item_does_not_wait_but_the_command_does(project, trees, home):
    applied = project.scan().apply(prefix=at_scrap.prefix("wait"))
    assert "deleted meanwhile" in applied.err
    assert (megabytes(applied, "freed_bytes"), megabytes(applied, "trashed_bytes")) == (2 * MEGABYTES_EACH, 0)
    assert scrap_in(home) == []


def test_with_little_room_the_next_item_waits(project, trees):
    assert "deleted in turn" in project.scan().apply(prefix=at_scrap.prefix("wait", ample_room=10**18)).err


def test_with_hard_links_the_next_item_waits(project, trees, home):
    for path in trees:
        os.link(path / "node_modules/a/index.js", home / f"{path.name}.js")
    assert "deleted in turn" in project.scan().apply(prefix=at_scrap.prefix("wait")).err


def test_what_could_not_be_deleted_is_named_and_is_not_called_freed(project, trees, home):
    applied = project.scan().apply(prefix=at_scrap.prefix("refuse"))
    (left,) = scrap_in(home)
    assert f"delete ~/{left.relative_to(home)} by hand" in applied.out
    assert megabytes(applied, "freed_bytes") == megabytes(applied, "trashed_bytes") == MEGABYTES_EACH


@pytest.mark.parametrize(("signal", "code"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_second_apply_finishes_a_deletion_that_was_cut_off(project, trees, home, signal, code):
    plan = project.scan()
    assert "Traceback" not in plan.apply(prefix=at_scrap.prefix(signal), expect=code).err
    plan.apply()
    assert scrap_in(home) == []
    assert not any(path.exists() for path in trees)
    undo()
    assert [(path / ".env").read_text() for path in trees] == ["only here"] * 2


def test_another_plan_finishes_it_too_and_spares_what_undo_needs(project, trees, home):
    project.scan().apply(prefix=at_scrap.prefix("SIGKILL", ample_room=10**18), expect=-9)
    (cut_off,) = home.glob(".sweepkit/runs/*")
    plan = project.scan()
    sweepkit("apply", "--plan", plan.path)
    assert scrap_in(home) != []

    assert megabytes(plan.apply(), "freed_bytes") == 2 * MEGABYTES_EACH
    assert scrap_in(home) == []
    undo(cut_off.name)
    assert (trees[0] / ".env").read_text() == "only here"
