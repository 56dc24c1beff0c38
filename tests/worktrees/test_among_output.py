"""What people keep among build output goes to the trash with a worktree, and comes back."""

import os
import sys
import time
from pathlib import Path

import pytest

from support import installs
from support.commands import argv, sweepkit, undo
from support.project import commit, files_in, write
from support.tools import just_before, need_to_run

CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"
OWN_FILES = {
    "npm": "alpha/local-fix.js",
    "pnpm": "alpha/local-fix.js",
    "uv": "bin/deploy.sh",
    "cargo": "deploy/keypair.json",
}


@pytest.fixture
def tree(project):
    project.advance({".gitignore": installs.IGNORED + ".claude/\ndata/\n"})
    return project.worktree("fix")


def land(project, tree):
    commit(tree)
    project.squash("fix")


def bytes_in(folder):
    return sum(len(content) for _, content in files_in(folder).values() if isinstance(content, bytes))


@pytest.mark.parametrize("tool", OWN_FILES)
def test_only_what_the_tool_accounts_for_is_deleted(project, tree, home, tool):
    folder = installs.install(tool, tree, home / "downloads")
    land(project, tree)
    write(folder, {OWN_FILES[tool]: "mine"})
    own_file = (folder / OWN_FILES[tool]).resolve()
    saved = str((own_file.parent if tool == "cargo" else own_file).relative_to(tree))
    installed_bytes = bytes_in(folder)

    plan = project.scan()
    assert plan.find("fix")["rebuildable"] == [folder.name]
    assert saved in plan.find("fix")["unaccounted"]
    assert saved in plan.report.out
    assert saved in sweepkit("apply", "--plan", plan.path).out
    plan.apply()
    assert not tree.exists()
    assert bytes_in(next(home.glob(".sweepkit/runs/*/trash/0/files"))) < 0.01 * installed_bytes
    assert not list(home.glob(".sweepkit/runs/*/trash/0/scrap"))
    assert "an install may overwrite them" in undo().out
    assert (folder / OWN_FILES[tool]).read_text() == "mine"


def test_with_no_record_all_of_it_goes_to_the_trash(project, tree):
    write(tree, {"data/CACHEDIR.TAG": CACHE_TAG, "data/results.csv": "mine", "node_modules/lib/patched.js": "mine"})
    write(tree, {"target/CACHEDIR.TAG": CACHE_TAG, "target/deploy/key.json": "mine", ".venv/pyvenv.cfg": "mine"})
    land(project, tree)
    before, plan = files_in(tree), project.scan()
    assert plan.find("fix")["rebuildable"] == []
    plan.apply()
    undo()
    assert files_in(tree) == before


def test_the_installed_versions_outlast_the_environment_and_the_undo(project, tree, home):
    installs.install("uv", tree, home / "downloads")
    land(project, tree)
    project.scan().apply()
    listed = undo().out.partition("its packages are listed in ")[2].split()[0].rstrip(";)")
    assert Path(listed).expanduser().read_text().splitlines()[1:] == ["alpha==1.0"]


def test_a_plan_of_an_earlier_release_deletes_no_more(project, tree):
    write(tree, {"node_modules/lib/patched.js": "mine"})
    land(project, tree)
    plan = project.scan()
    plan.find("fix").update(ignored=[], rebuildable=["node_modules"])
    del plan.find("fix")["unaccounted"]
    plan.save()
    plan.apply()
    undo()
    assert (tree / "node_modules/lib/patched.js").read_text() == "mine"


def test_a_file_that_is_written_among_the_output_during_the_apply(project, tree, monkeypatch):
    installs.small_node_modules(tree)
    land(project, tree)
    plan = project.scan()
    just_before(monkeypatch, "update-ref", f"echo mine > {tree}/node_modules/a/late.js")
    assert "changed at the last moment" in plan.apply(expect=1).out
    assert (tree / "node_modules/a/index.js").exists()
    plan.apply()
    assert not tree.exists()
    undo()
    assert (tree / "node_modules/a/late.js").read_text() == "mine\n"


@pytest.mark.skipif(sys.platform != "linux", reason="needs a mount namespace")
def test_with_the_trash_on_another_file_system(project, tree, home):
    private = ["unshare", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"]
    need_to_run(*private, "true")
    installs.small_node_modules(tree)
    land(project, tree)
    write(tree, {"node_modules/a/local-fix.js": "mine"})
    (home / ".sweepkit").mkdir()
    apply = " ".join(argv("apply", "--plan", project.scan().path, "--apply"))
    script = f'mount -t tmpfs tmpfs {home}/.sweepkit && {apply} && test ! -e {tree} && "$@"'
    undo(prefix=[*private, "sh", "-c", script, "sh"])
    assert list(files_in(tree / "node_modules")) == ["a", "a/local-fix.js"]


@pytest.mark.parametrize(
    "tool, afterwards",
    [("npm", "chmod -R u+w ."), ("npm", "ln alpha/lib/part1.js {home}/link"), ("pnpm-copy", "chmod -R u+w .")],
)
def test_an_edit_that_no_time_gives_away_is_found_by_its_content(project, tree, home, tool, afterwards):
    folder = installs.install(tool, tree, home / "downloads")
    land(project, tree)
    edited = (folder / "alpha/lib/part1.js").resolve()
    status, mine = edited.stat(), edited.read_text().swapcase()
    edited.write_text(mine)
    os.utime(edited, ns=(status.st_atime_ns, status.st_mtime_ns))
    time.sleep(0.2)  # or what follows would count as part of the install
    installs.shell(folder, afterwards.format(home=home))
    project.scan().apply()
    undo()
    assert edited.read_text() == mine
    assert not (edited.parent / "part2.js").exists()
