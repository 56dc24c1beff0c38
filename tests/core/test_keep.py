"""The decision `keep`, and what undo has restored."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from scenes import Stage, Staged
from support.commands import PlanFile, sweepkit, undo
from support.leaks import PYTHON
from support.notes import OPEN, Notes
from support.project import commit, write
from support.tools import ROOT
from support.writes import nothing_written
from sweepkit.core.item import Decision
from sweepkit.core.memory import Memory
from sweepkit.core.memory_file import KEPT
from sweepkit.core.plan import Plan
from sweepkit.core.sparing import without_spared
from sweepkit.kinds import all_kinds
from sweepkit.kinds.worktrees.data import WorktreeData

# A note's keep goes to the ledger, and a commit is in no plan.
REMEMBERED_KINDS = {kind.name: kind for kind in all_kinds() if kind.name not in ("note", "commit")}


def keep(plan, name):
    return plan.apply("--decide", f"{name}=keep", "--only", name)


def saved(project, script="worktrees", *flags):
    ran = sweepkit(script, "--save", "--offline", *flags, cwd=project.root)
    return PlanFile(Path(ran.summary["plan"]), ran)


@pytest.mark.parametrize("name", REMEMBERED_KINDS)
def test_any_kind_is_kept_from_scans_and_older_plans_until_that_is_undone(project, home, leaks, name):
    staged = Staged(REMEMBERED_KINDS[name], Stage(project, home, leaks))
    item = staged.items()[0]
    staged.plan_file.items[:] = [row for row in staged.plan_file.items if row["id"] == item.id]
    staged.plan_file.save()

    kept = keep(staged.plan_file, item.id)
    assert (kept.summary["done"], "kept it;" in kept.out) == (1, True)
    assert "you chose to keep it" in staged.apply(expect=1).out
    rescanned = sweepkit(*staged.scene.scan, "--json", cwd=project.root).json
    assert item.id not in [row["id"] for row in rescanned["items"]]
    assert item.id in [row["id"] for row in rescanned["kept_items"]]

    assert undo().summary["done"] == 1
    assert Memory.load(all_kinds()).keeper_of(item) is None


def test_a_keep_ends_with_a_new_commit_or_a_changed_file(project, home):
    landed, dirty = project.landed_worktree("landed"), project.landed_worktree("dirty")
    write(dirty, {"draft.txt": "one"})
    plan = project.scan()
    with nothing_written(home):
        dry_run = sweepkit("apply", "--plan", plan.path, "--decide", "kind:worktree=keep")
    assert (dry_run.summary["would"], dry_run.summary["frees"]) == (2, 0)
    plan.apply("--decide", "kind:worktree=keep:for the demo", "--decide", "kind:worktree=later")
    assert "already kept" in keep(plan, "landed").out

    write(landed, {".DS_Store": "x"})
    later = project.scan()
    assert not later.items
    assert later.report.out.count("chose to keep: 2 items") == 1
    assert later.apply("--also", "landed", expect=2).refused(f"`python3 {ROOT}/scripts/undo.py --kept`")
    assert "for the demo" in sweepkit("undo", "--kept").out

    write(dirty, {"draft.txt": "one, two"})
    commit(landed)
    assert len(project.scan().items) == 2
    assert sweepkit("undo", "--kept").summary == {"mode": "kept", "kept": 0, "changed": 2}


def test_a_worktree_keeps_its_branch_until_the_keep_is_taken_back(project):
    folder = project.landed_worktree("fix")
    keep(project.scan(), "fix")
    project.git("worktree", "remove", folder)
    undo("--purge")
    assert sweepkit("undo", "--unkeep", "fix").summary["would"] == 1
    assert not project.scan().items
    assert undo("--unkeep", "other", expect=2).refused("you keep nothing named other")
    undo("--unkeep", "fix")
    assert project.scan().verdict("fix")[0] == "safe"


def test_a_keep_follows_a_renamed_repository_but_not_a_copy(project, home):
    def offered(root):
        return sweepkit("worktrees", "--repo", root, "--offline").summary["safe"]

    project.git("worktree", "remove", project.landed_worktree("fix"))
    keep(project.scan(), "fix")
    shutil.copytree(project.root, home / "copy")
    assert offered(home / "copy") == 1
    project.root.rename(home / "renamed")
    assert offered(home / "renamed") == 0


def test_a_worktrees_keep_is_still_listed_after_its_repository_is_renamed(project, home):
    path = project.landed_worktree("fix")
    keep(project.scan(), path)
    project.root.rename(home / "renamed")
    assert sweepkit("undo", "--kept").summary == {"mode": "kept", "kept": 1, "changed": 0}


def test_a_folder_and_what_lies_in_it_keep_each_other(project, home, leaks):
    (output,) = Staged(REMEMBERED_KINDS["build-output"], Stage(project, home, leaks)).items()
    data = WorktreeData(output.data.repo, output.data.path)
    worktree = replace(output, kind=REMEMBERED_KINDS["worktree"], id="w", data=data)
    for kept, other in ((output, worktree), (worktree, output)):
        plan = Plan("sweep", [replace(kept, decision=Decision("keep")), other])
        going, (notice,) = without_spared(plan, [other], singled_out=[other.id])
        assert not going
        assert f"you chose to keep the {kept.kind.name}" in notice


def test_the_verbs_that_scan_and_act_leave_what_is_kept(machine, home):
    versions = home / ".cache/puppeteer/chrome"
    write(versions, {"linux-1.0/chrome": "old", "linux-2.0/chrome": "new"})
    pid = machine.orphan(PYTHON, "mcp_server.py")
    path = home / "verdicts.json"
    plan = PlanFile(path, machine.sweepkit("sweep", "--kind", "cache", "--kind", "process", "--out", path))
    for row in plan.items:
        row["decision"] = "keep"
    plan.save()
    assert machine.sweepkit("apply", "--verdicts", path, "--apply").summary["done"] == len(plan.items)

    killed = machine.sweepkit("reap", "kill")
    assert "chose to keep: 1 item" in killed.out
    assert killed.summary["remaining"] == 0
    assert machine.runs(pid)
    assert machine.sweepkit("chromes", "delete", "--include", "installed").summary["deleted"] == 0
    write(versions, {"linux-1.0/chrome": "changed"})
    assert machine.sweepkit("chromes", "delete", "--include", "installed").summary["deleted"] == 1


@pytest.mark.parametrize("content", ["", "[]", '{"memory_version": 2}', '{"memory_version": 1, "items": [{}]}'])
def test_nothing_is_removed_while_the_memory_is_damaged(project, home, content):
    project.landed_branch("fix")
    write(home, {".sweepkit/memory.json": content})
    plan = project.scan()
    assert "memory.json is unusable" in plan.notices
    assert plan.apply(expect=1).refused("memory.json is unusable", "delete it")
    assert "fix" in project.branches()


def test_a_stored_memory_opens(home):
    (home / ".sweepkit").mkdir()
    shutil.copy(ROOT / "fixtures/v1/memory.json", home / ".sweepkit")
    stored = json.loads((home / ".sweepkit/memory.json").read_text())["items"]
    listed = sweepkit("undo", "--kept", "--json").json
    assert [row["id"] for row in listed["kept"] + listed["changed"]] == [m["id"] for m in stored if m["why"] == KEPT]


def test_a_saved_plan_takes_what_was_restored_only_by_name(project):
    project.landed_worktree("fix")
    project.landed_branch("old")
    write(project.landed_worktree("draft"), {"draft.txt": "x"})
    project.scan().apply("--decide", "draft=shelve")
    undo()
    unsaved = project.scan()
    assert unsaved.report.summary["safe"] == 2
    assert "offers again what you restored" in unsaved.notices

    plan = saved(project, "sweep", "--kind", "worktree", "--kind", "branch")
    assert (plan.report.summary["safe"], plan.report.summary["ask"]) == (0, 2)
    assert "since you restored them" in plan.report.out
    assert {item["reasons"][-1]["code"] for item in plan.items} == {"restored"}
    ran = plan.apply("--also", "verdict:ask", "--decide", "offers:shelve=shelve")
    assert ran.summary["done"] == 0
    assert "3 items that you restored" in ran.out
    assert saved(project).apply("--also", "old").summary["done"] == 1

    commit(plan.find("fix")["path"])
    assert "restored" not in saved(project).text("fix")


def test_a_broad_keep_reaches_a_note_that_was_restored(project):
    write(project.root, {"plan.md": OPEN})
    Notes.scan(project.root).apply("--decide", "plan.md=delete")
    undo()
    plan = saved(project, "sweep", "--kind", "note")
    assert plan.apply("--decide", "kind:note=delete").summary["done"] == 0
    assert plan.apply("--decide", "kind:note=keep").summary["done"] == 1
