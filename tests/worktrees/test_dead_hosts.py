"""Hosts that refuse, hang, trickle or die. Connections are counted, since times vary."""

import os
import signal
import socket
import subprocess
import time
from functools import partial

import pytest

from support.commands import PlanFile, argv, sweepkit, undo
from support.forge import point_at
from support.git_host import GitHost, healthy, silent, trickling
from support.project import commit, git
from support.tools import need, shim

LIMIT = "SWEEPKIT_NETWORK_SECONDS"


@pytest.fixture
def start_host(monkeypatch):
    monkeypatch.setenv(LIMIT, "1")
    started = []

    def start(behave):
        started.append(GitHost(behave))
        return started[-1]

    yield start
    for host in started:
        host.close()


def clones(project, home, name, urls):
    made = []
    for number, url in enumerate(urls):
        made.append(project.copy(home / f"many/{name}{number}", home.parent / f"{name}{number}.git"))
        made[-1].git("remote", "set-url", "origin", url)
    return made


def sweep(home):
    path = home.parent / "plan.json"
    return PlanFile(path, sweepkit("sweep", "--under", home / "many", "--kind", "branch", "--out", path))


def push_unseen(project, files=None):
    """The origin gets a commit that the project lacks."""
    other = project.origin.parent / "other"
    git(other.parent, "clone", "-q", project.origin, other)
    tip = commit(other, files)
    git(other, "push", "-q")
    return tip


def meeting_hosts(start_host):
    """Two silent hosts. Each connection notes how many there had been in all when it ended."""

    def meet(connection):
        silent(connection)
        connection.met = sum(len(host.connections) for host in hosts)

    hosts = [start_host(meet), start_host(meet)]
    return hosts


def were_asked_once_and_together(hosts):
    return all(not host.has_clients() and [each.met for each in host.connections] == [2] for host in hosts)


def test_a_sweep_names_each_dead_host_once_and_fetches_from_the_rest(project, home, start_host, monkeypatch):
    monkeypatch.setenv(LIMIT, "2")
    project.landed_branch("fix")
    project.git("update-ref", "refs/remotes/origin/main", "main~1")
    hanging, endless, working = start_host(silent), start_host(trickling), start_host(healthy)
    with socket.socket() as unlistened:
        unlistened.bind(("127.0.0.1", 0))
        refusing = f"127.0.0.1:{unlistened.getsockname()[1]}"
        clones(project, home, "a", [f"https://dev:hunter2@{hanging.name}/{number}.git" for number in range(7)])
        clones(project, home, "b", [f"http://{endless.name}/app.git"])
        clones(project, home, "c", [f"git://{refusing}/app.git"] * 2)
        clones(project, home, "d", [working.url("/missing.git")] * 2 + [working.url(project.origin)])
        plan = sweep(home)

    assert len(hanging.connections) <= 5
    assert not hanging.has_clients()
    assert not endless.has_clients()
    for host, count in ((hanging.name, "7 repositories"), (endless.name, "1 repository"), (refusing, "2 repositories")):
        (notice,) = [notice for notice in plan.data["notices"] if host in notice]
        assert f"{host} did not answer" in notice
        assert count in notice
        assert notice in plan.report.out
    assert f"{working.name} did not answer" not in plan.notices
    assert "d0, d1: origin could not be fetched" in plan.notices
    assert "hunter2" not in plan.report.out + plan.path.read_text()
    verdicts = {os.path.basename(item["repo"]): item["verdict"] for item in plan.items}
    assert verdicts.pop("d2") == "safe"
    assert list(verdicts.values()) == ["ask"] * 12


def test_the_remotes_of_one_repository_are_asked_side_by_side(project, start_host, monkeypatch):
    need("ssh")
    shim(monkeypatch, "ssh", 'exec "$REAL" -F /dev/null "$@"')
    hosts = meeting_hosts(start_host)
    project.git("config", f"url.ssh://git@{hosts[0].name}/.insteadOf", "work:")
    project.git("remote", "set-url", "origin", "work:app.git")
    project.git("remote", "add", "second", hosts[1].url("/app.git"))
    notices = project.scan().notices
    assert were_asked_once_and_together(hosts)
    assert all(f"{host.name} did not answer" in notices for host in hosts)
    assert f"set {LIMIT} above 1" in notices


def test_a_fetch_goes_on_while_data_comes_and_leaves_nothing_when_it_stalls(project, start_host):
    tip = push_unseen(project, {f"data/{number}": os.urandom(5000) for number in range(120)})
    host = start_host(partial(healthy, most_bytes=200_000))
    project.git("remote", "set-url", "origin", host.url(project.origin))
    someone_elses = project.root / ".git/objects/pack/tmp_pack_other"
    someone_elses.write_bytes(b"PACK")
    assert "did not answer" in project.scan().notices
    assert not host.has_clients()
    assert [path for path in project.root.rglob("*") if path.name.startswith("tmp_")] == [someone_elses]
    assert list(project.root.rglob("*.lock")) == []

    host.behave = partial(healthy, seconds_a_chunk=0.04)  # longer than the limit in all
    assert project.scan().notices.count("did not answer") == 0
    assert project.git("rev-parse", "origin/main") == tip
    host.connections.clear()
    project.scan()
    assert len(host.connections) == 1  # there is nothing to fetch


def test_apply_and_undo_wait_once_and_work_when_the_host_is_back(project, start_host, monkeypatch):
    monkeypatch.delenv(LIMIT)
    for name in ("one", "two"):
        project.landed_branch(name, push=True)
    host = start_host(healthy)
    project.git("remote", "set-url", "origin", host.url(project.origin))
    plan = project.scan()
    before = git(project.origin, "for-each-ref")

    for command in (partial(plan.apply, "--also", "kind:remote-branch"), undo):
        state = git(project.origin, "for-each-ref")
        host.behave, host.connections = silent, []
        monkeypatch.setenv(LIMIT, "0.5")
        assert f"{host.name} did not answer" in command(expect=1).out
        assert len(host.connections) == 1
        assert git(project.origin, "for-each-ref") == state
        host.behave = healthy
        monkeypatch.delenv(LIMIT)
        command()
        assert git(project.origin, "for-each-ref") != state
    assert git(project.origin, "for-each-ref") == before


@pytest.mark.parametrize(
    ("breaking_off", "code"),
    [
        ("echo 'Connection timed out' >&2; exit 128", 1),
        ("kill -INT $PPID; exec sleep 60", 130),
        ("echo 'error: RPC failed; HTTP 504' >&2; exit 1", 1),
        (r"printf '!\t:refs/heads/fix\t[remote failure] (remote failed to report status)\n'; exit 1", 1),
    ],
)
def test_a_deletion_that_the_host_carries_out_late_can_be_undone(project, start_host, monkeypatch, breaking_off, code):
    monkeypatch.delenv(LIMIT)
    tip = project.landed_branch("fix", push=True)
    plan = project.scan()
    project.git("remote", "set-url", "origin", start_host(healthy).url(project.origin))
    shim(monkeypatch, "git", f'case "$*" in *" push "*" :refs/heads/fix") {breaking_off};; esac; exec "$REAL" "$@"')
    applied = plan.apply("--also", "kind:remote-branch", expect=code)
    assert "origin may have deleted it" in applied.out + applied.err
    git(project.origin, "branch", "-D", "fix")
    undo()
    assert git(project.origin, "rev-parse", "fix") == tip


def test_apply_waits_for_several_hosts_side_by_side(project, start_host):
    project.landed_branch("fix", push=True)
    project.git("remote", "add", "second", project.origin)
    plan = project.scan()
    hosts = meeting_hosts(start_host)
    for name, host in zip(("origin", "second"), hosts):
        project.git("remote", "set-url", name, host.url("/app.git"))
    project.git("remote", "set-head", "second", "main")
    applied = plan.apply("--also", "kind:remote-branch", expect=1)
    assert all(f"{host.name} did not answer" in applied.out for host in hosts)
    assert were_asked_once_and_together(hosts)


def test_a_forge_that_hangs_is_given_up(project, home, monkeypatch):
    monkeypatch.setenv(LIMIT, "1")
    project.landed_branch("fix")
    shim(monkeypatch, "gh", f"echo call >> {home}/calls; exec sleep 60")
    for number, clone in enumerate(clones(project, home, "a", [project.origin] * 7)):
        url = f"https://github.localhost/acme/{number}.git"
        clone.git("remote", "set-url", "origin", url)
        clone.git("config", f"url.{project.origin}.insteadOf", url)
    (notice,) = [notice for notice in sweep(home).data["notices"] if "github.localhost" in notice]
    assert "pull requests could not be read for 7 repositories" in notice
    assert len((home / "calls").read_text().split()) <= 5


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_scan_that_is_stopped_leaves_no_git_running(project, start_host, monkeypatch, stop):
    monkeypatch.setenv(LIMIT, "60")
    host = start_host(silent)
    project.git("remote", "set-url", "origin", f"http://{host.name}/app.git")
    project.git("remote", "add", "second", host.url("/app.git"))
    with subprocess.Popen(argv("worktrees", "--repo", project.root), stderr=subprocess.DEVNULL) as scan:
        while len(host.connections) < 2 and scan.poll() is None:
            time.sleep(0.01)
        scan.send_signal(stop)
    assert scan.returncode in (130, -signal.SIGTERM)
    assert not host.has_clients()


@pytest.mark.parametrize("value", ["soon", "0", "nan"])
def test_a_bad_limit_is_refused(monkeypatch, value):
    monkeypatch.setenv(LIMIT, value)
    assert sweepkit("undo", "--list", expect=2).refused(LIMIT, value, "number of seconds")


@pytest.mark.parametrize("complaint", ["error connecting to github.localhost", "HTTP 502: Bad Gateway"])
def test_apply_says_once_that_it_went_on_without_the_forge(project, monkeypatch, complaint):
    project.landed_branch("fix")
    point_at(project, "https://github.localhost/acme/shop.git")
    shim(monkeypatch, "gh", f"echo '{complaint}' >&2; exit 1")
    plan = project.scan()
    for flags in ([], ["--apply"]):
        ran = sweepkit("apply", "--plan", plan.path, "--json", *flags)
        assert len([notice for notice in ran.json["notices"] if "may be missed" in notice]) == 1
    assert "fix" not in project.branches()


def test_a_sweep_warns_that_a_dead_host_may_hide_a_force_push(project, start_host):
    project.landed_branch("fix")
    host = start_host(silent)
    project.git("remote", "set-url", "origin", host.url(project.origin))
    plan = project.scan()
    assert plan.find("fix")["verdict"] == "safe"
    assert "force-push" in plan.notices
