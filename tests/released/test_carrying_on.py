"""What the release left in its journals, trash and ledger is carried on by the working tree."""

import pytest

from released.scene import find
from released.versions import run
from support import faults
from support.project import files_in, write

_DECISIONS = {"delete": "delete", "fold": "fold:TODO.md", "park": "park:next year", "keep": "keep"}


def decide_notes(plan):
    flags = []
    for name, decision in _DECISIONS.items():
        flags += ["--decide", f"{find(plan, 'note', f'docs/plans/{name}-plan.md')['id']}={decision}"]
    return flags


def folders_and_branches(scene):
    scene.add_finished_work()
    path, plan = scene.old_plan("worktrees", *scene.repo)
    stray, remote = find(plan, "stray-dir", "stray"), find(plan, "remote-branch", "merged")
    return ["--plan", path, "--also", stray["id"], "--also", remote["id"], "--apply"]


def committed_notes(scene):
    scene.add_notes()
    path, plan = scene.old_plan("scan", *scene.repo)
    return ["--plan", path, *decide_notes(plan), "--commit", "--apply"]


def whole_sweep(scene):
    """Its plan holds every kind, and all of a plan goes into the digest by which a run is resumed."""
    scene.add_one_of_each_kind()
    scene.leak_server(cwd=scene.worktrees / "landed")
    path, plan = scene.old_plan("sweep", *scene.repo, "--offline")
    return ["--plan", path, *decide_notes(plan), "--commit", "--apply"]


def kill_the_release(scene, flags, moment, kind):
    """Returns the run that it leaves unfinished, with some items done and one of that kind half done."""
    # Writing bytecode would count as a change, and so shift the moment.
    crashing = ["env", "PYTHONDONTWRITEBYTECODE=1", *faults.prefix("crash", moment)]
    ran = run(*scene.machine.prefix, *crashing, *scene.release.script("apply"), *flags)
    assert "fault\n" in ran.err
    unfinished = scene.old.json("undo", "--list")["runs"][0]
    *done, last = unfinished["items"]
    assert done
    assert (last["kind"], last["state"]) == (kind, "half-done")
    return unfinished["id"]


@pytest.mark.parametrize(
    ("prepare", "moment", "kind"),
    [(folders_and_branches, 19, "worktree"), (committed_notes, 57, "commit"), (whole_sweep, 20, "note")],
)
def test_a_killed_run_is_resumed_as_the_same_run(scene, current, prepare, moment, kind):
    flags = prepare(scene)
    unfinished = kill_the_release(scene, flags, moment, kind)
    endings = []

    def story(user):
        summary = user.json("apply", *flags)["summary"]
        assert summary["run"] == unfinished
        assert summary["done"] > 0
        project = scene.project
        endings.append([summary["done"], project.branches(), project.git("log", "--format=%T"), files_in(project.root)])

    scene.tell_twice(story, current)
    assert endings[1] == endings[0]


@pytest.mark.parametrize(
    ("prepare", "moment", "kind"), [(folders_and_branches, 19, "worktree"), (committed_notes, 58, "commit")]
)
def test_a_killed_run_is_undone(scene, current, prepare, moment, kind):
    flags = prepare(scene)
    before = scene.project.state()
    unfinished = kill_the_release(scene, flags, moment, kind)
    assert scene.project.state() != before
    assert scene.user(current).run("undo", "--apply").summary["run"] == unfinished
    assert scene.project.state() == before


def test_a_finished_run_is_restored_and_another_is_purged(scene, current):
    scene.add_notes()
    scene.add_finished_work()
    path, plan = scene.old_plan("sweep", *scene.repo, "--offline")
    flags = ["--plan", path, *decide_notes(plan), "--commit", "--apply"]
    for kind, name in (("remote-branch", "merged"), ("stray-dir", "stray"), ("stray-dir", "abandoned")):
        flags += ["--also", find(plan, kind, name)["id"]]
    before, abandoned = scene.project.state(), files_in(scene.home / ".codex")
    new = scene.user(current)

    finished = scene.old.run("apply", *flags).summary
    scene.project.collect_garbage()
    assert new.run("undo", finished["run"], "--apply").summary["done"] == finished["done"]
    assert scene.project.state() == before
    assert files_in(scene.home / ".codex") == abandoned

    finished = scene.old.run("apply", *flags).summary
    assert list((scene.home / ".sweepkit").rglob(".env"))
    assert scene.project.git("for-each-ref", "refs/sweepkit")
    assert new.run("undo", finished["run"], "--purge", "--apply").summary["done"] == finished["done"]
    assert list((scene.home / ".sweepkit").rglob(".env")) == []
    assert scene.project.git("for-each-ref", "refs/sweepkit") == ""


def test_work_saved_by_a_forced_release_is_restored(scene, current):
    ann = scene.agent("ann")
    slot = scene.old.json("pool", "add", "task", "--create", *ann)["path"]
    write(slot, {"app.txt": "edited\n", "new.txt": "untracked\n"})
    before = files_in(slot)
    saved = scene.old.json("pool", "release", "task", "--force", *ann)["runs"][0]
    new = scene.user(current)
    assert new.json("pool", "add", "task", *ann)["path"] == slot
    new.run("undo", saved, "--apply")
    assert files_in(slot) == before


def test_a_ledger_is_honoured_and_added_to(scene, current):
    scene.old.run("apply", *committed_notes(scene))
    ledger = scene.project.root / ".loose-ends/ledger.json"
    entries = {line.rstrip(",") for line in ledger.read_text().splitlines()}
    new = scene.user(current)
    assert new.run("scan", *scene.repo).summary["judged"] == 2

    write(scene.project.root, {"docs/plans/keep-plan.md": "# Plan\n\n- [ ] changed since it was kept\n"})
    assert new.run("scan", *scene.repo).summary["judged"] == 1

    path = scene.home / "new-plan.json"
    plan = new.json("scan", *scene.repo, "--out", path)
    new.run("apply", "--plan", path, "--decide", f"{find(plan, 'note', '.context/one-plan.md')['id']}=keep", "--apply")
    assert entries < {line.rstrip(",") for line in ledger.read_text().splitlines()}
