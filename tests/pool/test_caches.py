"""The pool deletes from a cache only what its tool accounts for, and harms no work beside it."""

import os
import time

import pytest

from support import installs
from support.commands import sweepkit, undo
from support.pool import age
from support.project import commit, git, write

HOOK = "#!/bin/sh\nexit 1\n"


def trashed(home):
    return {path.name for path in home.glob(".sweepkit/runs/*/trash/**/*") if path.is_file()}


@pytest.mark.parametrize("way", ["forced release", "prune", "no longer ignored", "now tracked"])
def test_whichever_way_a_cache_goes_a_persons_files_in_it_are_saved(project, pool, home, way):
    project.branch("bare", {".gitignore": ""})
    project.branch("vendored", {".gitignore": "", "node_modules/vendored.js": "x"})
    slot = pool.new("job")
    installs.small_node_modules(slot)
    write(slot, {"node_modules/a/local-fix.js": "mine", "node_modules/clone/fix.py": "mine"})
    git(slot / "node_modules/clone", "init", "-q")
    commit(slot / "node_modules/clone", {})
    pool.run("release", "job", *["--force"] * (way == "forced release"))
    if way == "prune":
        age(slot, 31)
        assert "node_modules/a/local-fix.js" in pool.run("prune").err
        pool.run("prune", "--apply")
    elif way != "forced release":
        assert pool.add("bare" if way == "no longer ignored" else "vendored") == slot
    assert not (slot / "node_modules/a").exists()
    assert trashed(home) >= {"local-fix.js", "fix.py"}
    assert "index.js" not in trashed(home)
    clone = next(home.glob(".sweepkit/runs/*/trash/**/clone"))
    assert git(clone, "show", "HEAD:fix.py") == "mine"


@pytest.mark.parametrize("is_forced", [True, False])
def test_an_edit_that_no_time_gives_away_is_saved_too(project, pool, home, is_forced):
    project.branch("bare", {".gitignore": ""})
    folder = installs.install("npm", pool.new("job"), home / "downloads")
    edited = folder / "alpha/lib/part1.js"
    status = edited.stat()
    edited.write_text(edited.read_text().swapcase())
    os.utime(edited, ns=(status.st_atime_ns, status.st_mtime_ns))
    time.sleep(0.2)  # or the chmod would count as part of the install
    installs.shell(folder, "chmod -R u+w . && git checkout -q ../package.json && rm ../package-lock.json")
    if is_forced:
        pool.run("release", "job", "--force")
    else:
        pool.run("release", "job")
        pool.add("bare")
    assert "part1.js" in trashed(home)
    assert "part2.js" not in trashed(home)


def test_a_cache_with_no_record_is_saved_whole(project, pool, home):
    project.git("config", "sweepkit.warm", "build")
    write(pool.new("job"), {"build/report.pdf": "mine", ".venv/src/lib/fix.py": "mine"})
    pool.run("release", "job", "--force")
    assert trashed(home) == {"report.pdf", "fix.py"}


def test_a_dropped_environment_leaves_its_list_of_versions(pool, home):
    installs.install("uv", pool.new("job"), home / "downloads")
    assert "its packages are listed in" in pool.run("release", "job", "--force").err
    assert "alpha==1.0" in next(home.glob(".sweepkit/runs/*/installed/*")).read_text()


def test_generated_hooks_stay_with_the_cache(project, pool):
    project.advance({".gitignore": "node_modules\n.husky/_\n"})
    project.git("config", "core.hooksPath", ".husky/_")
    slot = pool.new("one")
    write(slot, {"node_modules/x": "", ".husky/_/pre-commit": HOOK})
    (slot / ".husky/_/pre-commit").chmod(0o755)
    pool.run("release", "one")
    lease = pool.json("add", "two", "--create")
    assert (sorted(lease["caches"]), lease["notices"]) == ([".husky/_", "node_modules"], [])
    git(slot, "commit", "--allow-empty", "-m", "Refused", check=False)
    assert git(slot, "log", "-1", "--format=%s") != "Refused"

    write(slot, {".husky/_/pre-commit": None})
    pool.run("release", "two")
    (slot / ".husky/_").rmdir()
    assert "hooks are missing" in pool.json("add", "three", "--create")["notices"][0]


def test_hooks_alone_do_not_make_a_slot_warm(project, pool):
    project.advance({".gitignore": ".husky/_\n"})
    project.git("config", "core.hooksPath", ".husky/_")
    write(pool.new("one"), {".husky/_/pre-commit": HOOK})
    assert pool.json("release", "one")["released"][0]["saved"] == [".husky/_"]


def test_a_release_of_nothing_but_included_copies_makes_no_run(project, pool):
    project.advance({".worktreeinclude": ".env\nnotes/*\n"})
    write(project.root, {".env": "A=1", "notes/deep/local.md": "x"})
    slot = pool.new("a")
    assert pool.json("release", "a")["runs"] == []
    assert not (slot / ".env").exists()
    write(pool.add("a"), {".env": "A=2"})
    assert ".env" in pool.json("release", "a")["released"][0]["saved"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_undo_keeps_an_edit_that_git_was_told_not_to_see(pool, flag):
    write(pool.new("job"), {"app.txt": "old", "draft.txt": "draft"})
    run = pool.json("release", "job", "--force")["runs"][0]
    slot = pool.add("job")
    git(slot, "update-index", flag, "app.txt")
    write(slot, {"app.txt": "newer"})
    assert "only part of it would come back: app.txt" in sweepkit("undo", run, expect=1).out
    assert "only part of it is back: app.txt" in undo(run, expect=1).out
    assert (slot / "draft.txt").read_text() == "draft"
    assert (slot / "app.txt").read_text() == "newer"
