"""The gates that depend on what stands around a browser. Python poses as the browser, which is quicker."""

import subprocess

import pytest

from support.leaks import LISTENING, PYTHON, SERVER
from support.project import write
from sweepkit.host.processes.table import read_table
from sweepkit.kinds.processes import judge
from sweepkit.kinds.processes.scan import scan_browsers


def starting(*browsers):
    """Code that starts a stand-in browser for each string of flags."""
    commands = [["chrome", "mcp_server.py", *flags.split()] for flags in browsers]
    start = f"subprocess.Popen(each, executable={PYTHON!r}, stdout=-1).stdout.readline()"
    return f"import subprocess\nfor each in {commands}: {start}\n"


@pytest.fixture
def headless(home):
    return f"--headless --user-data-dir={home.parent}/tmp/playwright_chromiumdev_profile-a"


def test_gates_of_the_browser_scan(leaks, headless):
    driven = f"{headless} --remote-debugging-port=9"
    trees = {
        ("ask", "undriven"): leaks.posing(f"chrome job.py {headless}"),
        ("blocked", "port-unknown"): leaks.posing(f"chrome job.py {headless} --remote-debugging-port=0"),
        ("blocked", "real-browser"): leaks.posing("node playwright-mcp", starting(driven, "--new-window") + SERVER),
        ("blocked", "launcher-in-use"): leaks.posing("node playwright-mcp", starting(driven) + LISTENING + SERVER),
        ("safe", "no-driver"): leaks.posing("chrome-devtools-mcp job.py", starting(driven) + SERVER),
    }
    plan = leaks.scan("chromes", "kill-orphans")
    assert [plan.judged(tree)[::2] for tree in trees.values()] == list(trees)


def test_a_server_with_a_browser_window_is_an_ask(leaks):
    tree = leaks.posing("node playwright-mcp", starting("--new-window") + SERVER)
    assert leaks.scan().judged(tree) == ("ask", "mcp-server", "browser-window")


def test_a_tree_whose_pipes_cannot_be_read_is_blocked(leaks, machine, home):
    write(home, {"shy_mcp.py": "import ctypes; ctypes.CDLL(None).prctl(4, 0)" + SERVER})  # no longer dumpable
    pid = machine.orphan(PYTHON, "shy_mcp.py")
    assert "it cannot be checked" in machine.sweepkit("reap", "kill").out
    assert machine.runs(pid)


def test_a_young_browser_on_a_port_is_safe_only_if_its_launcher_held_its_stdin(leaks, headless, probe, monkeypatch):
    line = f"chrome job.py {headless} --remote-debugging-port=9"
    crashed, detached = leaks.posing(line), leaks.posing(line, stdin=subprocess.DEVNULL)
    plan = leaks.scan("chromes", "kill-orphans")
    assert plan.judged(crashed) == ("safe", "browser", "no-driver")
    assert plan.judged(detached) == ("ask", "browser", "between-calls")
    monkeypatch.setattr(judge, "ABANDONED_SECONDS", -1)
    verdicts = {item.data.root: item.verdict for item in scan_browsers(read_table()).items}
    assert verdicts[detached[0]] == "safe"
