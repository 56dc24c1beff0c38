"""Every command in a `sh` block of a SKILL.md or the README is run here, as written."""

import os
import re
import sys

import pytest

from support.bundle import offline, run
from support.project import write
from support.tools import ROOT, need, shim

FOLLOWED = {"meta-cleanup-worktrees"}


def commands_in(path):
    blocks = re.findall(r"^ *```(?:sh|bash|shell)\n(.*?)^ *```", path.read_text(), re.M | re.S)
    return [line.strip() for block in blocks for line in block.splitlines() if line.strip()]


def filled(command, values):
    return re.sub(r"<([a-z-]+)>", lambda match: str(values[match[1]]), command)


@pytest.fixture
def mess(project):
    write(project.landed_worktree("done"), {".env": "SECRET=1\n"})
    write(project.landed_worktree("dirty"), {"new.txt": "x"})
    project.landed_branch("leftover", push=True)
    project.landed_branch("precious")
    return project


def test_every_skill_is_followed_here():
    assert set(os.listdir(ROOT / "skills")) == FOLLOWED


@pytest.mark.parametrize("skill", sorted(FOLLOWED))
def test_a_skill_has_nothing_that_claude_code_would_rewrite(skill):
    path = ROOT / "skills" / skill / "SKILL.md"
    assert not re.search(r"\$\d|\$ARGUMENTS", path.read_text())
    assert not any("|" in command for command in commands_in(path))


def test_the_worktree_skill_from_an_installed_copy(bundle, mess, home):
    run("sh", bundle / "install.sh")
    skill = home / ".claude/skills/sk/skills/meta-cleanup-worktrees"
    before, found = mess.state(), mess.scan()
    values = {
        "name": "precious",
        "id": found.find("done")["id"],
        "ask-id": found.find("leftover", "remote-branch")["id"],
    }

    def follow(command):
        return run("sh", "-c", filled(command.replace("${CLAUDE_SKILL_DIR}", str(skill)), values), cwd=mess.root)

    make_folder, scan, scan_keeping, apply_all, apply_some, undo, list_runs = commands_in(skill / "SKILL.md")
    values["dir"] = follow(make_folder).strip()
    assert "safe=3" in follow(scan) and "safe=2" in follow(scan_keeping)
    for apply, branches in ((apply_all, "dirty main precious"), (apply_some, "dirty leftover main precious")):
        values["run"] = follow(apply).split("run=")[-1].strip()
        assert mess.branches() == branches.split()
        follow(undo)
        assert mess.state() == before
    assert values["run"] in follow(list_runs)


def test_the_readme(bundle, mess, home, monkeypatch):
    need("claude", "make")
    # pip goes into a folder of the test's, and make only prints, since `make test` is what runs this.
    pip = f"{sys.executable} -m pip --disable-pip-version-check"
    shim(monkeypatch, "pip", f'exec {pip} "$@" --no-index --no-build-isolation --upgrade --target {home}/site')
    shim(monkeypatch, "sweepkit", f'PYTHONPATH={home}/site exec {home}/site/bin/sweepkit "$@"')
    shim(monkeypatch, "make", f'exec "$REAL" --dry-run --always-make -C "{ROOT}" "$@"')
    before, said = mess.state(), ""
    for command in commands_in(ROOT / "README.md"):
        line = filled(command, {"repo": mess.root, "url": bundle.as_uri()})
        said += (offline if command.startswith("claude") else run)("sh", "-c", line, cwd=bundle)
    assert re.search(r"SUMMARY mode=apply .*done=3.*SUMMARY mode=undo done=3.*-m pytest", said, re.S)
    assert mess.state() == before
