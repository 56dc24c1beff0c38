"""A reused slot keeps its caches and its mtimes, and otherwise equals a fresh checkout."""

import os
import random
import shutil

import pytest

from support.project import commit, files_in, git, write

NAMES = ("a", "b", "a/x", "a/y/z", "b/x", "c d", "target", "target/kept", "out.log", "node_modules/x")


def test_caches_and_mtimes_stay_and_nothing_else_does(project, pool, home):
    project.advance({".gitignore": ".env\n.next\nnode_modules\nbuild\ndist\n", "uv.lock": "1"})
    project.git("config", "sweepkit.warm", "build")
    path = pool.new("a")
    kept = ["node_modules/x", ".next/cache/x", "build/x"]
    write(path, dict.fromkeys([*kept, ".env", ".next/server/x", "dist/x"], "x"))
    mtimes = {name: (path / name).stat().st_mtime_ns for name in ("app.txt", "lib.txt", *kept)}
    pool.run("release", "a")
    write(path, {"late.txt": "written after the release", "package.json": "edited after the release"})
    project.advance({"app.txt": "changed\n", "uv.lock": "2"})
    lease = pool.json("add", "b", "--create")
    assert (lease["path"], lease["warmth"], lease["changed_lockfiles"]) == (str(path), "warm", ["uv.lock"])
    assert [name for name, mtime in mtimes.items() if (path / name).stat().st_mtime_ns != mtime] == ["app.txt"]
    assert git(path, "ls-files", "--others", "--modified").split() == sorted(kept)
    saved = {each.name for each in (home / ".sweepkit/runs").rglob("*")}
    assert saved >= {".env", "dist", "server", "late.txt", "package.json"}
    pool.run("release", "b", "--force")
    assert pool.slot(path)["warmth"] == "cold"
    assert not (path / "build").exists()


def test_the_order_in_which_slots_are_chosen(project, pool):
    commits = {
        name: project.branch(name, {"uv.lock": name, name: ""}) for name in ("same", "moved", "locks", "warm", "cold")
    }
    paths = {name: pool.add(name) for name in commits}
    write(paths["warm"], {"node_modules/x": ""})
    pool.run("release", "--all")
    project.branch("moved", {"uv.lock": "other"})
    project.branch("relative", {"uv.lock": "locks"})
    chosen = [pool.add("twin", f"--create={commits['same']}"), pool.add("moved"), pool.add("relative")]
    assert pool.new("fresh", "--fresh") not in paths.values()
    assert [*chosen, pool.new("x"), pool.new("y")] == list(paths.values())


def test_worktreeinclude_and_the_checkout_hook(project, pool):
    project.advance({".worktreeinclude": ".env\nnot-ignored\n"})
    write(project.root, {".env": "A=1", "not-ignored": "", "other.log": ""})
    write(project.root, {".git/hooks/post-checkout": "#!/bin/sh\necho $3 > hook.log\n"})
    (project.root / ".git/hooks/post-checkout").chmod(0o755)
    assert git(pool.new("a"), "ls-files", "--others").split() == [".env", "hook.log"]


def test_a_split_index_and_a_sparse_checkout_are_not_passed_on(project, pool):
    project.advance({"deep/file": "x"})
    path = pool.new("a")
    git(path, "sparse-checkout", "set", "other")
    git(path, "update-index", "--split-index")
    pool.run("release", "a")
    assert pool.new("b") == path
    assert (path / "deep/file").exists()
    assert not git(path, "status", "--porcelain")


def random_tree(rng, root):
    for name in set(os.listdir(root)) - {".git"}:
        (shutil.rmtree if (root / name).is_dir() and not (root / name).is_symlink() else os.unlink)(root / name)
    chosen = rng.sample(NAMES, rng.randrange(len(NAMES)))
    for name in (name for name in chosen if not any(other.startswith(name + "/") for other in chosen)):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if rng.random() < 0.2:
            os.symlink(rng.choice(["b", "nowhere", ".."]), root / name)
        else:
            write(root, {name: rng.choice(["one\n", "one\n", "two\n"])})
            (root / name).chmod(rng.choice([0o644, 0o644, 0o755]))
    write(root, {".gitignore": "".join(f"{name}\n" for name in rng.sample(["target", "node_modules", "*.log"], 2))})
    write(root, {".gitattributes": "* text eol=crlf\n"} if rng.random() < 0.2 else {})
    git(root, "add", "-A", "-f")
    return commit(root, {})


@pytest.mark.parametrize("seed", range(3))
def test_a_reused_slot_equals_a_fresh_checkout(project, pool, home, seed):
    rng, slots = random.Random(seed), set()
    for turn in range(8):
        tip = random_tree(rng, project.root)
        path = pool.add(tip, "--detach")
        slots.add(path)
        project.git("worktree", "add", "-q", "--detach", home / f"fresh-{turn}", tip)
        reused, fresh = (files_in(root) for root in (path, home / f"fresh-{turn}"))
        extra = set(reused) - set(fresh)
        assert all(reused[name] == fresh[name] for name in fresh if name != ".git"), turn
        assert all(name.startswith(("target", "node_modules")) for name in extra), turn
        assert not git(path, "status", "--porcelain"), turn
        for made in ("target/built", "node_modules/dep", "build.log"):
            if git(path, "check-ignore", made, check=False) and not (path / made.split("/")[0]).is_file():
                write(path, {made: "x"})
        (path / "empty").mkdir()
        pool.run("release", path)
    assert len(slots) == 1
