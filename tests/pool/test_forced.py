"""Work that is easy to overlook when a slot changes hands."""

import hashlib
import shlex
import shutil
import subprocess

from support.commands import argv, undo
from support.project import Project, commit, edited, files_in, git, write


def with_submodule_commit(project, pool, home):
    project.git("submodule", "add", "-q", Project.local(home / "library").root, "lib")
    project.advance({})
    path = pool.new("a")
    git(path, "submodule", "update", "-q", "--init")
    return path, commit(path / "lib")


def test_a_submodules_commit_comes_back(project, pool, home):
    _, tip = with_submodule_commit(project, pool, home)
    run = pool.json("release", "a", "--force")["runs"][0]
    path = pool.add("a")
    undo(run)
    assert git(path / "lib", "rev-parse", "HEAD") == tip
    assert pool.json("release", "a", "--force")["released"]


def test_a_gone_checkout_with_a_submodule_is_not_reclaimed(project, pool, home):
    shutil.rmtree(with_submodule_commit(project, pool, home)[0])
    assert pool.refusal("add", "a") == "checkout_gone"


def test_an_autostash_a_deletion_and_a_clone_in_a_cache_are_kept(project, pool):
    project.branch("a", {"app.txt": edited(1)})
    project.advance({"app.txt": "other\n", ".worktreeinclude": ".env\n"})
    write(project.root, {".env": "main"})
    path = pool.add("a")
    write(path, {"lib.txt": "stashed\n"})
    git(path, "rebase", "--autostash", "main", check=False)
    pool.run("release", path, "--force")
    project.collect_garbage()
    assert "+stashed" in project.git("log", "-p", "-m", "--glob=refs/sweepkit")
    path = pool.new("b")
    write(path, {"lib.txt": None, ".env": "edited"})
    tip = Project.local(path / ".venv/src/package").git("rev-parse", "HEAD")
    run = pool.json("release", "b", "--force")["runs"][0]
    path = pool.add("b")
    undo(run)
    assert git(path / ".venv/src/package", "rev-parse", "HEAD") == tip
    assert (path / ".env").read_text() == "edited"
    assert not (path / "lib.txt").exists()


def test_staged_work_on_an_unborn_branch_is_pinned(project, pool):
    path = pool.new("a")
    git(path, "checkout", "-q", "--orphan", "pages")
    write(path, {"new.txt": "staged\n"})
    git(path, "add", "new.txt")
    shutil.rmtree(path)
    pool.run("release", "a", "--force")
    assert "+staged" in project.git("log", "-p", "--glob=refs/sweepkit")


def test_a_slot_that_was_moved_out_of_the_pool_is_left_alone(project, pool, home):
    project.git("worktree", "move", "-f", "-f", pool.new("a"), home / "mine")
    pool.run("release", pool.new("b"))
    assert git(home / "mine", "branch", "--show-current") == "a"


def test_a_folder_that_is_only_named_like_a_cache_is_saved(project, pool, home):
    project.advance({".gitignore": "/target\n", "docs/a": ""})
    path = pool.new("a")
    write(path, {"target/built": ""})
    pool.run("release", "a")
    write(path, {"docs/target/mine.md": "mine"})
    assert pool.new("b") == path
    assert list((home / ".sweepkit/runs").rglob("mine.md"))


def test_holders_that_look_alike_stay_apart(pool, monkeypatch):
    first, second = pool.by("A").add("main", "--detach"), pool.by("B").add("main", "--detach")
    assert pool.by("B").json("path", "main")["path"] == str(second)
    write(second, {"app.txt": "B's"})
    undo(pool.by("B").json("release", "main", "--force")["runs"][0], expect=1)
    assert not git(first, "status", "--porcelain")
    monkeypatch.setenv("CODEX_THREAD_ID", "one")
    pool.by("worker").new("a")
    monkeypatch.setenv("CODEX_THREAD_ID", "two")
    assert pool.by("worker").refusal("add", "a") == "branch_leased"


def test_a_free_slot_that_is_occupied_or_spoiled_is_passed_over(project, pool, processes, machine):
    project.advance({"src/file": "1"})
    occupied, spoiled = pool.new("a"), pool.new("b")
    (spoiled / "src").chmod(0o555)
    pool.run("release", "--all")
    project.advance({"src/file": "2"})
    processes.start(*machine.prefix, "sh", "-c", f"cd {occupied}; echo up; read line", cwd="/")
    lease = machine.sweepkit("pool", "add", "c", "--create", "--repo", project.root, "--output=json").json
    assert lease["outcome"] == "created"
    assert "could not be reused" in lease["notices"][0]


def test_a_lease_outlasts_a_new_origin_and_its_own_pipeline_does_not_block_it(project, pool, probe):
    path = pool.new("a")
    project.git("remote", "set-url", "origin", "git@example.com:moved/app.git")
    git(path, "switch", "-q", "-c", "other")
    assert pool.slot(path)["name"] == "a"
    assert pool.refusal("add", "a") == "branch_leased"
    release = shlex.join(argv("pool", "release", "--output=json"))
    assert '"name": "a"' in subprocess.check_output(f"{release} | cat | cat", shell=True, cwd=path, text=True)


def test_pruned_lfs_files_come_back_before_the_checkout_that_needs_them(project, pool):
    store = project.root / ".git/lfs/objects"

    def pointer(content):
        digest = hashlib.sha256(content.encode()).hexdigest()
        write(store, {f"{digest[:2]}/{digest[2:4]}/{digest}": content})
        return f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(content)}\n"

    path = pool.new("a")
    git(path, "checkout", "-q", "--detach")
    tip = commit(path, {"logo.psd": pointer("on no branch")})
    write(path, {"icon.psd": pointer("only staged")})
    git(path, "add", "icon.psd")
    before = files_in(store)
    run = pool.json("release", path, "--force")["runs"][0]
    shutil.rmtree(store)
    undo(run, expect=1)
    assert files_in(store) == before
    path = pool.add(tip, "--detach")
    undo(run)
    assert (path / "icon.psd").exists()
