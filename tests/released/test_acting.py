"""The commands that change things. Each version starts from the same disk, and from plans that the release wrote."""

import fcntl
from pathlib import Path

from released.comparison import assert_only_added
from released.scene import find
from support.project import files_in, write


def approvals(plan):
    """The flags that approve an item of every kind, and decide notes in every way."""
    flags = []
    for kind, name in (("remote-branch", "merged"), ("stray-dir", "stray"), ("stray-dir", "abandoned")):
        flags += ["--also", find(plan, kind, name)["id"]]
    decisions = {
        "docs/plans/delete-plan.md": "delete",
        "docs/plans/fold-plan.md": "fold:TODO.md",
        "docs/plans/park-plan.md": "park:next year",
        "docs/plans/keep-plan.md": "keep",
        ".context/one-plan.md": "delete",
        "notes/held-plan.md": "delete",
    }
    for path, decision in decisions.items():
        flags += ["--decide", f"{find(plan, 'note', path)['id']}={decision}"]
    return flags


def test_a_released_plan_of_every_kind_is_applied_undone_and_purged(scene, current):
    scene.add_one_of_each_kind()
    path, plan = scene.old_plan("sweep", *scene.repo, "--offline")
    apply = ["apply", "--plan", path, *approvals(plan), "--commit", "--apply"]
    worktrees = files_in(scene.worktrees)

    def story(user):
        applied = user.json(*apply)
        done = {result["kind"] for result in applied["results"] if result["status"] == "done"}
        assert done >= {item["kind"] for item in plan["items"]}
        for folder in (scene.worktrees / "landed", scene.throwaway, scene.idle_slot, scene.orphaned_base):
            assert not folder.exists()
        assert (scene.worktrees / "holds-kept").exists()
        run = applied["summary"]["run"]
        user.both_ways("undo", "--list", run)
        user.both_ways("undo")
        user.run("undo", run, "--only", find(plan, "branch", "merged")["id"], "--apply")
        user.json("undo", run, "--apply")
        assert files_in(scene.worktrees) == worktrees

        write(scene.worktrees / "landed", {"app.txt": "edited since the scan\n"})
        run = user.run("apply", "--plan", path, "--apply", expect=1).summary["run"]
        user.both_ways("undo", run, "--purge")
        user.json("undo", run, "--purge", "--apply")

    assert_only_added(*scene.tell_twice(story, current))


def test_ending_processes_and_deleting_caches(scene, current):
    scene.add_caches()

    def story(user):
        for form in ([], ["--json"]):
            server, indexer, browser = scene.leak_server(), scene.leak_by_rule(), scene.leak_browser()
            user.run("reap", "kill", *form)
            user.run("chromes", "kill-orphans", "--do-it", *form)
            assert [pid for pid in (server, indexer, browser) if scene.machine.runs(pid)] == []
        for leak, scan in ((scene.leak_by_rule, ["reap"]), (scene.leak_browser, ["chromes", "kill-orphans"])):
            pid = leak()
            path, _ = scene.old_plan(*scan)
            assert user.run("apply", "--plan", path, "--apply").summary["killed"] == 1
            assert not scene.machine.runs(pid)
        user.json("chromes", "delete")
        assert not scene.throwaway.exists()
        user.run("chromes", "delete", "--include", "installed")
        assert not (scene.home / ".cache/ms-playwright/chromium-1100").exists()

    # Each version ends processes of its own. The scans' test compares these fields on shared ones.
    of_one_process = {"id", "label", "root", "pid", "pids", "start"}
    assert_only_added(*scene.tell_twice(story, current), also_varying=of_one_process)


def test_a_released_pool_is_listed_released_reused_and_cleaned(scene, current):
    scene.add_pool()
    ann, bob = scene.agent("ann"), scene.agent("bob")
    slot = Path(scene.lease["path"])

    def story(user):
        listed = user.json("pool", "list", *ann)["pools"][0]["slots"]
        assert scene.lease["lease_id"] in [row["lease_id"] for row in listed]
        assert user.run("pool", "path", "leased", *ann).out == f"{slot}\n"
        assert user.json("pool", "add", "leased", *ann)["path"] == str(slot)

        user.both_ways("pool", "add", "leased", *bob, expect=1)
        user.json("pool", "add", "absent", *bob, expect=1)
        user.json("pool", "add", "main", "--create", *bob, expect=1)
        user.json("pool", "release", "leased", *bob, expect=1)
        user.json("pool", "path", "absent", *ann, expect=1)
        user.json("pool", "prune", "leased", *ann, expect=1)
        user.json("pool", "list", "--repo", scene.temporary, expect=1)
        user.run("pool", "release", "leased", "--all", *ann, expect=2)
        with open(slot.parent / ".slots" / scene.lease["slot"] / "lock") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # as a command of the release does while it works on the slot
            user.json("pool", "add", "leased", *ann, expect=75)

        user.json("pool", "prune", "--apply", *ann)
        assert not scene.idle_slot.exists()
        user.run("pool", "gc", "--apply", *ann)
        assert not scene.orphaned_base.exists()

        user.json("pool", "release", "leased", "--if-lease", scene.lease["lease_id"], *ann)
        assert user.run("pool", "add", "next", "--create=main", "--output=path", *bob).out == f"{slot}\n"
        user.json("pool", "add", "next", "--take-over", *ann)
        write(slot, {"app.txt": "unsaved\n"})
        user.json("pool", "release", "next", *ann, expect=1)
        forced = user.json("pool", "release", "next", "--force", *ann)
        user.json("undo", "--list", forced["runs"][0])
        user.json("pool", "add", "main", "--detach", "--fresh", *bob)
        user.run("pool", "release", "--all", *bob)

    assert_only_added(*scene.tell_twice(story, current))
