"""What reap proves, and the look-alikes that must survive it."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from support.commands import argv, sweepkit, undo
from support.leaks import LISTENING, PYTHON, SERVER, answers, host_command, wait_until
from support.project import write
from support.tools import need, need_to_run, shim

LEAK = ("safe", "mcp-server", "orphaned")
DEAD_PIPES = ("ask", "dead-pipes", "orphaned")
NODE_SERVER = "#!/usr/bin/env node\nconsole.log(1); setInterval(() => 0, 999)"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="this is for Linux")


@pytest.mark.parametrize("host", ["python", "node"])
def test_an_orphaned_server_is_ended_while_its_live_twin_answers(leaks, probe, host, home):
    need("node")
    twin, leaked = leaks.hosted(PYTHON, "mcp_server.py", host=host), leaks.orphan(PYTHON, "mcp_server.py", host=host)
    plan = leaks.scan()
    assert plan.judged(leaked) == LEAK
    assert plan.judged(twin.tree) == ("blocked", "mcp-server", "launcher-alive")
    assert "(cannot be undone)" in sweepkit("apply", "--plan", plan.path).out
    assert leaks.running(leaked)
    ran = plan.apply()
    assert ran.summary["killed"] == 1
    assert "To undo" not in ran.out
    assert not leaks.running(leaked)
    assert answers(twin)
    assert json.loads((home / ".sweepkit/cleanup.log").read_text())["pids"] == leaked
    assert plan.apply().summary["already"] == 1
    assert undo().summary["lost"] == 1


def test_the_whole_npm_exec_tree_goes_top_first(leaks, probe, home):
    need("npm")
    write(home, {"package.json": "{}", "node_modules/.bin/mcp-server-x": NODE_SERVER})
    (home / "node_modules/.bin/mcp-server-x").chmod(0o755)
    tree = leaks.orphan("npm", "exec", "--offline", "--no-update-notifier", "mcp-server-x")
    plan = leaks.scan()
    assert plan.judged(tree) == LEAK
    assert plan.of(tree)["pids"] == tree
    assert len(tree) > 1
    assert plan.apply().summary["killed"] == len(tree)


def test_every_category(leaks, probe, home):
    telegram = home / "plugins/cache/claude-plugins-official/telegram/0.1"
    workerd = "/x/@cloudflare/workerd-linux-64/bin/workerd serve config"
    write(home, {".superset/bin/codex": "sleep 600 & echo up; wait", "superset-codex-session-1.jsonl": "up\n"})
    expected = {
        "telegram-bun": [leaks.posing("bun server.ts", cwd=telegram), leaks.posing(f"bun run --cwd {telegram} start")],
        "superset-codex-bash": [leaks.orphan("/bin/bash", home / ".superset/bin/codex")],
        "superset-codex-tail": [leaks.orphan("tail", "-F", home / "superset-codex-session-1.jsonl", stdout=-3)],
        "mcp-server": [
            leaks.posing("claude mcp serve"),
            leaks.posing("uvx mcp-server-git"),
            leaks.posing("chrome-devtools-mcp job.py"),
            leaks.posing(["node", f"{home}/my app/node_modules/@modelcontextprotocol/server-x/dist/index.js"]),
        ],
        "language-server": [leaks.posing("node node_modules/typescript/lib/tsserver.js")],
        "test-worker": [
            leaks.posing("node node_modules/jest-worker/build/processChild.js"),
            leaks.posing("node (vitest 3)"),
        ],
    }
    opt_in = leaks.posing(workerd)
    plan = leaks.scan()
    assert {name: [plan.judged(tree)[:2] for tree in trees] for name, trees in expected.items()} == {
        name: [("safe", name)] * len(trees) for name, trees in expected.items()
    }
    assert plan.of(expected["telegram-bun"][0])["signals"] == ["SIGKILL"]
    assert plan.judged(opt_in) == ("ask", "workerd", "opt-in")
    assert leaks.scan("reap", "--include", "workerd").judged(opt_in)[0] == "safe"
    assert {item["category"] for item in leaks.scan("reap", "--only", "test-worker").items} == {"test-worker"}


def test_look_alikes_survive(leaks, probe, home, monkeypatch):
    write(home, {"http_mcp.py": LISTENING + SERVER, "mcp-server/build.py": SERVER})
    expected = [
        (leaks.posing("less mcp_server.py"), DEAD_PIPES),
        (leaks.posing("bun server.ts"), DEAD_PIPES),
        (leaks.posing("python3 job.py mcp_server.py"), DEAD_PIPES),
        (leaks.posing("python3 test_mcp.py"), DEAD_PIPES),
        (leaks.orphan(PYTHON, home / "mcp-server/build.py"), DEAD_PIPES),
        (leaks.orphan("nohup", PYTHON, "mcp_server.py", stdin=-3), ("blocked", "mcp-server", "stdio-open")),
        (leaks.orphan(PYTHON, "http_mcp.py"), ("blocked", "mcp-server", "listening")),
        *((leaks.posing(f"{name} job.py"), None) for name in ("tmux", "ssh-agent", "watchman", "bazel(app)", "vim")),
    ]
    tmux = f"subprocess.Popen(['tmux', 'mcp_server.py'], executable={PYTHON!r}, stdout=-1)"
    spawn = f"import subprocess; {tmux}.stdout.readline()"
    expected.append((leaks.posing("node shell-mcp.js", spawn + SERVER), ("blocked", "mcp-server", "protected")))
    monkeypatch.setenv("CLAUDE_PID", str(os.getpid()))
    expected.append((leaks.orphan(PYTHON, "mcp_server.py"), ("blocked", "mcp-server", "owner-alive")))
    plan = leaks.scan("reap", "--force")
    assert [plan.judged(tree) for tree, _ in expected] == [verdict for _, verdict in expected]
    for item in plan.items:
        item["verdict"] = "safe"
    plan.save()
    assert plan.apply(expect=1).summary["killed"] == 0
    assert all(leaks.running(tree) == tree for tree, _ in expected)


def test_dead_stdio_is_only_an_ask_where_other_work_may_go_on(leaks):
    job = "import subprocess; subprocess.Popen(['sleep', '600'], start_new_session=True)"
    listener = "import socket; own = socket.socket(socket.AF_UNIX); own.bind('own.sock'); own.listen()"
    trees = {
        "own-job": leaks.posing("node job-mcp.js", job + SERVER),
        "unix-listener": leaks.posing("node http-mcp.js", listener + SERVER),
        "nohup": leaks.posing("node kept-mcp.js", "log = open('nohup.out', 'w')" + SERVER),
        "orphaned": leaks.posing("node mcp-eval.js"),
    }
    plan = leaks.scan()
    assert [plan.judged(tree) for tree in trees.values()] == [("ask", "mcp-server", code) for code in trees]


def test_a_script_that_is_only_about_a_language_server_is_an_ask(leaks):
    job, server = leaks.posing("node langserver-benchmark.js"), leaks.posing("node my-langserver.js")
    plan = leaks.scan()
    assert plan.judged(job) == ("ask", "language-server", "orphaned")
    assert plan.judged(server) == ("safe", "language-server", "orphaned")


def test_someone_else_who_holds_its_stdin_keeps_it_alive(leaks, probe):
    ours, theirs = os.pipe()
    command = host_command([PYTHON, "mcp_server.py"], stdin=ours)
    with subprocess.Popen(command, cwd=leaks.folder, stdin=-3, stdout=-1, pass_fds=[ours]) as host:
        tree = leaks.track(int(host.stdout.readline()))
    assert leaks.scan().judged(tree) == ("blocked", "mcp-server", "stdio-open")
    os.close(theirs)
    os.close(ours)
    assert leaks.scan().judged(tree) == LEAK


@on_linux
def test_a_socket_pair_that_linux_has_named_is_no_client(leaks, probe, home):
    """Chromium has such pairs, and a child that it forks during a scan holds one from outside the known tree."""
    code = """
import os, socket, time
near, far = socket.socketpair()
near.bind("")
if not os.fork():
    os.closerange(0, 3)
    if holder := os.fork():
        with open("holder", "w") as file:
            file.write(str(holder))
        os._exit(0)
    time.sleep(600)
os.wait()
"""
    tree = leaks.posing("node pair-mcp.js", code + SERVER)
    leaks.track(int((home / "holder").read_text()))
    assert leaks.scan().judged(tree) == LEAK


@on_linux
@pytest.mark.parametrize(("name", "then"), [("", "pass"), ("served.sock", "listener.close()")])
def test_a_client_on_a_unix_socket_keeps_it_alive(leaks, probe, home, name, then):
    code = f"""
import os, socket, threading, time
listener = socket.socket(socket.AF_UNIX)
listener.bind({name!r})
listener.listen()
open("address", "wb").write(os.fsencode(listener.getsockname()))
def serve():
    client, _ = listener.accept()
    {then}
    client.send(b"!")
    time.sleep(600)
threading.Thread(target=serve, daemon=True).start()
"""
    tree = leaks.posing("node socket-mcp.js", code + SERVER)
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(os.path.relpath(home / name) if name else (home / "address").read_bytes())
        assert client.recv(1)
        assert leaks.scan().judged(tree) == ("blocked", "mcp-server", "client-connected")


def test_a_pipe_that_is_held_outside_the_container_is_not_dead(machine, processes, home):
    detach = "import subprocess, sys; subprocess.Popen(sys.argv[1:])"
    outside = processes.start(*machine.prefix, PYTHON, "-c", detach, PYTHON, "mcp_server.py", cwd=home)
    outside.wait()
    assert machine.sweepkit("reap", "kill").summary["killed"] == 0
    assert answers(outside)


def test_a_dev_server_is_an_ask_once_its_folder_is_gone_and_blocked_with_a_client(leaks, probe, home):
    tree = leaks.posing("node app.js", LISTENING + SERVER, cwd=home / "site")
    port = int((home / "site/port").read_text())
    assert leaks.scan().judged(tree) == ("ask", "dead-pipes", "orphaned")
    shutil.rmtree(home / "site")
    plan = leaks.scan()
    assert plan.judged(tree) == ("ask", "dev-server", "orphaned")
    assert plan.apply().summary["selected"] == 0
    with socket.create_connection(("127.0.0.1", port)):
        assert "a client is connected" in plan.apply("--also", plan.of(tree)["id"], expect=1).out


@on_linux
@pytest.mark.parametrize(
    ("name", "session", "verdict"), [("systemd", False, "safe"), ("x", True, "safe"), ("x", False, "ask")]
)
def test_under_a_subreaper(leaks, processes, probe, home, name, session, verdict):
    code = f"""
import ctypes, subprocess, time
ctypes.CDLL(None).prctl(36, 1); ctypes.CDLL(None).prctl(15, b"{name}")
host = {host_command([PYTHON, "mcp_server.py"])}
print(subprocess.check_output(host, stdin=-3, text=True, start_new_session={session}), end="", flush=True)
time.sleep(600)"""
    tree = leaks.track(int(processes.start(PYTHON, "-c", code, cwd=home).greeting))
    assert leaks.scan().judged(tree)[0] == verdict


def test_a_pile_under_a_live_agent_is_one_row(leaks, processes, home):
    spawn = (
        f"[subprocess.Popen([{PYTHON!r}, 'mcp_server.py'], stdin=-1, stdout=-1).stdout.readline() for _ in range(3)]"
    )
    write(home, {"claude": f"import subprocess; {spawn}{SERVER}"})
    agent, *servers = leaks.track(processes.start(PYTHON, "claude", cwd=home).pid)
    item = leaks.scan().of(servers)
    assert (item["verdict"], item["owner"], item["count"]) == ("blocked", agent, 3)
    assert "restart it" in item["reasons"][0]["text"]


def test_kill_counts_exits_and_only_force_sends_sigkill(machine, probe):
    plain, stubborn = machine.orphan(PYTHON, "mcp_server.py"), machine.orphan(PYTHON, "stubborn_mcp.py")
    twin = machine.hosted(PYTHON, "mcp_server.py")
    report = machine.sweepkit("reap", "kill", "--dry-run")
    assert report.summary["killed"] == 0
    assert f"pids {plain}, {stubborn}" in report.out
    assert "Open terminals: " in report.out
    ran = machine.sweepkit("reap", "kill", expect=1)
    assert (ran.summary["killed"], ran.summary["remaining"]) == (1, 1)
    assert "--force" in ran.out
    assert machine.sweepkit("reap", "kill", "--force").summary["killed"] == 1
    assert not machine.runs(stubborn)
    assert answers(twin)


@pytest.mark.parametrize("machine", [0], indirect=True)
def test_a_reused_pid_gets_no_signal(machine, probe, home):
    pid = machine.orphan(PYTHON, "mcp_server.py")
    assert machine.sweepkit("reap", "--out", home / "plan.json").summary["safe"] == 1
    # ps gives start times in whole seconds.
    machine.run("sh", "-c", f"kill -9 {pid}; sleep 1.1; echo {pid - 2} > /proc/sys/kernel/ns_last_pid")
    assert machine.orphan(PYTHON, "mcp_server.py") == pid
    assert machine.sweepkit("apply", "--plan", home / "plan.json", "--apply").summary["already"] == 1
    assert machine.runs(pid)


def test_a_tree_that_has_grown_or_a_plan_with_other_pids_is_not_acted_on(leaks, home):
    grows = "import os, signal; signal.signal(signal.SIGUSR1, lambda *_: os.fork() or open('grown', 'w'))"
    tree, bystander = leaks.posing("node grow-mcp.js", grows + SERVER), leaks.posing("job job.py")
    plan = leaks.scan()
    item = plan.of(tree)
    item["pids"] += bystander
    plan.save()
    assert plan.apply(expect=1).refused("the plan is damaged")
    item["tree"] += plan.items[-1]["tree"]
    plan.save()
    assert "no longer make up" in plan.apply(expect=1).out
    plan = leaks.scan()
    os.kill(tree[0], signal.SIGUSR1)
    wait_until((home / "grown").exists)
    grown = leaks.track(tree[0])
    assert "did not show" in plan.apply(expect=1).out
    assert leaks.running(grown + bystander) == grown + bystander


def test_another_users_process_is_not_listed(leaks, home):
    need_to_run("setpriv", "--reuid=65534", "true") if os.geteuid() == 0 else pytest.skip("only root can start one")
    tree = leaks.orphan("setpriv", "--reuid=65534", "tail", "-F", "/superset-codex-session-1.jsonl", stdout=-3)
    wait_until(lambda: os.stat(f"/proc/{tree[0]}").st_uid == 65534)
    assert leaks.scan().of(tree) is None


def test_it_never_ends_what_it_runs_under(machine, home):
    kill = f"subprocess.run({argv('reap', 'kill')}, stdout=open('said', 'w'))"
    write(home, {"own_mcp.py": f"import os, subprocess\nprint(flush=True); os.read(0, 1)\n{kill}\nopen('lived', 'w')"})
    machine.orphan(PYTHON, "own_mcp.py")
    wait_until((home / "lived").exists)
    assert "this command runs under it" in (home / "said").read_text()


@on_linux
def test_blind_means_blocked(leaks, probe):
    sandbox = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc"]
    need_to_run(*sandbox, "true")
    tree = leaks.orphan(PYTHON, "mcp_server.py")
    scan = sweepkit("reap", prefix=sandbox)
    assert scan.summary["blind"] == 1
    assert "a sandbox (bwrap)" in scan.out
    for verb in (["reap", "kill"], ["chromes", "delete"], ["chromes", "kill-orphans", "--do-it"]):
        assert sweepkit(*verb, prefix=sandbox, expect=1).refused("a sandbox (bwrap)")
    assert leaks.scan().apply(prefix=sandbox, expect=1).summary["skipped"] == 1
    assert leaks.running(tree)


def test_without_lsof_nothing_is_judged(monkeypatch, home):
    need("ps")
    os.symlink(shutil.which("ps"), home / "ps")
    monkeypatch.setenv("PATH", str(home))
    monkeypatch.setenv("SWEEPKIT_PROBE", "ps")
    assert sys.platform == "darwin" or "lsof is not installed" in sweepkit("reap").out


def test_odd_arguments_are_escaped_and_secrets_are_hidden(leaks, probe):
    secrets = ["--api-key", "hunter1", "TOKEN=hunter2", "postgres://u:hunter3@db/x", "ghp_hunter4hunter4hunter4"]
    secrets = ["DB_PASS=hunter5", "Uid=a;Pwd=hunter6", "x://u:a/hunter7@db", *secrets[2:], *secrets[:2]]
    secrets += ["--header", "X-Custom: Basic hunter8"]
    tree = leaks.orphan(PYTHON, "mcp_server.py", "a\nSUMMARY forged\udcff", *secrets)
    plan = leaks.scan()
    assert plan.judged(tree) == LEAK
    assert "\nSUMMARY forged" not in plan.report.out
    assert "hunter" not in json.dumps(plan.of(tree))


def test_an_unknown_category_or_verb_exits_2():
    assert sweepkit("reap", "--only", "nope", expect=2).refused('no category "nope"', "mcp-server")
    assert "invalid choice" in sweepkit("reap", "destroy", expect=2).err


def test_ps_and_lsof_are_not_run_for_each_tree(leaks, home, monkeypatch):
    need("ps", "lsof")
    monkeypatch.setenv("SWEEPKIT_PROBE", "ps")
    trees = [leaks.orphan(PYTHON, "mcp_server.py") for _ in range(12)]
    plan = leaks.scan()
    for program in ("ps", "lsof"):
        shim(monkeypatch, program, f'echo "$@" >>{home}/{program}-runs; exec "$REAL" "$@"')
    assert plan.apply().summary["killed"] == len(trees)
    assert len((home / "lsof-runs").read_text().splitlines()) <= 2
    ps_runs = (home / "ps-runs").read_text().splitlines()
    named = [run.split()[1].split(",") for run in ps_runs if run.startswith("-p ")]
    assert len(ps_runs) - len(named) <= 3
    assert named[0] == [str(item["root"]) for item in plan.items]
