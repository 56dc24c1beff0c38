"""On a disk that ignores case. Where the temporary folder is not on one, the first test mounts one for the others."""

import os
import subprocess
import sys
import tempfile

import pytest

from support.commands import PlanFile, sweepkit, undo
from support.notes import OPEN
from support.pool import Pool
from support.project import commit, git, write
from support.tools import ROOT, need_to_run, unavailable
from sweepkit.host import paths


def temporary_folder_ignores_case():
    with tempfile.TemporaryDirectory(prefix="case") as folder:
        parent, name = os.path.split(folder)
        return os.path.exists(os.path.join(parent, name.upper()))


CASELESS = temporary_folder_ignores_case()


@pytest.mark.skipif(CASELESS, reason="the other tests run as they are")
def test_the_others_pass_on_a_mounted_disk(home):
    if sys.platform != "linux":
        unavailable("a disk that ignores case")
    store, mount = home / "store", home / "mount"
    store.mkdir()
    mount.mkdir()
    private = ["unshare", "--map-root-user", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
    mounted = [*private, sys.executable, str(ROOT / "tests/support/caseless_disk.py"), str(store), str(mount)]
    need_to_run(*mounted, "true")
    tests = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", f"{__file__}::TestOnIt"]
    command = [*mounted, "env", f"TMPDIR={mount}", *tests, f"--basetemp={mount}/t", "--capture=sys"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "skipped" not in done.stdout


def respelled(path):
    return path.parent / path.name.upper()


def items_of(plan):
    return sorted((item["kind"], os.path.basename(item.get("path", "")), item["verdict"]) for item in plan.items)


class TestOnIt:
    __test__ = CASELESS

    def test_paths_are_compared_by_what_they_name(self, home):
        write(home, {"Café/src/file": ""})
        folder, other = f"{home}/Café", f"{home}/CAFE\u0301"
        assert paths.is_within(f"{other}/src/file", folder)
        assert paths.is_within(f"{other}/Gone/file", f"{folder}/gone")
        assert not paths.is_within(f"{other}s", folder)
        assert paths.distinct([folder, other]) == [folder]
        assert paths.short_path(f"{other}/src", folder) == "src"

    def test_a_branch_is_known_however_head_spells_it(self, project):
        project.git("branch", "alice/first")
        tree = project.worktree("Alice/task", project.root.parent / "task")
        commit(tree)
        project.squash("Alice/task")
        assert "alice/task" in project.branches()
        write(tree, {"draft.txt": "unsaved\n"})
        assert [item["verdict"] for item in project.scan("--offline").items if item["branch"] == "alice/task"] == [
            "blocked"
        ]
        write(tree, {"draft.txt": None})
        before = project.state()
        assert project.scan("--offline").apply().summary["done"] == 1
        assert not tree.exists()
        undo()
        assert git(tree, "symbolic-ref", "HEAD") == "refs/heads/Alice/task"
        assert project.state() == before

    def test_a_packed_and_a_loose_branch_of_one_name_both_stay(self, project):
        project.landed_branch("Fix")
        project.git("pack-refs", "--all")
        project.git("branch", "fix", "Fix")
        plan = project.scan("--offline")
        assert [plan.verdict("Fix"), plan.verdict("fix")] == [("blocked", "name-clash")] * 2
        project.git("pack-refs", "--all")
        project.git("branch", "-m", "fix", "other")
        assert project.branches() == ["Fix", "main", "other"]

    def test_a_worktree_is_one_folder_under_any_spelling(self, project, home, processes):
        trees = project.root / ".claude/worktrees"
        trees.mkdir(parents=True)
        as_added = respelled(project.root) / ".claude/WORKTREES"
        for name in ("here", "kept", "busy", "outer"):
            project.worktree(name, as_added / name)
        project.worktree("inner", trees / "OUTER/build/inner")
        processes.python(trees / "BUSY")
        plan = project.scan("--offline", "--keep", trees / "KEPT", cwd=trees / "HERE")
        assert items_of(plan) == [
            ("worktree", "busy", "blocked"),
            ("worktree", "inner", "ask"),
            ("worktree", "outer", "blocked"),
        ]
        assert plan.verdict("busy") == ("blocked", "in-use")
        assert "(build/inner)" in plan.text("outer")

    def test_a_slot_of_the_pool_is_known_under_another_spelling(self, project, home, monkeypatch):
        Pool(project.root).new("task")
        monkeypatch.setenv("SWEEPKIT_HOME", str(home / ".SWEEPKIT"))
        plan = project.scan("--offline")
        assert [item["reasons"][0]["code"] for item in plan.items] == ["pool-slot"]
        assert len(Pool(project.root).json("release", "task")["released"]) == 1
        assert len(project.git("worktree", "list").splitlines()) == 1

    def test_a_lease_is_known_however_git_spells_its_branch(self, project):
        project.git("branch", "alice/first")
        pool = Pool(project.root)
        write(pool.new("Alice/task"), {"draft.txt": "mine"})
        assert pool.json("add", "Alice/task")["outcome"] == "already-held"
        pool.run("release", "alice/task", "--force")
        slot = pool.add("alice/task")
        undo()
        assert (slot / "draft.txt").read_text() == "mine"

    def test_a_note_in_an_agents_worktree_is_not_its_own_duplicate(self, project, home):
        git(project.root, "worktree", "add", "-q", respelled(project.root) / ".claude/worktrees/task")
        write(project.root / ".claude/worktrees/task", {"plan.md": OPEN})
        notes = sweepkit("scan", "--repo", project.root, "--json").json["items"]
        assert [note["paths"] for note in notes] == [["plan.md"]]

    def test_a_sweep_counts_a_repository_and_a_note_once(self, project, home):
        tree = home / "code/beside"
        git(respelled(project.root), "worktree", "add", "-q", home / "CODE/beside")
        write(tree, {"notes/plan.md": OPEN})
        places = ["--repo", tree, "--under", home / "code", "--under", home / "Code"]
        plan = PlanFile(home / "plan.json", sweepkit("sweep", *places, "--offline", "--out", home / "plan.json"))
        assert plan.report.summary["repos"] == 1
        assert plan.report.summary["failed"] == 0
        ours = [item for item in plan.items if "repo" in item]
        assert [(item["kind"], len(item["files"])) for item in ours] == [("note", 1)]
