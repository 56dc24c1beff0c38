"""Each kind of item, with each kind of fault at each step of apply and of undo."""

import os
import shutil
import sys
import tempfile

import pytest

from support import faults
from support.commands import PlanFile, sweepkit, undo
from support.leaks import PYTHON
from support.notes import Notes, committed, note
from support.pool import Pool
from support.project import files_in, write

pytestmark = pytest.mark.exhaustive
FAULTS = ("crash", "interrupt", "full", "read-only", "crash, with the trash on another file system")


def worktree(project):
    write(project.landed_worktree("fix"), {".env": "SECRET=1\n", "notes/deep/x": "mine"})
    project.git("config", "branch.fix.description", "mine")
    return project.scan("--offline").apply


def branch(project):
    project.landed_branch("fix")
    return project.scan("--offline").apply


def remote_branch(project):
    project.landed_branch("fix", push=True)
    plan = project.scan()
    item = plan.find("fix", "remote-branch")["id"]
    return lambda **options: plan.apply("--only", item, "--also", item, **options)


def stray_dir(project):
    write(project.root, {".claude/worktrees/lost/a": "a", ".claude/worktrees/lost/deep/b": "b"})
    plan = project.scan("--offline")
    return lambda **options: plan.apply(also=["lost"], **options)


def notes(project):
    verdicts = {"a-plan.md": "fold", **({"b-plan.md": "park"} if faults.SOAK else {})}
    committed(project.root, {"TODO.md": "# To do\n", **{path: note(path[0]) for path in verdicts}})
    plan = Notes.scan(project.root)
    return lambda **options: plan.settle(verdicts, "--commit", **options)


REVERSIBLE = (worktree, branch, remote_branch, stray_dir, notes)


def cases(kinds):
    """Every pair under `make soak`. Otherwise each kind meets one fault, and each fault some kind."""
    pairs = [(kind, fault) for kind in kinds for fault in FAULTS]
    return pairs if faults.SOAK else list(zip(kinds, FAULTS))


@pytest.fixture
def strike(request, monkeypatch):
    """Makes the prefix that brings about the test's fault at a given moment."""
    fault, _, elsewhere = request.node.callspec.params["fault"].partition(",")
    if elsewhere and sys.platform != "linux":
        pytest.skip("this uses /dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm" if elsewhere else None, prefix="state-") as folder:
        if elsewhere:
            monkeypatch.setenv("SWEEPKIT_HOME", folder)
        yield lambda moment: {"prefix": faults.prefix(fault, moment), "expect": None}


def settled(project):
    """What an apply leaves, without the ids and dates of one run. Two applies may make two commits."""
    state = project.state()
    return (
        project.branches(),
        sorted(state["files"]),
        state["status"],
        state["origin"],
        project.git("rev-parse", "HEAD^{tree}"),
    )


@pytest.mark.parametrize(("kind", "fault"), cases(REVERSIBLE))
def test_undo_restores_a_broken_apply_and_a_second_apply_finishes_it(project, kind, fault, strike):
    apply, before = kind(project), project.state()
    apply()
    finished, moment = settled(project), []
    undo()
    for ran in faults.moments(lambda n: moment.append(n) or apply(**strike(n)), fewest=3):
        assert ran.code == 130 or fault != "interrupt"
        assert fault != "full" or not ran.code or "the disk is full" in ran.out + ran.err
        undo()
        assert project.state() == before, moment
        apply(**strike(moment[-1]))
        apply()
        assert settled(project) == finished, moment
        for run in sweepkit("undo", "--list", "--json").json["runs"][:2]:
            undo(run["id"])
        assert project.state() == before, moment


@pytest.mark.parametrize(("kind", "fault"), cases(REVERSIBLE[::-1]))
def test_a_second_undo_finishes_a_broken_one(project, kind, fault, strike):
    apply, before = kind(project), project.state()
    for _ in faults.moments(lambda moment: apply() and undo(**strike(moment)), fewest=3):
        undo()
        assert project.state() == before


def cache(project, home, _):
    write(home, {".cache/puppeteer/chrome/linux-1.0/deep/chrome": "old", ".cache/puppeteer/chrome/linux-2.0/x": "new"})
    return ["chromes", "--include", "installed"], home / ".cache/puppeteer/chrome/linux-1.0"


def output_base(project, home, _):
    base = home / "bazel" / ("a" * 32)
    write(home, {".bazelrc": f"startup --output_user_root={home}/bazel"})
    write(base, {"DO_NOT_BUILD_HERE": str(home / "gone"), "execroot/out": "built", "lock": ""})
    return ["pool", "gc"], base


def pool_slot(project, home, _):
    slot = Pool(project.root).add("main", "--detach")
    Pool(project.root).run("release", slot)
    write(slot, {"late.txt": "written late"})
    return ["pool", "prune", slot], slot


def process(project, home, leaks):
    return ["reap"], leaks.orphan(PYTHON, "mcp_server.py")


@pytest.mark.parametrize(("kind", "fault"), cases((pool_slot, cache, output_base, process)))
def test_what_cannot_be_undone_is_finished_by_a_second_apply(project, home, leaks, kind, fault, strike):
    before, doomed, plans = files_in(project.root), [], []

    def broken(moment):
        scan, target = kind(project, home, leaks)
        sweepkit(*scan, "--out", home / "plan.json", cwd=project.root)
        plan = PlanFile(home / "plan.json", None)
        plan.items[:] = [item for item in plan.items if target in (item.get("pids"), home / item.get("path", "-"))]
        plan.save()
        doomed.append(target)
        plans.append(plan)
        return plan.apply(**strike(moment))

    for _ in faults.moments(broken, fewest=2):
        plans[-1].apply()
        assert not (leaks.running(doomed[-1]) if kind is process else doomed[-1].exists())
        assert files_in(project.root) == before
        if kind is pool_slot:
            for run in sweepkit("undo", "--list", "--json").json["runs"][:2]:
                undo(run["id"])
            assert (doomed[-1] / "late.txt").read_text() == "written late"
            shutil.rmtree(doomed[-1])
    assert kind is not cache or os.listdir(home / ".cache/puppeteer/chrome") == ["linux-2.0"]
