"""prune, gc and output-bases, on output bases laid out as Bazel does. test_bazel.py has the real thing."""

import hashlib
import os
import shutil
import time
from pathlib import Path

import pytest

from support.commands import PlanFile, undo
from support.installs import small_node_modules
from support.leaks import PYTHON, SERVER
from support.pool import age
from support.project import files_in, write


@pytest.fixture(autouse=True)
def root(home, monkeypatch):
    """A made-up user, so that no real root of macOS is in reach."""
    monkeypatch.setenv("USER", "sweepkit-test")
    write(home, {".bazelrc": f"startup --output_user_root={home}/bazel\n"})
    return home / "bazel"


def build_in(root, workspace, days=0):
    base = root / hashlib.md5(os.fsencode(workspace)).hexdigest()
    write(base, {"DO_NOT_BUILD_HERE": str(workspace), "lock": "", "execroot/out/file": "built"})
    os.symlink(workspace, base / "execroot/out/source")
    (base / "execroot/out").chmod(0o555)
    os.utime(base / "lock", (time.time() - days * 86400,) * 2)
    return base


def serve(processes, base):
    server = processes.start(PYTHON, "-c", SERVER, f"--output_base={base}", cwd="/")
    write(base, {"server/server.pid.txt": str(server.pid)})
    os.utime(base / "server", (0, 0))


def test_warmth_follows_the_base_and_a_verified_server(pool, root, processes):
    path = pool.new("a")
    base = build_in(root, path)
    write(base, {"server/server.pid.txt": str(os.getpid())})
    assert pool.slot(path)["warmth"] == "warm"
    serve(processes, base)
    assert pool.slot(path)["warmth"] == "hot"
    assert "leased · a" in pool.run("output-bases").err
    os.symlink(base / "execroot/out", path / "bazel-out")
    pool.run("release", "a")
    assert "free · last a" in pool.run("output-bases").err
    (base / "execroot/out").chmod(0o755)
    shutil.rmtree(base)
    assert pool.slot(path)["notes"] == ["base reclaimed"]
    assert "(reclaimed)" in pool.run("inspect", "a").err


def test_the_last_root_of_the_rc_chain_wins(project, pool, home, monkeypatch):
    rc = "startup --output_user_root=/first\ntry-import %workspace%/none\nimport %workspace%/more.rc\n"
    project.advance(
        {".bazelrc": rc, "more.rc": "import .bazelrc\nstartup --batch \\\n --output_user_root '/a b' # c\n"}
    )
    path = pool.new("a")
    assert pool.slot(path)["output_base"].startswith(f"{home}/bazel/")
    (home / ".bazelrc").unlink()
    assert Path(pool.slot(path)["output_base"]).parent == Path("/a b")
    assert "/a b" in pool.run("list", "--all").err
    write(home, {"last.rc": "startup --output_user_root=/last"})
    monkeypatch.setenv("BAZELRC", f"{home}/missing,{home}/last.rc")
    assert pool.slot(path)["output_base"].startswith("/last/")


def test_prune_takes_idle_free_slots_with_their_bases_and_saves_late_writes(pool, root, processes, home):
    held, recent, hot, idle = paths = [pool.new(name) for name in ("held", "recent", "hot", "idle")]
    small_node_modules(idle)
    for name in ("recent", "hot", "idle"):
        pool.run("release", name)
    write(idle, {"late.txt": "mine"})
    base = build_in(root, idle, 31)
    serve(processes, build_in(root, hot, 31))
    for path in (held, hot, idle):
        age(path, 31)
    assert "would=1" in pool.run("prune").err
    assert idle.exists()
    pool.run("prune", "--apply")
    assert [path for path in (*paths, base) if not path.exists()] == [idle, base]
    assert len(pool.slots()) == 3
    assert pool.refusal("prune", "held") == pool.refusal("prune", "hot") == "slot_in_use"
    undo()
    assert os.listdir(idle) == ["late.txt"]
    assert pool.json("prune", "recent", "--apply")["summary"]["done"] == 1
    assert not recent.exists()


def test_a_slot_that_was_leased_after_the_scan_is_not_pruned(pool, home):
    path = pool.new("a")
    pool.run("release", "a")
    pool.run("prune", "a", "--out", home / "plan.json")
    pool.new("b")
    assert "release it first" in PlanFile(home / "plan.json", None).apply(expect=1).out
    assert (path / "app.txt").exists()


def test_gc_as_a_user_who_is_not_root(project, root, machine, home):
    gone, idle, recent = build_in(root, home / "gone"), build_in(root, project.root, 31), build_in(root, home / "code")
    live = build_in(root, home / "also-gone", 31)
    write(live, {"server/server.pid.txt": machine.hosted(PYTHON, "-c", SERVER, f"--output_base={live}").greeting})
    write(root, {"install/x": "", f"{'0' * 32}/x": ""})
    before = files_in(home / "code")
    assert "would=2" in machine.sweepkit("pool", "gc").err
    assert gone.exists()
    machine.sweepkit("pool", "gc", "--apply")
    assert set(root.iterdir()) == {recent, live, root / "install", root / ("0" * 32)}
    assert not idle.exists()
    assert files_in(home / "code") == before


def test_an_edited_gc_plan_deletes_nothing_else(pool, root, home):
    build_in(root, home / "gone")
    pool.run("gc", "--out", home / "plan.json")
    plan = PlanFile(home / "plan.json", None)
    plan.items[0]["path"] = str(build_in(home / "elsewhere", home / "gone"))
    plan.save()
    assert "not one of Bazel's output bases" in plan.apply(expect=1).out


def test_an_emptied_base_is_finished_unless_it_is_in_use(pool, root, machine, home):
    bases = [build_in(root, home / name) for name in ("gone", "also-gone")]
    machine.sweepkit("pool", "gc", "--out", home / "plan.json")
    for base in bases:
        shutil.rmtree(base)
        base.mkdir()
    machine.hosted(PYTHON, "-c", SERVER, cwd=str(bases[1]))
    assert "in use by" in PlanFile(home / "plan.json", None).apply(prefix=machine.prefix, expect=1).out
    assert [base.exists() for base in bases] == [False, True]
