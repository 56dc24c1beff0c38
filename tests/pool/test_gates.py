"""Each thing that stops a release, a prune or a gc."""

import os
import shutil

import pytest

from support.commands import PlanFile, undo
from support.pool import Pool
from support.project import Project, commit, git, write
from support.tools import just_before, need, shim
from sweepkit.host.agents.identity import Agent
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.pool.bases import observe_use
from sweepkit.kinds.pool.judge import base_obstacles
from sweepkit.pool import registry, releasing
from sweepkit.pool.clone import Clone
from sweepkit.pool.refusal import Refusal


def test_a_detached_commit_or_a_paused_operation_is_work(pool):
    commit(pool.add("main", "--detach"))
    git(pool.new("a"), "bisect", "start")
    said = pool.json("release", "--all", expect=1)
    assert said["error"] == "unsaved_work"
    assert "on no branch" in said["message"]
    assert "bisect is paused" in said["message"]


def test_a_slot_that_git_cannot_read_fails_but_the_others_are_released(pool):
    index = git(pool.new("a"), "rev-parse", "--path-format=absolute", "--git-path", "index")
    pool.new("b")
    write("/", {index: "damaged"})
    said = pool.json("release", "--all", expect=1)
    assert said["error"] == "failed"
    assert said["message"].startswith("1 released, and 1 not")


def test_a_populated_submodule_is_work(project, pool, home):
    project.git("submodule", "add", "-q", Project.local(home / "library").root, "vendor/lib")
    project.advance({})
    git(pool.new("a"), "submodule", "update", "-q", "--init")
    assert "populated submodules (vendor/lib)" in pool.json("release", "a", expect=1)["message"]


def test_only_force_releases_a_slot_while_processes_cannot_be_seen(pool, monkeypatch):
    need("ps", "lsof")
    pool.new("a")
    monkeypatch.setenv("SWEEPKIT_PROBE", "ps")
    shim(monkeypatch, "ps", "echo 'Operation not permitted' >&2; exit 1")
    assert pool.refusal("release", "a") == "processes_unreadable"
    assert pool.json("release", "a", "--force")["released"]


def test_names_that_git_would_misread_and_a_folder_that_is_gone(pool):
    assert pool.refusal("add", "a..b") == pool.refusal("add", "HEAD") == "invalid_branch"
    shutil.rmtree(pool.new("a"))
    assert pool.refusal("path", "a") == "checkout_gone"


def test_a_taken_lock_is_busy(pool, monkeypatch):
    pool.new("a")
    clone = Clone(str(pool.root)).refresh()
    (slot,) = clone.own_slots()
    with clone.registry.claimed(slot.id), pytest.raises(Refusal, match="being set up or released"):
        releasing.release(clone, slot, Agent(), patience=0)
    monkeypatch.setattr(registry, "_PATIENCE_SECONDS", 0)
    with clone.locked(), pytest.raises(Refusal, match="kept the pool locked"), clone.locked():
        pass


def test_a_commit_made_during_a_release_stops_it(pool, monkeypatch):
    path = pool.add("main", "--detach")
    just_before(monkeypatch, "ls-tree", f'"$REAL" -C {path} commit -q --allow-empty -m Late')
    assert pool.refusal("release", path, expect=75) == "busy"
    assert git(path, "log", "-1", "--format=%s") == "Late"


def test_undo_does_not_overwrite_the_new_leases_work(pool):
    write(pool.new("a"), {"app.txt": "first"})
    pool.run("release", "a", "--force")
    path = pool.add("a")
    write(path, {"app.txt": "second"})
    assert "would be overwritten" in undo(expect=1).out
    assert (path / "app.txt").read_text() == "second"


@pytest.fixture
def pruning(pool, home):
    path = pool.new("a")
    pool.run("release", "a")
    pool.run("prune", "a", "--out", home / "plan.json")
    return path, PlanFile(home / "plan.json", None)


def test_prune_takes_only_the_pools_own_folder(pruning, home):
    path, plan = pruning
    (path / ".git").unlink()
    assert "not the one that the pool made" in plan.apply(expect=1).out
    plan.items[0]["path"] = str(home)
    plan.save()
    assert "not a slot of a pool" in plan.apply(expect=1).out


def test_a_slot_that_is_leased_at_the_last_moment_stays(pruning, monkeypatch):
    path, plan = pruning
    file = path.parent / "pool.json"
    write(path.parent, {"later.json": file.read_text().replace('"lease_count": 1', '"lease_count": 2')})
    just_before(monkeypatch, "ls-files", f"mv {path.parent}/later.json {file}")
    assert "leased at the last moment" in plan.apply(expect=1).out
    assert (path / "app.txt").exists()


def test_a_slot_with_nothing_to_save_stays_while_its_lock_is_taken(pruning):
    path, plan = pruning
    assert plan.items[0]["saved"] == []
    with registry.Registry(str(path.parent)).claimed(plan.items[0]["slot"]):
        assert "it is being leased" in plan.apply(expect=1).out
    assert (path / "app.txt").exists()


def test_a_file_that_the_plan_did_not_show_keeps_the_slot(pruning):
    path, plan = pruning
    write(path, {"late.txt": "mine"})
    assert "the plan did not show late.txt" in plan.apply(expect=1).out
    assert (path / "late.txt").exists()


def test_a_lease_whose_clone_is_gone_is_an_ask_and_goes_to_the_trash(project, pool, home):
    path = pool.new("a")
    git(home, "clone", "-q", project.origin, "second")
    shutil.rmtree(project.root)
    Pool(home / "second").run("prune", "--apply", "--out", home / "plan.json")
    plan = PlanFile(home / "plan.json", None)
    assert path.exists()
    assert plan.apply("--also", plan.items[0]["id"]).summary["done"] == 1
    undo()
    assert (path / "app.txt").exists()


def test_a_base_that_is_in_use_or_anothers_is_blocked(home, processes, monkeypatch):
    base = home / "base"
    base.mkdir()
    processes.python(base)
    table = read_table()
    table.others = list(table.by_pid.values())  # a scan passes over its own children
    assert [finding.code for finding in base_obstacles(observe_use(str(base), table))] == ["in-use"]
    monkeypatch.setattr(os, "geteuid", lambda: 54321)
    assert [finding.code for finding in base_obstacles(observe_use(str(base), table))] == ["other-user"]
