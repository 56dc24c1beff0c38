"""Who holds a slot, and how that is shown."""

import json
import subprocess

import pytest

from support.commands import argv
from support.leaks import PYTHON
from support.pool import Pool, age
from support.project import git, write
from sweepkit.pool.printing import coarse
from sweepkit.text import shell_command

FIELDS = """slot state name reserved_for reservation_abandoned branch branch_verified detached base base_sha agent
session_state process session_project resume path last_branch owner owned_here ownership_known adoptable unlisted
stranded idle_days idle_ms created_days age_ms lease_count history had_base output_base server_pid output_base_present
warmth"""


def stop(process):
    process.kill()
    process.wait()


def test_the_tables_their_order_and_the_json(project, pool, claude):
    project.git("remote", "set-url", "origin", "git@github.com:acme/web.git")
    old, new, warm, cold = map(pool.new, ("old", "new", "warm", "cold"))
    write(warm, {"node_modules/x": ""})
    for name in ("old", "new", "warm"):
        pool.run("release", name)
    pool.add("warm")
    age(old, 41)
    git(cold, "switch", "-q", "-c", "renamed")
    ran, ids = pool.run("list"), [path.name[len("slot-") :] for path in (warm, cold, new, old)]
    assert not ran.out
    assert [" ".join(line.split()) for line in ran.err.splitlines()[:12]] == [
        "~/.sweepkit/worktrees/github.com/acme/web/slot-<slot>",
        "4 slots: 2 taken, 2 free",
        "",
        "taken",
        "slot state warmth age leases branch agent session notes",
        f"{ids[0]} in use warm <1m 2 warm claude-code session-1",
        f"{ids[1]} in use cold <1m 1 renamed claude-code session-1 leased as cold",
        "",
        "free",
        "slot warmth last used age leases last branch",
        f"{ids[2]} cold <1m <1m 1 new",
        f"{ids[3]} cold 41d 41d 1 old",
    ]
    listed = pool.json("list")
    slots, session = listed["pools"][0]["slots"], listed["sessions"][0]
    assert [slot["slot"] for slot in slots] == ids
    assert list(slots[0])[: len(FIELDS.split())] == FIELDS.split()
    assert session["current"]
    assert [lease["active"] for lease in session["leases"]] == [True, True, False, False, False]
    verbose = pool.run("list", "--verbose").err
    assert all(text in verbose for text in ("(not created yet)", "still holding it", "session session-1", "--resume"))
    assert pool.json("inspect", "cold")["slot"] == ids[1]


def test_all_works_outside_a_repository_from_the_records(pool, home):
    pool.new("a")
    listed = Pool(home).json("list", "--all")["pools"][0]
    slot = listed["slots"][0]
    assert (listed["reconciled"], slot["branch"], slot["branch_verified"], slot["ownership_known"]) == (
        False,
        "a",
        False,
        False,
    )
    assert "from their records" in Pool(home).run("list", "--all").err
    assert pool.json("list", "--all")["pools"][0]["reconciled"]


def test_a_session_is_running_then_stopped_gone_or_resumable(pool, claude, home, probe, monkeypatch):
    path = pool.new("a")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert pool.slot(path)["session_state"] == "running"
    stop(claude)
    assert (pool.slot(path)["session_state"], pool.slot(path)["notes"]) == ("unknown", ["process stopped"])
    (home / ".claude/projects").mkdir(parents=True)
    assert (pool.slot(path)["notes"], pool.slot(path)["resume"]) == (["session gone"], "")
    write(home, {".claude/projects/-x/session-1.jsonl": json.dumps({"cwd": f"{home}/my web"})})
    assert "\n  cd ~/'my web' && claude --resume session-1\n" in pool.run("list").err


def test_a_pid_from_another_namespace_is_unknown(pool, claude, machine):
    pool.new("a")
    slot = machine.sweepkit("pool", "list", "--repo", pool.root, "--output=json").json["pools"][0]["slots"][0]
    assert (slot["process"], slot["session_state"]) == ("unknown", "unknown")


def test_clear_keeps_the_holder_and_a_subagent_is_its_own(pool, claude, monkeypatch):
    pool.new("a")
    slot = pool.slot(pool.by("tester").new("b"))
    assert (slot["notes"], slot["agent"]["harness_id"], slot["agent"]["source"]) == (
        ["subagent tester"],
        "session-1",
        "flag",
    )
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "session-2")
    assert [each["name"] for each in pool.json("release", "--all")["released"]] == ["a"]


@pytest.mark.parametrize(
    ("variables", "stored", "expected"),
    [
        (
            "CODEX_THREAD_ID=t CODEX_SESSION_ID=s",
            ".codex/sessions/2026/1/2/rollout-x-s.jsonl.zst",
            "codex t codex resume s",
        ),
        ("CODEX_THREAD_ID=s", ".codex/archived_sessions/rollout-x-s.jsonl", "codex s codex resume s"),
        ("COPILOT_CLI=1 COPILOT_AGENT_SESSION_ID=s", ".copilot/session-state/s/x", "copilot s copilot --resume=s"),
        ("CURSOR_AGENT=1", "x", "cursor"),
        ("GEMINI_CLI=1", "x", "gemini"),
        ("OPENCODE=1", "x", "opencode"),
        ("AI_AGENT=amp_1.2", "x", "amp"),
        ("SWEEPKIT_AGENT_KIND=bot SWEEPKIT_AGENT_ID=7 GEMINI_CLI=1", "x", "bot 7"),
    ],
)
def test_each_agent(pool, home, monkeypatch, variables, stored, expected):
    write(home, {stored: ""})
    for pair in variables.split():
        monkeypatch.setenv(*pair.split("="))
    slot = pool.slot(pool.new("a"))
    assert " ".join([slot["agent"]["kind"], slot["agent"]["id"], slot["resume"]]).strip() == expected


@pytest.mark.parametrize(("variables", "source"), [(["CLAUDECODE", "GEMINI_CLI"], "env"), ([], "ancestry")])
def test_the_nearest_ancestor_decides(pool, home, monkeypatch, variables, source):
    write(home, dict.fromkeys(("claude", "gemini"), "import subprocess, sys; subprocess.run(sys.argv[1:])"))
    for name in variables:
        monkeypatch.setenv(name, "1")
    command = [PYTHON, home / "claude", PYTHON, home / "gemini", *argv("pool", "add", "a", "--create", "--output=json")]
    agent = json.loads(subprocess.check_output(command, cwd=pool.root))["agent"]
    assert (agent["kind"], agent["source"]) == ("gemini", source)
    assert agent["pid_start"]


def test_hidden_characters_are_escaped_in_text_and_kept_in_json(pool):
    name = "a\u202eb\U000e0041"
    assert pool.slot(pool.new(name))["branch"] == name
    assert "a\\u202eb\\U000e0041" in pool.run("list", "--verbose").err
    assert "a\\u202eb" in pool.by("other").json("add", name, expect=1)["message"]
    quoted = shell_command("printf", "%s", name + "'!\\")
    assert "\\xe2\\x80\\xae" in quoted
    assert "!" not in quoted
    assert subprocess.check_output(["bash", "-c", quoted]).decode() == name + "'!\\"


def test_durations():
    assert [coarse(minutes * 60_000) for minutes in (0, 59, 60, 2879, 2880)] == ["<1m", "59m", "1h", "47h", "2d"]
