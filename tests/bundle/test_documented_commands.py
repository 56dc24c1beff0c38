"""Every command in a `sh` block of a SKILL.md or the README is run here, as written."""

import json
import os
import re
import sys

import pytest

from support.browser import in_port_mode, responds
from support.bundle import offline, run
from support.commands import request, undo
from support.leaks import LISTENING, PYTHON, SERVER, answers
from support.notes import OPEN
from support.project import commit, write
from support.skills import SKILL_DIR, SKILLS, commands_in, filled, for_real, text_of, values_in
from support.terminal import Pty
from support.tools import ROOT, need, shim

FOLLOWED = {"cleanup-chromes", "loose-ends", "meta-cleanup-worktrees", "reap", "sweep", "undo", "worktree-pool"}


class Skill:
    """As an agent would, it keeps the plan and the run that each report names."""

    def __init__(self, folder, cwd, prefix):
        self._folder, self._cwd, self._prefix, self.values = folder, cwd, prefix, {}
        self.commands = commands_in(text_of(folder.name))

    def line(self, command):
        return f"cd '{self._cwd}' && exec " + filled(command.replace(SKILL_DIR, str(self._folder)), self.values)

    def follow(self, command, expect=0, **values):
        self.values.update(values)
        said = run(*self._prefix, "sh", "-c", self.line(command), expect=expect)
        self.values.update(values_in(said))
        return said


@pytest.fixture
def install(bundle, home):
    run("sh", bundle / "install.sh")
    return lambda name, cwd, prefix=(): Skill(home / ".claude/skills/sk/skills" / name, cwd, prefix)


@pytest.fixture
def mess(project):
    write(project.landed_worktree("done"), {".env": "SECRET=1\n"})
    write(project.landed_worktree("dirty"), {"new.txt": "x"})
    project.landed_branch("leftover", push=True)
    project.landed_branch("precious")
    return project


def first_id(shown):
    return re.search(r"^([0-9a-f]{10}) ", shown, re.M)[1]


def test_every_skill_is_followed_here():
    assert set(SKILLS) == FOLLOWED


@pytest.mark.parametrize("skill", SKILLS)
def test_a_skill_has_nothing_that_claude_code_would_rewrite(skill):
    assert not re.search(r"\$\d|\$ARGUMENTS", text_of(skill))
    assert not any("|" in command for command in commands_in(text_of(skill)))


def test_the_worktree_skill(install, mess):
    before, skill = mess.state(), install("meta-cleanup-worktrees", mess.root)
    follow = skill.follow
    scan, show, check_all, check_some, apply_all = skill.commands
    assert "safe=2" in follow(f"{scan} --keep precious")
    assert ".env" in follow(show, selector="done")
    assert "origin/leftover" in follow(show, selector="verdict:ask")
    assert "would=2" in follow(check_all)
    assert "would=1" in follow(check_some, id="origin/leftover", decision="approve")
    follow(apply_all)
    assert mess.branches() == ["dirty", "main", "precious"]
    undo()
    assert mess.state() == before

    follow(scan)
    assert "done=1" in follow(for_real(check_some), id="dirty", decision="shelve")
    assert mess.branches() == ["done", "leftover", "main", "precious"]
    follow(for_real(check_some), id="precious", decision="keep")
    follow(scan)
    assert "precious" not in follow(check_all)


def test_the_undo_skill(install, mess):
    before, skill = mess.state(), install("undo", mess.root)
    follow = skill.follow
    runs, items, check_run, check_one, restore_run, restore_one, *check_purges, purge_all, kept, unkeep = skill.commands

    def clean_up():
        skill.values["run"] = mess.scan().apply("--decide", "dirty=shelve").summary["run"]

    clean_up()
    assert "shelved=1" in follow(runs)
    assert "precious" in follow(items)
    assert "would=4" in follow(check_run)
    assert "would=1" in follow(check_one, name="precious")
    follow(restore_one)
    assert mess.branches() == ["main", "precious"]
    follow(restore_run)
    assert mess.state() == before

    clean_up()
    everything, one_run, shelved = (follow(check, name="dirty") for check in check_purges)
    assert "spared=1" in everything
    assert "spared=1" in one_run
    assert "new.txt" in shelved
    follow(purge_all)
    follow(restore_one, name="precious", expect=1)
    follow(restore_one, name="dirty")
    assert mess.branches() == ["dirty", "main"]

    mess.scan().apply("--decide", "dirty=keep")
    assert "kept=1" in follow(kept)
    follow(unkeep)
    assert "kept=0" in follow(kept)


def test_the_loose_ends_skill(install, project, processes):
    commit(project.root, {"plan.md": OPEN})
    before, skill = project.state(), install("loose-ends", project.root)
    scan, show, serve, review, check_chat, check_review, apply = skill.commands
    skill.follow(scan)
    assert "second" in skill.follow(show, selector="verdict:ask")
    assert "http://127.0.0.1:" in processes.start("sh", "-c", skill.line(serve), cwd=project.root).greeting
    with Pty("sh", "-c", skill.line(review)) as terminal:
        terminal.shows("decided")
        terminal.press("\rw")
        assert terminal.exit_code() == 0
    assert "to TODO.md" in skill.follow(check_review)
    skill.follow(apply)
    assert "- [ ] second" in project.git("show", "HEAD:TODO.md")
    undo()
    assert project.state() == before

    assert "Parked banner" in skill.follow(check_chat, id="plan.md", verdict="park:it shipped")
    skill.follow(for_real(check_chat), verdict="fold")
    assert project.git("diff", "--cached", "--name-status").split() == ["D", "plan.md"]


def test_the_reap_skill(install, machine, home):
    skill, twin = install("reap", home, machine.prefix), machine.hosted(PYTHON, "mcp_server.py")
    leaked = [machine.orphan(PYTHON, script) for script in ("mcp_server.py", "stubborn_mcp.py")]
    write(home, {"shop.py": LISTENING + SERVER})
    shop, unknown = machine.orphan(PYTHON, "shop.py"), machine.orphan(PYTHON, "-c", SERVER, stdin=-3)
    scan, scan_port, show, check_all, check_some, apply = skill.commands
    port = (home / "port").read_text()
    assert f" {shop} " in skill.follow(scan_port, port=port)
    holder = first_id(skill.follow(show, selector=port))
    assert "would=1" in skill.follow(check_some, id=holder, decision="approve")
    assert "killed=1" in skill.follow(for_real(check_some), id=holder, decision="approve")
    assert "nothing that can be seen" in skill.follow(scan_port, port=port)
    assert "safe=2" in skill.follow(scan)
    assert f" {unknown} " in skill.follow(show, selector="verdict:unknown")
    assert "would=2" in skill.follow(check_all)
    assert "would=1" in skill.follow(
        check_some, id=first_id(skill.follow(show, selector="verdict:safe")), decision="approve"
    )
    assert "killed=1" in skill.follow(apply, expect=1)
    assert "safe=1" in skill.follow(f"{scan} --force")
    assert "killed=1" in skill.follow(apply)
    assert not any(map(machine.runs, leaked))
    assert machine.runs(unknown)
    assert answers(twin)


@pytest.mark.browser
def test_the_chromes_skill(install, machine, home, short_tmpdir):
    skill = install("cleanup-chromes", home, machine.prefix)
    write(home, {".cache/ms-playwright/chromium-1/chrome": ""})
    leaked, twin = (in_port_mode(machine.hosted, short_tmpdir / f"puppeteer_dev_chrome_profile-{n}") for n in "ab")
    leaked.stdin.close()
    leaked.wait()
    scan_disk, scan_orphans, show, check_all, check_some, apply = skill.commands
    for scan, word in ((scan_disk, "SAFE"), (scan_orphans, "CONFIRMED ORPHAN")):
        assert word in skill.follow(scan)
        skill.values.update(id=first_id(skill.follow(show, selector="verdict:safe")), decision="approve")
        assert all("would=1" in skill.follow(check) for check in (check_all, check_some))
        assert "done=1" in skill.follow(apply)
    assert not machine.runs(leaked.greeting)
    assert responds(twin.port)
    assert not os.listdir(home / ".cache/ms-playwright")


def test_the_pool_skill(install, project):
    write(project.root, {".env": "SECRET=1\n", ".worktreeinclude": ".env\n"})
    skill = install("worktree-pool", project.root)
    skill.values.update({"branch": "fix/a", "other-branch": "fix/b", "name": "tester"})
    add, add_as_subagent, release_as_subagent, path, release, listing, gc, prune, show, check = skill.commands
    lease = json.loads(skill.follow(add))
    assert os.path.exists(f"{lease['path']}/.env")
    skill.values["lease-id"] = lease["lease_id"]
    assert json.loads(skill.follow(add_as_subagent))["path"] != lease["path"] == skill.follow(path).strip()
    for command, name in ((release_as_subagent, "fix/b"), (release, "fix/a")):
        assert [each["name"] for each in json.loads(skill.follow(command))["released"]] == [name]
    for command in (listing, gc, f"{prune} --max-idle-days 0"):
        assert "SUMMARY" in skill.follow(f"{command} 2>&1")
    skill.values.update(id=first_id(skill.follow(show, selector="verdict:safe")), decision="approve")
    assert "done=1" in skill.follow(for_real(check))
    assert "slots=1" in skill.follow(f"{listing} 2>&1")


def test_the_sweep_skill(install, mess, machine, processes):
    before, skill = mess.state(), install("sweep", mess.root, machine.prefix)
    here, under, show, serve, check_safe, check_some, check_review, apply_safe = skill.commands
    assert all("repos=1 safe=3" in skill.follow(scan, folder=mess.root.parent) for scan in (here, under))
    assert "rows=3" in skill.follow(show, selector="verdict:safe")
    assert "would=3" in skill.follow(check_safe)
    server = processes.start("sh", "-c", skill.line(serve), cwd=mess.root)
    done = first_id(skill.follow(show, selector="done"))
    assert request(server.greeting.split()[-1], "finish", {done: {"decision": "approve"}}) == 200
    for apply, count in ((for_real(check_some), 1), (apply_safe, 3), (for_real(check_review), 1)):
        assert f"done={count}" in skill.follow(apply, id="offers:shelve", decision="shelve")
        undo()
        assert mess.state() == before


def test_the_readme(bundle, mess, home, machine, monkeypatch):
    need("claude", "make")
    # pip goes into a folder of the test's, and make only prints, since `make test` is what runs this.
    pip = f"{sys.executable} -m pip --disable-pip-version-check"
    shim(monkeypatch, "pip", f'exec {pip} "$@" --no-index --no-build-isolation --upgrade --target {home}/site')
    shim(monkeypatch, "sweepkit", f'PYTHONPATH={home}/site exec {home}/site/bin/sweepkit "$@"')
    shim(monkeypatch, "make", f'exec "$REAL" --dry-run --always-make -C "{ROOT}" "$@"')
    before, said = mess.state(), ""
    for command in commands_in((ROOT / "README.md").read_text()):
        line = f"cd '{bundle}' && " + filled(command, {"folder": mess.root.parent, "url": bundle.as_uri()})
        if "tidy.py" in command:
            with Pty(*machine.prefix, "sh", "-c", line) as terminal:
                terminal.shows("then Enter")
                terminal.press("s\r")
                terminal.shows("SUMMARY")
            said += terminal.output
        elif command.startswith("claude"):
            said += offline("sh", "-c", line)
        else:
            said += run(*machine.prefix, "sh", "-c", line)
    assert re.search(r"To undo.*demo.py.*-m pytest.*SUMMARY mode=undo done=3.*mode=tidy", said, re.S)
    assert mess.state() == before


def test_the_demo_prints_the_readmes_report_and_leaves_nothing_behind(machine):
    said = run(
        *machine.prefix, "sh", "-c", '"$@" 2>&1; echo "status $?"', "sh", sys.executable, ROOT / "demo/demo.py", "false"
    )
    assert "Traceback" not in said
    assert said.strip().endswith("status 1")
    shown = re.search(r"```text\n(.*?)\.\.\.", (ROOT / "README.md").read_text(), re.S)[1]

    def counts(report):
        return re.findall(r"\b\d+ (?:worktree|branch|build output|stray folder|browser cache|pool slot|note)", report)

    assert counts(said)[: len(counts(shown))] == counts(shown) != []
    assert not os.listdir(os.environ["TMPDIR"])
    assert "mcp_server" not in machine.run("ps", "-e", "-o", "args=")
