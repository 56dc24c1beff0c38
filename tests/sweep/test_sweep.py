"""A sweep's plan holds the machine's processes, so these run in a pid namespace of their own."""

import os
import shutil

import pytest

from support.commands import PlanFile, sweepkit
from support.leaks import PYTHON, answers
from support.notes import OPEN
from support.pool import Pool, age
from support.project import Project, git, write
from sweepkit.errors import SweepkitError
from sweepkit.host import forks


@pytest.fixture
def sweep(machine, home):
    def run(*arguments):
        return PlanFile(home / "plan.json", machine.sweepkit("sweep", "--out", home / "plan.json", *arguments))

    return run


def kinds(plan):
    return sorted((item["kind"], item["verdict"]) for item in plan.items)


def test_one_plan_one_apply_and_one_undo_across_repositories(project, sweep, machine, home):
    other = Project.local(home / "code/deep/other")
    write(project.landed_worktree("done"), {".env": "SECRET"})
    other.landed_branch("leftover")
    write(other.root, {"plan.md": OPEN})
    write(home, {".cache/ms-playwright/chromium-1/chrome": "x"})
    slot = Pool(project.root).add("main", "--detach")
    Pool(project.root).run("release", slot)
    age(slot, 31)
    leaked, twin = machine.orphan(PYTHON, "mcp_server.py"), machine.hosted(PYTHON, "mcp_server.py")
    before, plan = (project.state(), other.state()), sweep("--under", home / "code")
    assert kinds(plan) == [
        *(("branch", "safe"), ("cache", "safe"), ("note", "ask"), ("pool-slot", "safe")),
        *(("process", "blocked"), ("process", "safe"), ("worktree", "safe")),
    ]
    assert len(plan.report.out.splitlines()) <= 24
    assert plan.report.out.count("SUMMARY") == 1
    note = next(item["id"] for item in plan.items if item["kind"] == "note")
    assert plan.apply("--decide", f"{note}=fold", "--commit", prefix=machine.prefix).summary["done"] == 7
    assert not machine.runs(leaked)
    assert answers(twin)
    assert "trash holds" in sweep().report.out
    undone = machine.sweepkit("undo", "--apply")
    assert (undone.summary["done"], undone.summary["lost"]) == (4, 3)
    assert (project.state(), other.state()) == before


def test_discovery_counts_each_once_and_a_failure_is_a_row(project, sweep, home):
    project.worktree("beside", home / "code/beside")
    for hidden in ("code/app/node_modules/dep", "code/.cache/tool", "elsewhere/linked"):
        Project.local(home / hidden)
    os.symlink(home / "elsewhere", home / "code/link")
    write(project.root, {"broken/.git/HEAD": "nonsense"})
    plan = sweep("--under", home / "code", "--repo", home / "code/beside", "--repo", home / "missing", "--offline")
    assert plan.data["repos"] == [str(project.root), str(project.root / "broken")]
    assert plan.report.summary["failed"] == 3  # the missing folder, and both scans of the broken repository
    assert "missing is not a folder" in plan.report.out


def test_outside_a_repository_it_covers_the_machine(sweep, machine, home):
    machine.orphan(PYTHON, "mcp_server.py")
    assert (sweep().report.summary["repos"], kinds(sweep())) == (0, [("process", "safe")])
    assert sweepkit("sweep", "--under", home / "missing", expect=1).refused("not a folder")
    write(home, {".sweepkit/reap-rules.json": "{"})
    assert "reap-rules.json" in sweep().report.out


def test_a_worktree_that_only_an_orphan_uses_goes_after_it(project, sweep, machine, home):
    freed, busy = project.landed_worktree("freed"), project.landed_worktree("busy")
    for tree in (freed, busy):
        machine.orphan(PYTHON, home / "mcp_server.py", cwd=str(tree))
    machine.hosted(PYTHON, home / "mcp_server.py", cwd=str(busy))
    plan = sweep("--repo", project.root)
    assert plan.verdict("busy") == ("blocked", "in-use")
    assert "once the leaked mcp-server" in plan.text("freed")
    assert machine.sweepkit("apply", "--plan", plan.path).summary["would"] == 3
    assert "in use by" in plan.apply("--only", plan.find("freed")["id"], prefix=machine.prefix, expect=1).out
    plan.apply(prefix=machine.prefix)
    assert not freed.exists()
    assert busy.exists()


def test_a_worktree_waits_for_the_decision_on_its_note(project, sweep, machine):
    tree = project.landed_worktree("done")
    write(tree, {"notes/plan.md": OPEN})
    before, plan = project.state(), sweep("--repo", project.root)
    note, worktree = plan.find("done")["waits_for"][0], plan.find("done")["id"]
    assert "notes/plan.md" in plan.text("done")
    for arguments in ([], ["--also", worktree], ["--decide", f"{note}=later"]):
        assert "no decision on the note" in machine.sweepkit("apply", "--plan", plan.path, *arguments).out
    assert (
        "which was not settled" in plan.apply("--decide", f"{note}=fold:../x.md", prefix=machine.prefix, expect=1).out
    )
    plan.apply("--decide", f"{note}=fold", prefix=machine.prefix)
    assert not tree.exists()
    assert "- [ ] second" in (project.root / "TODO.md").read_text()
    machine.sweepkit("undo", "--apply")
    assert project.state() == before


@pytest.mark.parametrize("verdict", ["keep", "park"])
def test_a_note_that_stays_holds_its_worktree_in_later_sweeps_too(project, sweep, machine, verdict):
    tree = project.landed_worktree("done")
    write(tree, {"notes/plan.md": OPEN})
    plan = sweep("--repo", project.root)
    decision = f"{plan.find('done')['waits_for'][0]}={verdict}"
    assert "add --also" in plan.apply("--decide", decision, prefix=machine.prefix).out
    plan = sweep("--repo", project.root)
    assert "kept or parked" in plan.text("done")
    assert "add --also" in plan.apply(prefix=machine.prefix).out
    assert (tree / "notes/plan.md").exists()
    plan.apply(also=["done"], prefix=machine.prefix)
    assert not tree.exists()


def test_notes_are_settled_in_the_main_checkout_though_only_worktrees_are_found(project, sweep, machine, home):
    tree = project.landed_worktree("done", path=home / "trees/done")
    write(tree, {"notes/plan.md": OPEN})
    plan = sweep("--under", home / "trees")
    plan.apply("--decide", f"{plan.find('done')['waits_for'][0]}=fold", prefix=machine.prefix)
    assert not tree.exists()
    assert "- [ ] second" in (project.root / "TODO.md").read_text()


@pytest.mark.parametrize("bare", ["app.git", "app/.bare"])
def test_a_bare_repository_settles_notes_on_its_default_branch_or_holds_them(project, sweep, machine, home, bare):
    project.landed_branch("done")
    bare = home / "bare" / bare
    project.git("clone", "-q", "--bare", ".", bare)
    git(bare, "config", "core.logAllRefUpdates", "true")
    top = bare.parent if bare.name == ".bare" else bare
    if top != bare:
        write(top, {".git": "gitdir: .bare\n"})
    git(bare, "worktree", "add", "-q", top / "done", "done")
    write(top / "done", {"notes/plan.md": OPEN})
    plan = sweep("--under", home / "bare", "--offline")
    assert "could not be searched" in plan.text("done")
    assert "add --also" in plan.apply(prefix=machine.prefix).out
    git(bare, "worktree", "add", "-q", top / "main", "main")
    plan = sweep("--repo", top, "--offline")
    plan.apply("--decide", f"{plan.find('done')['waits_for'][0]}=fold", prefix=machine.prefix)
    assert not (top / "done").exists()
    assert (top / "main/TODO.md").exists()


def test_a_note_comes_back_only_after_its_worktree(project, sweep, machine, home):
    tree = project.landed_worktree("done")
    write(tree, {"notes/plan.md": OPEN})
    before, plan = project.state(), sweep("--repo", project.root)
    note = plan.find("done")["waits_for"][0]
    plan.apply("--decide", f"{note}=delete", prefix=machine.prefix)
    assert "must come back first" in sweepkit("undo", "--only", note, "--apply", expect=1).out
    project.git("branch", "done", "main")
    assert sweepkit("undo", "--apply", expect=1).summary["failed"] == 2
    assert not tree.exists()
    project.git("branch", "-D", "done")
    assert sweepkit("undo").summary["would"] == 2 == sweepkit("undo", "--apply").summary["done"]
    assert project.state() == before


def test_a_stray_folder_goes_after_its_note_unless_something_else_changed(project, sweep, machine):
    for name in ("lost", "busy"):
        write(project.root / ".claude/worktrees" / name, {"deep/plan.md": OPEN + name, "code.py": "x"})
    plan = sweep("--repo", project.root)
    write(project.root, {".claude/worktrees/busy/deep/new.py": "y"})
    decisions = [f"--decide={plan.find(name)['waits_for'][0]}=delete" for name in ("lost", "busy")]
    assert plan.apply(*decisions, also=["lost", "busy"], prefix=machine.prefix, expect=1).summary["done"] == 3
    assert os.listdir(project.root / ".claude/worktrees") == ["busy"]


def test_the_worktree_of_a_renamed_repository_is_not_abandoned(sweep, home):
    moved = Project.local(home / "code/old")
    moved.worktree("x", home / ".codex/worktrees/1/old")
    moved.root.rename(home / "code/new")
    plan = sweep("--under", home / "code")
    assert kinds(plan) == [("worktree", "blocked")]
    assert "git worktree repair" in plan.text("x")


def test_a_notice_names_each_repository_that_it_holds_for(sweep, home):
    for name in ("one", "two"):
        Project.local(home / "code" / name)
    assert all(name in sweep("--under", home / "code").data["notices"][0] for name in ("one", "two"))


def test_a_worktree_whose_repository_was_deleted_is_an_ask(project, sweep, machine, home):
    doomed = Project.local(home / "doomed")
    lost = doomed.worktree("x", home / ".codex/worktrees/1/doomed")
    project.worktree("alive", home / ".codex/worktrees/2/app")
    git(home, "init", "-q", ".codex/worktrees/3/clone")
    shutil.rmtree(doomed.root)
    plan = sweep()
    assert kinds(plan) == [("stray-dir", "ask")]
    assert plan.apply(prefix=machine.prefix).summary["selected"] == 0
    plan.apply(also=["doomed"], prefix=machine.prefix)
    assert not lost.exists()
    machine.sweepkit("undo", "--apply")
    assert (lost / "app.txt").exists()
    plan.items[0]["path"] = str(home / ".codex/worktrees/2/app")
    plan.save()
    assert plan.apply(also=["app"], prefix=machine.prefix, expect=1).summary["skipped"] == 1


def test_a_scan_that_fails_or_dies_does_not_stop_the_others():
    results = dict(
        forks.as_completed({"dies": lambda: os._exit(3), "fails": lambda: 1 / 0, "works": lambda: "x" * 10**6})
    )
    assert len(results.pop("works")) == 10**6
    assert all(isinstance(each, SweepkitError) for each in results.values())


def test_jobs_that_wait_behind_one_that_dies_still_run():
    jobs = {number: (lambda number=number: number if number % 3 else os._exit(3)) for number in range(40)}
    results = {key: result for key, result in forks.as_completed(jobs) if not isinstance(result, SweepkitError)}
    assert results == {number: number for number in jobs if number % 3}


def test_repositories_that_share_a_folder_each_find_their_own_strays(home):
    expected = []
    for name in ("one", "two"):
        own = Project.local(home / "code" / name)
        for path in (home / f"code/{name}-old", home / f".codex/worktrees/{name}/app"):
            own.git("worktree", "add", "--detach", path)
            expected.append((str(own.root), str(path)))
        shutil.rmtree(own.root / ".git/worktrees")
    plan = sweepkit("sweep", "--under", home / "code", "--offline", "--kind=stray-dir", "--json").json
    assert sorted((item["repo"], item["path"]) for item in plan["items"]) == sorted(expected)
