"""add, release and path."""

import json
import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import faults
from support.commands import sweepkit, undo
from support.leaks import PYTHON, SERVER
from support.pool import Pool, age
from support.project import commit, files_in, git, write


def test_a_lease_from_add_to_release(project, pool):
    ran = pool.run("add", "fix/a", "--create", "--output=path")
    path = ran.out.strip()
    assert ran.err.splitlines()[-1].startswith("SUMMARY mode=add")
    assert pool.run("path", "fix/a").out == ran.out
    assert "\nlocked" in project.git("worktree", "list", "--porcelain")
    assert str(pool.add("fix/a")) == path
    assert project.scan().verdict("fix/a") == ("blocked", "pool-slot")
    tip = commit(path)
    assert pool.json("release", cwd=path)["released"][0]["name"] == "fix/a"
    assert project.git("rev-parse", "fix/a") == tip
    assert path not in project.git("worktree", "list")
    assert git(path, "rev-parse", "--git-dir", check=False) == ""
    assert pool.refusal("path", "fix/a") == "not_leased"
    assert pool.json("release", "fix/a")["released"] == [] == pool.json("release", cwd=path)["released"]
    assert not any(item.get("path") == path for item in project.scan().items)


def test_where_a_branch_starts(project, pool):
    first = project.git("rev-parse", "HEAD")
    project.branch("theirs")
    project.git("push", "-q", "origin", "theirs")
    project.git("branch", "-D", "theirs")
    project.advance()
    assert git(pool.add("theirs"), "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/theirs"
    made = pool.json("add", "old", "--create=origin/main~1")
    assert (made["base"], made["base_sha"], git(made["path"], "rev-parse", "HEAD")) == ("origin/main~1", first, first)
    detached = pool.slot(pool.add("main", "--detach"))
    assert (detached["name"], detached["branch"], detached["detached"]) == ("(detached at main)", "", "main")


def test_bad_input_has_stable_codes_and_changes_nothing(project, pool, home):
    project.git("branch", "taken/x")
    before = project.state()
    cases = {
        "unknown_branch": ["add", "nope"],
        "invalid_branch": ["add", "a..b", "--create"],
        "branch_exists": ["add", "main", "--create"],
        "branch_checked_out": ["add", "main"],
        "unknown_ref": ["add", "x", "--create=nope"],
        "invalid_agent": ["add", "x", "--create", "--agent-id", "a\x1b[2J"],
        "unknown_slot": ["release", "nope"],
    }
    assert [pool.refusal(*arguments) for arguments in cases.values()] == list(cases)
    assert pool.refusal("add", "taken", "--create") == "invalid_branch"
    assert project.state() == before
    assert Pool(home).refusal("list") == "not_a_repository"


@pytest.mark.parametrize(
    ("url", "folder"),
    [
        ("https://me:s3cr/et@GitHub.com/acme/web.git", "github.com/acme/web"),
        ("git@github.com:acme/web.git", "github.com/acme/web"),
        ("ssh://git@host:2222/a/b/c/", "host/a/b/c"),
        ("https://me:s3cret@host/a/../../../b", None),
    ],
)
def test_the_origin_names_the_pool_and_its_credentials_go_nowhere(project, pool, home, url, folder):
    project.git("remote", "set-url", "origin", url)
    said = pool.run("add", "a", "--create", expect=None).err + pool.run("list", "--output=json", expect=None).out
    assert "s3cr" not in said + str(files_in(home / ".sweepkit"))
    assert f"{home}/.sweepkit/worktrees/{folder}/slot-" in said if folder else "invalid_remote" in said


def test_release_refuses_work_and_force_saves_it_for_undo(project, pool):
    path = pool.new("a")
    write(path, {"lib.txt": "staged only\n"})
    git(path, "add", "lib.txt")
    git(path, "update-index", "--assume-unchanged", "package.json")
    work = {"app.txt": "edited", "lib.txt": "later", "new/file": "new", "package.json": "hidden", "target/mine": "x"}
    write(path, {**work, ".env": "SECRET", "node_modules/x": "cache"})
    assert pool.refusal("release", "a") == "unsaved_work"
    run = pool.json("release", "a", "--force")["runs"][0]
    project.collect_garbage()
    assert "staged only" in project.git("log", "-p", f"--glob=refs/sweepkit/{run}")
    assert pool.by("other").new("b") == path
    assert not git(path, "status", "--porcelain", "--ignored")
    assert "pool.py add a" in undo(run, expect=1).out
    assert not (path / ".env").exists()
    again = pool.add("a")
    undo(run)
    assert {name: (again / name).read_text() for name in [*work, ".env"]} == {**work, ".env": "SECRET"}


def test_a_process_blocks_a_release_but_a_build_server_does_not(pool, processes, leaks, probe):
    path = pool.new("a")
    write(path.parent, {"server.py": SERVER})
    leaks.hosted("bazel(app)", path.parent / "server.py", cwd=path, executable=PYTHON).kill()
    worker = processes.python(path)
    assert pool.refusal("release", "a") == pool.refusal("release", "a", "--force=all") == "in_use"
    worker.kill()
    worker.wait()
    assert pool.json("release", "a")["released"]


def test_a_worktree_inside_a_slot_is_never_moved(project, pool):
    project.worktree("inner", pool.new("a") / ".claude/worktrees/inner")
    assert pool.refusal("release", "a", "--force") == "nested_worktree"


def test_a_repeated_release_leaves_the_next_holder_alone(pool):
    first, second = pool.by("A"), pool.by("B")
    lease = first.json("add", "a", "--create")
    first.run("release", "a")
    path = second.new("b")
    assert str(path) == lease["path"]
    assert first.json("release", "a")["released"] == []
    assert first.refusal("release", path) == first.refusal("release", lease["slot"], "--force") == "held_by_another"
    assert second.json("release", path, "--if-lease", lease["lease_id"])["released"] == []
    assert first.json("release", "--all")["released"] == []
    assert pool.slot(path)["state"] == "leased"
    assert len(first.json("release", "--all", "--force=all")["released"]) == 1


def test_take_over_changes_only_the_holder(pool):
    path = pool.by("A").new("a")
    write(path, {"app.txt": "half done"})
    assert pool.by("B").refusal("add", "a") == "branch_leased"
    assert pool.by("B").add("a", "--take-over") == path
    slot = pool.slot(path)
    assert (slot["agent"]["id"], slot["lease_count"], len(slot["history"])) == ("B", 1, 2)
    assert (path / "app.txt").read_text() == "half done"


def test_sixteen_at_once_get_sixteen_slots(project, pool):
    with ThreadPoolExecutor(17) as threads:
        listings = threads.submit(lambda: [len(pool.slots()) for _ in range(5)])
        paths = list(threads.map(lambda number: pool.by(f"a{number}").new(f"b{number}"), range(16)))
    assert [git(path, "branch", "--show-current") for path in paths] == [f"b{number}" for number in range(16)]
    assert listings.result() == sorted(listings.result())
    for path in paths:
        write(path, {".env": path.name})
    with ThreadPoolExecutor(16) as threads:
        runs = threads.map(lambda number: pool.by(f"a{number}").json("release", f"b{number}")["runs"][0], range(16))
    assert len(set(runs)) == 16
    assert "\n" not in project.git("worktree", "list")


def make_idle(project, path):
    age(path, 2)
    for name in ("index", "HEAD", "logs/HEAD"):
        os.utime(project.root / ".git/worktrees" / path.name / name, (time.time() - 2 * 86400,) * 2)


def test_only_a_stopped_idle_and_empty_lease_is_reclaimed(project, pool, claude, monkeypatch):
    empty, detached, recent = pool.new("empty"), pool.add("main", "--detach"), pool.new("recent")
    commit(detached)
    for name in ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID", "CLAUDE_PID"):
        monkeypatch.delenv(name)
    persons = pool.new("person")
    for path in (empty, detached, persons):
        make_idle(project, path)
    assert pool.new("while-alive") not in (empty, detached, recent, persons)
    claude.kill()
    claude.wait()
    assert pool.new("one") == empty
    assert pool.new("two") not in (detached, recent, persons)


def test_two_clones_of_one_origin_get_only_their_own_slots(project, pool, home):
    git(home, "clone", "-q", project.origin, "second")
    other, path = Pool(home / "second"), pool.new("a")
    pool.run("release", "a")
    theirs = other.new("a")
    assert theirs != path
    assert theirs.parent == path.parent
    assert other.slot(path)["notes"] == ["other clone"]
    assert "2 slots: 1 taken, 0 free, 1 free but not this clone's" in other.run("list").err
    assert pool.refusal("release", theirs) == "other_clone"


def test_an_empty_target_means_the_slot_that_you_are_in_and_its_work_is_saved(pool):
    path = pool.new("a")
    assert sweepkit("pool", "path", "", cwd=path).out.strip() == str(path)
    write(path, {"draft.txt": "only here"})
    sweepkit("pool", "release", "", "--force", cwd=path)
    assert not (path / "draft.txt").exists()
    assert pool.add("a") == path
    undo()
    assert (path / "draft.txt").read_text() == "only here"


def test_a_sweep_offers_no_lease_of_a_clone_that_it_sees_was_moved(project, pool, home):
    def verdicts(folder):
        ran = sweepkit("sweep", "--repo", folder, "--kind", "pool-slot", "--offline", "--json")
        return [item["verdict"] for item in json.loads(ran.out)["items"]]

    pool.new("a")
    project.root.rename(home / "moved")
    git(home, "clone", "-q", project.origin, project.root)
    assert verdicts(home / "moved") == ["blocked"]
    assert verdicts(project.root) == ["ask"]


def test_a_clone_that_is_moved_replaced_or_deleted(project, pool, home):
    path = pool.new("a")
    project.root.rename(home / "moved")
    git(home, "clone", "-q", project.origin, "third")
    assert Pool(home / "third").slot(path)["stranded"]
    assert Pool(home / "moved").slot(path)["notes"] == ["clone moved"]
    assert Pool(home / "moved").add("a") == path
    assert git(path, "branch", "--show-current") == "a"
    shutil.rmtree(home / "moved")
    git(home, "clone", "-q", project.origin, "moved")
    assert Pool(home / "moved").slot(path)["notes"] == ["another clone's"]
    assert Pool(home / "moved").new("a") != path


@pytest.mark.parametrize("content", ["", "{", '{"version": 1, "slots": []}', '{"version": 1, "slots": [{"id": 5}]}'])
def test_leases_are_found_again_when_the_registry_is_lost(pool, content):
    held, free = pool.by("A").new("a"), pool.new("b")
    pool.run("release", "b")
    write(held.parent, {"pool.json": content})
    assert [(slot["name"], slot["agent"].get("id")) for slot in pool.slots()] == [("a", "A"), ("", None)]
    assert pool.new("c") == free
    assert pool.refusal("release", "a") == "held_by_another"


def test_a_newer_registry_is_refused_and_kept(pool):
    file = pool.new("a").parent / "pool.json"
    file.write_text('{"version": 2}')
    assert pool.refusal("add", "b", "--create") == pool.refusal("list") == "registry_too_new"
    assert file.read_text() == '{"version": 2}'


@pytest.mark.parametrize("released", [True, False])
@pytest.mark.parametrize("stranger", [True, False])
def test_a_deleted_folder_or_a_strangers_one_does_not_stop_add(pool, released, stranger):
    path = pool.new("a")
    if released:
        pool.run("release", "a")
    shutil.rmtree(path)
    write(path, {"mine.txt": "precious"} if stranger else {})
    assert (pool.add("a") / "app.txt").exists()
    pool.run("prune", "--max-idle-days", "0", "--apply")
    assert not stranger or os.listdir(path) == ["mine.txt"]


def test_a_gone_checkout_with_staged_work_says_how_to_recover_it(pool):
    path = pool.new("a")
    write(path, {"new.txt": "staged\n"})
    git(path, "add", "-A")
    shutil.rmtree(path)
    assert pool.slot(path)["notes"] == ["checkout gone"]
    assert pool.refusal("add", "a") == "checkout_gone"
    command = pool.json("release", "a", expect=1)["message"].split("`")[1]
    assert "+staged" in subprocess.check_output(command, shell=True, text=True)


def test_a_slot_that_is_being_set_up_is_busy(pool, processes):
    path = pool.new("a")
    lock = path.parent / ".slots" / path.name[len("slot-") :] / "lock"
    processes.python(path.parent, f"import fcntl; file = open({str(lock)!r}); fcntl.flock(file, fcntl.LOCK_EX)")
    assert pool.refusal("add", "a", expect=75) == "busy"


@pytest.mark.exhaustive
def test_the_next_add_recovers_from_one_that_was_killed(project, pool):
    path, abandoned = pool.new("start"), 0
    pool.run("release", "start")
    for _ in faults.moments(
        lambda n: pool.run("add", f"b{n}", "--create", prefix=faults.prefix("crash", n), expect=None), 5
    ):
        slot = pool.slots()[0]
        abandoned += "add abandoned" in slot["notes"]
        assert pool.new(slot["reserved_for"] or "retry") == path
        assert not git(path, "status", "--porcelain", "--ignored")
        assert project.git("worktree", "list").count("\n") == 1
        pool.run("release", path)
        project.git("branch", "-D", "retry", check=False)
    assert abandoned


@pytest.mark.exhaustive
def test_the_next_release_finishes_one_that_was_killed(project, pool, home):
    project.git("branch", "a")

    written = []

    def killed(moment):
        written.append(f"work {moment}")
        write(pool.add("a"), {"new.txt": written[-1]})
        return pool.run("release", "a", "--force", prefix=faults.prefix("crash", moment), expect=None)

    for _ in faults.moments(killed):
        pool.run("release", "a", "--force")
        assert [slot["state"] for slot in pool.slots()] == ["free"]
        assert "\n" not in project.git("worktree", "list")
        assert written[-1] in [path.read_text() for path in (home / ".sweepkit/runs").rglob("new.txt")]
    assert "has not finished" not in sweepkit("undo", "--list").out
