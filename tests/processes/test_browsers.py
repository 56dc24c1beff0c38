"""The four gates, on real Chromium and real Playwright."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import playwright
import pytest

from support.browser import QUIET, chromium, in_port_mode, responds
from support.commands import argv
from support.leaks import PYTHON, SERVER
from support.project import write
from support.tools import unavailable
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.processes import judge
from sweepkit.kinds.processes.scan import scan_browsers

pytestmark = [pytest.mark.browser, pytest.mark.usefixtures("short_tmpdir")]
DRIVER = Path(playwright.__file__).parent / "driver"
LAUNCH = """
require(process.argv[1]).chromium.launch(JSON.parse(process.argv[2])).then(async (browser) => {
  console.log("up");
  process.stdin.on("data", async () => console.log(await (await browser.newPage()).evaluate("'pong'")));
})"""


def judged(leaks, pids):
    leaks.track(pids[0])
    plan = json.loads(leaks.scan("chromes", "kill-orphans", "--json").report.out)
    item = next((item for item in plan["items"] if pids[0] in item["pids"]), None)
    return item and (item["verdict"], item["reasons"][0]["code"])


def test_port_mode(leaks, probe, short_tmpdir):
    host = in_port_mode(leaks.hosted, short_tmpdir / "puppeteer_dev_chrome_profile-a b")
    assert judged(leaks, host.tree) == ("blocked", "launcher-alive")
    leaks.abandon(host)
    assert judged(leaks, host.tree) == ("safe", "no-driver")
    with socket.create_connection(("127.0.0.1", host.port)):
        assert judged(leaks, host.tree) == ("blocked", "client-connected")


def test_a_real_profile_is_never_listed_and_an_unknown_tool_is_never_ended(leaks, home, short_tmpdir):
    real, unknown = (in_port_mode(leaks.hosted, path) for path in (home / "playwright-profile", short_tmpdir / "mine"))
    assert judged(leaks, leaks.abandon(real)) is None
    assert judged(leaks, leaks.abandon(unknown)) == ("unknown", "unrecognized")


def test_do_it_ends_the_orphan_and_deletes_nothing_while_its_twin_answers(machine, home, short_tmpdir):
    leaked, twin = (in_port_mode(machine.hosted, short_tmpdir / f"playwright_chromiumdev_profile-{n}") for n in "ab")
    leaked.stdin.close()
    leaked.wait()
    report = machine.sweepkit("chromes", "kill-orphans")
    assert re.search(rf"CONFIRMED ORPHAN .* pid {leaked.greeting} ", report.out)
    assert responds(leaked.port)
    assert re.search(rf"kill order: [\d ]+ {leaked.greeting}\n", report.out)
    machine.sweepkit("chromes", "delete")
    assert responds(leaked.port)
    ran = machine.sweepkit("chromes", "kill-orphans", "--do-it")
    assert re.search(r"mode=kill-orphans confirmed=1 killed=\d+ grace_killed=\d+ unrecognized=0 deleted=n/a", ran.out)
    assert not machine.runs(leaked.greeting)
    assert responds(twin.port)
    assert (short_tmpdir / "playwright_chromiumdev_profile-a").exists()
    assert f'"root": {leaked.greeting}' in (home / ".sweepkit/cleanup.log").read_text()


def test_pipe_mode_under_playwright_hung_it_needs_sigkill(leaks, processes, probe, home):
    options = json.dumps({"executablePath": chromium(), "args": QUIET})
    launcher = processes.start(DRIVER / "node", "-e", LAUNCH, DRIVER / "package", options, cwd=home)
    tree = leaks.track(launcher.pid)[1:]
    assert judged(leaks, tree) == ("blocked", "launcher-alive")
    os.kill(tree[0], signal.SIGSTOP)
    launcher.kill()
    launcher.wait()
    assert judged(leaks, tree) == ("safe", "no-driver")
    assert leaks.scan("chromes", "kill-orphans").apply().summary["grace_killed"] >= 1
    assert not leaks.running(tree)


def test_the_pipe_flag_proves_nothing_while_someone_holds_the_pipe(leaks, short_tmpdir):
    ours, theirs = socket.socketpair()
    flags = (
        f"--headless --no-sandbox --remote-debugging-pipe {' '.join(QUIET)} --user-data-dir={short_tmpdir}/puppeteer-1"
    )
    script = f'"$0" {flags} 3<&{theirs.fileno()} 4<&3 >/dev/null 2>&1 & echo $!'
    tree = leaks.track(int(subprocess.check_output(["bash", "-c", script, chromium()], pass_fds=[theirs.fileno()])))
    with ours, theirs:
        ours.sendall(b'{"id": 1, "method": "Browser.getVersion"}\0')
        assert ours.recv(1)
        assert judged(leaks, tree) == ("blocked", "driver-connected")


def test_playwrights_daemon(leaks, processes, probe, home, monkeypatch):
    cli = DRIVER / "package/lib/tools/cli-client/cli.js"
    if not cli.exists():
        (pytest.skip if sys.version_info < (3, 9) else unavailable)("a Playwright that has the daemon")
    launch = {"executablePath": chromium(), "chromiumSandbox": False, "args": QUIET}
    write(home, {"config.json": json.dumps({"browser": {"launchOptions": launch}})})
    owner = processes.python(home)
    environment = {**os.environ, "CLAUDE_PID": str(owner.pid), "NO_UPDATE_NOTIFIER": "1", "CI": "1"}
    said = subprocess.check_output([DRIVER / "node", cli, "open", "--config=config.json"], cwd=home, env=environment)
    tree = leaks.track(int(re.search(rb"pid (\d+)", said)[1]))
    assert judged(leaks, tree) == ("blocked", "owner-alive")
    owner.kill()
    owner.wait()
    assert judged(leaks, tree) == ("ask", "daemon")
    monkeypatch.setattr(judge, "ABANDONED_SECONDS", -1)
    assert next(item.verdict for item in scan_browsers(read_table()).items if item.data.root == tree[0]) == "safe"
    path = json.loads(next(home.rglob("*.session")).read_text())["socketPath"]
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(path)
        assert judged(leaks, tree) == ("blocked", "client-connected")
    assert judged(leaks, tree) == ("ask", "daemon")
    os.kill(tree[0], signal.SIGSTOP)  # or it would notice, and exit by itself
    os.unlink(path)
    assert judged(leaks, tree)[0] == "safe"
    plan = leaks.scan("chromes", "kill-orphans")
    assert [plan.of(tree)["pids"][place] for place in (0, -1)] == tree[:2]
    plan.apply()
    assert not leaks.running(tree)


def test_a_browser_whose_launcher_is_pid_1_is_no_orphan(machine, short_tmpdir):
    browser = [chromium(), "--headless", "--no-sandbox", "--remote-debugging-port=0", *QUIET]
    browser.append(f"--user-data-dir={short_tmpdir}/puppeteer-1")
    scan = argv("chromes", "kill-orphans")
    code = f"""import subprocess
browser = subprocess.Popen({browser}, stderr=-1)
next(line for line in browser.stderr if b"DevTools listening" in line)
subprocess.run({scan})"""
    assert "(pid 1), still runs" in subprocess.check_output([*machine.unshare(1000), PYTHON, "-c", code], text=True)


@pytest.mark.parametrize(("stdin", "expected"), [(-1, ("safe", "no-driver")), (-3, ("ask", "webdriver"))])
def test_a_webdriver_goes_with_its_browser_only_if_its_launcher_held_its_stdin(leaks, short_tmpdir, stdin, expected):
    flags = ["--headless", "--no-sandbox", "--remote-debugging-port=0", "--test-type=webdriver", *QUIET]
    start = f"subprocess.Popen({[chromium(), *flags, f'--user-data-dir={short_tmpdir}/scoped']}, stderr=-1)"
    code = f"import subprocess; next(line for line in {start}.stderr if b'DevTools listening' in line)"
    assert judged(leaks, leaks.posing("chromedriver job.py", code + SERVER, stdin=stdin)) == expected
