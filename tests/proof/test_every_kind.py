"""Each kind in the registry, with a fault at each change that apply and undo make. tests/scenes has the scenes."""

import sys
import tempfile

import pytest

from scenes import Stage, Staged
from support import faults
from support.commands import sweepkit, undo
from support.project import files_in
from sweepkit.kinds import all_kinds

pytestmark = pytest.mark.exhaustive
FAULTS = ("crash", "interrupt", "full", "read-only", "crash, with the trash on another file system")


def cases(first_fault):
    """Every pair under `make soak`. Otherwise the kinds take the faults in turn, so that each kind meets one."""
    pairs = []
    for number, kind in enumerate(all_kinds(), first_fault):
        for fault in FAULTS:
            if faults.SOAK or fault == FAULTS[number % len(FAULTS)]:
                pairs.append(pytest.param(kind, fault, id=f"{kind.name}-{fault}"))
    return pairs


@pytest.fixture
def strike(fault, monkeypatch):
    """Makes the options that bring about the test's fault in a command, at a given moment."""
    name, _, elsewhere = fault.partition(",")

    def options(moment):
        return {"prefix": faults.prefix(name, moment), "expect": None}

    if not elsewhere:
        yield options
        return
    if sys.platform != "linux":
        pytest.skip("this uses /dev/shm")
    with tempfile.TemporaryDirectory(dir="/dev/shm", prefix="state-") as folder:
        monkeypatch.setenv("SWEEPKIT_HOME", folder)
        yield options


@pytest.fixture
def stage(project, home, leaks, strike):
    """It needs `strike`, so that a scene is set up only once SWEEPKIT_HOME is."""
    return Stage(project, home, leaks)


@pytest.fixture
def reversible(kind, stage):
    staged = Staged(kind, stage)
    if not staged.can_be_undone():
        pytest.skip("undo cannot bring it back; the last test here takes it")
    return staged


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


def undo_the_last_two_runs():
    for run in sweepkit("undo", "--list", "--json").json["runs"][:2]:
        undo(run["id"])


@pytest.mark.parametrize(("kind", "fault"), cases(first_fault=0))
def test_undo_restores_a_broken_apply_and_a_second_apply_finishes_it(project, reversible, fault, strike):
    before = project.state()
    reversible.apply()
    finished = settled(project)
    undo()
    tried = []

    def broken_apply(moment):
        tried.append(moment)
        return reversible.apply(**strike(moment))

    for ran in faults.moments(broken_apply, fewest=3):
        if fault == "interrupt":
            assert ran.code == 130
        if fault == "full" and ran.code:
            assert "the disk is full" in ran.out + ran.err
        undo()
        assert project.state() == before, tried
        reversible.apply(**strike(tried[-1]))
        reversible.apply()
        assert settled(project) == finished, tried
        undo_the_last_two_runs()
        assert project.state() == before, tried


@pytest.mark.parametrize(("kind", "fault"), cases(first_fault=4))
def test_a_second_undo_finishes_a_broken_one(project, reversible, strike):
    before = project.state()

    def broken_undo(moment):
        reversible.apply()
        return undo(**strike(moment))

    for _ in faults.moments(broken_undo, fewest=3):
        undo()
        assert project.state() == before


@pytest.mark.parametrize(("kind", "fault"), cases(first_fault=3))
def test_what_cannot_be_undone_is_finished_by_a_second_apply(project, stage, kind, strike):
    staged = Staged(kind, stage)
    if staged.can_be_undone():
        pytest.skip("undo brings it back; the other tests here take it")
    before = files_in(project.root)

    def broken_apply(moment):
        return staged.apply(**strike(moment))

    for _ in faults.moments(broken_apply, fewest=2):
        staged.apply()
        staged.scene.check_gone()
        assert files_in(project.root) == before
        if staged.scene.check_saved_part:
            undo_the_last_two_runs()
            staged.scene.check_saved_part()
        staged = Staged(kind, stage)
