"""The output of an idle checkout goes, and the checkout stays."""

import os
import shutil
import subprocess
import sys
import time

import pytest

from support import installs
from support.commands import sweepkit, undo
from support.idle import leave, sweep
from support.installs import small_node_modules
from support.meanwhile import before_moving
from support.pool import Pool
from support.project import commit, files_in, git, write
from support.tools import ROOT

OUTPUT = "build-output"


@pytest.fixture
def idle(project, home):
    """An unfinished worktree with an install, left three weeks ago."""
    path = project.worktree("task", home / "code/task")
    commit(path)
    small_node_modules(path)
    write(path, {".env": "SECRET", "draft.txt": "unsaved", "build/out.js": "known only by its name"})
    leave(path)
    return path


def test_recent_use_is_mentioned_only_where_it_keeps_output(project, idle):
    assert "used lately" not in sweep(project).report.out
    assert "used lately" in sweep(project, "--idle-days", "30").report.out


def test_the_folder_that_sweepkit_runs_from_stays(project, idle):
    finished = project.landed_worktree("finished")
    copies = {"finished": finished / "build/scripts", "task": idle / "node_modules/scripts"}
    for copy in copies.values():
        shutil.copytree(ROOT / "scripts", copy)
    leave(idle)
    plan = sweep(project)
    for item in (plan.find("finished"), plan.find("task", OUTPUT)):
        script = copies[os.path.basename(item["path"])] / "apply.py"
        command = [
            sys.executable,
            "-B",
            script,
            "--plan",
            plan.path,
            "--only",
            item["id"],
            "--also",
            item["id"],
            "--apply",
        ]
        applied = subprocess.run(command, capture_output=True, encoding="utf-8")
        assert "Sweepkit runs from" in " ".join(applied.stdout.split())
        assert script.exists()


def test_only_the_proved_output_goes(project, idle):
    before = files_in(idle)
    plan = sweep(project)
    item = plan.find("task", OUTPUT)
    assert (item["verdict"], item["path"], item["folders"]) == ("safe", str(idle), ["node_modules"])
    assert (item["idle_days"], item["rebuild"].split()[0]) == (21, "npm")
    assert plan.verdict("task") == ("blocked", "not-landed")
    assert plan.apply().summary["done"] == 1
    assert files_in(idle) == {path: file for path, file in before.items() if "node_modules" not in path}
    again = sweep(project)
    assert again.find("task", OUTPUT) is None
    assert again.find("task")["idle_days"] == 21
    purge = sweepkit("undo", "--purge", "--all")
    assert "nothing of it is stored" in purge.out
    assert "Would purge" not in purge.out
    undone = undo()
    assert (undone.summary["done"], undone.summary["lost"]) == (0, 1)
    assert "rebuild it with `npm" in undone.out


def test_a_main_checkout_is_an_ask_unless_you_stand_in_it(project):
    small_node_modules(project.root)
    leave(project.root)
    project.worktree("busy")  # what goes on in a worktree inside it is not its own use
    assert sweep(project, cwd=project.root).find("app", OUTPUT) is None
    plan = sweep(project)
    assert plan.verdict("app", OUTPUT) == ("ask", "main-checkout")
    assert plan.apply().summary["selected"] == 0
    assert "that you are in" in plan.apply("--also", "kind:build-output", cwd=project.root, expect=1).out
    plan.apply("--also", "kind:build-output")
    assert not (project.root / "node_modules").exists()


def test_a_safe_worktree_has_no_separate_item_and_an_ask_has(project):
    safe, detached = project.landed_worktree("safe"), project.landed_worktree("codex")
    git(detached, "switch", "-q", "--detach")
    for path in (safe, detached):
        small_node_modules(path)
        leave(path)
    plan = sweep(project)
    assert [item["path"] for item in plan.items if item["kind"] == OUTPUT] == [str(detached)]
    assert plan.apply("--also", "verdict:ask").summary["done"] == 4  # with the branch that it left
    assert not detached.exists()


def test_the_output_of_a_safe_worktree_is_offered_when_worktrees_are_not(project):
    path = project.landed_worktree("safe")
    small_node_modules(path)
    leave(path)
    assert [item["kind"] for item in sweep(project, kinds=["--kind", OUTPUT]).items] == [OUTPUT]


USES = {
    "an edit": lambda path: write(path, {"lib.txt": "edited"}),
    "an ignored file": lambda path: write(path, {"deep/er/run.log": "x"}),
    "a deletion": lambda path: (path / "lib.txt").unlink(),
    "a commit": lambda path: git(path, "commit", "-q", "--allow-empty", "-m", "Nothing"),
    "a checkout": lambda path: git(path, "switch", "-q", "-c", "other"),
    "an install": small_node_modules,
}


@pytest.mark.parametrize("use", USES)
def test_any_use_ends_idleness_for_the_scan_and_for_apply(project, idle, use):
    plan = sweep(project)
    USES[use](idle)
    assert "no longer idle" in plan.apply(expect=1).out
    assert (idle / "node_modules/a/index.js").exists()
    assert sweep(project).find("task", OUTPUT) is None


def test_looking_is_no_use(project, idle):
    git(idle, "status")
    project.git("gc", "-q")
    write(idle, {".DS_Store": "x", "node_modules/a/.DS_Store": "x", "from-an-archive": "x"})
    os.utime(idle / "from-an-archive", (time.time() + 10**9,) * 2)
    sweep(project).apply()
    assert not (idle / "node_modules").exists()


def test_finder_does_not_date_an_old_deletion(project, idle):
    (idle / "lib.txt").unlink()
    leave(idle)
    write(idle, {".DS_Store": "x"})
    assert sweep(project).verdict("task", OUTPUT) == ("safe", "idle")


def test_leaving_a_worktree_for_later_leaves_its_output(project, idle):
    assert sweep(project).apply("--decide", "task=later").summary["selected"] == 0


def test_idle_days(project, idle):
    assert sweep(project, "--idle-days", "22").find("task", OUTPUT) is None
    write(idle, {"draft.txt": "today"})
    sweep(project, "--idle-days", "0").apply()
    assert not (idle / "node_modules").exists()


@pytest.mark.parametrize("way", ["flag", "path", "output", "config", "file"])
def test_what_is_kept_is_not_offered_in_any_way(project, idle, way):
    earlier = sweep(project).data
    patterns = {"flag": "ta*", "path": idle, "output": idle / "node_modules/a"}
    flags = ["--keep", patterns[way]] if way in patterns else []
    if way == "config":
        project.git("config", "sweepkit.keep", "task")
    if way == "file":
        write(idle, {".worktree-keep": ""})
        leave(idle)
    plan = sweep(project, *flags)
    assert plan.items == []
    assert "matches no" not in plan.notices
    plan.data["items"] = earlier["items"]
    plan.save()
    assert plan.apply("--decide", "offers:shelve=shelve", expect=None).summary["done"] == 0


def test_a_slot_of_the_pool_is_not_offered(project):
    slot = Pool(project.root).add("main", "--detach")
    small_node_modules(slot)
    leave(slot)
    assert sweep(project).items == []


def test_a_process_blocks_it_but_a_forgotten_terminal_does_not(project, idle, processes):
    processes.shell(idle)
    plan = sweep(project)
    assert plan.verdict("task", OUTPUT) == ("safe", "idle")
    processes.shell(idle / "node_modules")
    assert "in use by" in plan.apply(expect=1).out
    assert sweep(project).verdict("task", OUTPUT) == ("blocked", "in-use")


def test_a_lock_blocks_it(project, idle):
    project.git("worktree", "lock", idle)
    assert sweep(project).verdict("task", OUTPUT) == ("blocked", "locked")


@pytest.mark.parametrize(
    ("link", "target", "verdict"),
    [
        ("code/app/node_modules", "node_modules", "blocked"),
        ("code/app/packages/ui/node_modules/@me/lib", ".", "blocked"),
        ("prefix/lib/node_modules/lib", ".", "blocked"),
        ("prefix/bin/tool", "node_modules/a/index.js", "blocked"),
        (".config/yarn/link/lib", ".", "blocked"),
        ("code/app/.env", ".env", "safe"),
    ],
)
def test_a_symlink_that_needs_the_output_blocks_it(project, idle, home, monkeypatch, link, target, verdict):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{home}/prefix/bin")
    earlier = sweep(project)
    (home / link).parent.mkdir(parents=True, exist_ok=True)
    (home / link).symlink_to(idle / target)
    earlier_path = earlier.path.rename(home / "earlier.json")
    assert sweep(project).find("task", OUTPUT)["verdict"] == verdict
    sweepkit("apply", "--plan", earlier_path, "--apply", expect=None)
    assert (idle / "node_modules").exists() == (verdict == "blocked")


def test_a_folder_that_holds_a_tracked_file_stays(project, idle):
    git(idle, "add", "-f", "node_modules/a/index.js")
    assert sweep(project).find("task", OUTPUT) is None


def test_a_folder_that_holds_a_worktree_stays(project, idle):
    leave(project.worktree("inner", idle / "node_modules/inner"))
    assert sweep(project).verdict("task", OUTPUT) == ("blocked", "unproved")


def test_a_damaged_record_is_explained_and_nothing_goes(project, idle):
    earlier = sweep(project)
    write(idle, {"node_modules/.package-lock.json": '{"packa'})
    leave(idle)
    assert "damaged" in earlier.apply(expect=1).out
    item = sweep(project).find("task", OUTPUT)
    assert (item["verdict"], item["frees"], item["bytes"] > 0) == ("blocked", 0, True)
    assert (idle / "node_modules/a/index.js").exists()


def test_an_edited_plan_deletes_no_other_folder(project, idle):
    plan = sweep(project)
    plan.find("task", OUTPUT)["folders"] = ["build"]
    plan.save()
    assert "did not show that node_modules would be deleted" in plan.apply(expect=1).out
    plan.find("task", OUTPUT)["path"] = str(project.origin.parent / "home/code/copy")
    shutil.copytree(idle, idle.with_name("copy"))
    plan.save()
    assert "does not list it" in plan.apply(expect=1).out
    assert (idle / "build/out.js").exists()


def test_an_install_that_begins_during_the_apply_is_left_whole(project, idle):
    begins = before_moving(idle / "node_modules", f"mkdir {idle}/node_modules/b; echo new >{idle}/node_modules/b/x")
    assert "an install or a build" in sweep(project).apply(prefix=begins, expect=1).out
    assert (idle / "node_modules/b/x").read_text() == "new\n"
    assert (idle / "node_modules/a/index.js").exists()


@pytest.mark.parametrize(
    ("tool", "mine", "stays"),
    [
        ("npm", "node_modules/alpha/fix.js", False),
        ("uv", ".venv/bin/deploy.sh", False),
        ("cargo", "target/deploy/key.json", True),
    ],
)
def test_a_persons_file_among_real_output_lasts(project, home, monkeypatch, tool, mine, stays):
    path = project.worktree("task", home / "code/task")
    output = installs.install(tool, path, home / "downloads")
    commit(path, {".gitignore": installs.IGNORED})
    leave(path, 1)
    write(path, {mine: "mine"})
    leave(path)
    plan = sweep(project)
    item = plan.find("task", OUTPUT)
    assert item["staying" if stays else "saved"] == [os.path.dirname(mine) if stays else mine]
    freed = plan.apply().summary["freed_bytes"]
    assert freed == pytest.approx(item["frees"], rel=0.05)
    assert (path / mine).exists() == output.exists() == stays
    assert sweep(project).find("task", OUTPUT) is None
    if stays:
        subprocess.run(item["rebuild"], shell=True, cwd=path, check=True, env=installs.environment())
        assert sweep(project, "--idle-days", "0").find("task", OUTPUT)["staying"] == item["staying"]
        return
    sweepkit("undo", "--purge", "--apply")
    undo("--only", "task")
    assert (path / mine).read_text() == "mine"
