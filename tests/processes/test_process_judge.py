"""The judge of process trees, over facts that are written down here."""

import pytest

from sweepkit.host.processes.model import Process
from sweepkit.kinds.processes.facts import (
    BY_PORT,
    BY_SOCKET,
    BY_STDIO,
    BrowserRoot,
    Guards,
    LaunchedBrowser,
    Launcher,
    Leak,
    LiveListener,
    OrphanedBrowser,
    Pile,
    TreeFacts,
    Unmatched,
    Unreadable,
    Untouchable,
    Worker,
)
from sweepkit.kinds.processes.judge import judge
from sweepkit.kinds.processes.rule_table import AGENT_JOB_RULE, DEV_SERVER_RULE, ORPHANED, STDIO, Rule

TOP = Process(12, 1, 1000, "start", "node", ("node", "server.js", "--api-key", "hunter1"), age=5.5, memory=10)
LEAK = Leak(Rule("mcp-server", STDIO, "node"), is_stdio_dead=True)
OPT_IN = Leak(Rule("workerd", ORPHANED, "workerd", is_opt_in=True))
ON_A_PIPE = BrowserRoot(is_automation=True, asks_for_pipe=True, is_pipe_dead=True)
ON_A_PORT = BrowserRoot(is_automation=True, asks_for_port=True, has_port=True)
SERVER = Launcher("mcp", BY_STDIO, is_stdin_dead=True, is_stdout_dead=True)
DAEMON = Launcher("daemon", BY_SOCKET)


def outcome(situation, tool="playwright"):
    """The verdict, and the code of the gravest reason."""
    result = judge(TreeFacts(TOP, [TOP], "any", situation, tool=tool))
    return result.verdict, result.reasons[0].code


@pytest.mark.parametrize(
    ("situation", "verdict", "code"),
    [
        (LEAK, "safe", "orphaned"),
        (LiveListener("vim (pid 2)"), "blocked", "launcher-alive"),
        (LiveListener(""), "blocked", "protected"),
        (LEAK._replace(is_stdio_dead=False), "blocked", "stdio-open"),
        (LEAK._replace(ports=[80]), "blocked", "listening"),
        (LEAK._replace(clients=["port 80"]), "blocked", "client-connected"),
        (LEAK._replace(possible_launcher="x (pid 2)"), "ask", "parent-alive"),
        (LEAK._replace(possible_launcher="x (pid 2)", is_stdio_dead=False), "blocked", "stdio-open"),
        (LEAK._replace(has_browser_window=True), "ask", "browser-window"),
        (LEAK._replace(workers=[Worker("x")]), "safe", "orphaned"),
        (LEAK._replace(workers=[Worker("x", socket_paths=["/a"])]), "ask", "unix-listener"),
        (LEAK._replace(workers=[Worker("x", is_own_job=True)]), "ask", "own-job"),
        (OPT_IN, "ask", "opt-in"),
        (OPT_IN._replace(is_included=True), "safe", "orphaned"),
        (OPT_IN._replace(is_included=True, clients=["/a"]), "blocked", "client-connected"),
        (Leak(DEV_SERVER_RULE), "ask", "orphaned"),
        (Leak(AGENT_JOB_RULE), "ask", "orphaned"),
        (Leak(AGENT_JOB_RULE, is_included=True), "safe", "orphaned"),
        (Leak(AGENT_JOB_RULE, is_included=True, ports=[80]), "ask", "listening"),
        (Leak(AGENT_JOB_RULE, is_included=True, is_output_read=True), "ask", "output-read"),
        (Leak(AGENT_JOB_RULE, is_included=True, possible_owner="codex (pid 2)"), "blocked", "owner-alive"),
        (Leak(Rule("agent-job", ORPHANED, "mine", verdict="ask"), is_included=True), "ask", "orphaned"),
        (Pile(2, "claude (pid 2)", 3), "blocked", "launcher-alive"),
        (LaunchedBrowser("node (pid 2)"), "blocked", "launcher-alive"),
        (Unmatched(), "unknown", "no-rule"),
        (Unreadable("permission denied"), "blocked", "unreadable"),
    ],
)
def test_a_tree(situation, verdict, code):
    assert outcome(situation) == (verdict, code)


@pytest.mark.parametrize("otherwise_safe", [LEAK, OrphanedBrowser([ON_A_PIPE])])
@pytest.mark.parametrize(
    ("guards", "verdict", "code"),
    [
        (Guards(runs_this_command=True), "blocked", "ancestor"),
        (Guards(is_service=True), "blocked", "service"),
        (Guards(untouchables=[Untouchable("x", is_other_users=True)]), "blocked", "other-user"),
        (Guards(untouchables=[Untouchable("tmux", is_other_users=False)]), "blocked", "protected"),
        (Guards(live_owner="claude (pid 2)"), "blocked", "owner-alive"),
        (Guards(uses_nohup=True), "ask", "nohup"),
        (Guards(hides_environment=True), "ask", "owner-unknown"),
    ],
)
def test_the_guards_hold_for_leaks_and_browsers_alike(otherwise_safe, guards, verdict, code):
    assert outcome(otherwise_safe._replace(guards=guards)) == (verdict, code)


@pytest.mark.parametrize(
    ("browser", "verdict", "code"),
    [
        (ON_A_PIPE, "safe", "no-driver"),
        (ON_A_PIPE._replace(is_pipe_dead=False), "blocked", "driver-connected"),
        (ON_A_PIPE._replace(is_automation=False), "blocked", "real-browser"),
        (ON_A_PORT, "ask", "between-calls"),
        (ON_A_PORT._replace(age=3600), "ask", "between-calls"),
        (ON_A_PORT._replace(age=3601), "safe", "no-driver"),
        (ON_A_PORT._replace(is_stdin_dead=True), "safe", "no-driver"),
        (ON_A_PORT._replace(has_port=False), "blocked", "port-unknown"),
        (BrowserRoot(is_automation=True), "ask", "undriven"),
    ],
)
def test_a_browser_with_no_launcher(browser, verdict, code):
    assert outcome(OrphanedBrowser([browser])) == (verdict, code)


@pytest.mark.parametrize(
    ("launcher", "verdict", "code"),
    [
        (SERVER, "safe", "no-driver"),
        (SERVER._replace(has_port=True), "blocked", "launcher-in-use"),
        (SERVER._replace(is_stdin_dead=False), "blocked", "launcher-in-use"),
        (SERVER._replace(is_stdout_dead=False), "blocked", "launcher-in-use"),
        (Launcher("chromedriver", BY_PORT), "ask", "webdriver"),
        (Launcher("chromedriver", BY_PORT, is_stdin_dead=True), "safe", "no-driver"),
        (DAEMON, "ask", "daemon"),
        (DAEMON._replace(age=3601), "ask", "daemon"),
        (DAEMON._replace(is_owner_dead=True), "ask", "daemon"),
        (DAEMON._replace(is_owner_dead=True, age=3601), "safe", "no-driver"),
        (DAEMON._replace(is_socket_gone=True), "safe", "no-driver"),
    ],
)
def test_a_browser_under_an_orphaned_launcher(launcher, verdict, code):
    assert outcome(OrphanedBrowser([ON_A_PORT], [launcher])) == (verdict, code)


def test_a_browser_of_no_known_tool_is_never_offered():
    assert outcome(OrphanedBrowser([ON_A_PIPE]), tool="") == ("unknown", "unrecognized")
    assert outcome(OrphanedBrowser([ON_A_PIPE], clients=["port 9"]), tool="") == ("blocked", "client-connected")


def test_the_data_sums_up_the_tree_in_kill_order_and_hides_secrets():
    helper = Process(13, 12, 1000, "later", "helper", ("helper",), age=1, memory=5)
    data = judge(TreeFacts(TOP, [helper, TOP], "any", LEAK)).data
    assert (data.root, data.pids, data.age_seconds, data.memory) == (12, [13, 12], 5, 15)
    assert data.command.startswith("node server.js")
    assert "hunter" not in repr(data)
