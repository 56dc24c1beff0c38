"""The one walk of a checkout answers as the separate ones do, and deleting is whole on threads too."""

import math
import os
import random
import subprocess
import time

import pytest

from support.idle import leave, sweep
from support.installs import small_node_modules
from support.project import write
from sweepkit.errors import SweepkitError
from sweepkit.host import activity, checkout_reader, deleting, sizes, summaries
from sweepkit.host.build_output import known_files
from sweepkit.host.build_output.folders import recognise
from sweepkit.host.build_output.proof import changed_since, prove
from sweepkit.host.checkout_reader import CheckoutReader
from sweepkit.host.inbound_links import Links
from sweepkit.host.repo import Repo
from sweepkit.host.worktree_list import list_worktrees


def random_tree(top, seed):
    """Files, hard links and symlinks in some folders. Returns the files."""
    chance = random.Random(seed)
    folders, files = [top, top / "out"], []
    (top / "out").mkdir(parents=True)
    for number in range(80):
        path = chance.choice(folders) / chance.choice([f"n{number}", f"a b\n{number}"])
        sort = chance.choice(["folder", "file", "file", "link", "symlink"])
        if sort == "folder":
            path.mkdir()
            folders.append(path)
        elif sort == "link" and files:
            os.link(chance.choice(files), path)
        elif sort == "symlink":
            path.symlink_to(chance.choice(folders))
            os.utime(path, (1, 1), follow_symlinks=False)
        else:
            path.write_bytes(bytes(chance.randrange(20_000)))
            os.utime(path, (chance.randrange(10**9),) * 2)
            files.append(path)
    write(top, {".git": "gitdir: elsewhere", "out/.DS_Store": "newer than all"})
    return files


@pytest.mark.parametrize("seed", range(10))
def test_a_summary_has_the_size_and_the_last_change(home, seed):
    top = home / "tree"
    files = random_tree(top, seed)
    output, _ = summaries.of_output(f"{top}/out")
    whole = summaries.of_worktree(str(top), {f"{top}/out": output})
    newest = max(file.stat().st_mtime for file in files)
    assert whole.last_change == activity.last_change_to_a_file(str(top), math.inf, {}) == newest

    trashed, staying = [str(file) for file in files[:3]], [str(file) for file in files[3:5]]
    walked = sizes.measure([str(top)], trashed, staying)
    for counted in ({str(top): whole.tally}, {f"{top}/out": output.tally}):
        assert sizes.measure([str(top)], trashed, staying, counted) == walked
    for file in staying:
        os.link(file, home / os.path.basename(file))
        os.unlink(file)
    kilobytes = int(subprocess.check_output(["du", "-sk", top]).split()[0])
    assert walked.bytes == pytest.approx(kilobytes * 1024, abs=1024)


@pytest.mark.parametrize("names", [["a/.git"], ["a/.git/HEAD"], ["a/HEAD", "a/objects/x", "a/refs/x"]])
def test_a_folder_with_a_repository_in_it_has_no_summary(home, names):
    write(home / "tree", dict.fromkeys(names, ""))
    assert summaries.of_output(f"{home}/tree") is None
    assert summaries.of_worktree(f"{home}/tree", {}) is None


def test_a_file_with_many_names_is_checked_once_until_it_changes(home):
    write(home, {"one": "same"})
    os.link(home / "one", home / "two")
    checked = []

    def matches(name, evidence="hash"):
        return known_files.matches((home / name).stat(), evidence, lambda: not checked.append(name))

    assert matches("one")
    assert matches("two")
    assert checked == ["one"]
    status = (home / "one").stat()
    time.sleep(0.02)
    (home / "one").write_text("else")
    os.utime(home / "one", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert matches("two")
    assert matches("one", "another hash")
    assert checked == ["one", "two", "one"]


def test_an_edit_after_the_proof_is_noticed_though_it_keeps_the_size_and_time(home):
    write(home, {"package.json": "{}"})
    small_node_modules(home)
    proof = prove(recognise(str(home), "node_modules"))
    file = home / "node_modules/a/index.js"
    status = file.stat()
    time.sleep(0.02)
    file.write_text("y")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert changed_since(proof, proof.folder) == ["a/index.js"]


def test_checkouts_are_read_in_forks_and_again_if_one_dies(project, monkeypatch):
    for number in range(4):
        write(project.worktree(f"w{number}"), {f"new{number}": "x"})
    monkeypatch.setattr(checkout_reader, "WORKERS", 2)
    worktrees = list_worktrees(Repo.containing(str(project.root)))[1:]
    reader, parent = CheckoutReader(Links([])), os.getpid()

    def look(worktree):
        if worktree.branch == "w0" and os.getpid() != parent:
            os._exit(1)
        reader.last_used(worktree)
        return reader.contents(worktree).untracked, os.getpid() == parent

    found = reader.for_each(look, worktrees)
    assert found == [(["new0"], True), (["new1"], False), (["new2"], True), (["new3"], False)]
    assert set(reader.tallies()) == {worktree.path for worktree in worktrees}


def test_a_keep_pattern_that_a_fork_used_counts_as_used(project):
    for number in range(4):
        path = project.worktree(f"w{number}")
        small_node_modules(path)
        leave(path)
    plan = sweep(project, "--keep", "w2", kinds=["--kind", "build-output"])
    assert sorted(item["branch"] for item in plan.items) == ["w0", "w1", "w3"]
    assert "matches no" not in plan.notices


def test_many_folders_are_deleted_whole_and_no_link_is_followed(home):
    write(home, {"outside/mine": "x", **{f"tree/{number}/in/file": "x" for number in range(40)}})
    (home / "tree/3/link").symlink_to(home / "outside")
    (home / "tree/5/in").chmod(0o500)
    deleted = []
    deleting.remove(f"{home}/tree", lambda: deleted.append(1))
    assert (len(deleted), (home / "tree").exists(), (home / "outside/mine").read_text()) == (41, False, "x")


@pytest.mark.parametrize("inner", ["", "src/"])
def test_deleting_does_not_follow_a_link_that_takes_a_folders_place(home, inner):
    write(home, {f"tree/one/{inner}a.js": "", f"tree/two/{inner}a.js": "", f"own/{inner}a.js": "mine"})

    def link_the_other():
        for name in ("one", "two"):
            package = home / "tree" / name
            if (package / inner / "a.js").exists():
                package.rename(home / name)
                package.symlink_to(home / "own")

    with pytest.raises(SweepkitError, match="was replaced"):
        deleting.remove(f"{home}/tree", link_the_other)
    assert (home / "own" / inner / "a.js").read_text() == "mine"
